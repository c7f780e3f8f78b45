package model

import (
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Under contract: lease and contract: lock, a worker claims a grant before it reads, and releases it after it commits.
// The servers' side is in coordinator.go, and the renewal of a lease in heartbeat.go.

func installLease(plan *Plan) {
	installGrants(plan)
	plan.takeover = scheduler.Add(plan.longestTTL(), plan.Scenario.Lease.ReapEvery)
}

func installLock(plan *Plan) {
	installGrants(plan)
	for i := range plan.roles {
		plan.roles[i].ttl = fence.Forever
	}
}

func installGrants(plan *Plan) {
	plan.program[stepAcquire] = acquireGrant
	plan.program[stepClaim] = claim
	plan.program[stepClaimAnswered] = claimAnswered
	plan.program[stepRelease] = release
	plan.program[stepSendRelease] = sendRelease
	plan.program[stepReleaseAnswered] = releaseAnswered
	plan.handlers[history.ClaimRequest] = serveClaim
	plan.handlers[history.RenewRequest] = serveRenewal
	plan.handlers[history.ReleaseRequest] = serveRelease
	if plan.Scenario.Coordinator.Failover == spec.Lossy {
		plan.coordination.failOver = forgetGrants
	}
}

func acquireGrant(w *World, p *worker) step {
	if !w.role(p).claims { // its group writes beside the holders
		return stepReadNext
	}
	return p.do(stepClaim, stepReadNext)
}

// claim is resent until it is answered.
func claim(w *World, p *worker) step {
	id, _ := w.request(p, history.ClaimRequest)
	return w.call(p, id, stepClaimAnswered)
}

func claimAnswered(w *World, p *worker) step {
	if p.timedOut {
		return p.resend(stepClaim)
	}
	p.grant = p.answer.grant
	p.holding = true
	p.believes = true
	w.enter(p, history.Claimed)
	w.startHeartbeat(p)
	return w.holdThenReturn(p, history.AfterClaim)
}

// release is resent until it is answered.
func release(w *World, p *worker) step {
	if !p.holding {
		return p.ret
	}
	return w.hold(p, history.BeforeRelease, stepSendRelease)
}

func sendRelease(w *World, p *worker) step {
	w.letGo(p)
	id, _ := w.request(p, history.ReleaseRequest)
	return w.call(p, id, stepReleaseAnswered)
}

func releaseAnswered(_ *World, p *worker) step {
	if p.timedOut {
		return p.resend(stepSendRelease)
	}
	p.holding = false
	return p.ret
}
