package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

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
	if w.read(m); fresh {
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

// serialize says why a transaction cannot commit, if it cannot.
func (w *World) serialize(m *message) fence.Refusal {
	t := &w.sessions[m.worker].transaction
	if !t.open || t.id != m.transaction || w.plan.Scenario.Transaction.Isolation != spec.ReadCommitted && t.version != w.peek(m).Version {
		return fence.SerializationFailure
	}
	return 0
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
		w.e = history.Event{At: w.now(), Kind: history.Ended, Actor: a, Intent: t.intent, Resource: t.resource}
		w.emit()
	}
}
