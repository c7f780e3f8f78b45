// A protocol of your own: a lock service, holders that send heartbeats, and a
// monitor that evicts a holder once its heartbeats stop.
package actors_test

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest"
)

const (
	scenario = `{version: 1, workers: 2, tasks: 1, faults: [delay, duplicate, lease-expiry]}`
	silence  = 10 * time.Second
)

// lock is the service's state. Tickets start at 1, and holder is 0 while it is free.
type lock struct {
	holder, issued int
	since          time.Duration
}

// protocol runs afresh for each run, so its variables are that run's state.
func protocol(mayEvict func(l lock, suspect int) bool) func(*sim.World) {
	return func(w *sim.World) {
		var (
			l          lock
			heartbeats sim.Mailbox[int]
		)
		locks := w.Service("locks", history.Coordinator)
		fair := w.Invariant("no-early-eviction")

		w.Worker(func(t *sim.Task) history.Outcome {
			ticket, _ := sim.Call(t, locks, "acquire", func(s *sim.Server) int {
				if l.holder != 0 {
					return 0
				}
				l.issued++
				l.holder, l.since = l.issued, s.Now()
				s.Note("%s gets ticket %d", s.Caller(), l.holder)
				return l.holder
			})
			if ticket == 0 {
				return history.OutcomeSkipped
			}
			t.Go(func(a *sim.Actor) { // a timer, which ends with the task
				for {
					heartbeats.Send(a, "heartbeat", ticket)
					a.Sleep(silence / 4)
				}
			})
			t.SleepBetween(time.Second, 8*time.Second)
			sim.Call(t, locks, "release", func(*sim.Server) bool {
				if l.holder == ticket {
					l.holder = 0
				}
				return true
			})
			return history.OutcomeSkipped
		})

		w.Actor("monitor", func(a *sim.Actor) {
			for {
				suspect, _ := heartbeats.Receive(a, fence.Forever)
				for ticket, ok := suspect, true; ok; ticket, ok = heartbeats.Receive(a, silence) {
					suspect = max(suspect, ticket)
				}
				a.Note("ticket %d has gone silent", suspect)
				sim.Call(a, locks, "eviction", func(s *sim.Server) bool {
					if l.holder == 0 || !mayEvict(l, suspect) {
						return false
					}
					held := s.Now() - l.since
					fair.Require(held >= silence, "ticket %d is evicted after only %s", l.holder, held)
					l.holder = 0
					return true
				})
			}
		})
	}
}

// An eviction that arrives late throws out the next holder.
func TestBroken(t *testing.T) {
	whoever := func(lock, int) bool { return true }
	simtest.Check(
		t,
		simtest.Scenario(t, scenario),
		sim.Parts{Setup: protocol(whoever)},
		simtest.Breaks("no-early-eviction"),
	)
}

func TestRepaired(t *testing.T) {
	onlyTheSuspect := func(l lock, suspect int) bool { return l.holder == suspect }
	simtest.Check(t, simtest.Scenario(t, scenario), sim.Parts{Setup: protocol(onlyTheSuspect)})
}
