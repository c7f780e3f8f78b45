package incidents

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// AWS's summary of the DynamoDB outage in us-east-1, October 2025. An enactor checks
// that its plan is fresh only before it starts, and another's clean-up deletes old plans.
func TestOldDNSPlanOverwritesNew(t *testing.T) {
	const slowEnactor = `
version: 1
workers: 1
tasks: 1
faults: [{name: stall, calls: [apply], size: "uniform(10s, 40s)", rate: 0.2}]
`
	t.Run("broken", breaks(slowEnactor, dnsAutomation{}.design, race{
		"plans-move-forward": {"hangs", "applies plan", "overwrites"},
		"endpoint-resolves":  {"hangs", "applies plan", "overwrites", "deletes the active plan"},
	}))
	// AWS published no exact rule. These two are inferred from its account.
	t.Run("fixed", holds(slowEnactor, dnsAutomation{checksOnWrite: true, keepsActive: true}.design))
}

type dnsAutomation struct{ checksOnWrite, keepsActive bool }

func (d dnsAutomation) design(w *sim.World) {
	const plans, every, kept = 6, 10 * time.Second, 1
	forward, resolves := w.Invariant("plans-move-forward"), w.Invariant("endpoint-resolves")
	dns := w.Service("dns", history.Target)
	var newest, active int // plans count up from 0
	deleted := map[int]bool{}

	w.Worker(func(planner *sim.Task) history.Outcome {
		for range plans {
			sim.Call(planner, dns, "publish", func(*sim.Server) bool { newest++; return true })
			planner.Sleep(every)
		}
		return history.OutcomeSkipped
	})

	for _, name := range []string{"enactor-1", "enactor-2", "enactor-3"} {
		w.Actor(name, func(a *sim.Actor) {
			for a.Now() < plans*every {
				a.SleepBetween(time.Second, every)
				plan, _ := sim.Call(a, dns, "check", func(*sim.Server) int {
					if newest <= active {
						return 0
					}
					return newest
				})
				if plan == 0 {
					continue
				}
				sim.Call(a, dns, "apply", func(s *sim.Server) bool {
					if deleted[plan] || plan == active || d.checksOnWrite && plan < active {
						return false
					}
					s.Note("%s applies plan %d", name, plan)
					forward.Require(plan > active, "plan %d overwrites plan %d", plan, active)
					active = plan
					return true
				})
				a.SleepBetween(time.Second, every)
				sim.Call(a, dns, "clean-up", func(*sim.Server) bool {
					for old := range plan - kept {
						deleted[old] = old != active || !d.keepsActive
					}
					resolves.Require(
						!deleted[active],
						"%s deletes the active plan, and the endpoint has no addresses",
						name,
					)
					return true
				})
			}
		})
	}
}
