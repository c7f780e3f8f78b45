package model

import (
	"cmp"
	"errors"
	"time"

	"github.com/fencesim/fencesim/sim/history"
)

// Why a call fails.
var (
	ErrTimedOut = errors.New("the call timed out")
	ErrDown     = errors.New("the service is down")
)

// Call is a request under way.
type Call struct {
	from     *Coroutine
	request  *userMessage
	deadline time.Duration
	// waiter is the coroutine that is blocked on it.
	waiter *Coroutine
	// ended is set once it has its answer, or has failed with err.
	ended bool
	err   error
}

// Start sends a request. serve runs when it arrives, once for each copy, and returns what must be done if that
// answer is the one that gets back in time. A timeout of zero means the scenario's.
func (t *Coroutine) Start(to *Service, name string, timeout time.Duration, serve func(*Server) (take func())) *Call {
	w := t.w
	t.mustBeRunning()
	if to == nil || to.w != w {
		panic("the service of a call must come from this run's Setup")
	}
	t.passBeforeCall(name, to.name)
	l := w.newUserMessage(t.p.id, name, to.name)
	l.background = t.background()
	l.peer = to.id
	c := &Call{from: t, request: l, deadline: endOfTime}
	if timeout < endOfTime {
		c.deadline = w.clockOf(t.p).After(w.Now(), cmp.Or(timeout, w.plan.Scenario.Network.Timeout))
	}
	w.transmitUserMessage(l, false, w.isCutOff(t.p, to.side, false), func(l *userMessage) {
		var take func()
		switch {
		case !to.isDown():
			w.countUserCall()
			to.run(func() { take = serve(&Server{Service: to, from: l.worker, envelope: l.envelope}) })
		case to.refuses:
			w.addNote(to.id, "%s's %q is refused, since the service is down", t.Name(), name)
			take = func() { c.err = ErrDown }
		default:
			return
		}
		w.transmitUserMessage(l, true, w.isCutOff(t.p, to.side, true), func(*userMessage) { c.answer(take) })
	})
	return c
}

func (c *Call) answer(take func()) {
	w := c.from.w
	if c.ended || w.Now() > c.deadline {
		return
	}
	take()
	c.ended = true
	if c.waiter != nil {
		c.waiter.wakeAt(w.Now())
	}
}

// Wait blocks the coroutine that started the call until that has its answer, or has failed.
func (c *Call) Wait() error {
	t, w := c.from, c.from.w
	t.mustBeRunning()
	if !c.ended && w.Now() < c.deadline {
		c.waiter = t
		if c.deadline != endOfTime {
			t.wakeAt(c.deadline)
		}
		t.wait()
		c.waiter = nil
	}
	if !c.ended {
		c.ended = true
		c.err = ErrTimedOut
		e := w.event(history.TimedOut, t.p)
		e.Site = history.UserRequest
		e.Text = c.request.name
		e.Peer = c.request.peer
		w.emit()
	}
	return c.err
}
