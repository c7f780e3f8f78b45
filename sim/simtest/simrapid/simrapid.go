// Package simrapid lets rapid, the property-testing library, generate scenarios
// and drive schedules, so that it shrinks them together with your own inputs.
//
// It is a package of its own because importing rapid registers global flags.
package simrapid

import (
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Scenarios keeps a design and varies its workload: up to two more workers and
// tasks than it has, calls from very short to longer than the lease, how often
// a task writes nothing, and the retry budget. It leaves the faults as they are.
func Scenarios(design spec.Scenario) *rapid.Generator[spec.Scenario] {
	return rapid.Custom(func(t *rapid.T) spec.Scenario {
		if err := design.Validate(); err != nil {
			t.Fatal(err)
		}
		s := design.Clone()
		vary := func(edit func(*spec.Scenario)) {
			edited := s
			edit(&edited)
			if edited.Validate() == nil {
				s = edited
			}
		}
		vary(func(s *spec.Scenario) { s.Workers = rapid.IntRange(2, s.Workers+2).Draw(t, "workers") })
		vary(func(s *spec.Scenario) { s.Tasks = rapid.IntRange(1, s.Tasks+2).Draw(t, "tasks") })
		vary(func(s *spec.Scenario) { s.Retry.Attempts = rapid.IntRange(1, 4).Draw(t, "attempts") })
		s.Work.SkipWrite = rapid.SampledFrom([]float64{s.Work.SkipWrite, 0, 0.5}).Draw(t, "skip_write")
		if tenths := rapid.SampledFrom([]time.Duration{0, 1, 8, 20}).Draw(t, "longest call"); tenths > 0 {
			s.Work.Duration = dist.Uniform(0, s.Lease.TTL/10*tenths)
		}
		return s
	})
}

// Check makes one run of a scenario, with every delay and fault chosen by rapid.
// If an invariant breaks it fails the test with the story. A run in which no
// commit was attempted is discarded, and rapid fails a test that has too few others.
//
// It returns the run, for checks of your own.
func Check(t *rapid.T, s spec.Scenario, parts sim.Parts) *history.History {
	t.Helper()
	o := sim.Options{Parts: parts}
	s.Script = scripts(s, o).Draw(t, "script")
	s.Failure = nil
	s.Expect = spec.Expect{}
	run, err := sim.Replay(s, o)
	if err != nil {
		t.Fatal(err)
	}
	switch run.Verdict {
	case sim.Broken:
		var story strings.Builder
		_ = reports.ReplayText(&story, run, reports.Style{}) // a Builder takes every write
		t.Fatal("\n" + story.String())
	case sim.Inconclusive:
		t.Skip(strings.Join(run.Reasons, "; "))
	}
	return run.History
}
