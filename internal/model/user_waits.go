package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
)

const (
	// goWaits is how often a user's task may wait while no task ends. A command
	// gets fewer, since each of its waits is a round trip between two processes.
	goWaits, commandWaits = 100_000, 10_000
	// draftDivisor divides those under [Parts.Draft].
	draftDivisor = 50
	// eventsPerWait leaves room in a run for the messages of several tasks that poll.
	eventsPerWait = 50
)

// waitCount is a task's waiting since the last time that any task ended.
type waitCount struct {
	// ended is how many tasks had ended when the count began.
	ended int32
	began time.Duration
	waits int32
	// halfway is when half of the waits had been used.
	halfway time.Duration
	// due is the time of the last event that was queued then.
	due time.Duration
}

// endlessTask is the panic that ends a run in which a task never will.
type endlessTask struct{}

func (p *Plan) planUserWaits() {
	if p.parts.Worker == nil {
		return
	}
	p.maxUserWaits = goWaits
	if len(p.Scenario.Worker.Args) > 0 {
		p.maxUserWaits = commandWaits
	}
	if p.parts.Draft {
		p.maxUserWaits /= draftDivisor
	}
	p.maxEvents += eventsPerWait * int64(p.maxUserWaits)
}

// countWait counts one wait of a user's task, and ends the run at the limit unless
// there is still something for the task to wait for.
func (t *Coroutine) countWait() {
	v := &t.waiting
	limit := t.w.plan.maxUserWaits
	w := t.w
	if v.ended != w.user.tasksEnded {
		*v = waitCount{ended: w.user.tasksEnded, began: w.user.lastTaskEnd}
	}
	v.waits++
	switch {
	case v.waits < limit/4:
		w.user.lastActive = w.Now()
		return
	case v.waits%(limit/2) != 0:
		return
	case v.waits < limit:
	case len(w.Parked) > 0: // the story waits for something that will never happen
		w.player.Abandon(w.Parked[0].At)
		w.Unpark(0)
	case w.Now() > v.halfway && (w.Now() < v.due || w.user.lastActive > v.halfway):
		// A long wait or a fault has yet to end, or a slower task is still on its way.
	default:
		t.giveUp()
	}
	v.halfway = w.Now()
	v.due = w.BusyUntil()
}

func (t *Coroutine) giveUp() {
	w := t.w
	seen := fmt.Sprintf(
		"%s %s and %s of virtual time",
		narrate.StillWaiting,
		text.Count(int64(t.waiting.waits), "wait"),
		text.About(w.Now()-t.waiting.began),
	)
	w.addNote(t.p.id, "%s%s %s", narrate.Ours, t.Name(), seen)
	if slices.Contains(w.plan.Scenario.Checked(), invariants.Progress) {
		w.violate(
			invariants.Progress,
			fmt.Sprintf(
				"%s's task on %s %s, in which no task ended.",
				t.Name(),
				w.plan.Setup.Resources[t.p.resource].Name,
				seen,
			),
		)
	}
	panic(endlessTask{})
}
