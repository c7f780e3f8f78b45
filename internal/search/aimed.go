package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/search/aim"
	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// Aimed runs come in three kinds, all with every task on one resource:
//
//   - sweeps of a quiet run and of a slow one, one for each place in them, which find any race that a single step causes;
//   - sweeps of seeded runs, each at one place, which add a narrow window to other faults;
//   - where the subject is sparse, plain seeded runs, in which its workers meet.
var (
	pairSize = aim.Size{Workers: 2, Tasks: 1}
	// A lone worker can race only with its own next task.
	loneSize    = aim.Size{Workers: 1, Tasks: 2}
	seededSize  = aim.Size{Workers: 3, Tasks: 2}
	crowdedSize = aim.Size{Workers: 3, Tasks: 4}
)

// These say how many seeded runs pay for one sweep, so that aiming costs no more than they do.
const (
	runsPerSmallSweep  = 2
	runsPerFullSweep   = 16
	runsPerSeededSweep = 64
	crowdedRunsInBatch = 64
	smallSweepShare    = 3
)

// target is one batch of aimed runs.
type target struct {
	base aim.Base
	// place is what to sweep in a quiet base.
	place aim.Place
}

// aiming is the plan of a search's aimed runs. It depends on neither Jobs nor Shard.
type aiming struct {
	*job
	seed      uint64
	quiet     []target
	quietSize aim.Size
	// These follow the quiet sweeps. A small sweep is a seeded one at the quiet size.
	smallSweeps, seededSweeps, crowdedBatches int64
	subjects                                  map[aim.Size]Subject
}

func (j *job) newAiming(base seeds.Seed) *aiming {
	return &aiming{job: j, seed: scheduler.Mix(base.Number, 0), subjects: map[aim.Size]Subject{}}
}

// aim adds a search's aimed runs to a tally, and reports whether ctx cut them short.
func (j *job) aim(ctx context.Context, base seeds.Seed, into *tally, enough func(*tally) bool, deadline time.Time) bool {
	a := j.newAiming(base)
	into.err = a.plan(ctx, into)
	if into.err != nil {
		return false
	}
	b := &batches{
		job:      j,
		total:    j.shareOf(int64(len(a.quiet)) + a.smallSweeps + a.seededSweeps + a.crowdedBatches),
		into:     into,
		enough:   enough,
		deadline: deadline,
		newWorker: func(ctx context.Context) func(int64) *tally {
			s := a.newShooter(ctx)
			return func(n int64) *tally { return s.batch(j.indexOf(n)) }
		},
	}
	return b.run(ctx)
}

func (j *job) isSystematic() bool { return j.info.Lease > 0 }

// scaled is the subject at a size, or as it is if it has only one.
func (j *job) scaled(size aim.Size) (Subject, error) {
	if subject, ok := j.subject.(Scalable); ok {
		return subject.Scale(size.Workers, size.Tasks)
	}
	return j.subject, nil
}

func (a *aiming) plan(ctx context.Context, into *tally) error {
	a.quietSize = pairSize
	if a.info.Scenario.Workers == 1 {
		a.quietSize = loneSize
	}
	for _, size := range []aim.Size{a.quietSize, seededSize, crowdedSize} {
		subject, err := a.scaled(size)
		if err != nil {
			return err
		}
		a.subjects[size] = subject
	}
	a.seededSweeps = a.aimBudget / runsPerSeededSweep
	resources := []uint64{0}
	affordable := a.aimBudget / runsPerFullSweep
	if subject, ok := a.subject.(Scalable); ok {
		resources = a.subjects[a.quietSize].(Scalable).Places()
		affordable = a.aimBudget / runsPerSmallSweep
		if subject.IsSparse() {
			a.crowdedBatches = (a.aimBudget + crowdedRunsInBatch - 1) / crowdedRunsInBatch
		}
	}

	s := a.newShooter(ctx)
	for _, kind := range []aim.Kind{aim.Quiet, aim.Slow} {
		for _, resource := range resources {
			base := aim.Base{Size: a.quietSize, Kind: kind, Number: resource}
			s.tally = &tally{}
			if _, ok := s.shoot(aim.Seed{Base: base}); !ok && s.err != nil {
				return s.err
			}
			for _, place := range s.sources[base.Size].Places() {
				a.quiet = append(a.quiet, target{base, place})
			}
			if a.Shard.Index == 0 {
				into.add(s.tally)
			}
		}
	}
	into.Aimed.Places = int64(len(a.quiet))
	if into.Aimed.Places > affordable {
		a.keepQuiet(int(affordable))
	}
	// Where few faults are listed the places are few too, and what they leave goes to runs in which those faults combine.
	a.smallSweeps = max(affordable/smallSweepShare-into.Aimed.Places, 0)
	return nil
}

// keepQuiet keeps n of the quiet run's places: the first visits to each site, the quiet before the slow, a pause
// before any other step, and among equals those that the seed picks.
func (a *aiming) keepQuiet(n int) {
	lot := func(t target) uint64 {
		return scheduler.Mix(a.seed+t.base.Number, uint64(t.place.Verb)<<48|uint64(t.place.Variant)<<32|uint64(t.place.Nth))
	}
	rank := func(t target) int {
		if story.Verb(t.place.Verb).Fault() == history.LeaseExpiry {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(a.quiet, func(x, y target) int {
		return cmp.Or(
			cmp.Compare(x.place.Visit, y.place.Visit),
			cmp.Compare(x.base.Kind, y.base.Kind),
			cmp.Compare(rank(x), rank(y)),
			cmp.Compare(lot(x), lot(y)),
		)
	})
	a.quiet = a.quiet[:n]
}

// shooter makes the aimed runs of one job.
type shooter struct {
	*aiming
	ctx     context.Context
	runners map[aim.Size]*runner
	sources map[aim.Size]*aim.Source
	// exclusive is set if the order of guarded work can decide a verdict.
	exclusive bool
	// listsWhatFollows has each run list the places after its change.
	listsWhatFollows bool
	// guide, if it is set, picks the changes of each run as it goes.
	guide *aim.Guide

	// The batch under way has this index in the whole search, and this tally.
	index int64
	*tally
	abandoned bool
}

func (a *aiming) newShooter(ctx context.Context) *shooter {
	return &shooter{
		aiming:    a,
		ctx:       ctx,
		runners:   map[aim.Size]*runner{},
		sources:   map[aim.Size]*aim.Source{},
		exclusive: a.info.OwnCode || slices.Contains(a.info.Checked, invariants.ExclusiveWork),
	}
}

func (s *shooter) batch(index int64) *tally {
	s.index = index
	s.tally = &tally{}
	number := scheduler.Mix(s.seed, uint64(index))
	switch quiet := int64(len(s.quiet)); {
	case index < quiet:
		s.sweep(s.quiet[index])
		s.Aimed.Swept++
	case index < quiet+s.smallSweeps:
		s.sweepSeeded(aim.Base{Size: s.quietSize, Number: number})
	case index < quiet+s.smallSweeps+s.seededSweeps:
		s.sweepSeeded(aim.Base{Size: seededSize, Number: number})
	default:
		for i := range uint64(crowdedRunsInBatch) {
			if _, more := s.shoot(aim.Seed{Base: aim.Base{Size: crowdedSize, Number: scheduler.Mix(number, i)}}); !more {
				break
			}
		}
	}
	return s.result()
}

// result is the tally of the batch, or nil if that was abandoned.
func (s *shooter) result() *tally {
	if s.abandoned {
		return nil
	}
	return s.tally
}

// sweepSeeded sweeps one place in a seeded run. Half of the time, it is one at which the run has a fault already.
func (s *shooter) sweepSeeded(base aim.Base) {
	if _, more := s.shoot(aim.Seed{Base: base}); !more {
		return
	}
	places := s.sources[base.Size].Places()
	lot := scheduler.Mix(base.Number, 0)
	taken := slices.DeleteFunc(slices.Clone(places), func(p aim.Place) bool { return !p.Taken })
	if lot%2 == 0 && len(taken) > 0 {
		places = taken
	}
	if len(places) > 0 {
		s.sweep(target{base, places[lot/2%uint64(len(places))]})
	}
}

func (s *shooter) sweep(t target) {
	seed := aim.Seed{Base: t.base, Change: t.place.Change}
	aim.Sweep(t.place.Wait, t.place.Longest, func(wait time.Duration) (aim.Shape, bool) {
		seed.Wait = wait
		h, more := s.shoot(seed)
		if !more {
			return aim.Shape{}, false
		}
		return aim.ShapeOf(h, s.exclusive), true
	})
}

// shoot makes one aimed run, and reports whether another may follow it.
func (s *shooter) shoot(seed aim.Seed) (*history.History, bool) {
	if s.runners[seed.Size] == nil {
		subject := s.subjects[seed.Size]
		s.runners[seed.Size] = s.newRunner(s.ctx, subject)
		s.sources[seed.Size] = newAimedSource(subject)
	}
	r := s.runners[seed.Size]
	choices := s.aimedChoices(s.sources[seed.Size], seed)
	if s.listsWhatFollows {
		s.sources[seed.Size].ListWhatFollows()
	}
	s.sources[seed.Size].Follow(s.guide)
	run := r.run(choices, Events)
	seed = s.sources[seed.Size].Seed()
	s.abandoned = run.Abandoned
	if run.Err != nil {
		s.err = fmt.Errorf("in the run of seed %s, %w", seed, run.Err)
	}
	if run.Err != nil || run.Abandoned {
		return nil, false
	}
	s.Aimed.Runs++
	s.Aimed.Events += run.Events
	s.Aimed.Digest += history.Digest(scheduler.Mix(uint64(run.Digest), uint64(s.index)))
	s.observe(&run, seed.String, s.index, true, r.inexact)
	return run.History, run.CutOff == "" && !s.isOver(s.tally, nil)
}

func newAimedSource(subject Subject) *aim.Source {
	return aim.NewSource(subject.NewSeeded(), subject.Info().Armed)
}

func (j *job) aimedChoices(source *aim.Source, seed aim.Seed) Choices {
	c := Choices{Source: source, Armed: source.Reset(seed), Aimed: true, Random: seed.Number}
	if j.isSystematic() { // so that a run is the same whether or not it lists its places
		c.Armed = j.info.Armed
		c.SetScene = source.SetScene
	}
	if j.info.OwnCode {
		c.Seed = seed.String()
	}
	return c
}
