package model

import (
	"iter"
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// Coroutine runs a piece of a user's straight-line code as a coroutine: a worker's
// tasks, an actor's body, or a fork of either.
type Coroutine struct {
	w     *World
	p     *worker
	next  func() (step, bool)
	stop  func()
	yield func(step) bool
	// waitNumber numbers its waits, so that only the first thing to end one counts.
	waitNumber uint32
	fork, dead bool
	// guarding is set inside Guarded.
	guarding bool
	waiting  waitCount

	// writing is the operation of the commit under way.
	writing operation
	// proposed is set while the attempt that began the task has not claimed.
	proposed bool
}

// unwind is the panic that takes a coroutine's code off the stack when it crashes,
// or when the run ends without it.
type unwind struct{}

// userEvent is code that is due at some time. If it belongs to a process, it waits while that is frozen.
type userEvent struct {
	of   *worker
	code func()
}

// choiceCounts counts an actor's choices of each sort, in one task.
type choiceCounts struct {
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
	t := w.choiceCountsOf(actor, task)
	if t.calls == nil {
		t.calls = map[call]uint32{}
	}
	t.calls[c]++
	return t.calls[c] - 1
}

// nameCall adds the names of the call at hand to a label, if the label concerns one.
func (w *World) nameCall(at *scheduler.Label) {
	if history.Site(at.Site) == history.UserRequest || history.Site(at.Site) == history.BeforeCall {
		at.Operation = w.user.atCall.operation
		at.Service = w.user.atCall.service
	}
}

func (w *World) choiceCountsOf(actor history.Actor, task int32) *choiceCounts {
	t := &w.user.choiceCounts[actor]
	if t.task != task {
		*t = choiceCounts{task: task}
	}
	return t
}

func (w *World) newCoroutine(p *worker, code func(*Coroutine)) *Coroutine {
	t := &Coroutine{w: w, p: p, waiting: waitCount{ended: w.user.tasksEnded, began: w.Now()}}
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
	if w.coroutines == nil {
		w.coroutines = make([]*Coroutine, len(w.workers))
	}
	switch {
	case w.coroutines[p.id] != nil:
	case w.role(p).background:
		w.coroutines[p.id] = w.newCoroutine(p, w.user.declarations.bodies[int(p.process)-w.plan.Scenario.Workers])
	default:
		w.coroutines[p.id] = w.newCoroutine(p, (*Coroutine).runTasks)
	}
	return stepUser
}

func resumeUser(w *World, p *worker) step {
	if p.waits > 0 && !w.role(p).background { // an actor may go on for ever
		w.coroutines[p.id].countWait()
	}
	p.waits = 0
	next, more := w.coroutines[p.id].resume()
	if !more { // an actor's body has returned
		w.stopForks(p)
		w.retire(p)
	}
	return next
}

// resume runs the coroutine until it waits, and reports false if it has ended.
func (t *Coroutine) resume() (step, bool) {
	w := t.w
	w.user.current = t
	w.user.actor = t.p.id
	next, more := t.next()
	w.user.current = nil
	if w.crash != "" {
		panic(w.crash) // it has been noted already; this ends the run
	}
	return next, more
}

// stopUserCode ends all of a worker's code. Its deferred calls run, but they cannot
// touch the world: a dead process releases no lease.
func (w *World) stopUserCode(p *worker) {
	if w.coroutines == nil || w.coroutines[p.id] == nil {
		return
	}
	t := w.coroutines[p.id]
	w.coroutines[p.id] = nil
	t.dead = true
	w.stopForks(p)
	t.stop()
}

func (w *World) stopForks(p *worker) {
	for i := len(w.user.forks) - 1; i >= 0; i-- {
		if t := w.user.forks[i]; t.p == p {
			w.user.forks = slices.Delete(w.user.forks, i, i+1)
			t.dead = true
			t.stop()
		}
	}
}

// mustBeRunning must come first in every method that touches the world.
func (t *Coroutine) mustBeRunning() {
	if t.w.user.current != t || t.dead {
		t.notRunning()
	}
}

func (t *Coroutine) notRunning() {
	if t.dead {
		panic(unwind{})
	}
	panic(
		"a Task or an Actor was used outside its own function; a handler or a function started with Go must use the one that it is given",
	)
}

// suspend hands control back to the engine, which goes on at step s.
func (t *Coroutine) suspend(s step) {
	if !t.yield(s) {
		panic(unwind{})
	}
}

// background reports whether the coroutine's waits and messages do not keep a run going.
func (t *Coroutine) background() bool { return t.fork || t.w.role(t.p).background }

// newUserEvent makes the event that runs some code.
func (w *World) newUserEvent(of *worker, code func()) scheduler.Event {
	o := &w.user
	if len(o.spare) == 0 {
		o.spare = append(o.spare, uint32(len(o.due)))
		o.due = append(o.due, userEvent{})
	}
	i := o.spare[len(o.spare)-1]
	o.spare = o.spare[:len(o.spare)-1]
	o.due[i] = userEvent{of, code}
	return scheduler.Event{Kind: evUser, Arg: i}
}

func (w *World) runUserEvent(e scheduler.Event) {
	due := w.user.due[e.Arg]
	if due.of != nil && w.IsFrozen(due.of.process) {
		w.Defer(e)
		return
	}
	w.user.spare = append(w.user.spare, e.Arg)
	due.code()
}

// scheduleUserEvent queues an event. One in the background does not keep the run going, but
// the run goes on for three such waits before it counts as settled.
func (w *World) scheduleUserEvent(at time.Duration, background bool, e scheduler.Event) {
	if !background {
		w.At(at, e)
		return
	}
	w.user.settleAfter = max(w.user.settleAfter, times(at-w.Now(), 3))
	w.Background(at, e)
}

// wakeEvent is the event that ends the coroutine's next wait, unless another has.
func (t *Coroutine) wakeEvent() scheduler.Event {
	nap := t.waitNumber
	return t.w.newUserEvent(t.p, func() {
		switch {
		case t.dead || t.waitNumber != nap:
		case t.fork:
			t.runFork()
		default:
			t.w.advance(t.p)
		}
	})
}

func (t *Coroutine) wakeAt(at time.Duration) {
	t.w.scheduleUserEvent(at, t.background(), t.wakeEvent())
}

// wait blocks until a wakeEvent.
func (t *Coroutine) wait() {
	if !t.fork {
		t.p.pc = stepUser
	}
	t.suspend(blocked)
	t.waitNumber++
}

// Go starts code beside the coroutine, in the same process. It ends with the task or the actor.
func (t *Coroutine) Go(code func(*Coroutine)) {
	t.mustBeRunning()
	fork := t.w.newCoroutine(t.p, code)
	t.w.user.forks = append(t.w.user.forks, fork)
	fork.fork = true
	fork.wakeAt(t.w.Now())
}

func (t *Coroutine) runFork() {
	if _, more := t.resume(); !more {
		t.w.user.forks = slices.DeleteFunc(t.w.user.forks, func(other *Coroutine) bool { return other == t })
	}
}

// passBeforeCall lets faults strike the process before one of the user's own calls. A
// fork is not struck on its own account, but shares its process's fate.
func (t *Coroutine) passBeforeCall(operation, service string) {
	t.mustBeRunning()
	if t.fork {
		return
	}
	w := t.w
	w.user.call = w.intern(operation)
	w.user.atCall = w.callAt(history.BeforeCall, operation, service)
	t.p.visits[history.BeforeCall] = w.nthCall(t.p.id, t.p.task, w.user.atCall)
	t.suspend(stepBeforeCall)
}

func beforeCall(w *World, p *worker) step { return w.hold(p, history.BeforeCall, stepUser) }
