package model

import (
	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// userMessage is a request or a message of the user's own. Its content is in closures.
type userMessage struct {
	message
	name       int32
	about      call
	peer       history.Actor
	background bool
}

func (w *World) newUserMessage(from history.Actor, name, service string) *userMessage {
	if name == "" {
		panic("a call or a message needs a name, for stories to tell it by")
	}
	l := &userMessage{name: w.intern(name), about: w.callAt(history.UserRequest, name, service), peer: from}
	l.worker = from
	l.site = history.UserRequest
	if int(from) < len(w.workers) {
		p := &w.workers[from]
		l.task = p.task
		l.envelope.Intent = p.intent
		l.envelope.Resource = p.resource
		l.envelope.Key = p.key
	}
	l.nth = w.nthCall(from, l.task, l.about)
	l.serial = w.user.sent
	w.user.sent++
	return l
}

// transmitUserMessage takes a message, or the answer to it, through the network. It calls arrive
// for each copy that gets there. A copy, and the answer to one, meet no more faults.
func (w *World) transmitUserMessage(l *userMessage, reply, cut bool, arrive func(*userMessage)) {
	w.user.call = l.name
	w.user.atCall = l.about
	w.user.peer = l.peer
	var at scheduler.Label
	t := *w.transit(&l.message, reply, &at)
	if cut {
		t.Lost = true
		t.Copied = false
	}
	w.showUserMessage(l, reply, &t)
	if t.Copied {
		copied := *l
		copied.copy = true
		copied.reordered = false
		wait := copyWait(&t)
		w.showUserMessage(&copied, false, &faults.Transit{Wait: wait})
		copyAt := at
		copyAt.Verb = uint8(history.Duplicate)
		w.After(wait, &copyAt, w.newUserEvent(nil, func() { arrive(&copied) }))
	}
	if t.Lost {
		return
	}
	e := w.newUserEvent(nil, func() {
		if !reply {
			w.noteOvertaking(l)
		}
		arrive(l)
	})
	if t.Wait == scheduler.Parked || t.Late || !l.background {
		w.After(t.Wait, &at, e)
	} else {
		w.scheduleUserEvent(w.until(t.Wait), true, e)
	}
}

func (w *World) noteOvertaking(l *userMessage) {
	if l.reordered && w.user.seen > l.serial {
		w.user.call = l.name
		w.user.peer = l.peer
		w.recordStrike(w.eventOf(history.Struck, &l.message), history.Reorder, l.site, l.peer, 0)
	}
	w.user.seen = max(w.user.seen, l.serial)
}

func (w *World) showUserMessage(l *userMessage, reply bool, t *faults.Transit) {
	if w.trace {
		w.showTransit(&l.message, reply, t)
		e := &w.events[len(w.events)-1]
		e.Text = l.name
		e.Peer = l.peer
	}
}

// Service is something of the user's own that answers calls.
type Service struct {
	w    *World
	id   history.Actor
	side history.Role

	declarations *Declarations
	name         string
	// onFailover runs when a failover strikes it alone, and onRecovery when any outage of it ends.
	onFailover, onRecovery func(*Server)
	// refuses is set if a call fails at once while it is down.
	refuses bool
	outages outages
}

// run runs the user's code at the service.
func (s *Service) run(code func()) {
	o := &s.w.user
	o.actor = s.id
	o.serving = s.id
	code()
	o.serving = 0 // not deferred, so that a panic is put down to the service
}

// isCutOff reports whether a partition cuts a process off from a side, on the way
// there or back. Whatever is on neither side is lost only when both are.
func (w *World) isCutOff(p *worker, side history.Role, back bool) bool {
	coordinator := w.Broken(p.process, w.plan.coordinatorNode())&faultplan.Direction(back) != 0
	target := w.Broken(p.process, w.plan.targetNode())&faultplan.Direction(back) != 0
	switch side {
	case history.Coordinator:
		return coordinator
	case history.Target:
		return target
	}
	return coordinator && target
}
