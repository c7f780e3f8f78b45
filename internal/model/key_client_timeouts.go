package model

import (
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installTimeouts is for what a client does when a claim, a commit or a release gets no answer. The value reread of
// on_claim_timeout is in planClient.
func installTimeouts(plan *Plan) {
	c := &plan.Scenario.Client
	switch c.OnCommitTimeout {
	case spec.Resend:
		plan.program.wrap(stepJudgeCommit, resendCommit)
	case spec.GiveUp:
		plan.program.wrap(stepJudgeCommit, giveUpCommit)
	}
	if plan.program[stepClaim] == nil || plan.hasQuorum() {
		return
	}
	switch {
	case c.OnClaimTimeout == spec.GiveUp:
		installGiveUpClaim(plan)
	case c.OnClaimTimeout == spec.Resend && plan.traits.NoResend:
		plan.program.wrap(stepClaimAnswered, explainOwnKey)
	}
	if unused.Departs(c.OnReleaseTimeout) {
		plan.keepsClients = true
		plan.program.wrap(stepReleaseAnswered, giveUpRelease)
	}
}

// resendCommit sends the same write until it is answered, or the worker learns that its lease has ended.
func resendCommit(w *World, p *worker, old code) step {
	if p.timedOut && !w.leaseGone(p) {
		w.explain(p.id, "%s sends the same write again", w.name(p.id))
		return p.do(p.resend(stepSendCommit), stepJudgeCommit)
	}
	p.resends = 0
	return old(w, p)
}

func giveUpCommit(w *World, p *worker, old code) step {
	if p.timedOut {
		return p.giveUp(history.OutcomeFailed, false)
	}
	return old(w, p)
}

func explainOwnKey(w *World, p *worker, old code) step {
	if p.timedOut && w.grantOverdue(p) && w.keys[p.key].held && w.keys[p.key].holder == p.id {
		w.explain(p.id, "%s sends its claim again, and is refused by its own key", w.name(p.id))
	}
	return old(w, p)
}

func installGiveUpClaim(plan *Plan) {
	plan.program.wrap(stepClaimAnswered, func(w *World, p *worker, old code) step {
		// A claim that waits for its turn is not overdue.
		if !p.timedOut || w.sessions[p.id].claim == p.call && !w.grantOverdue(p) {
			return old(w, p)
		}
		w.explain(p.id, "%s's claim gets no answer in time", w.name(p.id))
		p.resends = 0
		return p.giveUp(history.OutcomeFailed, false)
	})
	admit := plan.coordination.admit
	plan.coordination.admit = func(w *World, id messageID, g fence.Grant) {
		m := &w.messages[id]
		s := &w.sessions[m.worker]
		if m.call != s.claim { // its sender has given it up, and has made another
			m.grant = g
			m.ok = true
			w.reply(id)
			return
		}
		s.grantedAt = w.Now()
		admit(w, id, g)
	}
}

func giveUpRelease(w *World, p *worker, old code) step {
	if !p.timedOut {
		return old(w, p)
	}
	p.holding = false
	if w.plan.Scenario.Client.OnReleaseTimeout == spec.GiveUp {
		w.explain(p.id, "%s's release gets no answer, and it gives that up", w.name(p.id))
		return p.ret
	}
	w.explain(p.id, "%s's release gets no answer, and its session goes on renewing the grant", w.name(p.id))
	id, m := w.request(p, history.RenewRequest)
	m.copy = true // so that it has no choices: it can outlast the task that would name them
	w.clients[p.id].session = id
	w.sessionBeat(p, id)
	return p.ret
}

// sessionBeat renews a grant that its worker has forgotten, until the grant or the worker's process ends.
func (w *World) sessionBeat(p *worker, id messageID) {
	g := w.messages[id].grant
	if k := &w.keys[g.Key]; w.clients[p.id].session != id || !k.held || k.grant.ID != g.ID {
		w.discard(id)
		return
	}
	w.send(w.clone(id))
	next := w.clockOf(p).After(w.Now(), w.plan.renewer.every)
	w.Background(next, scheduler.Event{Kind: evSessionBeat, Actor: int32(p.id), Arg: uint32(id)})
}
