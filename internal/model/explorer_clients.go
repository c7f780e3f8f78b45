package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// The usual client resends its claims and releases until they are answered, and its renewals change only when a lease
// ends. So an exhaustive search leaves out renewals, outages and cuts from the coordinator. This file puts back what
// they can do to the other clients.

func (p *Plan) untimeClient() {
	s := &p.Scenario
	if s.Client.OnCommitTimeout == spec.Resend {
		p.program.wrap(stepJudgeCommit, doubtBeforeResend)
	}
	if p.program[stepClaim] == nil {
		return
	}
	if s.Client.OnFailedRenewal == spec.ClaimAgain {
		p.program.wrap(stepPlan, claimAgainOrStop)
		p.program.wrap(stepJudgePlan, claimAgainOrStop)
	}
	if p.hasQuorum() {
		return
	}
	if s.Client.OnClaimTimeout == spec.GiveUp {
		p.untimeGiveUpClaim()
	}
	if unused.Departs(s.Client.OnReleaseTimeout) {
		p.untimeGiveUpRelease()
	}
	if s.Lease.SetTTL == spec.TTLAfterClaim {
		p.untimeSetTTL()
	}
	if p.renewsAnyGrant() {
		p.program.wrap(stepClaimAnswered, parkRenewal)
	}
}

// losesRequests reports whether a request to the coordinator can fail to arrive.
func (p *Plan) losesRequests() bool {
	return p.canInject(history.Partition) || p.canInject(history.Failover)
}

// claimsWhileCutOff reports whether a partition can strike a claim with no answered release or crash before it.
func (p *Plan) claimsWhileCutOff() bool {
	c := &p.Scenario.Client
	return c.OnLapseInQueue != "" || c.OnFailedRenewal == spec.ClaimAgain || unused.Departs(c.OnReleaseTimeout)
}

// renewsAnyGrant reports whether the renewal of a grant that has ended can change anything.
func (p *Plan) renewsAnyGrant() bool { return unused.Departs(p.Scenario.Lease.Renewal) }

// mayNeverLapse reports whether a lease can be left with no end.
func (p *Plan) mayNeverLapse() bool {
	return p.Scenario.Lease.SetTTL == spec.TTLAfterClaim || p.Scenario.Client.OnReleaseTimeout == spec.KeepRenewing
}

// doubtBeforeResend lets a holder give its lease up while it waits for the answer to a commit.
func doubtBeforeResend(w *World, p *worker, old code) step {
	lease := &w.plan.Scenario.Lease
	if p.timedOut && p.believes && (lease.RenewEvery > 0 || lease.TrustClock) && w.explorer.supposes() {
		w.loseLease(p)
	}
	return old(w, p)
}

// isResentCommit reports whether a label is that of a commit that follows a timeout.
func (x *Explorer) isResentCommit(at scheduler.Label) bool {
	return history.Site(at.Site) == history.CommitRequest && !at.Reply && x.w.workers[at.Actor].resends > 0
}

// answersResend reports whether a label is that of a reply which, if it is late, can be taken for that to a resend.
func (x *Explorer) answersResend(at scheduler.Label) bool {
	return history.Site(at.Site) == history.CommitRequest && x.w.plan.Scenario.Client.OnCommitTimeout == spec.Resend
}

// claimAgainOrStop also stands for a loss just after the work, where the worker is not held, and which ends its attempt.
func claimAgainOrStop(w *World, p *worker, old code) step {
	if p.lost && (p.claimedAgain || w.explorer.supposes()) {
		return w.giveUpStale(p)
	}
	p.claimedAgain = p.claimedAgain || p.lost
	return old(w, p)
}

func (p *Plan) untimeGiveUpClaim() {
	if p.losesRequests() {
		p.program.wrap(stepClaim, func(w *World, claimant *worker, old code) step {
			if claimant.resends == 0 && w.explorer.supposes() {
				return claimant.giveUp(history.OutcomeFailed, false)
			}
			return old(w, claimant)
		})
	}
	// The timer of a claim that has waited can fall due at any moment, so even a short delay can outlast it.
	if p.losesRequests() || p.canInject(history.Delay) || p.canInject(history.Reorder) {
		p.program.wrap(stepClaimAnswered, func(w *World, claimant *worker, old code) step {
			if claimant.answer.ok && w.explorer.supposes() {
				claimant.missAnswer()
			}
			return old(w, claimant)
		})
	}
}

func (p *worker) missAnswer() {
	p.timedOut = true
	p.answer = answer{}
}

func (p *Plan) untimeGiveUpRelease() {
	if p.losesRequests() {
		p.program.wrap(stepSendRelease, func(w *World, holder *worker, old code) step {
			if !w.explorer.supposes() {
				return old(w, holder)
			}
			w.letGo(holder)
			holder.missAnswer()
			return stepReleaseAnswered
		})
	}
	// A session renews for ever, or else until any moment, as a lease that is left to lapse does.
	p.program[stepReleaseAnswered] = func(w *World, holder *worker) step {
		if holder.timedOut && p.Scenario.Client.OnReleaseTimeout == spec.KeepRenewing && w.holdsLease(holder) &&
			w.explorer.supposes() {
			w.keys[holder.grant.Key].grant.TTL = fence.Forever
		}
		holder.holding = false
		return holder.ret
	}
}

// untimeSetTTL gives a grant its expiry at once, or never. A lease need not lapse, so that covers any time in between.
func (p *Plan) untimeSetTTL() {
	granted := p.coordination.granted
	p.coordination.granted = func(w *World, m *message, until time.Duration) {
		g := &w.keys[m.envelope.Key].grant
		expiring := *g
		granted(w, m, until)
		if !w.explorer.supposes() {
			*g = expiring
		}
	}
	p.program[stepSetTTL] = goTo(stepReadNext)
}

// isIdleRenewal reports whether a parked event is a renewal that would change nothing if it arrived now.
func (x *Explorer) isIdleRenewal(e *kernel.ParkedEvent) bool {
	if history.Site(e.At.Site) != history.RenewRequest {
		return false
	}
	g := &x.w.messages[e.Event.Arg].grant
	k := &x.w.keys[g.Key]
	if x.w.plan.Scenario.Lease.Renewal == spec.RenewalRecreates {
		return k.held
	}
	return !k.held || k.grant.ID == g.ID
}

// parkRenewal sends one renewal of a new grant, whose arrival is a move of its own.
func parkRenewal(w *World, p *worker, old code) step {
	next := old(w, p)
	if p.believes {
		id, m := w.request(p, history.RenewRequest)
		m.copy = true // so that it has no choices
		var at scheduler.Label
		m.setLabel(&at, story.Travel, false)
		w.After(scheduler.Parked, &at, scheduler.Event{Kind: evRequest, Actor: int32(p.id), Arg: uint32(id)})
	}
	return next
}
