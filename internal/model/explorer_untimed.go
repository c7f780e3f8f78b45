package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
)

// Some steps of a design read a clock: those of a named coordinator, of a holder that trusts its own, of a client that
// acts on a timeout, and of a queue. The explorer has its own plan of such a design, in which each of those steps takes
// a choice or waits for a move.

// readsClocks reports whether the plan has such steps.
func (p *Plan) readsClocks() bool {
	return p.hasNamedCoordinator() || p.Scenario.Lease.TrustClock || p.hasInbox()
}

// untimed is a copy of the plan without them.
func (p *Plan) untimed() *Plan {
	p.nameAll() // a collector has this plan's Setup
	u, err := Compile(p.Scenario, Parts{})
	if err != nil {
		panic(err) // it has been compiled once
	}
	switch {
	case u.hasQuorum():
		u.untimeQuorum()
	case u.hasNamedCoordinator():
		u.untimeCoordinator()
	}
	u.untimeClient()
	if u.Scenario.Contract == spec.Queued {
		u.untimeQueue()
	}
	// A holder gives its lease up in a move, which also lets it go on.
	u.renewer.overdue = func(*World, *worker) bool { return false }
	u.renewer.lost = func(*World, *worker) {}
	u.renewer.answered = func(*World, *worker, *message) {}
	return u
}

// tick is the least time between two moves, so that what has waited for a move can be told from what has not.
const tick = time.Microsecond

// runUntimed is runUntilHeld for such a plan.
func (x *Explorer) runUntimed() {
	w := x.w
	for first := true; ; first = false {
		if _, ok := w.Next(); !ok {
			break
		}
		x.Events++
		e := w.Pop()
		if first || e.Kind == evLeaseTimer {
			x.keepAllInTime()
		}
		if m := messageID(e.Arg); e.Kind == evApply && !first && w.messages[m].copy {
			x.parkCopy(m, e)
			continue
		}
		w.dispatch(e)
	}
	w.letTimePass(tick)
	x.dropSpentMessages()
}

// keepAllInTime is keepInTime for every request, since one that waits in a queue is answered in another's move.
func (x *Explorer) keepAllInTime() {
	for i := range x.w.workers {
		if p := &x.w.workers[i]; p.waiting && !p.timerSet {
			p.deadline = x.w.until(x.w.timeout(p))
		}
	}
}

// parkCopy makes the write of a duplicate a move of its own. The engine asks no question about a copy.
func (x *Explorer) parkCopy(id messageID, e scheduler.Event) {
	var at scheduler.Label
	x.w.messages[id].setLabel(&at, story.Apply, false)
	x.w.After(scheduler.Parked, &at, e)
}
