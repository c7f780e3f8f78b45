package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installLapseInQueue is for client.on_lapse_in_queue. The renewals of a waiting claim are not sent one by one: they
// succeed, unless a partition that begins as it joins the queue lasts for a whole lease.
func installLapseInQueue(plan *Plan) {
	if plan.Scenario.Client.OnLapseInQueue == "" || plan.Scenario.Contract != spec.Leased {
		return
	}
	c := &plan.coordination
	join := c.join
	c.join = func(w *World, id messageID) {
		p := &w.workers[w.messages[id].worker]
		call := w.messages[id].call
		join(w, id)
		if w.sessions[p.id].queued && p.waiting && p.call == call {
			w.strikeInQueue(p)
		}
	}
	granted := c.granted
	c.granted = func(w *World, m *message, until time.Duration) {
		if w.sessions[m.worker].lapsedClaim != m.call {
			granted(w, m, until)
			return
		}
		w.explain(m.worker, "%s watches only the claims before its own, and is told that its turn has come", w.name(m.worker))
		granted(w, m, w.Now())
		key := m.envelope.Key
		k := &w.keys[key]
		w.coordinator.Reclaim(k.grant.Deadline, key)
		k.held = false
		k.reclaimed = true
		w.recordGrant(w.keyEvent(history.Reclaimed, key), &k.grant, 0)
	}
	plan.handlers.wrap(history.ClaimRequest, serveLapsedClaim)
	plan.program.wrap(stepClaimAnswered, func(w *World, p *worker, old code) step {
		if !p.timedOut && !p.answer.ok {
			return stepClaim
		}
		return old(w, p)
	})
}

func (w *World) strikeInQueue(p *worker) {
	w.strikeWorker(p, history.InQueue, p.visit(history.InQueue), p.pc)
	if w.cannotRenew(p) {
		ttl := w.role(p).ttl
		if w.system != nil {
			ttl = w.system.TTL(ttl)
		}
		due := w.coordinatorClock().After(w.Now(), ttl)
		w.Background(due, scheduler.Event{Kind: evQueueLapse, Actor: int32(p.id), Arg: p.call})
	}
}

func (w *World) cannotRenew(p *worker) bool {
	return w.Broken(p.process, w.plan.coordinatorNode())&kernel.Outbound != 0 ||
		len(w.members) > 1 && !w.hasMajority(w.memberOf(p.id))
}

// lapseInQueue ends the lease of a claim that still waits. That of a claimant who will not notice stays in the queue.
func (w *World) lapseInQueue(p *worker, call uint32) {
	s := &w.sessions[p.id]
	if !s.queued || s.claim != call || !w.cannotRenew(p) {
		return
	}
	s.lapsedClaim = call
	w.explain(p.id, "%s's renewals have failed, so its lease lapses, and its claim vanishes from the queue", w.name(p.id))
	if w.plan.Scenario.Client.OnLapseInQueue == spec.WorkOn {
		return
	}
	s.queued = false
	s.grant = fence.Grant{}
	k := &w.keys[p.key]
	waiting := k.first
	k.first = 0
	for waiting != 0 {
		id := waiting
		m := &w.messages[id]
		waiting = m.next
		m.next = 0
		if m.worker == p.id && m.call == call {
			w.await(m)
			w.discard(id)
		} else {
			w.linkClaim(id)
		}
	}
}

// serveLapsedClaim answers the resend of such a claim.
func serveLapsedClaim(w *World, id messageID, old handler) {
	m := &w.messages[id]
	switch s := &w.sessions[m.worker]; {
	case m.call != s.claim || m.call != s.lapsedClaim || s.queued:
		old(w, id)
	case w.plan.Scenario.Client.OnLapseInQueue == spec.WorkOn:
		w.answerClaim(id)
	default:
		w.reply(id)
	}
}
