package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// inbox is the queue in front of a single writer: an adapter, or the writer of
// the queue contract. It serves one request at a time.
type inbox struct {
	first, last messageID
	length      int32
	// turn is the class of the worker that was served last.
	turn int32
	busy bool
}

// submission is the single writer's memory of a worker's latest task, which is
// how it gives a repeated request its first answer.
type submission struct {
	intent          fence.Intent
	refusal         fence.Refusal
	answered, wrote bool
	// call is the request to answer, which is a new one if its worker has restarted.
	call uint32
}

func (w *World) inbox(r fence.Resource, target uint8) *inbox {
	return &w.inboxes[int(r)*len(w.plan.targets)+int(target)]
}

// submit admits a task to the queue contract's writer, or rejects it.
func (w *World) submit(id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker].submission
	switch limit := w.plan.Scenario.Queue.Limit; {
	case m.envelope.Intent < s.intent:
		w.discard(id)
	case m.envelope.Intent == s.intent && !s.answered:
		s.call = max(s.call, m.call)
		w.discard(id)
	case m.envelope.Intent == s.intent:
		m.refusal, m.ok, m.found = s.refusal, s.refusal == 0, s.wrote
		w.reply(id)
	case limit > 0 && int(w.inbox(m.envelope.Resource, 0).length) >= limit:
		*s = submission{intent: m.envelope.Intent, call: m.call}
		w.refuse(m, fence.QueueFull)
		w.answerSubmission(id)
	default:
		*s = submission{intent: m.envelope.Intent, call: m.call}
		w.enqueue(id)
	}
}

func (w *World) answerSubmission(id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker].submission
	s.answered, s.refusal, s.wrote, m.call = true, m.refusal, m.found, s.call
	w.reply(id)
}

func (w *World) enqueue(id messageID) {
	m := &w.messages[id]
	m.since, m.next = w.now(), 0
	in := w.inbox(m.envelope.Resource, m.target)
	if in.length++; in.first == 0 {
		in.first = id
	} else if w.plan.Scenario.Queue.Order == spec.LIFO {
		m.next, in.first, id = in.first, id, in.last
	} else {
		w.messages[in.last].next = id
	}
	in.last = id
	w.eventOf(history.Enqueued, m)
	w.emit()
	w.drain(m.envelope.Resource, m.target)
}

// drain serves requests until one of them takes time.
func (w *World) drain(r fence.Resource, target uint8) {
	for in := w.inbox(r, target); !in.busy && in.first != 0; {
		id := w.dequeue(in)
		m := &w.messages[id]
		w.eventOf(history.Dequeued, m)
		w.emit()
		switch expiry := w.plan.Scenario.Queue.Expiry; {
		case !w.plan.contract.queue:
			in.busy = !w.serve(id)
		case expiry > 0 && w.now()-m.since > expiry:
			w.refuse(m, fence.QueueExpired)
			w.answerSubmission(id)
		default:
			in.busy = true
			w.applyAfter(id, &w.plan.ask.work)
		}
	}
}

func (w *World) dequeue(in *inbox) messageID {
	var before messageID
	if w.plan.Scenario.Queue.Order == spec.Fair {
		before = w.beforeNextTurn(in)
	}
	link := &in.first
	if before != 0 {
		link = &w.messages[before].next
	}
	id := *link
	if *link = w.messages[id].next; in.last == id {
		in.last = before
	}
	in.length--
	in.turn = w.plan.roles[w.messages[id].worker].class
	return id
}

// beforeNextTurn finds the oldest request of the class whose turn is next, and
// returns the one ahead of it.
func (w *World) beforeNextTurn(in *inbox) (best messageID) {
	classes := int32(len(w.plan.Scenario.Groups) + 1)
	nearest := classes
	for before, id := messageID(0), in.first; id != 0 && nearest > 0; before, id = id, w.messages[id].next {
		if distance := (w.plan.roles[w.messages[id].worker].class - in.turn - 1 + classes) % classes; distance < nearest {
			best, nearest = before, distance
		}
	}
	return best
}

// write is the single writer's own read, plan and commit. Nothing comes between them.
func (w *World) write(id messageID) {
	m := &w.messages[id]
	w.read(m)
	op := operation{m.mode, m.operand}
	if m.found = false; w.plan.keepsRule(m.envelope.Resource, op.result(m.record.Value.Data)) {
		m.operand, m.basis = op.toSend(m.record.Value.Data), m.record.Value.Stamp
		m.envelope.Expected, m.envelope.HasExpected = m.record.Version, w.plan.Setup.Actors[m.worker].Versions
		w.commit(id, true)
		m = &w.messages[id]
		m.found = m.refusal == 0
	}
	w.answerSubmission(id)
}
