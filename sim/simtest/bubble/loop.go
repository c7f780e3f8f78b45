package bubble

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"testing/synctest"
	"time"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
)

const (
	// maxCalls cuts off a run that would go on for too long.
	maxCalls = 100_000
	// maxRefusals is how many calls with a dead context a process may make at one instant.
	maxRefusals = 1000
	// processLabel is the profiler label that names a goroutine's process in a stack dump.
	processLabel = "process"
)

// schedule makes the run, from inside the bubble.
func (w *World) schedule(c search.Choices) {
	// Goroutines inherit labels, and a crash prints them: this is how a panic that
	// nobody can recover still names its seed.
	ctx := pprof.WithLabels(context.Background(), pprof.Labels(gotest.ReplayVar, c.Seed))
	pprof.SetGoroutineLabels(ctx)
	w.mu.Lock()
	w.epoch = time.Now()
	w.poke = make(chan struct{}, 1)
	w.bubble = ownBubble()
	w.mu.Unlock()
	if !w.guard(0, func() { w.plan.setup(w) }) || !w.start(ctx, c) {
		return
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		synctest.Wait()
		w.progress.Add(1)
		select {
		case <-w.poke:
		default:
		}
		w.mu.Lock()
		idle, over := w.step()
		w.mu.Unlock()
		if over {
			return
		}
		if idle > 0 {
			timer.Reset(idle)
			select {
			case <-timer.C:
			case <-w.poke:
			}
		}
	}
}

func (w *World) start(ctx context.Context, c search.Choices) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.processes) == 0 {
		w.misuse("the setup function adds no process")
	}
	if w.err != nil {
		return false
	}
	w.started = true
	w.recorder = &story.Recorder{Source: c.Source, Actors: w.setup.Actors}
	w.failsBeforeReply = c.Aimed || c.Player != nil
	w.kernel.Deal(&w.plan.faults, w.recorder, c.Armed, c.Player != nil)
	w.kernel.WaitUntil(w.plan.Duration)
	for _, p := range w.processes {
		ctx, cancel := context.WithCancel(pprof.WithLabels(ctx, pprof.Labels(processLabel, p.name)))
		p.cancel = cancel
		at := scheduler.Label{Actor: int32(p.actor), Site: uint8(history.AtStart), Verb: uint8(story.Hold)}
		late := bounded(w.recorder.Choose(at, &w.plan.stagger).Wait)
		w.kernel.WaitUntil(late)
		w.at(late+nudge(p.name, "start", 0), func() { go p.run(ctx) })
		w.at(w.plan.Duration+nudge(p.name, "stop", 0), cancel)
	}
	return true
}

func (p *Process) run(ctx context.Context) {
	defer func() {
		p.w.mu.Lock()
		defer p.w.mu.Unlock()
		p.returned = true
		p.cancel()
	}()
	pprof.SetGoroutineLabels(ctx)
	p.w.guard(p.actor, func() { p.main(ctx, p) })
}

// guard runs the user's code, and reports whether it returned.
func (w *World) guard(actor history.Actor, code func()) (returned bool) {
	defer func() {
		if returned {
			return
		}
		value := recover()
		site := panicSite(debug.Stack())
		why := fmt.Sprintf("The code under test panicked at %s: %v", site, value)
		if value == nil {
			why = fmt.Sprintf("The code under test called runtime.Goexit, as t.Fatal does, at %s.", site)
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		w.violate(NoPanic, actor, why)
		w.stop()
	}()
	code()
	return true
}

// stop winds down a run that has gone wrong. What is stuck or leaked after that is not reported.
func (w *World) stop() {
	w.stopped = true
	w.kernel.Armed = 0
	for _, p := range w.processes {
		if p.cancel != nil {
			w.at(w.now()+nudge(p.name, "stop", 0), p.cancel)
		}
	}
	w.wake()
}

// step does one thing, so that at most one goroutine is set going, or else says
// how long there is nothing to do.
func (w *World) step() (idle time.Duration, over bool) {
	if w.abandoned || w.err != nil {
		return 0, true
	}
	slices.SortFunc(w.fresh, (*call).compare)
	if w.refuseDead() {
		return 0, false
	}
	w.sendFresh()
	w.cutOff = w.calls > maxCalls
	if w.cutOff {
		return 0, true
	}
	now := w.now()
	end := w.kernel.BusyUntil() + w.plan.grace()
	// A wait is cut into leases, so that the watchdog sees time pass.
	next := min(end, now+w.plan.TTL)
	for _, c := range w.inFlight {
		due := c.deadline
		err := c.ctx.Err()
		if err != nil {
			due = now
		}
		due = max(due, c.from.frozenUntil)
		if due <= now {
			w.giveUp(c, err)
			return 0, false
		}
		next = min(next, due)
	}
	due, _ := w.kernel.Next()
	if due <= now {
		w.actions[w.kernel.Pop().Arg]()
		return 0, false
	}
	return min(next, due) - now, now >= end
}

// refuseDead answers a call whose context ended before it could be sent. That
// leaves no trace and draws nothing, so it does not matter which case a select
// took when a tick and a deadline fell due together.
func (w *World) refuseDead() bool {
	i := slices.IndexFunc(w.fresh, func(c *call) bool { return c.ctx.Err() != nil })
	if i < 0 {
		return false
	}
	c, p := w.fresh[i], w.fresh[i].from
	w.fresh = slices.Delete(w.fresh, i, i+1)
	if now := w.now(); p.refusedAt != now {
		p.refused = 0
		p.refusedAt = now
	}
	p.refused++
	if p.refused <= maxRefusals {
		c.answer <- answer{err: c.ctx.Err()}
		return true
	}
	w.violate(NoHang, p.actor, fmt.Sprintf("%s spins at %s: it made %s with a context that had ended, and never slept.",
		p.name, c.site(), text.Count(maxRefusals, "call")))
	w.stop()
	return true
}

func (w *World) sendFresh() {
	for i, c := range w.fresh {
		if i > 0 && w.tie == "" && c.compare(w.fresh[i-1]) == 0 {
			w.tie = fmt.Sprintf(
				"%s makes the same call twice at one instant, at %s, and no seed can order the two; give them different keys",
				c.from.name,
				c.site(),
			)
		}
		w.send(c)
	}
	w.fresh = w.fresh[:0]
}

// giveUp ends a call with its context's error, or as timed out if there is none.
func (w *World) giveUp(c *call, err error) {
	if err == nil {
		err = ErrTimeout
	}
	if !errors.Is(err, context.Canceled) {
		w.emit(w.eventOf(history.TimedOut, c))
	}
	w.finish(c, answer{err: err})
}

func (w *World) finish(c *call, a answer) {
	c.answered = true
	w.inFlight = slices.DeleteFunc(w.inFlight, func(d *call) bool { return d == c })
	c.answer <- a
}

func (w *World) at(t time.Duration, action func()) {
	w.kernel.Background(t, scheduler.Event{Arg: uint32(len(w.actions))})
	w.actions = append(w.actions, action)
}

// bounded keeps a drawn or hand-written wait within what the bubble's clock can count.
func bounded(wait time.Duration) time.Duration { return min(max(wait, 0), 10*longest) }
