package model

import (
	"math"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// This file has the steps in which the client of a named coordinator differs from the built-in worker.

// planClient replaces the steps that the coordinator's traits call for.
func (p *Plan) planClient() {
	if p.traits.NoResend && p.Scenario.Client.OnClaimTimeout != spec.Reread {
		p.program[stepClaimAnswered] = claimAnewAfterTimeout
	} else {
		p.program[stepClaimAnswered] = claimAnewAfterExpiry
		p.handlers[history.ClaimRequest] = serveClaimOfSession
	}
	if p.traits.MaxRenewEvery != 0 {
		p.renewer.every = min(p.renewer.every, p.traits.MaxRenewEvery)
	}
	switch {
	case p.traits.RenewsInRounds:
		p.renewer.start = beginRound
		p.renewer.due = continueRound
		p.renewer.answered = endRound
	case p.traits.CountsFromReply:
		p.renewer.start = func(w *World, holder *worker) { w.beatUntil(holder, w.deadlineFromNow(holder)) }
		p.renewer.answered = countFromReply
	case p.traits.MaxHold != 0:
		p.renewer.due = beatUntilLimit
		p.renewer.answered = countUntilLimit
	}
}

// claimAnewAfterTimeout gives up a grant whose reply is overdue, and claims under a
// new id. That grant keeps everyone out until it lapses, its own claimant too.
func claimAnewAfterTimeout(w *World, p *worker) step {
	if p.timedOut && w.grantOverdue(p) {
		p.call++
	}
	return claimAnswered(w, p)
}

// grantOverdue reports whether the worker's claim was granted longer ago than a
// message travels. One waiting claim stands for many tries, and its timer runs from
// the first, so it can also fire while the reply to the last is on its way.
func (w *World) grantOverdue(p *worker) bool {
	s := &w.sessions[p.id]
	network := &w.plan.Scenario.Network
	trip := min(network.Latency.At(math.MaxUint64), network.Timeout/2)
	// In an exhaustive search an answer that is missed is always overdue. If not, the resend would only bring it again.
	return s.claim == p.call && !s.queued && (w.explorer != nil || w.Now()-s.grantedAt > trip)
}

// serveClaimOfSession gives a resent claim the grant that its session has, and
// refuses it once that has ended.
func serveClaimOfSession(w *World, id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker]
	k := &w.keys[m.envelope.Key]
	if m.call == s.claim && !s.queued && (!k.held || k.grant.ID != s.grant.ID) {
		w.reply(id)
		return
	}
	serveClaim(w, id)
}

// claimAnewAfterExpiry starts a new session when the old one has ended.
func claimAnewAfterExpiry(w *World, p *worker) step {
	if !p.timedOut && !p.answer.ok {
		return stepClaim
	}
	return claimAnswered(w, p)
}

// deadlineFromNow is when a client that has just heard from the coordinator will give up its lease.
func (w *World) deadlineFromNow(p *worker) time.Duration {
	lasts := p.grant.TTL - w.plan.Scenario.Lease.Margin
	if w.system != nil {
		lasts = scheduler.Add(lasts, w.system.Overrun(p.grant.TTL))
	}
	return scheduler.Add(w.ownTime(p), lasts)
}

func countFromReply(w *World, p *worker, m *message) {
	if !m.ok {
		w.loseLease(p)
		return
	}
	p.ownDeadline = max(p.ownDeadline, w.deadlineFromNow(p))
}

// countUntilLimit ends the heartbeat once a renewal has been cut short. No
// refusal will then tell the holder that its lease is over.
func countUntilLimit(w *World, p *worker, m *message) {
	countFromRequest(w, p, m)
	if m.ok && m.grant.TTL < p.grant.TTL {
		p.heartbeatAt = scheduler.Never
	}
}

func beatUntilLimit(w *World, p *worker) {
	if p.heartbeatAt != scheduler.Never {
		beat(w, p)
	}
}

// A round of renewals lasts until one succeeds, or until the renew deadline, when
// the holder steps down. Between rounds it sleeps, and ownDeadline is Forever.

// renewDeadline comes from the ttl that the holder asks for, not the one that it gets.
func (w *World) renewDeadline(p *worker) time.Duration {
	return w.role(p).ttl - w.plan.Scenario.Lease.Margin
}

func beginRound(w *World, p *worker) {
	p.ownDeadline = scheduler.Add(w.ownTime(p), w.renewDeadline(p))
	w.tryRenewal(p)
}

// tryRenewal makes one call, and sets the timer for the next or for the end of the round.
func (w *World) tryRenewal(p *worker) {
	w.sendRenewal(p)
	retry := max(w.plan.Scenario.Network.Timeout, w.plan.renewer.every)
	w.nextHeartbeat(p, min(retry, p.ownDeadline-w.ownTime(p)))
}

func continueRound(w *World, p *worker) {
	switch {
	case w.Now() < p.heartbeatAt: // the timer of a call that has been answered
	case p.ownDeadline == fence.Forever:
		beginRound(w, p)
	case w.ownTime(p) >= p.ownDeadline:
		w.loseLease(p)
	default:
		w.tryRenewal(p)
	}
}

// endRound ignores a refusal, since the holder goes on trying until its deadline.
func endRound(w *World, p *worker, m *message) {
	began := p.ownDeadline - w.renewDeadline(p)
	if m.ok && p.ownDeadline != fence.Forever && m.since >= began && w.ownTime(p) < p.ownDeadline {
		p.ownDeadline = fence.Forever
		w.nextHeartbeat(p, w.plan.renewer.every)
	}
}
