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
	// ownWaits is how often a user's task may wait while no task ends. A command
	// gets fewer, since each of its waits is a round trip between two processes.
	ownWaits, commandWaits = 100_000, 10_000
	// haste divides those under [Parts.Impatient].
	haste = 50
	// eventsPerWait leaves room in a run for the messages of several tasks that poll.
	eventsPerWait = 50
)

// vigil is a task's waiting since the last time that any task ended.
type vigil struct {
	// ended is how many tasks had ended when it began.
	ended, waits int32
	began        time.Duration
	// halfway is when half of the waits were used, and due the last thing that was due then.
	halfway, due time.Duration
}

// givenUp is the panic that ends a run in which a task never will.
type givenUp struct{}

func (p *Plan) planOwnWaits() {
	if p.parts.Worker == nil {
		return
	}
	if p.ownWaits = ownWaits; len(p.Scenario.Worker.Args) > 0 {
		p.ownWaits = commandWaits
	}
	if p.parts.Impatient {
		p.ownWaits /= haste
	}
	p.maxEvents += eventsPerWait * int64(p.ownWaits)
}

// waited counts one wait of a user's task, and ends the run at the limit unless
// there is still something for the task to wait for.
func (t *Pilot) waited() {
	w, v, limit := t.w, &t.vigil, t.w.plan.ownWaits
	if v.ended != w.own.ended {
		*v = vigil{ended: w.own.ended, began: w.own.endedAt}
	}
	switch v.waits++; {
	case v.waits < limit/4:
		w.own.stirred = w.Now()
		return
	case v.waits%(limit/2) != 0:
		return
	case v.waits < limit:
	case len(w.Parked) > 0: // the story waits for something that will never happen
		w.player.Abandon(w.Parked[0].At)
		w.Unpark(0)
	case w.Now() > v.halfway && (w.Now() < v.due || w.own.stirred > v.halfway):
		// A long wait or a fault has yet to end, or a slower task is still on its way.
	default:
		t.giveUp()
	}
	v.halfway, v.due = w.Now(), w.BusyUntil()
}

func (t *Pilot) giveUp() {
	w := t.w
	seen := fmt.Sprintf("%s %s and %s of virtual time", narrate.StillWaiting, text.Count(int64(t.vigil.waits), "wait"), text.About(w.Now()-t.vigil.began))
	w.remark(t.p.id, "%s%s %s", narrate.Ours, t.Name(), seen)
	if slices.Contains(w.plan.Scenario.Checked(), invariants.Progress) {
		w.violate(invariants.Progress, fmt.Sprintf("%s's task on %s %s, in which no task ended.", t.Name(), w.plan.Setup.Resources[t.p.resource].Name, seen))
	}
	panic(givenUp{})
}
