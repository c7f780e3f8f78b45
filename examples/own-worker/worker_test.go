// A worker of your own, in straight-line code, with the built-in coordinator and target.
package worker_test

import (
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest"
)

// increment adds one, and shows afterTimeout if its commit gets no answer.
func increment(afterTimeout history.Outcome) func(*sim.Task) history.Outcome {
	return func(t *sim.Task) history.Outcome {
		t.Claim()
		defer t.Release()
		read := t.Read()
		switch {
		case read.Applied: // it landed before a crash
			return history.OutcomeCommitted
		case !read.OK() || !t.Work():
			return history.OutcomeUnknown
		}
		switch commit := t.Commit(read.Value + 1); {
		case commit.OK():
			return history.OutcomeCommitted
		case commit.TimedOut:
			return afterTimeout
		}
		return history.OutcomeUnknown // a copy of the commit may have landed first
	}
}

// A commit that timed out may have landed all the same.
func TestBroken(t *testing.T) {
	simtest.Check(
		t,
		simtest.Scenario(t, "version: 1"),
		sim.Parts{Worker: increment(history.OutcomeConflict)},
		simtest.Breaks(invariants.HonestOutcome),
	)
}

func TestRepaired(t *testing.T) {
	simtest.Check(t, simtest.Scenario(t, "version: 1"), sim.Parts{Worker: increment(history.OutcomeUnknown)})
}

// An exhaustive search tries every placement of up to two faults, so it suits few workers and few kinds of fault.
func TestRepairedUnderEveryPairOfFaults(t *testing.T) {
	small := simtest.Scenario(t, "{version: 1, workers: 2, tasks: 1, faults: [lease-expiry, response-loss, crash]}")
	simtest.Check(t, small, sim.Parts{Worker: increment(history.OutcomeUnknown)}, simtest.Search(sim.Exhaustive))
}
