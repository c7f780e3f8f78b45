// Package bubble tests code that was not written for a simulator: real
// goroutines, sleeps, tickers and context deadlines. It runs inside
// [testing/synctest], against simulated services whose every call the scheduler
// orders, delays, loses or fails.
//
// A setup function builds a [World] of processes, services and resources, afresh
// for each run. [Check] searches its runs for one that breaks an invariant.
//
// The seed fixes every choice that the simulator makes, but not those that Go
// makes for the code under test, such as which ready case a select takes. So a
// failing seed is run again, and its [Rerun] says whether it replays exactly.
//
// The global sources of math/rand and crypto/rand are seeded for each run, so a
// test that uses this package cannot be parallel. The package has no flags. It
// reads the environment variables of package simtest.
package bubble

import (
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
)

// Every run is checked for these, and for [invariants.Progress]: each process
// returns once it has been told to stop and the faults have healed.
const (
	// NoPanic is broken by a panic or a [runtime.Goexit] in a process or a service.
	NoPanic = sim.NoPanic
	// NoHang is broken by a goroutine that keeps simulated time from moving: it
	// spins, waits for a mutex, or waits for something outside the simulation.
	NoHang invariants.Name = "no-hang"
	// NoLeak is broken by a goroutine that is still there when the run is over.
	NoLeak invariants.Name = "no-leak"
)

// Check fails the test if an invariant breaks, or if the search exercised too
// little to say that they hold. It stops at the first failing run, prints its
// shrunk story, and saves it under testdata/fencesim to run first from then on.
func Check(t *testing.T, c Config, setup func(*World)) {
	t.Helper()
	switch report, passed, err := check(t, c, setup); {
	case err != nil:
		t.Fatal(err)
	case passed:
		t.Log(report)
	default:
		t.Error(report)
	}
}

// Search is for a test that expects a failure, or wants to judge for itself. It
// spends its whole budget, saves nothing, takes no seed or budget from the
// environment, and ends the test only if c or the world is not valid.
func Search(t *testing.T, c Config, setup func(*World)) *Result {
	t.Helper()
	env, err := gotest.ReadEnv()
	if err != nil {
		t.Fatal(err)
	}
	env = gotest.Env{Patience: env.Patience}
	s, err := begin(t, c, setup, env)
	if err != nil {
		t.Fatal(err)
	}
	r, err := s.search(env, false)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func check(t *testing.T, c Config, setup func(*World)) (report string, passed bool, err error) {
	env, err := gotest.ReadEnv()
	if err != nil {
		return "", false, err
	}
	defer func() {
		if err != nil {
			err = env.ReportError(t.Name(), err)
		}
	}()
	s, err := begin(t, c, setup, env)
	if err != nil {
		return "", false, err
	}
	if env.Replay != "" { // a run that breaks nothing passes, whatever it exercised
		r, err := s.replay(env.Replay)
		if err != nil {
			return "", false, err
		}
		return "\n" + gotest.ReplayReport(r), r.Verdict != sim.Broken, env.WriteReports(t.Name(), reports.OneRun(r))
	}
	report, failing, err := s.replaySaved()
	if err != nil {
		return report, false, err
	}
	if failing != nil {
		return report, false, env.WriteReports(t.Name(), reports.OneRun(failing))
	}
	r, err := s.search(env, true)
	if err != nil {
		return "", false, err
	}
	report += "\n" + r.String()
	if r.Verdict == sim.Broken {
		report += s.save(r) + gotest.Advice("Replay the story, or the whole run in which it was found",
			gotest.Command(t.Name(), ""), gotest.Command(t.Name(), r.Broken[0].Seed))
	}
	return report, r.Verdict == sim.Holds, env.WriteReports(t.Name(), reports.Searched{Result: &r.Result})
}
