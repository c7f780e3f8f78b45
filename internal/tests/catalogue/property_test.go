package catalogue

import (
	"slices"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// designCount is how many designs a property is tried on.
func designCount() uint64 {
	if testing.Short() {
		return 20
	}
	return 100
}

// search fails the test if the engine panics, or if a run does not end.
func search(t *testing.T, s spec.Scenario, runs int64) *sim.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, sim.Options{Runs: runs, Jobs: 1, NoRemedies: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, designs.File(s))
	}
	if r.Unfinished > 0 {
		t.Fatalf("%d runs never ended: %v\n%s", r.Unfinished, r.Reasons, designs.File(s))
	}
	return r
}

func TestSafeCombinationsHold(t *testing.T) {
	t.Parallel()
	for seed := range designCount() {
		s := designs.Safe(seed)
		if s.Contract == spec.Lock { // a lock makes no progress after a crash
			s.Faults = []spec.Fault{{Name: history.Crash, Budget: new(0)}}
		}
		for _, f := range search(t, s, 300).Broken {
			t.Errorf("design %d broke %s: %s\n%s", seed, f.Invariant, f.Why, designs.File(f.Story))
		}
	}
}

func TestEveryFailureOfAnyDesignSurvivesBeingSaved(t *testing.T) {
	t.Parallel()
	failures := 0
	for seed := range designCount() {
		s := designs.Any(seed)
		if seed%3 == 0 {
			s = designs.OfVersion2(seed)
		}
		for _, f := range search(t, s, 60).Broken {
			failures++
			file := designs.File(f.Story)
			saved, err := scenarios.Parse("saved.yaml", []byte(file))
			if err != nil {
				t.Fatalf("%v\n%s", err, file)
			}
			again, err := sim.Replay(saved, sim.Options{})
			if err != nil {
				t.Fatalf("%v\n%s", err, file)
			}
			if again.Answer != sim.StillFails || !slices.Equal(again.History.Events, f.History.Events) {
				t.Fatalf(
					"the saved failure of %s is another run, which %s: %v\n%s",
					f.Invariant,
					again.Answer,
					again.Reasons,
					file,
				)
			}
		}
	}
	if failures == 0 {
		t.Error("no design broke, so nothing was saved")
	}
}
