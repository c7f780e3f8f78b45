package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// client is what the keys of client, and a quorum, add to a worker's memory.
type client struct {
	heartbeat
	// session is the renewal that it goes on sending for a grant whose release has failed.
	session messageID
	quorumClient
}

// heartbeat is the state of the renewals of one grant.
type heartbeat struct {
	// answerDue is when it will have waited too long for an answer, or zero if it waits for none.
	answerDue time.Duration
	// asking is set if that is the answer to a read, and stopped once it has been told to renew no more.
	asking, stopped bool
}

// installCountsFrom is for client.counts_from. A quorum's client reads the key itself.
func installCountsFrom(plan *Plan) {
	r := &plan.renewer
	switch from := plan.Scenario.Client.CountsFrom; {
	case plan.hasQuorum():
	case from == spec.FromReply:
		r.start = func(w *World, p *worker) { w.beatUntil(p, w.deadlineFromNow(p)) }
		r.answered = countFromReply
	case from == spec.FromRequest:
		admit := plan.coordination.admit
		plan.coordination.admit = func(w *World, id messageID, g fence.Grant) {
			w.sessions[w.messages[id].worker].grantedAt = w.Now()
			admit(w, id, g)
		}
		r.start = countFromGrant
		r.answered = countFromRequest
	}
}

// countFromGrant starts a lease at the last of the requests that a waiting claim stands for.
func countFromGrant(w *World, p *worker) {
	asked := w.ownTime(p) - (w.Now() - w.sessions[p.id].grantedAt)
	w.beatUntil(p, scheduler.Add(asked, p.grant.TTL-w.plan.Scenario.Lease.Margin))
}

// installRenewals is for client.on_renewal_timeout, client.on_failed_renewal, client.renews and cancel.renewals.
func installRenewals(plan *Plan) {
	s := &plan.Scenario
	c := &s.Client
	reacts := unused.Departs(c.OnRenewalTimeout) || unused.Departs(c.OnFailedRenewal) || unused.Departs(c.Renews)
	if !reacts && !unused.Departs(s.Cancel.Renewals) {
		return
	}
	plan.keepsClients = true
	r := &plan.renewer
	start := r.start
	r.start = func(w *World, p *worker) {
		w.clients[p.id].heartbeat = heartbeat{}
		start(w, p)
	}
	if reacts {
		installReactions(plan)
	}
	if unused.Departs(s.Cancel.Renewals) {
		installStopRenewing(plan)
	}
}

func installReactions(plan *Plan) {
	c := &plan.Scenario.Client
	r := &plan.renewer
	send := r.send
	r.send = func(w *World, p *worker) {
		send(w, p)
		w.awaitAnswer(p)
	}
	counted := r.answered
	r.answered = func(w *World, p *worker, m *message) {
		beat := &w.clients[p.id].heartbeat
		beat.answerDue = 0
		beat.asking = false
		switch {
		case !m.ok:
			w.renewalFailed(p, !m.asksOwner)
		case m.asksOwner:
			w.explain(p.id, "%s reads that the key is still its own, and works on", w.name(p.id))
		default:
			counted(w, p, m)
		}
		w.restAfterAnswer(p)
	}
	if c.Renews == spec.AfterReply {
		r.due = func(w *World, p *worker) {
			if w.Now() >= p.heartbeatAt && w.clients[p.id].answerDue == 0 { // a second answer has set a second timer
				w.plan.renewer.send(w, p)
			}
		}
	}
	plan.handlers.wrap(history.RenewRequest, serveOwnerRead)
	switch c.OnFailedRenewal {
	case spec.Stop:
		r.lost = breakOffWork
	case spec.ClaimAgain:
		r.lost = func(*World, *worker) {}
		plan.program.wrap(stepPlan, claimAgainBefore(stepPlan))
		plan.program.wrap(stepJudgePlan, claimAgainBefore(stepJudgePlan))
	}
}

func installStopRenewing(plan *Plan) {
	onStop := plan.onStop
	plan.onStop = func(w *World, p *worker) {
		w.clients[p.id].stopped = true
		w.explain(p.id, "%s stops renewing, and waits for its work to end", w.name(p.id))
		onStop(w, p)
	}
	due := plan.renewer.due
	plan.renewer.due = func(w *World, p *worker) {
		if !w.clients[p.id].stopped {
			due(w, p)
		}
	}
}

// awaitAnswer starts the timeout of a renewal or a read, unless an earlier one's is running.
func (w *World) awaitAnswer(p *worker) {
	beat := &w.clients[p.id].heartbeat
	if beat.answerDue != 0 {
		return
	}
	beat.answerDue = w.clockOf(p).After(w.Now(), w.plan.Scenario.Network.Timeout)
	w.Background(beat.answerDue, scheduler.Event{Kind: evRenewalTimeout, Actor: int32(p.id), Arg: uint32(p.grant.ID)})
}

func (w *World) restAfterAnswer(p *worker) {
	if w.plan.Scenario.Client.Renews == spec.AfterReply && p.believes {
		w.nextHeartbeat(p, w.plan.renewer.every)
	}
}

func (w *World) renewalTimedOut(p *worker, grant fence.GrantID) {
	beat := &w.clients[p.id].heartbeat
	if !p.believes || p.grant.ID != grant || beat.answerDue == 0 || w.Now() < beat.answerDue {
		return
	}
	wasRead := beat.asking
	beat.answerDue = 0
	beat.asking = false
	switch reaction := w.plan.Scenario.Client.OnRenewalTimeout; {
	case wasRead:
		w.explain(p.id, "%s's read of the key gets no answer", w.name(p.id))
		w.renewalFailed(p, false)
	case reaction == spec.Reread:
		w.askOwner(p)
	case reaction == spec.GiveUp:
		w.explain(p.id, "%s's renewal times out", w.name(p.id))
		w.renewalFailed(p, true)
	}
	w.restAfterAnswer(p)
}

func (w *World) renewalFailed(p *worker, mayRead bool) {
	switch reaction := w.plan.Scenario.Client.OnFailedRenewal; {
	case reaction == spec.WorkOn:
		w.explain(p.id, "%s's renewal has failed, and it works on", w.name(p.id))
	case reaction == spec.Reread && mayRead:
		w.askOwner(p)
	default:
		w.loseLease(p)
	}
}

// askOwner reads whether the key is still the worker's own.
func (w *World) askOwner(p *worker) {
	id, m := w.request(p, history.RenewRequest)
	m.asksOwner = true
	w.send(id)
	w.clients[p.id].asking = true
	w.awaitAnswer(p)
}

func serveOwnerRead(w *World, id messageID, old handler) {
	m := &w.messages[id]
	if !m.asksOwner {
		old(w, id)
		return
	}
	k := &w.keys[m.grant.Key]
	m.ok = k.held && k.grant.ID == m.grant.ID
	w.reply(id)
}

// claimAgainBefore makes a worker that has lost its lease take another on its way to a step, and keep what it has read.
func claimAgainBefore(at step) func(*World, *worker, code) step {
	return func(w *World, p *worker, old code) step {
		if !w.leaseGone(p) {
			return old(w, p)
		}
		w.letGo(p)
		w.explain(p.id, "%s has lost its lease, and claims again without reading again", w.name(p.id))
		p.lost = false
		p.holding = false
		return p.do(stepClaim, at)
	}
}
