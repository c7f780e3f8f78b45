package model

import (
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installEffects is for a task that also does something outside the commit boundary.
func installEffects(plan *Plan) {
	if plan.Scenario.Effects.Send == spec.NoEffects {
		return
	}
	plan.outside = plan.addActor(spec.Outside, history.Service)
	plan.program[stepEffect] = effect
	plan.handlers[history.EffectRequest] = serveEffect
	switch plan.Scenario.Effects.Send {
	case spec.SendBeforeCommit:
		plan.program.wrap(stepJudgePlan, effectBefore(stepOpenTransaction))
	case spec.SendAfterCommit:
		plan.program.wrap(stepCommitted, effectBefore(stepEndAttempt))
	case spec.Outbox:
		last := &plan.targets[len(plan.targets)-1]
		last.afterCommit = append(last.afterCommit, post)
		if plan.Scenario.Workflow.OnPartial == spec.Compensate {
			plan.program.wrap(stepJudgePartial, completeIfUncertain)
		}
	}
}

// effectBefore makes the worker send its effect on its way to a step.
func effectBefore(before step) func(*World, *worker, code) step {
	return func(w *World, p *worker, old code) step {
		next := old(w, p)
		if next == before {
			return p.do(stepEffect, next)
		}
		return next
	}
}

// completeIfUncertain does not begin to undo while the last write may yet land, since nothing can undo its effect.
func completeIfUncertain(w *World, p *worker, old code) step {
	if p.uncertain {
		return stepTryAgain
	}
	return old(w, p)
}

// effect is resent until it is answered.
func effect(w *World, p *worker) step {
	id, _ := w.request(p, history.EffectRequest)
	return w.call(p, id, stepResendUnlessAnswered)
}

// serveEffect is the service outside the commit boundary. It checks no grant and
// no version, and nothing can take back what it does.
func serveEffect(w *World, id messageID) {
	m := &w.messages[id]
	if !w.repeatsEffect(m) || !w.plan.Scenario.Effects.IdempotencyKeys {
		w.eventOf(history.Effect, m).Peer = w.plan.outside
		w.emit()
	}
	m.ok = true
	if !m.relayed || m.copy {
		w.reply(id)
		return
	}
	// An outbox sends again unless the acknowledgement comes back in time.
	timeout := w.plan.Scenario.Network.Timeout
	if t := w.transit(m, true, new(scheduler.Label)); t.Lost || t.Wait == scheduler.Parked || t.Wait > timeout {
		m.nth++
		w.At(w.until(timeout), scheduler.Event{Kind: evRelay, Actor: int32(m.worker), Arg: uint32(id)})
		return
	}
	w.discard(id)
}

// repeatsEffect reports whether the outside service has seen a request's idempotency key, which it has from now on.
func (w *World) repeatsEffect(m *message) (seen bool) {
	entry := &w.ledger[m.envelope.Intent]
	if w.plan.Scenario.Effects.KeyedBy == spec.KeyedByAttempt { // an attempt makes one call, however often it sends it
		seen = entry.effectCall == m.call
		entry.effectCall = m.call
		return seen
	}
	if w.plan.Setup.SharedJobs {
		entry = &w.ledger[w.jobEntry(m.envelope.Resource)]
	}
	seen = entry.effected
	entry.effected = true
	return seen
}

// post puts a commit's effect in the target's outbox, in the same step as the commit.
func post(w *World, commit messageID) {
	if w.messages[commit].compensating {
		return
	}
	id := w.clone(commit)
	m := &w.messages[id]
	m.site = history.EffectRequest
	m.nth *= relaysInCommit
	m.call = 0
	m.relayed = true
	m.reordered = false
	w.send(id)
}

// relaysInCommit keeps the labels of one commit's relays apart from the next one's.
const relaysInCommit = 1000
