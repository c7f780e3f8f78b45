package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// The actions are what any worker can do. Each passes its boundaries, leaves its
// result in the worker, and returns to p.ret.

func (p *worker) resend(request step) step {
	p.resends = min(p.resends+1, 64)
	return request
}

// learn keeps what a read has shown of a target.
func (p *worker) learn(target uint8) {
	p.seen[target] = p.answer.record
	p.haveRead |= 1 << target
	p.learnFate(target)
}

func (p *worker) learnFate(target uint8) {
	p.applied &^= 1 << target
	if p.answer.found {
		p.applied |= 1 << target
	}
	p.undoing = p.undoing || p.answer.undone
}

func read(w *World, p *worker) step {
	id, m := w.request(p, history.ReadRequest)
	w.seal(p, m)
	return w.call(p, id, stepReadAnswered)
}

func readAnswered(w *World, p *worker) step {
	if !p.answer.ok {
		w.told(p)
		return p.ret
	}
	p.learn(p.target)
	return w.holdThenReturn(p, history.AfterRead)
}

// seal fills in the envelope. A worker on a bad release leaves its
// preconditions out, or writes one with a digit too many.
func (w *World) seal(p *worker, m *message) {
	e := &m.envelope
	r := w.role(p)
	if r.omits {
		return
	}
	e.Token = p.grant.Token
	if w.plan.targets[p.target].Fence == spec.OwnFence {
		e.Token = p.fences[p.target]
	}
	if m.site == history.CommitRequest && p.haveRead&(1<<p.target) != 0 && w.plan.Setup.Actors[p.id].Versions {
		e.Expected = p.seen[p.target].Version
		e.HasExpected = true
	}
	switch {
	case !r.garbles:
	case e.Token != 0:
		e.Token *= 10
	case e.HasExpected:
		e.Expected = e.Expected*10 + 1
	}
}

// told records a refusal, and the state that it puts the worker in.
func (w *World) told(p *worker) {
	if p.answer.refusal == 0 {
		return
	}
	e := w.event(history.Told, p)
	e.Refusal = p.answer.refusal
	e.Site = p.lastRequest
	e.Grant = p.grant.ID
	e.Target = p.target
	w.emit()
	switch {
	case p.answer.refusal.Stale():
		w.goStale(p)
	case p.answer.refusal&(fence.QueueFull|fence.QueueExpired) == 0:
		w.enter(p, history.Conflicted)
	}
}

func (w *World) goStale(p *worker) {
	p.lost = true
	w.enter(p, history.StaleOwner)
	w.letGo(p)
}

func commit(w *World, p *worker) step {
	if !p.prepared {
		p.prepared = true
		w.enter(p, history.Prepared)
	}
	return w.hold(p, history.BeforeCommit, stepSendCommit)
}

func sendCommit(w *World, p *worker) step {
	if p.lost && w.plan.parts.Worker == nil {
		// A heartbeat was refused while the worker was held.
		p.answer = answer{}
		p.timedOut = false
		return p.ret
	}
	if p.resends == 0 {
		w.enter(p, history.Committing)
	}
	id, m := w.request(p, history.CommitRequest)
	seen := p.seen[p.target]
	op := w.intended(p)
	if p.undoing {
		op = op.undo(seen.Value.Data)
		m.compensating = true
	}
	m.mode = op.mode
	m.operand = op.toSend(seen.Value.Data)
	m.record = seen
	m.basis = seen.Value.Stamp
	w.seal(p, m)
	return w.call(p, id, stepCommitAnswered)
}

func commitAnswered(w *World, p *worker) step {
	if p.timedOut {
		p.uncertain = true
		w.enter(p, history.ReconciliationRequired)
		return p.ret
	}
	p.transaction = 0
	if !p.answer.ok || p.answer.refusal != 0 {
		w.told(p)
		return p.ret
	}
	return w.holdThenReturn(p, history.AfterAccept)
}

// reread asks, under no grant, whether the task's write is in effect.
func reread(w *World, p *worker) step { return w.hold(p, history.BeforeReread, stepSendReread) }

func sendReread(w *World, p *worker) step {
	id, m := w.request(p, history.RereadRequest)
	m.grant = fence.Grant{}
	return w.call(p, id, stepRereadAnswered)
}

func rereadAnswered(_ *World, p *worker) step {
	if p.answer.ok {
		p.learnFate(p.target)
	}
	return p.ret
}

func (w *World) letGo(p *worker) {
	if p.believes {
		p.believes = false
		w.note(history.LetGo, p)
	}
}

func resendUnlessAnswered(_ *World, p *worker) step {
	switch {
	case !p.timedOut:
		return p.ret
	case p.lastRequest == history.EffectRequest:
		return p.resend(stepEffect)
	}
	return p.resend(stepRollback)
}
