package incidents

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// celery/celery#5935. The Redis broker requeues a message that has gone
// unacknowledged for the visibility timeout, and nothing extends that while its task runs.
func TestTaskOutlastsVisibilityTimeout(t *testing.T) {
	const cast = `
version: 1
contract: cas
workers: 1
tasks: 1
resources: [results]
`
	twice := race{
		invariants.AtMostOnce: {"takes the message", "requeues", "takes the message", "write lands", "write lands"},
	}
	t.Run("broken", breaks(cast+"faults: none", taskBroker{visibility: 30 * time.Second}.design, twice))

	// There is no fix. The workaround is a timeout above the longest task, which a stall defeats.
	workaround := taskBroker{visibility: longestTask + 10*time.Second}
	t.Run("workaround", holds(cast+"faults: none", workaround.design))
	t.Run(
		"remains",
		breaks(cast+`faults: [{name: stall, calls: [result], size: "uniform(10s, 2m)"}]`, workaround.design, twice),
	)
}

const longestTask = 2 * time.Minute

type taskBroker struct{ visibility time.Duration }

func (b taskBroker) design(w *sim.World) {
	const poll, sweep = 10 * time.Second, 30 * time.Second
	redis, db := w.Service("redis", history.Coordinator), w.Service("database", history.Target)
	var (
		message        fence.Intent
		ready, unacked bool
		takenAt        time.Duration
		done           sim.Mailbox[struct{}]
	)

	w.Worker(func(t *sim.Task) history.Outcome {
		intent := t.Intent()
		sim.Call(t, redis, "publish", func(*sim.Server) bool { message, ready = intent, true; return true })
		done.Receive(t, fence.Forever)
		return history.OutcomeCommitted
	})

	for _, name := range []string{"consumer-1", "consumer-2"} {
		w.Actor(name, func(a *sim.Actor) {
			for ; ; a.Sleep(poll) {
				task, _ := sim.Call(a, redis, "take", func(s *sim.Server) fence.Intent {
					if !ready {
						return 0
					}
					s.Note("%s takes the message", name)
					ready, unacked, takenAt = false, true, s.Now()
					return message
				})
				if task == 0 {
					continue
				}
				a.SleepBetween(time.Second, longestTask)
				sim.Call(a, db, "result", func(s *sim.Server) sim.Reply {
					read := s.Read(fence.Grant{})
					return s.For(task).Write(fence.Grant{}, read, read.Value+1)
				})
				sim.Call(a, redis, "ack", func(*sim.Server) bool { unacked = false; return true })
				done.Send(a, "done", struct{}{})
			}
		})
	}

	w.Actor("sweeper", func(a *sim.Actor) {
		for ; ; a.Sleep(sweep) {
			sim.Call(a, redis, "sweep", func(s *sim.Server) bool {
				if unacked && s.Now()-takenAt > b.visibility {
					s.Note("the sweep requeues the message")
					ready, unacked = true, false
				}
				return true
			})
		}
	})
}
