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

func (w *World) inbox(r fence.Resource, target uint8) *inbox {
	return &w.inboxes[int(r)*len(w.plan.targets)+int(target)]
}

func (w *World) enqueue(id messageID) {
	m := &w.messages[id]
	m.since = w.Now()
	m.next = 0
	in := w.inbox(m.envelope.Resource, m.target)
	in.length++
	if in.first == 0 {
		in.first = id
	} else if w.plan.Scenario.Queue.Order == spec.LIFO {
		m.next = in.first
		in.first = id
		id = in.last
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
		in.busy = !w.plan.targets[target].serveQueued(w, id)
	}
}

// thenServeNext makes a single writer go on to its next request, once it has applied one.
func thenServeNext(apply handler) handler {
	return func(w *World, id messageID) {
		resource := w.messages[id].envelope.Resource
		target := w.messages[id].target
		apply(w, id)
		w.inbox(resource, target).busy = false
		w.drain(resource, target)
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
	*link = w.messages[id].next
	if in.last == id {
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
