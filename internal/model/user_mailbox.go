package model

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// Mailbox is the part of a mailbox that does not depend on what it holds.
type Mailbox struct {
	// reader is the last coroutine to have waited on it, and waiting those that do now.
	reader  *Coroutine
	waiting []*Coroutine
}

// Post sends a message to a box. put runs for each copy that arrives.
func (t *Coroutine) Post(b *Mailbox, name string, put func()) {
	t.passBeforeCall(name, "")
	t.w.deliver(t.p.id, t.background(), t.w.isCutOff(t.p, history.Service, false), b, name, put)
}

func (w *World) deliver(from history.Actor, background, cut bool, b *Mailbox, name string, put func()) {
	l := w.newUserMessage(from, name, "")
	l.background = background
	if b.reader != nil {
		cut = cut || w.isCutOff(b.reader.p, history.Service, true)
		l.peer = b.reader.p.id
	}
	w.transmitUserMessage(l, false, cut, func(*userMessage) {
		w.countUserCall()
		put()
		for _, t := range b.waiting {
			t.wakeAt(w.Now())
		}
	})
}

// Await blocks until the box has something or the timeout has passed on the process's own clock.
func (t *Coroutine) Await(b *Mailbox, timeout time.Duration, has func() bool) bool {
	t.mustBeRunning()
	b.reader = t
	for deadline := scheduler.Add(t.Now(), max(timeout, 0)); !has(); {
		if timeout < endOfTime {
			if t.Now() >= deadline {
				return false
			}
			t.wakeAfter(deadline - t.Now())
		}
		b.waiting = append(b.waiting, t)
		t.wait()
		b.leave(t)
	}
	return true
}

func (b *Mailbox) leave(t *Coroutine) {
	others := b.waiting[:0]
	for _, other := range b.waiting {
		if other != t && !other.dead {
			others = append(others, other)
		}
	}
	b.waiting = others
}
