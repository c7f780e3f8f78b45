package sim

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

const (
	defaultMaxMemory = 2 << 30
	// bytesInState is the worst that a state costs: while the set of fingerprints
	// grows, the old table and the new are both there.
	bytesInState = 32
)

func (j *job) exhaust(ctx context.Context) (*Result, error) {
	r := j.newResult(Exhaustive)
	bounds, obstacle := j.plan.Bounds()
	if bounds == nil {
		r.Reasons = append(r.Reasons, "an exhaustive search cannot cover "+obstacle+"; use a seeded search")
		return r, nil
	}
	collector := stats.NewCollector(&j.plan.Setup)
	x := model.NewExplorer(j.plan, bounds, collector)
	began, reported := time.Now(), time.Now()
	states, complete := scheduler.Exhaust(x, func(states int) bool {
		now := time.Now()
		if j.Progress != nil && now.Sub(reported) >= progressEvery {
			reported = now
			j.Progress(Progress{States: int64(states), Broken: len(x.Found)})
		}
		switch {
		case ctx.Err() != nil:
			r.Interrupted = true
		case j.Time > 0 && now.Sub(began) > j.Time:
			r.Reasons = append(r.Reasons, "the time ran out before every state was seen; allow more, or use fewer workers, tasks or faults")
		case int64(states)*bytesInState > cmp.Or(j.MaxMemory, defaultMaxMemory):
			r.Reasons = append(r.Reasons, "the memory ran out before every state was seen; allow more, or use fewer workers, tasks or faults")
		default:
			return !j.FailFast || len(x.Found) == 0
		}
		return false
	})
	r.States, r.Complete, r.Bounds, r.Runs, r.Events = int64(states), complete, bounds.Phrases, x.Ends, x.Events
	r.Digest = history.Digest(scheduler.Mix(x.Sum, uint64(states)))
	r.Coverage, _ = collector.Take() // metrics are about time, which this search does not have
	for _, f := range r.Faults {
		if complete && r.Coverage.Struck(f) == 0 && j.plan.Lacks[f] == "" && !slices.Contains(bounds.Subsumed, f) {
			r.Reasons = append(r.Reasons, r.neverStruck(f))
		}
	}
	for _, name := range r.Checked {
		if found := x.Found[name]; found != nil {
			if err := j.witness(context.WithoutCancel(ctx), r, bounds, found); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

// witness turns a path through the untimed model into a run with real timers.
// Only such a run counts as a failure, since only that can be replayed.
func (j *job) witness(ctx context.Context, r *Result, bounds *model.Bounds, found []model.Counterexample) error {
	name := found[0].Invariant
	for _, c := range found {
		steps, exact := model.NewExplorer(j.plan, bounds, nil).Story(c.Path)
		if run, _ := model.New(j.plan, nil).Tell(steps, false); exact && violation(&run, name) != nil {
			f := Failure{Invariant: name, Seed: pathSeed(c.Path), Digest: run.Digest, Count: 1}
			err := j.shrink(ctx, &f, steps)
			r.Broken = append(r.Broken, f)
			return err
		}
	}
	seeded := job{j.plan, Options{Seed: j.Seed, Search: Mixed, Runs: 10 * DefaultRuns, Jobs: j.Jobs, Shard: j.Shard}}
	f, err := seeded.find(ctx, name)
	if err != nil {
		return err
	}
	if f != nil {
		r.Broken = append(r.Broken, *f)
	} else {
		r.Reasons = append(r.Reasons, fmt.Sprintf("%s breaks in the untimed model, but no run with this scenario's timings was found that does the same (%s)", name, found[0].Why))
	}
	return nil
}

func violation(run *model.Run, name invariants.Name) *invariants.Violation {
	if i := slices.IndexFunc(run.Broken, func(v invariants.Violation) bool { return v.Invariant == name }); i >= 0 {
		return &run.Broken[i]
	}
	return nil
}
