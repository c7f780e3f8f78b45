package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/search/aim"
	"github.com/fencesim/fencesim/internal/search/placement"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
)

// Replayable is a subject whose exhaustive search can make each run from the start, where one of its states will not do.
type Replayable interface {
	// ReplayBounds says in words what size its runs have. It reports false if it is not to be searched by replay.
	ReplayBounds() ([]string, bool)
}

// maxPlaces is the most places that a search with no time limit takes on, since its runs grow with their square.
const maxPlaces = 500

func (j *job) replayBounds() ([]string, bool) {
	if subject, ok := j.subject.(Replayable); ok {
		return subject.ReplayBounds()
	}
	return nil, false
}

// replaying is a search of every placement of up to two steps.
type replaying struct {
	*job
	tally    *tally
	deadline time.Time
	// mark begins the path of each seed.
	mark []int32
	// batches counts those of the stages that have ended.
	batches int64
}

// firstStep is a place in a run that has no step yet.
type firstStep struct {
	base  placement.Placement
	place placement.Place
}

func (j *job) exhaustByReplay(ctx context.Context, bounds []string, mark []int32) (*tally, error) {
	t := j.newTally(results.Exhaustive)
	t.Bounds = append(bounds,
		"by replay, every placement of up to 2 steps, each a fault, a choice or another length for a wait",
		"a step's length on each side of every change in the order of events that a sweep finds",
		"the other waits at their usual lengths")
	r := &replaying{job: j, tally: t, mark: mark}
	if j.Time > 0 {
		r.deadline = time.Now().Add(j.Time)
	}
	t.Complete = r.placeAll(ctx)
	switch {
	case t.err != nil:
		return nil, t.err
	case t.Interrupted:
		return t, nil
	}
	if err := j.selfCheck(ctx, t); err != nil || !t.Complete {
		return t, err
	}
	for _, f := range t.Faults {
		t.addDoubts(neverStruck(&t.Result, f)...)
	}
	return t, r.addSeeded(ctx)
}

// placeAll makes the runs with no step, with one and with two, so that a failure is first met in its simplest form.
// It reports whether it made them all.
func (r *replaying) placeAll(ctx context.Context) bool {
	resources := []uint64{0}
	if subject, ok := r.subject.(Scalable); ok {
		resources = subject.Places()
	}
	firsts := make([][]firstStep, len(resources))
	whole := r.stage(ctx, len(resources), func(p *placer, n int64) {
		base := placement.Placement{Resource: int32(resources[n])}
		for _, place := range p.placesAfter(base) {
			firsts[n] = append(firsts[n], firstStep{base, place})
		}
	})
	places := slices.Concat(firsts...)
	if !whole || !r.canAfford(len(places)) {
		return false
	}

	distinct := make([][]placement.Placement, len(places))
	if !r.stage(ctx, len(places), func(p *placer, n int64) { distinct[n] = p.sweep(places[n].base, places[n].place) }) {
		return false
	}

	singles := slices.Concat(distinct...)
	return r.stage(ctx, len(singles), func(p *placer, n int64) {
		for _, place := range p.placesAfter(singles[n]) {
			p.sweep(singles[n], place)
		}
	})
}

func (r *replaying) canAfford(places int) bool {
	if places <= maxPlaces || r.Time > 0 {
		return true
	}
	r.tally.addDoubts(results.Doubt{Cause: results.Incomplete, Text: fmt.Sprintf(
		"a run has %s for a step, and a search of every pair takes on %d unless it has a time limit; "+
			"give it one, or use fewer workers, tasks or faults", text.Count(places, "place"), maxPlaces)})
	return false
}

// stage shares batches among the jobs, and reports whether all were made.
func (r *replaying) stage(ctx context.Context, total int, batch func(p *placer, n int64)) bool {
	t := r.tally
	first := r.batches
	r.batches += int64(total)
	unbudgeted := *r.job // Runs is for the seeded runs that follow, so progress is not a share of it
	unbudgeted.Runs = 0
	b := &batches{job: &unbudgeted, total: int64(total), into: t, deadline: r.deadline}
	b.newWorker = func(ctx context.Context) func(int64) *tally {
		runner := r.newRunner(ctx, r.subject)
		return func(n int64) *tally {
			p := &placer{replaying: r, ctx: ctx, runner: runner, index: first + n, batch: &tally{}}
			batch(p, n)
			if p.abandoned {
				return nil
			}
			p.batch.Unfinished = p.batch.cutOff
			p.batch.Coverage, _ = runner.Counts() // metrics would weigh the runs as if they were likely
			return p.batch
		}
	}
	t.Interrupted = b.run(ctx)
	if t.Interrupted || r.isOver(t, nil) {
		return false
	}
	if b.counted < b.total {
		t.addDoubts(results.Doubt{Cause: results.Incomplete, Text: "the time ran out before every placement was tried; " +
			"allow more, or use fewer workers, tasks or faults"})
	}
	return b.counted == b.total
}

// addSeeded adds the failures of a seeded search, which varies every wait at once. So the search finds all that that does.
func (r *replaying) addSeeded(ctx context.Context) error {
	helper := r.helper(r.subject, r.Seed, r.Runs)
	helper.FailFast = r.FailFast
	seeded, err := helper.seeded(ctx, nil)
	if err != nil {
		return err
	}
	t := r.tally
	t.Bounds = append(t.Bounds, "and beyond these, "+text.Count(seeded.Runs, "seeded run"))
	t.Interrupted = seeded.Interrupted
	for _, f := range seeded.Broken {
		if failureOf(&t.Result, f.Invariant) == nil {
			t.Broken = append(t.Broken, f)
		}
	}
	for _, d := range seeded.Doubts {
		if d.Cause == results.CutOff {
			t.addDoubts(d)
		}
	}
	return nil
}

// placer makes the runs of one batch.
type placer struct {
	*replaying
	ctx    context.Context
	runner *runner
	// index is that of the batch in the whole search.
	index     int64
	batch     *tally
	abandoned bool
}

// placesAfter makes a run, and lists where it could have a further step.
func (p *placer) placesAfter(at placement.Placement) []placement.Place {
	source := placement.NewSource(at, true)
	p.run(at, source)
	return source.Places
}

// sweep adds a step to a run, at each length that gives another order of events. It returns the shortest and the
// longest step that gave each order.
func (p *placer) sweep(base placement.Placement, place placement.Place) (distinct []placement.Placement) {
	type span struct {
		order             uint64
		shortest, longest time.Duration
	}
	var spans []span
	step := place.Step
	aim.Sweep(place.Wait, place.Longest, func(wait time.Duration) (aim.Shape, bool) {
		step.Wait = wait
		at := base.With(step)
		h := p.run(at, placement.NewSource(at, false))
		if h == nil {
			return aim.Shape{}, false
		}
		shape := aim.ShapeOf(h, true)
		if i := slices.IndexFunc(spans, func(s span) bool { return s.order == shape.Order() }); i >= 0 {
			spans[i].shortest = min(spans[i].shortest, wait)
			spans[i].longest = max(spans[i].longest, wait)
		} else {
			spans = append(spans, span{shape.Order(), wait, wait})
		}
		return shape, true
	})
	for _, s := range spans {
		for _, wait := range slices.Compact([]time.Duration{s.shortest, s.longest}) {
			step.Wait = wait
			distinct = append(distinct, base.With(step))
		}
	}
	return distinct
}

// run returns nil if no more runs are to be made.
func (p *placer) run(at placement.Placement, source *placement.Source) *history.History {
	p.abandoned = p.abandoned || p.ctx.Err() != nil
	if p.abandoned || p.isOver(p.batch, nil) {
		return nil
	}
	choices := p.placedChoices(pathSeed(slices.Concat(p.mark, at.Path())), source)
	run := p.runner.run(choices, Events|Counted)
	if run.Err != nil {
		p.batch.err = fmt.Errorf("in the run of seed %s, %w", choices.Seed, run.Err)
		return nil
	}
	if run.Abandoned {
		p.abandoned = true
		return nil
	}
	p.batch.Runs++
	p.batch.Events += run.Events
	p.batch.Digest += history.Digest(scheduler.Mix(uint64(run.Digest), uint64(p.index)))
	p.batch.observe(&run, func() string { return choices.Seed }, p.index, false, false)
	return run.History
}

func (j *job) placedChoices(seed string, source *placement.Source) Choices {
	return Choices{Source: source, Armed: j.info.Armed, Aimed: true, Seed: seed}
}
