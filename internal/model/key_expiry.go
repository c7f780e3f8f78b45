package model

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installRenewFrom is for lease.renew_from: deadline.
func installRenewFrom(plan *Plan) {
	if plan.Scenario.Lease.RenewFrom == spec.FromDeadline {
		plan.handlers.wrap(history.RenewRequest, addToDeadline)
	}
}

func addToDeadline(w *World, id messageID, old handler) {
	m := &w.messages[id]
	k := &w.keys[m.grant.Key]
	if !k.held || k.grant.ID != m.grant.ID {
		old(w, id)
		return
	}
	// The coordinator adds a whole TTL to the time that it is told.
	deadline := scheduler.Add(k.grant.Deadline, w.plan.renewer.every)
	g, _ := w.coordinator.Renew(deadline-k.grant.TTL, m.grant)
	k.grant.Deadline = g.Deadline
	m.ok = true
	until := w.promised(&g, w.Now())
	w.recordGrant(w.eventOf(history.Renewed, m), &m.grant, until)
	if left := until - w.Now(); left < k.grant.TTL-w.plan.renewer.every*3/4 {
		w.explain(m.worker, "%s's renewal adds to the last deadline, which leaves only %s", w.name(m.worker), lazyDuration(left))
	}
	w.reply(id)
}

// installSetTTL is for lease.set_ttl: after-claim. The second request is a renewal, for which nobody waits.
func installSetTTL(plan *Plan) {
	if plan.Scenario.Lease.SetTTL != spec.TTLAfterClaim {
		return
	}
	granted := plan.coordination.granted
	plan.coordination.granted = func(w *World, m *message, _ time.Duration) {
		g := &w.keys[m.envelope.Key].grant
		g.TTL = fence.Forever
		g.Deadline = fence.Forever
		granted(w, m, fence.Forever)
	}
	plan.handlers.wrap(history.RenewRequest, func(w *World, id messageID, old handler) {
		g := w.messages[id].grant
		if k := &w.keys[g.Key]; k.grant.ID == g.ID {
			k.grant.TTL = g.TTL
		}
		old(w, id)
		w.setLeaseTimer(g.Key)
	})
	plan.program.wrap(stepAcquire, func(w *World, p *worker, old code) step {
		next := old(w, p)
		if next == stepClaim {
			p.ret = stepSetTTL
		}
		return next
	})
	plan.program[stepSetTTL] = func(w *World, p *worker) step {
		w.sendRenewal(p)
		return stepReadNext
	}
}

// installGenerations is for coordinator.generations: reset.
func installGenerations(plan *Plan) {
	if plan.Scenario.Coordinator.Generations != spec.GenerationsReset {
		return
	}
	offer := plan.coordination.offer
	plan.coordination.offer = func(w *World, key fence.Key) {
		k := &w.keys[key]
		first := w.plan.Setup.Resources[w.plan.resourceOf(key)].Generation
		if !k.held && !k.reclaimed && w.leases.Generation(key) != first {
			w.leases.Reset(key, first)
			w.explain(k.holder, "The record of %s's lease is deleted, and its generation with it", w.name(k.holder))
		}
		offer(w, key)
	}
}
