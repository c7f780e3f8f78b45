package simrapid_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest"
	"github.com/fencesim/fencesim/sim/simtest/simrapid"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// spy keeps what rapid says of a property that fails.
type spy struct {
	testing.TB
	out strings.Builder
}

func (s *spy) Log(args ...any)                   { fmt.Fprintln(&s.out, args...) }
func (s *spy) Logf(format string, args ...any)   { s.Log(fmt.Sprintf(format, args...)) }
func (s *spy) Errorf(format string, args ...any) { s.Logf("FAILED "+format, args...) }
func (s *spy) Failed() bool                      { return strings.Contains(s.out.String(), "FAILED") }
func (s *spy) FailNow()                          { runtime.Goexit() }

func says(t *testing.T, yaml string, parts sim.Parts, want ...string) string {
	t.Helper()
	s, done := &spy{TB: t}, make(chan struct{})
	scenario := simtest.Scenario(t, yaml)
	go func() {
		defer close(done)
		rapid.Check(s, func(t *rapid.T) { simrapid.Check(t, scenario, parts) })
	}()
	<-done
	for _, w := range want {
		if !strings.Contains(s.out.String(), w) {
			t.Errorf("the output lacks %q", w)
		}
	}
	t.Log(s.out.String())
	return s.out.String()
}

func TestRapidFindsAndShrinksAZombieWrite(t *testing.T) {
	out := says(
		t,
		"{version: 1, target: {checks: [version]}, faults: [lease-expiry]}",
		sim.Parts{},
		"FAILED",
		"no-stale-apply",
	)
	if !regexp.MustCompile(`draw script: \[\]spec.Step\{"pause [^"]*"(, "[^"]*")?\}`).MatchString(out) {
		t.Error("the script was not shrunk to a pause, and at most one other step")
	}
}

func TestRapidDrivesYourOwnWorker(t *testing.T) {
	worker := func(t *sim.Task) history.Outcome {
		t.Claim()
		defer t.Release()
		t.Commit(t.Read().Value + 1)
		return history.OutcomeUnknown
	}
	says(
		t,
		"{version: 1, target: {checks: [version]}, faults: [lease-expiry]}",
		sim.Parts{Worker: worker},
		"FAILED",
		"no-stale-apply",
	)
}

func TestRunsThatTestNothingFail(t *testing.T) {
	says(t, "{version: 1, work: {skip_write: 1}}", sim.Parts{}, "FAILED", "only generated 0 valid tests")
}

func TestEverySafeContractHoldsAndMeetsItsFaults(t *testing.T) {
	struck := map[history.Fault]bool{}
	for _, contract := range []string{"lease", "cas", "transaction", "queue", "partition", "merge"} {
		designs := simrapid.Scenarios(simtest.Scenario(t, "{version: 1, contract: "+contract+"}"))
		rapid.Check(t, func(t *rapid.T) {
			for _, e := range simrapid.Check(t, designs.Draw(t, "scenario"), sim.Parts{}).Events {
				if e.Kind == history.Struck {
					struck[e.Fault] = true
				}
			}
		})
	}
	if len(struck) != 11 {
		t.Errorf("only these struck: %v", struck)
	}
}
