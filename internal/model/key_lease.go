package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installReadWithClaim is for read: with-claim, where the grant carries the first target's record.
func installReadWithClaim(plan *Plan) {
	if plan.Scenario.Read != spec.WithClaim {
		return
	}
	admit := plan.coordination.admit
	plan.coordination.admit = func(w *World, id messageID, g fence.Grant) {
		m := &w.messages[id]
		m.grant = g
		m.envelope.Token = g.Token
		m.target = 0
		w.read(m)
		s := &w.sessions[m.worker]
		s.record = m.record
		s.found = m.found
		s.undone = m.undone
		admit(w, id, g)
	}
	plan.program.wrap(stepClaimAnswered, func(w *World, p *worker, old code) step {
		if p.answer.ok {
			p.learn(0)
		}
		return old(w, p)
	})
	plan.program.wrap(stepRead, func(w *World, p *worker, old code) step {
		if p.target == 0 && p.haveRead&1 != 0 && p.lastRequest == history.ClaimRequest {
			return w.holdThenReturn(p, history.AfterRead)
		}
		return old(w, p)
	})
}

// installSharedOwner is for lease.owner: process, where a task gets the grant that another in its process holds.
func installSharedOwner(plan *Plan) {
	if plan.Scenario.Lease.Owner != spec.OwnerProcess {
		return
	}
	join := plan.coordination.join
	plan.coordination.join = func(w *World, id messageID) {
		m := &w.messages[id]
		k := &w.keys[m.envelope.Key]
		if k.held && k.holder != m.worker && w.workers[k.holder].process == w.workers[m.worker].process {
			w.plan.coordination.admit(w, id, k.grant)
			return
		}
		join(w, id)
	}
}

// installTouchOnReclaim is for lease.touch_on_reclaim, where a reclaim raises the first target's version.
func installTouchOnReclaim(plan *Plan) {
	if !plan.Scenario.Lease.TouchOnReclaim {
		return
	}
	plan.coordination.reclaimed = func(w *World, key fence.Key) {
		e := w.keyEvent(history.Touched, key)
		show(e, w.stores[0][0].Touch(e.Resource))
		w.emit()
	}
}

// installTrustClock is for lease.trust_clock, where a holder watches its own deadline and breaks off its call at it.
func installTrustClock(plan *Plan) {
	if !plan.Scenario.Lease.TrustClock {
		return
	}
	plan.renewer.watch = func(w *World, p *worker) { w.watchDeadline(p, p.grant.ID) }
	plan.renewer.overdue = func(w *World, p *worker) bool { return w.ownTime(p) >= p.ownDeadline }
	plan.renewer.lost = breakOffWork
}

func breakOffWork(w *World, p *worker) {
	if p.working {
		w.advance(p)
	}
}
