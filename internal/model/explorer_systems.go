package model

import (
	"slices"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// In an exhaustive search every named coordinator keeps a queue, and grants a key as soon as it is free. That leaves
// nothing out. A claim that waits changes nothing, so to poll and win at some moment is to send the claim at that
// moment, and every claim, a resent one too, is a move of its own.

func (p *Plan) hasNamedCoordinator() bool { return p.Scenario.Coordinator.System != spec.Generic }

func (p *Plan) untimeCoordinator() {
	p.traits.PollEvery = 0
	p.coordination.join = joinUntimed
	admit := p.coordination.admit
	p.coordination.admit = func(w *World, id messageID, g fence.Grant) {
		if writer := w.explorer.writer; writer != nil {
			writer.granted(&w.messages[id])
		}
		admit(w, id, g)
	}
	p.program.wrap(stepClaimAnswered, func(w *World, claimant *worker, old code) step {
		if claimant.answer.ok && w.explorer.missesAnswer(claimant) {
			claimant.missAnswer()
		}
		return old(w, claimant)
	})
	for _, request := range []history.Site{history.ClaimRequest, history.ReleaseRequest} {
		if p.failsBeforeReply(request) {
			p.strikes.listed.allow(history.Failover, request, true)
		}
	}
}

// failsBeforeReply reports whether the coordinator can fail over between applying a request and answering it.
func (p *Plan) failsBeforeReply(request history.Site) bool {
	return p.strikes.aimed.at(request, true)&(1<<history.Failover) != 0
}

// joinUntimed is joinSystem with no polls.
func joinUntimed(w *World, id messageID) {
	x := w.explorer
	m := &w.messages[id]
	key := m.envelope.Key
	k := &w.keys[key]
	m.since = w.coordinatorTime()
	// A claim that waits out an outage keeps a token from starting again, as one that waits for a holder does.
	forgot := w.Struck[history.Failover] > 0 && w.plan.Scenario.Coordinator.Failover == spec.Lossy
	if forgot && !k.held && w.system.RepeatsTokens() && x.path.Decide(2) == 1 {
		m.since--
	}
	if !x.looksAtLock(m) {
		w.linkClaim(id)
		offerOnSystem(w, key)
		return
	}
	m.next = k.first
	k.first = id
	if m.next == 0 {
		k.last = id
	}
	w.reclaimed(key)
}

// looksAtLock is a claimant's first look, and reports whether that has ended a grant, as it can one in its own name.
func (x *Explorer) looksAtLock(claim *message) bool {
	x.w.system.Restart(int(claim.worker))
	return x.w.system.Challenge(x.w.coordinatorTime(), claim.envelope.Key, systems.Claimant{Name: int(claim.worker)})
}

// lacksChallenger reports whether a lease stays, however old it is, because nobody waits to take it over.
func (x *Explorer) lacksChallenger(key fence.Key) bool {
	return x.w.plan.traits.ChallengerTimes && x.w.keys[key].first == 0
}

// takeOver is the lapse of a lease that the first claimant has timed.
func (x *Explorer) takeOver(key fence.Key) {
	w := x.w
	k := &w.keys[key]
	claim := &w.messages[k.first]
	due := max(w.reclaimTime(key), scheduler.Add(claim.since, k.grant.TTL))
	w.letTimePass(max(due-w.Now(), 0))
	x.keepAllInTime()
	x.looksAtLock(claim)
	w.system.Challenge(w.coordinatorTime(), key, systems.Claimant{Name: int(claim.worker), Clock: k.grant.TTL})
	w.reclaimed(key)
}

// isResentClaim reports whether a label is that of a claim to a named coordinator that follows a timeout.
func (x *Explorer) isResentClaim(at scheduler.Label) bool {
	return x.w.system != nil && history.Site(at.Site) == history.ClaimRequest && !at.Reply &&
		x.w.workers[at.Actor].resends > 0
}

// missesAnswer lets a claimant time out on its answer, for the causes that ask no question about that message.
func (x *Explorer) missesAnswer(p *worker) bool {
	w := x.w
	if x.totalSpent() {
		return false
	}
	// A partition begins at a boundary or in the queue, and heals before the next release is answered.
	canBeCutOff := p.task > 0 || w.Struck[history.Crash] > 0 || w.plan.claimsWhileCutOff()
	// The timer of a claim that has waited can fall due at any moment, so even a short delay can outlast it.
	shortDelay := w.plan.traits.NoResend && slices.Contains(x.bounds.Subsumed, history.Delay) &&
		w.plan.strikes.listed.at(history.ClaimRequest, true)&(1<<history.Delay) != 0
	var cause history.Fault
	switch {
	case canBeCutOff && x.hasBudget(history.Partition) && x.path.Decide(2) == 1:
		cause = history.Partition
	case shortDelay && w.Struck[history.Delay] < x.bounds.asked[history.Delay] && x.path.Decide(2) == 1:
		cause = history.Delay
	default:
		return false
	}
	x.strikeUntold(cause, p, history.ClaimRequest)
	return true
}

// strikeUntold counts a fault that a story has no step for.
func (x *Explorer) strikeUntold(f history.Fault, p *worker, site history.Site) {
	x.strikeAtCoordinator(f, p, site)
	x.leaveUntold()
}

func (x *Explorer) strikeAtCoordinator(f history.Fault, p *worker, site history.Site) {
	x.w.Struck[f]++
	x.w.recordStrike(x.w.event(history.Struck, p), f, site, x.w.plan.coordinator, 0)
}

// listSystemMoves adds what can end a grant at a named coordinator, besides a lapse. Neither has to happen, so there
// are none once nothing else can, or they would hide a lack of progress.
func (x *Explorer) listSystemMoves() {
	for key := range x.w.keys {
		if x.canDisconnect(fence.Key(key)) {
			x.moves = append(x.moves, move{kind: moveDisconnect, key: fence.Key(key)})
		}
	}
	if i := slices.IndexFunc(x.w.workers, func(p worker) bool { return p.believes }); i >= 0 && x.canFailAtRenewal() {
		x.moves = append(x.moves, move{kind: moveFailOver, key: x.w.workers[i].key})
	}
}

// canDisconnect reports whether a partition can close the connection on which a key is held.
func (x *Explorer) canDisconnect(key fence.Key) bool {
	k := &x.w.keys[key]
	if !x.bounds.disconnects || !k.held {
		return false
	}
	return x.mayBeCutOff(&x.w.workers[k.holder]) || x.hasBudget(history.Partition) && !x.totalSpent()
}

// mayBeCutOff reports whether a partition that has been counted can have cut a holder off from the coordinator.
func (x *Explorer) mayBeCutOff(p *worker) bool {
	return x.cutLinks(p) != 0 || !p.holding && x.w.Struck[history.Partition] > 0
}

func (x *Explorer) disconnect(key fence.Key) {
	p := &x.w.workers[x.w.keys[key].holder]
	held := x.holdOf(p)
	switch {
	case x.mayBeCutOff(p):
		x.leaveUntold()
	case held == nil:
		x.strikeUntold(history.Partition, p, history.BeforeCommit)
	default:
		x.strikeAtCoordinator(history.Partition, p, history.Site(held.At.Site))
		if x.writer != nil {
			x.writer.silence(held.At)
		}
	}
	x.keepAllInTime()
	x.w.hangUp(p)
}

// canFailAtRenewal reports whether a failover that forgets grants can come with a heartbeat, and so at any moment.
func (x *Explorer) canFailAtRenewal() bool {
	p := x.w.plan
	return p.renewer.every > 0 && !p.hasQuorum() && p.Scenario.Coordinator.Failover == spec.Lossy &&
		p.failsBeforeReply(history.RenewRequest) && x.hasBudget(history.Failover) && !x.totalSpent()
}

func (x *Explorer) failOver(key fence.Key) {
	x.strikeUntold(history.Failover, &x.w.workers[x.w.keys[key].holder], history.RenewRequest)
	x.keepAllInTime()
	x.w.plan.coordination.failOver(x.w)
}

// loseLateAnswer follows a delay of the answer to a claim. The resend may be answered first, and if it is not, the
// delay is only a hold.
func (x *Explorer) loseLateAnswer(at scheduler.Label) {
	if x.w.system != nil && history.Site(at.Site) == history.ClaimRequest {
		x.w.striking.transit.Lost = true
	}
}

// addSession covers what a named coordinator remembers of a worker.
func (x *Explorer) addSession(h *hash, p *worker) {
	w := x.w
	for key := range w.keys {
		k := &w.keys[key]
		_, name := w.system.TokenBasis(fence.Key(key))
		h.addFlags(name == int(p.id), w.plan.traits.EndsWithConnection && k.held && k.holder == p.id)
	}
	s := &w.sessions[p.id]
	if !p.waiting || p.lastRequest != history.ClaimRequest || s.claim != p.call || s.queued {
		return
	}
	// Its claim has been granted, and the resend will bring that answer if the grant is still live.
	k := &w.keys[s.grant.Key]
	live := k.held && k.grant.ID == s.grant.ID
	h.addFlags(true, live)
	if !live {
		return
	}
	x.addGrant(h, &s.grant, p.resource)
	if w.plan.Scenario.Read == spec.WithClaim {
		h.addFlags(s.found, s.undone)
		x.addReading(h, p.resource, 0, s.record.Version, s.record.Value)
	}
}
