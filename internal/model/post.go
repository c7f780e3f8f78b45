package model

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// letter is a request or a message of the user's own. Its content is in closures.
type letter struct {
	message
	name       int32
	about      call
	peer       history.Actor
	background bool
}

func (w *World) newLetter(from history.Actor, name, service string) *letter {
	if name == "" {
		panic("a call or a message needs a name, for stories to tell it by")
	}
	l := &letter{name: w.intern(name), about: w.callAt(history.UserRequest, name, service), peer: from}
	l.worker, l.site = from, history.UserRequest
	if int(from) < len(w.workers) {
		p := &w.workers[from]
		l.task, l.envelope.Intent, l.envelope.Resource, l.envelope.Key = p.task, p.intent, p.resource, p.key
	}
	l.nth, l.serial = w.nthCall(from, l.task, l.about), w.own.sent
	w.own.sent++
	return l
}

// carry takes a letter, or the answer to it, through the network. It calls arrive
// for each copy that gets there. A copy, and the answer to one, meet no more faults.
func (w *World) carry(l *letter, reply, cut bool, arrive func(*letter)) {
	w.own.call, w.own.current, w.own.peer = l.name, l.about, l.peer
	var at scheduler.Label
	t := *w.fate(&l.message, reply, &at)
	if cut {
		t.Lost, t.Copied = true, false
	}
	w.showLetter(l, reply, &t)
	if t.Copied {
		twin := *l
		twin.copy, twin.reordered = true, false
		wait := copyWait(&t)
		w.showLetter(&twin, false, &faults.Transit{Wait: wait})
		copyAt := at
		copyAt.Verb = uint8(history.Duplicate)
		w.After(wait, &copyAt, w.queueOwn(nil, func() { arrive(&twin) }))
	}
	if t.Lost {
		return
	}
	e := w.queueOwn(nil, func() {
		if !reply {
			w.noteOvertaking(l)
		}
		arrive(l)
	})
	if t.Wait == scheduler.Parked || t.Late || !l.background {
		w.After(t.Wait, &at, e)
	} else {
		w.ownAt(w.until(t.Wait), true, e)
	}
}

func (w *World) noteOvertaking(l *letter) {
	if l.reordered && w.own.seen > l.serial {
		w.own.call, w.own.peer = l.name, l.peer
		w.recordStrike(w.eventOf(history.Struck, &l.message), history.Reorder, l.site, l.peer, 0)
	}
	w.own.seen = max(w.own.seen, l.serial)
}

func (w *World) showLetter(l *letter, reply bool, t *faults.Transit) {
	if w.trace {
		w.showTransit(&l.message, reply, t)
		e := &w.events[len(w.events)-1]
		e.Text, e.Peer = l.name, l.peer
	}
}

// Service is something of the user's own that answers calls.
type Service struct {
	w    *World
	id   history.Actor
	side history.Role

	cast *Cast
	name string
	// onFailover runs when a failover strikes it alone.
	onFailover func(*Server)
}

// run runs the user's code at the service.
func (s *Service) run(code func()) {
	o := &s.w.own
	o.speaker, o.serving = s.id, s.id
	code()
	o.serving = 0 // not deferred, so that a panic is put down to the service
}

// severed reports whether a partition cuts a process off from a side, on the way
// there or back. Whatever is on neither side is lost only when both are.
func (w *World) severed(p *worker, side history.Role, back bool) bool {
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

// Call is a request under way.
type Call struct {
	from     *Pilot
	letter   *letter
	deadline time.Duration
	// waiter is the routine that is blocked on it.
	waiter             *Pilot
	answered, timedOut bool
}

// Start sends a request. serve runs when it arrives, once for each copy, and
// returns what must be done if that answer is the one that gets back in time.
func (t *Pilot) Start(to *Service, name string, serve func(*Server) (take func())) *Call {
	w := t.w
	if t.running(); to == nil || to.w != w {
		panic("the service of a call must come from this run's Setup")
	}
	t.expose(name, to.name)
	l := w.newLetter(t.p.id, name, to.name)
	l.peer, l.background = to.id, t.background()
	c := &Call{from: t, letter: l, deadline: w.clockOf(t.p).After(w.Now(), w.plan.Scenario.Network.Timeout)}
	w.carry(l, false, w.severed(t.p, to.side, false), func(l *letter) {
		if to.away() {
			return
		}
		w.exercised()
		var take func()
		to.run(func() { take = serve(&Server{Service: to, from: l.worker, envelope: l.envelope}) })
		w.carry(l, true, w.severed(t.p, to.side, true), func(*letter) { c.answer(take) })
	})
	return c
}

func (c *Call) answer(take func()) {
	w := c.from.w
	if c.answered || c.timedOut || w.Now() > c.deadline {
		return
	}
	take()
	if c.answered = true; c.waiter != nil {
		c.waiter.wakeAt(w.Now())
	}
}

// Wait blocks the routine that started the call until its answer or its timeout, and reports which came.
func (c *Call) Wait() bool {
	t, w := c.from, c.from.w
	if t.running(); !c.answered && !c.timedOut && w.Now() < c.deadline {
		c.waiter = t
		t.wakeAt(c.deadline)
		t.wait()
		c.waiter = nil
	}
	if !c.answered && !c.timedOut {
		c.timedOut = true
		e := w.event(history.TimedOut, t.p)
		e.Site, e.Text, e.Peer = history.UserRequest, c.letter.name, c.letter.peer
		w.emit()
	}
	return c.answered
}

// Box is the part of a mailbox that does not depend on what it holds.
type Box struct {
	// reader is the last routine to have waited on it, and waiting those that do now.
	reader  *Pilot
	waiting []*Pilot
}

// Post sends a message to a box. put runs for each copy that arrives.
func (t *Pilot) Post(b *Box, name string, put func()) {
	t.expose(name, "")
	t.w.deliver(t.p.id, t.background(), t.w.severed(t.p, history.Service, false), b, name, put)
}

func (w *World) deliver(from history.Actor, background, cut bool, b *Box, name string, put func()) {
	l := w.newLetter(from, name, "")
	if l.background = background; b.reader != nil {
		l.peer, cut = b.reader.p.id, cut || w.severed(b.reader.p, history.Service, true)
	}
	w.carry(l, false, cut, func(*letter) {
		w.exercised()
		put()
		for _, t := range b.waiting {
			t.wakeAt(w.Now())
		}
	})
}

// Await blocks until the box has something or the timeout has passed on the process's own clock.
func (t *Pilot) Await(b *Box, timeout time.Duration, has func() bool) bool {
	t.running()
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

func (b *Box) leave(t *Pilot) {
	others := b.waiting[:0]
	for _, other := range b.waiting {
		if other != t && !other.dead {
			others = append(others, other)
		}
	}
	b.waiting = others
}
