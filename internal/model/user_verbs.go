package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
)

// Sleep waits until the process's own clock has advanced by d. For ever is a wait that nothing ends.
func (t *Coroutine) Sleep(d time.Duration) {
	t.mustBeRunning()
	t.wakeAfter(d)
	t.wait()
}

// wakeAfter sets no timer for a time that no run reaches.
func (t *Coroutine) wakeAfter(d time.Duration) {
	if d < endOfTime {
		t.wakeAt(t.w.clockOf(t.p).After(t.w.Now(), max(d, 0)))
	}
}

// SleepBetween lets the source choose how long to sleep.
func (t *Coroutine) SleepBetween(shortest, longest time.Duration) {
	t.mustBeRunning()
	if shortest < 0 || longest < shortest {
		panic("SleepBetween: give the shortest time first, and none below zero")
	}
	turns := t.w.choiceCountsOf(t.p.id, t.p.task)
	q := story.HowLong(dist.Uniform(shortest, longest))
	at := t.p.label(story.Wait, history.UserRequest, turns.waits)
	turns.waits++
	if d := t.w.Source.Choose(at, &q).Wait; d != scheduler.Parked {
		t.Sleep(d)
		return
	}
	t.w.After(scheduler.Parked, &at, t.wakeEvent())
	t.wait()
}

// Choose picks one of the options. A story picks the first unless it says otherwise.
func (t *Coroutine) Choose(options []string) int {
	t.mustBeRunning()
	if len(options) == 0 {
		panic("Choose: there is nothing to choose from")
	}
	turns := t.w.choiceCountsOf(t.p.id, t.p.task)
	at := t.p.label(story.Choose, history.UserRequest, turns.choice)
	turns.choice++
	return int(t.w.Source.Choose(at, &scheduler.Question{Form: scheduler.Which, Variants: options}).Variant)
}

// Now is the time on the process's own clock.
func (t *Coroutine) Now() time.Duration { return t.w.ownTime(t.p) }

// Name is the worker's or the actor's.
func (t *Coroutine) Name() string { return t.w.plan.Setup.Actors[t.p.id].Name }

// Note adds a sentence to the story.
func (t *Coroutine) Note(format string, args ...any) {
	t.mustBeRunning()
	t.w.addNote(t.p.id, format, args...)
}

// Guarded brackets work that only one process at a time should do.
func (t *Coroutine) Guarded(work func()) {
	t.mustBeRunning()
	if t.guarding {
		work()
		return
	}
	t.passBeforeCall("guarded work", "")
	t.w.note(history.WorkBegan, t.p)
	t.judgeGuarded()
	t.guarding = true
	t.w.user.guarding = append(t.w.user.guarding, t)
	began := t.w.Now()
	defer func() {
		t.w.countGuardedTime(t.w.Now() - began)
		t.w.user.guarding = slices.DeleteFunc(t.w.user.guarding, func(other *Coroutine) bool { return other == t })
		t.guarding = false
		if !t.w.user.over {
			t.w.note(history.WorkEnded, t.p)
		}
	}()
	work()
}

// judgeGuarded checks exclusive-work where the scenario is silent about it. The
// checker cannot, as it would take the slow calls of Work for guarded work too.
func (t *Coroutine) judgeGuarded() {
	w := t.w
	if slices.Contains(w.plan.Scenario.Invariants.Except, invariants.ExclusiveWork) {
		w.countUserCall()
		return
	}
	w.countGuardedWork()
	if w.plan.exclusive || w.violated(invariants.ExclusiveWork) {
		return
	}
	for _, other := range w.user.guarding {
		if other.p != t.p && other.p.resource == t.p.resource {
			w.violate(
				invariants.ExclusiveWork,
				fmt.Sprintf("%s began guarded work on %s while %s was still inside its own.",
					t.Name(), w.plan.Setup.Resources[t.p.resource].Name, other.Name()),
			)
			return
		}
	}
}

// countGuardedWork counts a piece of work that exclusive-work judges.
func (w *World) countGuardedWork() {
	if w.collector != nil {
		w.collector.Guarded()
	}
}

// countGuardedTime counts guarded work as an evaluation of exclusive-work if it took time, since only then can it overlap.
func (w *World) countGuardedTime(took time.Duration) {
	if w.collector == nil || slices.Contains(w.plan.Scenario.Invariants.Except, invariants.ExclusiveWork) {
		return
	}
	if w.timedGuards == nil {
		w.timedGuards = new(int64)
	}
	if took > 0 {
		*w.timedGuards++
	}
}

// countUserCall counts something that the user's own invariants, if there are any, could have judged.
func (w *World) countUserCall() {
	if w.collector != nil && len(w.plan.userInvariants) > 0 {
		w.collector.OwnCall()
	}
}
