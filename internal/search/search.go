package search

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"runtime"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/measured"
	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// The defaults are fixed, so that a bare search gives the same answer every time.
const (
	DefaultSeed = "1"
	DefaultRuns = 4000
)

// Errors that are not the fault of the input.
var (
	ErrNotDeterministic = errors.New("not deterministic")
	ErrInternal         = errors.New("internal error")
)

// Options has the fields of sim.Options that do not concern the subject.
type Options struct {
	Seed       string
	Search     results.Search
	Runs       int64
	Time       time.Duration
	Jobs       int
	Shard      results.Shard
	FailFast   bool
	NoRemedies bool
	MaxMemory  int64
	Progress   func(results.Progress)
	Found      func(*results.Result)
	// Watch, if set, is told of every run.
	Watch *watchdog.Watch
}

// Search looks for failures, shrinks the first of each invariant, and tries remedies for them.
func Search(ctx context.Context, subject Subject, o Options) (*results.Result, error) {
	j, err := newJob(subject, o)
	if err != nil {
		return nil, err
	}
	found, err := j.search(ctx)
	if err != nil {
		return nil, err
	}
	return j.explain(ctx, found, Judge, nil)
}

// Breaks searches until enough says so or the budget is spent, and lists the invariants that broke. It tells no stories.
func Breaks(
	ctx context.Context,
	subject Subject,
	o Options,
	enough func([]invariants.Name) bool,
) ([]invariants.Name, error) {
	j, err := newJob(subject, o)
	if err != nil {
		return nil, err
	}
	found, err := j.seeded(ctx, func(t *tally) bool { return enough(t.brokenNames()) })
	if err != nil {
		return nil, err
	}
	sortBroken(&found.Result)
	return found.brokenNames(), nil
}

// First searches up to the first failure, and neither confirms nor shrinks it. It is for measuring the search itself.
func First(ctx context.Context, subject Subject, o Options) (*results.Result, error) {
	o.FailFast = true
	j, err := newJob(subject, o)
	if err != nil {
		return nil, err
	}
	t := j.spend(ctx, nil)
	return &t.Result, cmp.Or(t.err, ctx.Err())
}

// job is a search that is ready to start: a subject, and options with their defaults filled in.
type job struct {
	subject Subject
	info    *Info
	Options
	// aimBudget is the number of runs that the aimed ones are in proportion to.
	aimBudget int64
}

func newJob(subject Subject, o Options) (*job, error) {
	o.Seed = cmp.Or(o.Seed, DefaultSeed)
	o.Search = cmp.Or(o.Search, results.Mixed)
	if o.Shard == (results.Shard{}) {
		o.Shard.Count = 1
	}
	if err := o.validate(); err != nil {
		return nil, err
	}
	j := &job{subject: subject, info: subject.Info(), Options: o, aimBudget: o.Runs}
	if o.Runs == 0 {
		j.aimBudget = j.info.DefaultRuns
		if _, scalable := subject.(Scalable); scalable {
			j.aimBudget = DefaultRuns // aimed runs are small, however large the subject is
		}
	}
	if o.Runs == 0 && o.Time == 0 {
		j.Runs = j.info.DefaultRuns
	}
	if o.Jobs == 0 {
		j.Jobs = runtime.GOMAXPROCS(0)
	}
	return j, nil
}

func (o *Options) validate() error {
	switch {
	case !seeds.Drives(string(o.Search)) && o.Search != results.Exhaustive:
		return fmt.Errorf("unknown search %q; use mixed, random, swarm, pct or exhaustive", o.Search)
	case o.Runs < 0 || o.Time < 0 || o.Jobs < 0 || o.MaxMemory < 0:
		return errors.New("runs, time, jobs and memory cannot be negative")
	case o.Shard.Index < 0 || o.Shard.Index >= o.Shard.Count:
		return fmt.Errorf("there is no shard %d/%d; the first number counts from 0 and is below the second",
			o.Shard.Index, o.Shard.Count)
	case o.Search == results.Exhaustive && o.Shard.Count > 1:
		return errors.New("an exhaustive search cannot be sharded, since its parts would share one set of states")
	}
	return nil
}

// helper is a whole mixed search, made on the way to this job's result. Zero runs means the default.
func (j *job) helper(subject Subject, seed string, runs int64) *job {
	helper, _ := newJob(subject, Options{Seed: seed, Runs: runs, Jobs: j.Jobs, Watch: j.Watch}) // these options are valid
	return helper
}

// search leaves its failures without stories, and the result without a verdict.
func (j *job) search(ctx context.Context) (*tally, error) {
	switch {
	case j.info.Scenario.Script != nil:
		return j.script(ctx)
	case j.Search == results.Exhaustive:
		return j.exhaust(ctx)
	}
	return j.seeded(ctx, nil)
}

func (j *job) newTally(search results.Search) *tally {
	t := &tally{Result: results.Result{
		Scenario:    j.info.Scenario,
		Fingerprint: fingerprint(&j.info.Scenario),
		Search:      search,
		Seed:        j.Seed,
		Shard:       j.Shard,
		Checked:     j.info.Checked,
		Faults:      j.info.Faults,
		Doubts:      slices.Clone(j.info.Doubts),
		Notes:       slices.Clone(j.info.Notes),
	}}
	if search == results.Scripted { // which has no use for the faults that are listed
		t.Doubts = slices.DeleteFunc(t.Doubts, func(d results.Doubt) bool { return d.Cause == results.CannotStrike })
	}
	return t
}

func fingerprint(s *spec.Scenario) history.Digest {
	h := fnv.New64a()
	out := json.NewEncoder(h)
	_ = out.Encode(s) // a valid scenario has nothing that JSON cannot hold
	for _, d := range measured.In(s) {
		_ = out.Encode(d.Measured())
	}
	return history.Digest(h.Sum64())
}

// explain gives each failure its story, the result its verdict, and then remedies to the failures that are not expected.
func (j *job) explain(
	ctx context.Context,
	found *tally,
	judge func(*results.Result),
	expected []invariants.Name,
) (*results.Result, error) {
	r := &found.Result
	for i := range r.Broken {
		if f := &r.Broken[i]; f.History == nil {
			if err := j.shrinkSeed(ctx, f, found.witnesses[f.Invariant]); err != nil {
				return nil, err
			}
		}
	}
	if len(r.Broken) > 0 && ctx.Err() != nil {
		r.Notes = append(r.Notes, "An interrupt cut the shrinking short, so a story may be longer than it need be.")
	}
	judge(r)
	if j.Found != nil {
		j.Found(r)
	}
	subject, editable := j.subject.(Editable)
	if j.NoRemedies || !editable {
		return r, nil
	}
	a := &adviser{job: j, subject: subject, searched: map[string]*tally{}}
	for i := range r.Broken {
		if f := &r.Broken[i]; !slices.Contains(expected, f.Invariant) {
			f.Remedies = a.remedies(ctx, f)
		}
	}
	if a.note != "" {
		r.Notes = append(r.Notes, a.note)
	}
	if len(r.Broken) > 0 && !r.Interrupted && ctx.Err() != nil {
		r.Notes = append(r.Notes, "The search was whole, and an interrupt ended the trying of remedies.")
	}
	return r, nil
}
