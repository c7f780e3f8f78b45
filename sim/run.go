package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"runtime"
	"slices"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Errors that are not the fault of the input.
var (
	// ErrNotDeterministic: one seed gave two different runs.
	ErrNotDeterministic = errors.New("not deterministic")
	// ErrInternal: the simulator is at fault.
	ErrInternal = errors.New("internal error")
)

// Run searches a scenario for failures, shrinks the first of each invariant,
// and tries changes to the design against them. A scenario with a script has
// one run, which is told as written.
//
// If ctx is cancelled, Run returns what it has found so far, with Interrupted set.
func Run(ctx context.Context, s spec.Scenario, o Options) (*Result, error) {
	if o.needsProcesses(&s) {
		return withProcesses(ctx, s, o, Run)
	}
	if o.unwatched() {
		return watched(ctx, o, func(ctx context.Context, o Options) (*Result, error) { return Run(ctx, s, o) })
	}
	job, err := prepare(s, o)
	if err != nil {
		return nil, err
	}
	r, err := job.search(ctx)
	if err != nil {
		return nil, err
	}
	if err := job.explain(ctx, r, nil); err != nil {
		return nil, err
	}
	r.judge()
	return r, nil
}

// job is a search that is ready to start: a plan, and options with their defaults filled in.
type job struct {
	plan *model.Plan
	Options
}

func prepare(s spec.Scenario, o Options) (*job, error) {
	plan, err := model.Compile(s, o.Parts.internal())
	if err != nil {
		return nil, err
	}
	o.Seed, o.Search = cmp.Or(o.Seed, DefaultSeed), cmp.Or(o.Search, Mixed)
	if o.Shard == (Shard{}) {
		o.Shard.Count = 1
	}
	seeded := seeds.Drives(string(o.Search))
	switch {
	case !seeded && o.Search != Exhaustive:
		return nil, fmt.Errorf("unknown search %q; use mixed, random, swarm, pct or exhaustive", o.Search)
	case o.Runs < 0 || o.Time < 0 || o.Jobs < 0 || o.MaxMemory < 0:
		return nil, errors.New("runs, time, jobs and memory cannot be negative")
	case o.Shard.Index < 0 || o.Shard.Index >= o.Shard.Count:
		return nil, fmt.Errorf("there is no shard %d/%d; the first number counts from 0 and is below the second", o.Shard.Index, o.Shard.Count)
	case o.Search == Exhaustive && o.Shard.Count > 1:
		return nil, errors.New("an exhaustive search cannot be sharded, since its parts would share one set of states")
	}
	if o.Runs == 0 && o.Time == 0 {
		o.Runs = defaultRuns(&s)
	}
	if o.Jobs == 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	return &job{plan, o}, nil
}

// fullBudgetUpTo is the most tasks that a scenario can have and still count as small.
const fullBudgetUpTo = 250

func defaultRuns(s *spec.Scenario) int64 {
	return max(DefaultRuns*fullBudgetUpTo/max(int64(s.Workers*s.Tasks), fullBudgetUpTo), 20)
}

// search leaves its failures unexplained, and the result unjudged.
func (j *job) search(ctx context.Context) (*Result, error) {
	switch {
	case j.plan.Scenario.Script != nil:
		return j.script()
	case j.Search == Exhaustive:
		return j.exhaust(ctx)
	}
	return j.sample(ctx, nil)
}

func (j *job) newResult(search Search) *Result {
	r := &Result{Scenario: j.plan.Scenario, Search: search, Seed: j.Seed, Shard: j.Shard, Checked: j.plan.Checked(), Faults: j.plan.Faults}
	h := fnv.New64a()
	_ = json.NewEncoder(h).Encode(r.Scenario) // a valid scenario has nothing that JSON cannot hold
	r.Fingerprint = history.Digest(h.Sum64())
	for _, f := range j.plan.Faults {
		if lack := j.plan.Lacks[f]; lack != "" && search != Scripted {
			r.Reasons = append(r.Reasons, fmt.Sprintf("%s is listed but cannot strike: it needs %s", f, lack))
		}
	}
	return r
}

// explain gives each failure its story, and its remedies unless it is among those expected.
func (j *job) explain(ctx context.Context, r *Result, expected []invariants.Name) error {
	adviser := adviser{job: j}
	for i := range r.Broken {
		f := &r.Broken[i]
		if f.History == nil {
			if err := j.shrinkSeed(ctx, f); err != nil {
				return err
			}
		}
		if !j.NoRemedies && !slices.Contains(expected, f.Invariant) {
			f.Remedies = adviser.remedies(ctx, f)
		}
	}
	return nil
}
