package bubble

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"testing"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// shrinkEffort is in calls.
const shrinkEffort = 150_000

const notFrozen = "No process was frozen. Go cannot stop a goroutine, so a pause holds a process's calls while its timers " +
	"and its own checks go on. A pause between such a check and what follows it was not tried."

// subject is a world as a [search.Subject], and its only runner: runs share the global sources of randomness.
type subject struct {
	*plan
	t    *testing.T
	info search.Info
	// levers and length suit the seeds to the number of calls in a run.
	levers            []scheduler.Lever
	length, processes int
	// everyFault is set if the test lists none.
	everyFault bool

	// hang is a run that the watchdog ended, and hangSeed its seed. No other is made after it, since a goroutine that
	// spins keeps its processor.
	hang     *outcome
	hangSeed string

	coverage stats.Coverage
	tally
}

// tally is what a subject's runs have shown that only this package reports.
type tally struct {
	// calls and contested are those of the counted runs, and checked has the invariants that any run gave work to.
	calls, contested int64
	checked          []invariants.Name
	// firstDigest is that of the first counted run.
	firstDigest *history.Digest
	// failed has the history of each seed that was the first to break an invariant, and broken those invariants in order.
	failed map[string]*history.History
	broken []invariants.Name
	// tie and difference are why a seed may not replay exactly.
	tie, difference string
}

// newSubject makes a run in which nothing goes wrong, to learn the world's names and how many calls it makes. If that
// run hangs, it is reported under the seed that was to follow, whose replay begins with it too.
func newSubject(t *testing.T, c Config, setup func(*World), nextSeed string) (*subject, error) {
	s := &subject{plan: newPlan(c, setup), t: t, tally: tally{failed: map[string]*history.History{}}}
	quiet, err := s.play(t, search.Choices{Source: story.NewPlayer(nil, nil), Seed: nextSeed})
	if err != nil {
		return nil, fmt.Errorf("in the run of seed %s, %w", nextSeed, err)
	}
	if quiet.stalled {
		s.hang = quiet
	}
	s.info = search.Info{
		Scenario:     spec.Scenario{Name: t.Name()},
		Actors:       quiet.history.Setup.Actors,
		Checked:      quiet.checked,
		Notes:        []string{notFrozen},
		DefaultRuns:  defaultRuns,
		BatchSize:    1,
		ShrinkEffort: shrinkEffort,
		OwnCode:      true,
	}
	for _, a := range s.info.Actors {
		if a.Role == history.Worker {
			s.processes++
		}
	}
	s.calibrate(quiet.calls)
	return s, nil
}

// calibrate sets the faults' rates so that each strikes about once in a run of
// that many calls. The count is rounded, so that a seed means the same run even
// if the code under test does not always make the same number.
func (s *subject) calibrate(calls int) {
	s.length = 1 << bits.Len(uint(calls))
	for _, k := range faults.Kinds() {
		if settings := faultplan.Settings(s.Faults, k.Fault); settings.Name != 0 {
			s.levers = append(
				s.levers,
				faultplan.Lever(k.Fault, settings, s.length, scheduler.Chance(1)/uint64(max(s.length, 2))),
			)
			s.info.Armed |= 1 << k.Fault
		}
	}
	for _, settings := range s.Faults {
		s.info.Faults = append(s.info.Faults, settings.Name)
		if faultplan.SizedToNothing(settings) {
			s.info.Doubts = append(s.info.Doubts, search.CannotStrike(settings.Name, "a size above zero"))
		}
	}
}

func (s *subject) Info() *search.Info { return &s.info }

func (s *subject) NewSeeded() *scheduler.Seeded {
	return scheduler.NewSeeded(len(s.info.Actors), 2*s.length/max(s.processes, 1), s.levers)
}

func (s *subject) NewRunner(context.Context) search.Runner { return s }

func (s *subject) Run(c search.Choices, detail search.Detail) search.Run {
	o := s.hang
	switch {
	case o != nil && (s.hangSeed != "" || detail&search.Counted == 0):
		return search.Run{Abandoned: true}
	case o == nil:
		var err error
		o, err = s.play(s.t, c)
		if err != nil {
			return search.Run{Err: err}
		}
	}
	if o.stalled {
		s.hang = o
		s.hangSeed = cmp.Or(c.Seed, strconv.FormatUint(c.Random, 10))
	}
	s.count(o, c.Seed, detail&search.Counted != 0)
	run := search.Run{
		Events:  int64(len(o.history.Events)),
		Effort:  int64(50 + o.calls),
		Digest:  o.history.Digest(),
		Broken:  o.broken,
		History: o.history,
		Steps:   o.steps,
		Last:    o.stalled || o.cutOff || o.littered && len(o.broken) > 0,
	}
	if o.littered {
		run.Effort += 1000 // it leaves its goroutines behind for good
	}
	if o.cutOff {
		run.CutOff = "did not end within " + text.Count(maxCalls, "call") +
			"; look for a very short period, or shorten Duration"
	}
	return run
}

func (s *subject) count(o *outcome, seed string, counted bool) {
	s.tie = cmp.Or(s.tie, o.tie)
	for _, name := range o.checked {
		if !slices.Contains(s.checked, name) {
			s.checked = append(s.checked, name)
		}
	}
	for _, v := range o.broken {
		if seed != "" && !slices.Contains(s.broken, v.Invariant) {
			s.broken = append(s.broken, v.Invariant)
			s.failed[seed] = o.history
		}
	}
	if !counted {
		return
	}
	s.coverage.Add(o.coverage)
	s.calls += int64(o.calls)
	if o.contested || len(o.broken) > 0 {
		s.contested++
	}
	if s.firstDigest == nil {
		s.firstDigest = new(o.history.Digest())
	}
}

func (s *subject) Counts() (stats.Coverage, []stats.Slice) {
	coverage := s.coverage
	s.coverage = stats.Coverage{}
	return coverage, nil
}

// Compare implements [search.Inexact].
func (s *subject) Compare(first, again *history.History) {
	s.difference = cmp.Or(s.difference, difference(first, again))
}

// Shrink implements [search.Subject].
func (s *subject) Shrink(d *search.Draft) {
	switch {
	case d.Minimal:
		s.swapRoles(d)
		d.MoveEarlier()
	case slices.ContainsFunc(d.Steps(), func(step story.Step) bool { return step.Verb == story.Travel }):
		// A step counts calls, so it seldom survives a change to the timing that decides who makes them.
		d.Reseed()
	}
}

// swapRoles drops a step that serves only to let one process go before another, by giving each the other's part.
func (s *subject) swapRoles(d *search.Draft) {
	const worthTrying = 8
	if len(d.Steps()) > worthTrying {
		return
	}
	for i, a := range s.info.Actors {
		for _, b := range s.info.Actors[:i] {
			if a.Role != history.Worker || b.Role != history.Worker {
				continue
			}
			swapped := slices.Clone(d.Steps())
			other := map[string]string{a.Name: b.Name, b.Name: a.Name}
			for j := range swapped {
				swapped[j].Worker = cmp.Or(other[swapped[j].Worker], swapped[j].Worker)
			}
			for drop := range swapped {
				if d.Try(slices.Concat(swapped[:drop], swapped[drop+1:])) {
					return
				}
			}
		}
	}
}
