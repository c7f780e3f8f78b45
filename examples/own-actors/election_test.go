package actors_test

import (
	"errors"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest"
)

const (
	// Controllers have no tasks, so there are no workers.
	controllers = "{version: 2, workers: 0, lease: {ttl: 15s}, faults: [failover, delay]}"
	termTTL     = 15 * time.Second
	round       = 4 * time.Second
)

// election is two controllers on a ready-made lease store. Its leader works on for as long as stillLeads says so.
func election(stillLeads func(renewal error) bool) sim.Parts {
	return sim.Parts{Setup: func(w *sim.World) {
		store := w.LeaseStore("leases", history.Coordinator).WithTimeout(2 * time.Second)
		store.RefuseWhileDown()
		controller := func(a *sim.Actor) {
			for {
				grant, err := store.Claim(a, termTTL)
				for leads := err == nil; leads; leads = stillLeads(store.Renew(a, grant)) {
					a.Guarded(func() { a.Sleep(round) })
				}
				a.Sleep(round)
			}
		}
		w.Actor("east", controller)
		w.Actor("west", controller)
	}}
}

// A store that is down says nothing about the lease, which lapses all the same.
func TestALeaderThatStopsOnlyWhenItIsToldTo(t *testing.T) {
	untilTold := func(renewal error) bool { return !errors.Is(renewal, sim.ErrNotHeld) }
	simtest.Check(t, simtest.Scenario(t, controllers), election(untilTold), simtest.Runs(100),
		simtest.Breaks(invariants.ExclusiveWork))
}

func TestALeaderThatStopsAtAnyError(t *testing.T) {
	whileRenewed := func(renewal error) bool { return renewal == nil }
	simtest.Check(t, simtest.Scenario(t, controllers), election(whileRenewed), simtest.Runs(100))
}
