package model

import (
	"slices"

	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installOwnFence is for target.fence: own. The counter is the store's highest token, and a read presents the next.
func installOwnFence(plan *Plan) {
	for i := range plan.targets {
		if plan.targets[i].Fence != spec.OwnFence {
			continue
		}
		plan.targets[i].serveRead = readAndRaiseFence
		plan.program.wrap(stepReadAnswered, func(w *World, p *worker, old code) step {
			if p.answer.ok && int(p.target) == i {
				p.fences[i] = p.answer.grant.Token
			}
			return old(w, p)
		})
	}
}

// readAndRaiseFence answers with the new fence in the place of the grant's token. A reread takes none.
func readAndRaiseFence(w *World, m *message) {
	if m.site == history.ReadRequest && !w.plan.roles[m.worker].omits {
		m.envelope.Token = w.stores[m.target][0].HighestToken(m.envelope.Resource) + 1
		m.grant.Token = m.envelope.Token
	}
	w.read(m)
}

func (p *Plan) hasOwnFence() bool {
	return slices.ContainsFunc(p.Scenario.Targets, func(t spec.Target) bool { return t.Fence == spec.OwnFence })
}
