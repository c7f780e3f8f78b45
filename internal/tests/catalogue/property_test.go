package catalogue

import (
	"context"
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// TestMain seeds the properties. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func file(t rapid.TB, s spec.Scenario) []byte {
	data, err := scenarios.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// search fails the test if the engine panics, or if a run does not end.
func search(t rapid.TB, s spec.Scenario, runs int64) *sim.Result {
	t.Helper()
	r, err := sim.Run(context.Background(), s, sim.Options{Runs: runs, Jobs: 1, NoRemedies: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, file(t, s))
	}
	if r.Unfinished > 0 {
		t.Fatalf("%d runs never ended: %v\n%s", r.Unfinished, r.Reasons, file(t, s))
	}
	return r
}

func TestSafeCombinationsHold(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		s := safeDesign(t).s
		if s.Contract == spec.Lock {
			s = withoutCrashes(s)
		}
		for _, f := range search(t, s, 300).Broken {
			t.Fatalf("%s broke: %s\n%s", f.Invariant, f.Why, file(t, f.Story))
		}
	})
}

func TestEveryFailureOfAnyDesignSurvivesBeingSaved(t *testing.T) {
	t.Parallel()
	failures := 0
	rapid.Check(t, func(t *rapid.T) {
		for _, f := range search(t, anyDesign(t).s, 60).Broken {
			failures++
			data := file(t, f.Story)
			saved, err := scenarios.Parse("saved.yaml", data)
			if err != nil {
				t.Fatalf("%v\n%s", err, data)
			}
			again, err := sim.Replay(saved, sim.Options{})
			if err != nil {
				t.Fatalf("%v\n%s", err, data)
			}
			if again.Answer != sim.StillFails || !slices.Equal(again.History.Events, f.History.Events) {
				t.Fatalf("the saved failure of %s is another run, which %s: %v\n%s", f.Invariant, again.Answer, again.Reasons, data)
			}
		}
	})
	if failures == 0 {
		t.Error("no design broke, so nothing was saved")
	}
}

// What a seeded search breaks within the bounds, an exhaustive one must not call safe.
func TestAnExhaustiveSearchMissesNothingThatSeedsFind(t *testing.T) {
	t.Parallel()
	compared := 0
	rapid.Check(t, func(t *rapid.T) {
		s := explorableDesign(t)
		all, err := sim.Run(context.Background(), s, sim.Options{Search: sim.Exhaustive, NoRemedies: true, MaxMemory: 1 << 20, Jobs: 1})
		if err != nil {
			t.Fatalf("%v\n%s", err, file(t, s))
		}
		if !all.Complete {
			return
		}
		compared++
		for _, f := range search(t, s, 1000).Broken {
			if !slices.ContainsFunc(all.Broken, func(g sim.Failure) bool { return g.Invariant == f.Invariant }) {
				t.Fatalf("the exhaustive search, which is %s, missed %s: %s\n%s", all.Verdict, f.Invariant, f.Why, file(t, f.Story))
			}
		}
	})
	if compared < 50 {
		t.Errorf("only %d designs were compared", compared)
	}
}
