package model

import (
	"iter"
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// Pilot runs a piece of a user's straight-line code as a coroutine: a worker's
// tasks, an actor's body, or a fork of either.
type Pilot struct {
	w     *World
	p     *worker
	next  func() (step, bool)
	stop  func()
	yield func(step) bool
	// nap numbers its waits, so that only the first thing to end one counts.
	nap        uint32
	fork, dead bool
	// guarding is set inside Guarded.
	guarding bool
	vigil    vigil

	// writing is the operation of the commit under way.
	writing operation
	// proposed is set while the attempt that began the task has not claimed.
	proposed bool
}

// unwind is the panic that takes a routine's code off the stack when it crashes,
// or when the run ends without it.
type unwind struct{}

// ownEvent is code that is due at some time. If it belongs to a process, it waits while that is frozen.
type ownEvent struct {
	of   *worker
	code func()
}

// turns counts an actor's choices of each sort, in one task.
type turns struct {
	task          int32
	waits, choice uint32
	calls         map[call]uint32
}

// call is one of the user's own, or the place before it. A one-way message and guarded work have no service.
type call struct {
	site               history.Site
	operation, service string
}

// callAt is a call as the labels of this run name it.
func (w *World) callAt(site history.Site, operation, service string) call {
	if w.player != nil && w.player.AnyService(operation) {
		service = ""
	}
	return call{site, operation, service}
}

// nthCall is the Nth in the labels about a call. A seed has no use for one.
func (w *World) nthCall(actor history.Actor, task int32, c call) uint32 {
	if w.Seeded != nil {
		return 0
	}
	t := w.turnsOf(actor, task)
	if t.calls == nil {
		t.calls = map[call]uint32{}
	}
	t.calls[c]++
	return t.calls[c] - 1
}

// nameCall adds the names of the call at hand to a label, if the label concerns one.
func (w *World) nameCall(at *scheduler.Label) {
	if history.Site(at.Site) == history.UserRequest || history.Site(at.Site) == history.BeforeCall {
		at.Operation = w.own.current.operation
		at.Service = w.own.current.service
	}
}

func (w *World) turnsOf(actor history.Actor, task int32) *turns {
	t := &w.own.turns[actor]
	if t.task != task {
		*t = turns{task: task}
	}
	return t
}

func (w *World) newPilot(p *worker, code func(*Pilot)) *Pilot {
	t := &Pilot{w: w, p: p, vigil: vigil{ended: w.own.ended, began: w.Now()}}
	t.next, t.stop = iter.Pull(func(yield func(step) bool) {
		defer func() {
			if value := recover(); value != (unwind{}) {
				w.notePanic(value, p.id)
			}
		}()
		t.yield = yield
		code(t)
	})
	return t
}

func startUser(w *World, p *worker) step {
	if w.pilots == nil {
		w.pilots = make([]*Pilot, len(w.workers))
	}
	switch {
	case w.pilots[p.id] != nil:
	case w.role(p).background:
		w.pilots[p.id] = w.newPilot(p, w.own.cast.bodies[int(p.process)-w.plan.Scenario.Workers])
	default:
		w.pilots[p.id] = w.newPilot(p, (*Pilot).tasks)
	}
	return stepUser
}

func resumeUser(w *World, p *worker) step {
	if p.waits > 0 && !w.role(p).background { // an actor may go on for ever
		w.pilots[p.id].waited()
	}
	p.waits = 0
	next, more := w.pilots[p.id].resume()
	if !more { // an actor's body has returned
		w.stopForks(p)
		w.retire(p)
	}
	return next
}

// resume runs the routine until it waits, and reports false if it has ended.
func (t *Pilot) resume() (step, bool) {
	w := t.w
	w.own.routine, w.own.speaker = t, t.p.id
	next, more := t.next()
	if w.own.routine = nil; w.crash != "" {
		panic(w.crash) // it has been noted already; this ends the run
	}
	return next, more
}

// stopPilot ends all of a worker's code. Its deferred calls run, but they cannot
// touch the world: a dead process releases no lease.
func (w *World) stopPilot(p *worker) {
	if w.pilots == nil || w.pilots[p.id] == nil {
		return
	}
	t := w.pilots[p.id]
	w.pilots[p.id], t.dead = nil, true
	w.stopForks(p)
	t.stop()
}

func (w *World) stopForks(p *worker) {
	for i := len(w.own.forks) - 1; i >= 0; i-- {
		if t := w.own.forks[i]; t.p == p {
			w.own.forks, t.dead = slices.Delete(w.own.forks, i, i+1), true
			t.stop()
		}
	}
}

// running must come first in every method that touches the world.
func (t *Pilot) running() {
	if t.w.own.routine != t || t.dead {
		t.notRunning()
	}
}

func (t *Pilot) notRunning() {
	if t.dead {
		panic(unwind{})
	}
	panic("a Task or an Actor was used outside its own function; a handler or a function started with Go must use the one that it is given")
}

// suspend hands control back to the engine, which goes on at step s.
func (t *Pilot) suspend(s step) {
	if !t.yield(s) {
		panic(unwind{})
	}
}

// background reports whether the routine's waits and messages do not keep a run going.
func (t *Pilot) background() bool { return t.fork || t.w.role(t.p).background }

// queueOwn makes the event that runs some code.
func (w *World) queueOwn(of *worker, code func()) scheduler.Event {
	o := &w.own
	if len(o.spare) == 0 {
		o.spare, o.due = append(o.spare, uint32(len(o.due))), append(o.due, ownEvent{})
	}
	i := o.spare[len(o.spare)-1]
	o.spare, o.due[i] = o.spare[:len(o.spare)-1], ownEvent{of, code}
	return scheduler.Event{Kind: evOwn, Arg: i}
}

func (w *World) runOwn(e scheduler.Event) {
	due := w.own.due[e.Arg]
	if due.of != nil && w.IsFrozen(due.of.process) {
		w.Defer(e)
		return
	}
	w.own.spare = append(w.own.spare, e.Arg)
	due.code()
}

// ownAt queues an event. One in the background does not keep the run going, but
// the run lingers for three such waits before it counts as settled.
func (w *World) ownAt(at time.Duration, background bool, e scheduler.Event) {
	if !background {
		w.At(at, e)
		return
	}
	w.own.linger = max(w.own.linger, times(at-w.Now(), 3))
	w.Background(at, e)
}

// alarm is the event that ends the routine's next wait, unless another has.
func (t *Pilot) alarm() scheduler.Event {
	nap := t.nap
	return t.w.queueOwn(t.p, func() {
		switch {
		case t.dead || t.nap != nap:
		case t.fork:
			t.runFork()
		default:
			t.w.advance(t.p)
		}
	})
}

func (t *Pilot) wakeAt(at time.Duration) { t.w.ownAt(at, t.background(), t.alarm()) }

// wait blocks until an alarm.
func (t *Pilot) wait() {
	if !t.fork {
		t.p.pc = stepUser
	}
	t.suspend(blocked)
	t.nap++
}

// Go starts code beside the routine, in the same process. It ends with the task or the actor.
func (t *Pilot) Go(code func(*Pilot)) {
	t.running()
	fork := t.w.newPilot(t.p, code)
	fork.fork, t.w.own.forks = true, append(t.w.own.forks, fork)
	fork.wakeAt(t.w.Now())
}

func (t *Pilot) runFork() {
	if _, more := t.resume(); !more {
		t.w.own.forks = slices.DeleteFunc(t.w.own.forks, func(other *Pilot) bool { return other == t })
	}
}

// expose lets faults strike the process before one of the user's own calls. A
// fork is not struck on its own account, but shares its process's fate.
func (t *Pilot) expose(operation, service string) {
	if t.running(); t.fork {
		return
	}
	w := t.w
	w.own.call = w.intern(operation)
	w.own.current = w.callAt(history.BeforeCall, operation, service)
	t.p.visits[history.BeforeCall] = w.nthCall(t.p.id, t.p.task, w.own.current)
	t.suspend(stepBeforeCall)
}

func beforeCall(w *World, p *worker) step { return w.hold(p, history.BeforeCall, stepUser) }
