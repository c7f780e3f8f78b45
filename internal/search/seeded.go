package search

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
)

// earlyRuns is how many seeded runs come between the tours of a systematic search and the rest of it. They find what takes
// no more than unusual timing.
const earlyRuns = 3

// seeded spends the budget, and checks that the runs repeat.
func (j *job) seeded(ctx context.Context, enough func(*tally) bool) (*tally, error) {
	t := j.spend(ctx, enough)
	switch {
	case t.err != nil:
		return nil, t.err
	case t.Interrupted:
		return t, nil // whoever stopped it does not want to wait for the self-check
	}
	j.doubtMeetings(t)
	return t, j.selfCheck(ctx, t)
}

// spend makes seeded runs and aimed ones, until the budget is spent or enough says so.
func (j *job) spend(ctx context.Context, enough func(*tally) bool) *tally {
	base := seeds.Parse(j.Seed, string(j.Search))
	t := j.newTally(results.Search(base.Search))
	t.Budget = j.Runs
	var halfTime, fullTime time.Time
	if j.Time > 0 {
		halfTime = time.Now().Add(j.Time / 2)
		fullTime = time.Now().Add(j.Time)
	}
	sample := func(first, end int64) func() bool {
		return func() bool { return j.sample(base, first, end, t, enough, fullTime).run(ctx) }
	}
	runs := j.runsOfShard()
	if j.Runs == 0 {
		runs = math.MaxInt64 - j.info.BatchSize
	}
	aim := func() bool { return t.Search != results.Random && j.aim(ctx, base, t, enough, halfTime) }
	phases := []func() (interrupted bool){sample(0, runs), aim}
	switch {
	case j.isSystematic() && t.Search != results.Random:
		y := j.newSystematic(base)
		tour := func() bool { return y.tour(ctx, t, enough, halfTime) }
		try := func() bool { return y.try(ctx, t, enough, halfTime) }
		early := min(runs, earlyRuns)
		phases = []func() bool{tour, sample(0, early), try, sample(early, runs)}
		if j.info.FailsQuietly {
			phases = []func() bool{try, sample(0, runs)}
		}
	case j.Time > 0:
		phases = []func() bool{aim, sample(0, runs)} // or the seeded runs would leave no time
	}
	for _, phase := range phases {
		if !t.Interrupted && !j.isOver(t, enough) {
			t.Interrupted = phase()
		}
	}
	return t
}

// sample is the work of the shard's seeded runs from first up to end.
func (j *job) sample(base seeds.Seed, first, end int64, into *tally, enough func(*tally) bool, deadline time.Time) *batches {
	size := j.info.BatchSize
	b := &batches{job: j, total: (end - first + size - 1) / size, into: into, enough: enough, deadline: deadline}
	b.newWorker = func(ctx context.Context) func(int64) *tally {
		r := j.newRunner(ctx, j.subject)
		source := j.subject.NewSeeded()
		return func(n int64) *tally { return j.sampleBatch(r, source, base, first+n*size, min(first+(n+1)*size, end)) }
	}
	return b
}

// sampleBatch makes the shard's runs from first up to end.
func (j *job) sampleBatch(r *runner, source *scheduler.Seeded, base seeds.Seed, first, end int64) *tally {
	batch := &tally{}
	for i := first; i < end && !j.isOver(batch, nil); i++ {
		index := j.indexOf(i)
		seed := base.Run(index)
		run := r.run(j.seededChoices(source, seed), Counted)
		if run.Err != nil {
			batch.err = fmt.Errorf("in the run of seed %s, %w", seed, run.Err)
			return batch
		}
		if run.Abandoned {
			return nil
		}
		batch.Runs++
		batch.Events += run.Events
		// The digest is a sum, so that shards add up, and a search of one run has that run's.
		if index == 0 {
			batch.Digest += run.Digest
		} else {
			batch.Digest += history.Digest(scheduler.Mix(uint64(run.Digest), uint64(index)))
		}
		batch.observe(&run, seed.String, index, false, r.inexact)
	}
	batch.Unfinished = batch.cutOff
	batch.Coverage, batch.Metrics = r.Counts()
	return batch
}

func (j *job) seededChoices(source *scheduler.Seeded, seed seeds.Seed) Choices {
	seed.Reset(source)
	c := Choices{Source: source, Armed: source.Armed(), Random: seed.Number}
	if j.info.OwnCode {
		c.Seed = seed.String()
	}
	return c
}

// find searches until an invariant breaks, and returns nil if it does not.
func (j *job) find(ctx context.Context, name invariants.Name) (*results.Failure, error) {
	t, err := j.seeded(ctx, func(t *tally) bool { return failureOf(&t.Result, name) != nil })
	if err != nil {
		return nil, err
	}
	return failureOf(&t.Result, name), nil
}
