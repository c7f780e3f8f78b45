package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Under contract: transaction a worker reads and commits inside a transaction, which the target can refuse whole.

func installTransaction(plan *Plan) {
	plan.Setup.MaxHold = plan.Scenario.Transaction.MaxHold
	plan.program[stepBegin] = begin
	plan.program[stepOpenTransaction] = openTransaction
	plan.program[stepCheckSnapshot] = checkSnapshot
	plan.program[stepRollback] = rollback
	plan.program.wrap(stepEndAttempt, rollBackFirst)
	if plan.Scenario.Transaction.WorkInside {
		plan.program[stepReadNext] = func(_ *World, p *worker) step { return p.do(stepBegin, stepJudgeRead) }
	}
	plan.handlers[history.BeginRequest] = serveBegin
	plan.handlers[history.RollbackRequest] = serveRollback
	plan.targets[0].prepare = serialize(plan.targets[0].prepare)
}

func begin(w *World, p *worker) step {
	p.transaction = p.call + 1
	id, _ := w.request(p, history.BeginRequest)
	return w.call(p, id, stepReadAnswered)
}

// openTransaction comes after a plan that was made on a snapshot. The second
// slot of seen keeps that snapshot, since a transaction has one target.
func openTransaction(_ *World, p *worker) step {
	if p.transaction != 0 {
		return stepCommitNext
	}
	p.seen[1] = p.seen[0]
	p.haveRead = 0
	return p.do(stepBegin, stepCheckSnapshot)
}

func checkSnapshot(w *World, p *worker) step {
	switch {
	case p.haveRead == 0:
		return p.giveUp(history.OutcomeFailed, true)
	case p.applied != 0:
		return stepCommitted
	case p.seen[0].Version != p.seen[1].Version:
		w.enter(p, history.Conflicted)
		return p.giveUp(history.OutcomeConflict, true)
	}
	return stepCommitNext
}

func rollBackFirst(w *World, p *worker, old code) step {
	if p.transaction == 0 {
		return old(w, p)
	}
	p.haveRead = 0
	return p.do(stepRollback, stepJudgeAttempt)
}

// rollback is resent until it is answered.
func rollback(w *World, p *worker) step {
	id, _ := w.request(p, history.RollbackRequest)
	p.transaction = 0
	w.messages[id].transaction = p.call // it ends whatever this worker has begun so far
	return w.call(p, id, stepResendUnlessAnswered)
}

// transaction is a target's side of a worker's latest transaction.
type transaction struct {
	// id is the call that began it, and version the snapshot that it read.
	id       uint32
	version  fence.Version
	intent   fence.Intent
	resource fence.Resource
	open     bool
}

// serveBegin opens a transaction and reads in it. A begin that arrives again, or
// after its own rollback, only reads.
func serveBegin(w *World, id messageID) {
	m := &w.messages[id]
	t := &w.sessions[m.worker].transaction
	fresh := m.call > t.id
	if fresh {
		w.closeTransaction(m.worker)
		w.eventOf(history.Began, m)
		w.emit()
	}
	w.read(m)
	if fresh {
		*t = transaction{m.call, m.record.Version, m.envelope.Intent, m.envelope.Resource, true}
	}
	w.reply(id)
}

func serveRollback(w *World, id messageID) {
	m := &w.messages[id]
	if t := &w.sessions[m.worker].transaction; m.transaction >= t.id {
		w.closeTransaction(m.worker)
		t.id = m.transaction
	}
	w.reply(id)
}

// serialize refuses a write whose transaction has ended or, above read-committed, whose read is out of date.
func serialize(old prepare) prepare {
	return func(w *World, m *message) write {
		prepared := old(w, m)
		t := &w.sessions[m.worker].transaction
		checksRead := w.plan.Scenario.Transaction.Isolation != spec.ReadCommitted
		if !t.open || t.id != m.transaction || checksRead && t.version != w.peek(m).Version {
			prepared.refusal = fence.SerializationFailure
		}
		return prepared
	}
}

// endTransaction closes the transaction that a commit belongs to, however it fared.
func (w *World) endTransaction(m *message) {
	if m.transaction != 0 && w.sessions[m.worker].transaction.id == m.transaction {
		w.closeTransaction(m.worker)
	}
}

// abortTransaction follows the loss of a worker's connection, which takes any
// begin that is still on its way with it.
func (w *World) abortTransaction(p *worker) {
	w.closeTransaction(p.id)
	w.sessions[p.id].transaction.id = p.call
}

func (w *World) closeTransaction(a history.Actor) {
	if t := &w.sessions[a].transaction; t.open {
		t.open = false
		w.e = history.Event{At: w.Now(), Kind: history.Ended, Actor: a, Intent: t.intent, Resource: t.resource}
		w.emit()
	}
}
