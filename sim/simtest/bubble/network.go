package bubble

import (
	"math"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// route is what a process's calls are counted by.
type route struct{ operation, service string }

// send puts a new call on its way. Faults may strike its process first.
func (w *World) send(c *call) {
	if c.operation == "" {
		w.misuse("the call at %s needs an operation, for stories to tell it by", c.site())
		return
	}
	p := c.from
	r := route{c.operation, c.to.name}
	c.nth = p.visits[r]
	p.visits[r]++
	c.deadline = w.now() + w.plan.Timeout
	w.calls++
	c.serial = w.calls
	w.inFlight = append(w.inFlight, c)
	w.strike(w.plan.beforeCall, c.label(history.BeforeCall, false), func(k *faults.Kind, a scheduler.Answer) {
		k.OnWorker(&striking{w, c, k.Fault}, a)
	})
	w.whenFree(p, func() { w.request(c) })
}

func (c *call) label(site history.Site, reply bool) scheduler.Label {
	return scheduler.Label{
		Actor: int32(c.from.actor), Nth: c.nth, Site: uint8(site), Reply: reply, Operation: c.operation, Service: c.to.name,
	}
}

// strike asks about some faults, and applies each that strikes.
func (w *World) strike(asked []*scheduler.Question, at scheduler.Label, apply func(*faults.Kind, scheduler.Answer)) {
	allowed := uint32(math.MaxUint32)
	if at.Reply && !w.failsBeforeReply {
		allowed &^= 1 << history.Failover
	}
	for w.now() < w.plan.Duration {
		i, a := w.kernel.NextStrike(asked, allowed, &at)
		if i < 0 {
			return
		}
		a.Wait = bounded(a.Wait)
		apply(&w.plan.kinds[at.Verb], a)
		asked = asked[i+1:]
	}
}

// whenFree does something now, or as soon as the process's messages are no longer held.
func (w *World) whenFree(p *Process, action func()) {
	if p.heldUntil > w.now() {
		w.at(p.heldUntil, func() { w.whenFree(p, action) })
		return
	}
	action()
}

func (w *World) request(c *call) {
	t := w.transit(c, false)
	if t.Lost {
		return
	}
	w.at(w.now()+t.Wait, func() {
		w.noteArrival(c)
		w.reply(c, w.serve(c))
	})
	if t.Copied {
		w.at(w.now()+t.Wait+bounded(t.CopyAfter), func() { w.serve(c) })
	}
}

// noteArrival finds out whether a request that was held back has really been overtaken.
func (w *World) noteArrival(c *call) {
	if c.to.latestArrival > c.serial && c.reorder != 0 {
		delete(w.harmless, c.reorder)
	}
	c.to.latestArrival = max(c.to.latestArrival, c.serial)
	w.arrivals++
	c.arrival = w.arrivals
}

func (w *World) serve(c *call) answer {
	a := answer{err: ErrUnavailable}
	began := w.now()
	if began <= w.kernel.Nodes[c.to.actor].DownUntil {
		return a
	}
	w.serving = c
	w.mu.Unlock()
	w.guard(c.from.actor, func() { a = c.serve() })
	w.mu.Lock()
	w.serving = nil
	if w.now() != began {
		w.misuse("the serve function of the call at %s let time pass; it cannot sleep or wait", c.site())
	}
	return a
}

func (w *World) reply(c *call, a answer) {
	if c.answered {
		return
	}
	t := w.transit(c, true)
	if t.Lost {
		return
	}
	receive := func() {
		if c.answered {
			return
		}
		if a.err == nil && c.to != w.store {
			c.from.lastServed = c.arrival
		}
		w.finish(c, a)
	}
	w.at(w.now()+t.Wait, func() { w.whenFree(c.from, receive) })
}

// transit decides how long a message travels, and which faults strike it.
func (w *World) transit(c *call, reply bool) faults.Transit {
	sent := w.eventOf(history.Sent, c)
	asked := w.plan.onRequest
	nth := 2 * c.nth
	if reply {
		sent.Flags = history.Reply
		asked = w.plan.onReply
		nth++
	}
	at := c.label(history.UserRequest, reply)
	at.Verb = uint8(story.Travel)
	travel := bounded(w.kernel.Source.Choose(at, &w.plan.travel).Wait)
	t := faults.Transit{Wait: travel + nudge(c.from.name, c.operation+" to "+c.to.name, nth)}
	w.strike(asked, at, func(k *faults.Kind, a scheduler.Answer) {
		if k.Fault == history.Failover {
			t.Lost = true
			w.kernel.TakeDown(kernel.NodeID(c.to.actor), w.now()+a.Wait)
			w.struck(c, k.Fault, sent.Flags, w.now()+a.Wait)
			return
		}
		k.OnMessage(&t, a)
		w.struck(c, k.Fault, sent.Flags, w.now()+t.Wait+t.CopyAfter)
		if k.Fault == history.Reorder {
			c.reorder = w.harmlessSoFar()
		}
	})
	if w.kernel.Broken(kernel.NodeID(c.from.actor), kernel.NodeID(c.to.actor))&faultplan.Direction(reply) != 0 {
		t.Lost = true
	}
	sent.Until = w.now() + t.Wait
	if t.Lost {
		sent.Flags |= history.Lost
	} else if t.Late {
		sent.Flags |= history.Late
	}
	w.emit(sent)
	return t
}

func (w *World) struck(c *call, f history.Fault, flags history.Flags, until time.Duration) {
	e := w.eventOf(history.Struck, c)
	e.Fault = f
	e.Flags = flags
	e.Until = until
	w.emit(e)
	w.kernel.WaitUntil(min(until, 20*longest))
}

// harmlessSoFar marks the fault that has just struck as one that has yet to change anything, and returns its key in
// record.harmless.
func (w *World) harmlessSoFar() int {
	w.harmless[len(w.events)] = true
	return len(w.events)
}
