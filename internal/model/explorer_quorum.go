package model

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// In an exhaustive search Redlock keeps its client and its nodes, but no key expires by a clock, and no fault strikes
// a node's messages. That leaves nothing out, because a key on a node can only keep a rival away:
//
//   - A try that fails, a release that is late or lost, and a node that is down only make others wait, which a hold
//     does too. So a try is made in one move, when it can succeed.
//   - A holder may be on no more than a majority. So a rival needs only those nodes to lose the key that any two
//     majorities share, and the nodes are interchangeable.
//   - Nothing shows that a node has lost a key until a rival asks it. So that is when it does.

// sharedNodes is how many nodes any two majorities have in common.
func (p *Plan) sharedNodes() int32 { return int32(2 - p.Scenario.Coordinator.Nodes%2) }

func (p *Plan) untimeQuorum() {
	p.handlers.wrap(history.ClaimRequest, func(w *World, id messageID, old handler) {
		m := w.messages[id]
		old(w, id)
		w.quorum.locksOf(m.envelope.Key)[m.node-1].expires = endOfTime
	})
	p.program.wrap(stepClaim, func(w *World, claimant *worker, old code) step {
		if !w.explorer.clearNodes(claimant) {
			at := claimant.label(0, history.ClaimRequest, 0)
			return w.sleep(claimant, scheduler.Parked, &at, stepClaim)
		}
		w.keys[claimant.key].expiry = w.until(w.role(claimant).ttl)
		return old(w, claimant)
	})
	p.coordination.due = func(w *World, key fence.Key) time.Duration { return max(w.keys[key].expiry, w.Now()) }
	p.coordination.lapse = func(w *World, key fence.Key) bool {
		w.monitor.Grants[w.keys[key].grant.ID].Until = w.Now()
		w.dropKey(key)
		return true
	}
}

// dropKey takes a key from every node.
func (w *World) dropKey(key fence.Key) {
	clear(w.quorum.locksOf(key))
	w.checkMajority(key, nil)
}

// clearNodes reports whether a claimant can have a majority now, and if so takes the holder's key out of its way.
func (x *Explorer) clearNodes(claimant *worker) bool {
	w := x.w
	if !w.keys[claimant.key].held {
		return true
	}
	// Once that many have restarted, any try may have counted answers that they have since forgotten.
	for !x.bounds.keysVanish && w.Struck[history.Failover] < w.plan.sharedNodes() {
		if !x.hasBudget(history.Failover) || x.totalSpent() || x.path.Decide(2) == 0 {
			return false
		}
		x.strikeAtCoordinator(history.Failover, claimant, history.ClaimRequest)
	}
	x.leaveUntold()
	w.dropKey(claimant.key)
	return true
}
