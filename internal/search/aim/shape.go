package aim

import (
	"cmp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// Shape is a run, reduced to the order of the events that can decide a verdict, and their times.
type Shape struct {
	// order is equal for runs that have those events in the same order. The order of two that change nothing is left out.
	order uint64
	// marks are sorted by actor, so that runs with one order have them in the same places.
	marks []mark
	// spacing is the least time between two of them that are not at one instant.
	spacing time.Duration
}

// mark is one such event.
type mark struct {
	at    time.Duration
	actor history.Actor
	// changes is set if others can tell whether they came before it or after it.
	changes bool
}

// role is how an event counts towards a shape.
type role uint8

const (
	ignored role = iota
	// counted: it matters that it happened, and not when.
	counted
	// observes: it matters which changes came before it.
	observes
	changes
)

func roleOf(e *history.Event, workIsExclusive bool) role {
	switch e.Kind {
	case history.Granted, history.Released, history.Reclaimed, history.Forgotten,
		history.Wrote, history.Added, history.Merged, history.Effect, history.Enqueued:
		return changes
	case history.Read, history.Refused, history.Deduplicated:
		return observes
	case history.TimedOut, history.Finished, history.Died:
		return counted
	case history.WorkBegan, history.WorkEnded:
		if workIsExclusive {
			return changes
		}
	case history.Sent:
		// What one of the user's own services does with a request is unknown, so any may change something.
		if e.Site == history.UserRequest && e.Flags&(history.Reply|history.Lost) == 0 {
			return changes
		}
	}
	return ignored
}

// ShapeOf reduces a history. The order of guarded work is part of it only if that work must be exclusive.
func ShapeOf(h *history.History, workIsExclusive bool) Shape {
	type timed struct {
		mark
		what uint64
	}
	shape := Shape{spacing: scheduler.Never}
	events := make([]timed, 0, 32)
	for i := range h.Events {
		e := &h.Events[i]
		role := roleOf(e, workIsExclusive)
		if role == ignored {
			continue
		}
		what := uint64(e.Kind) | uint64(e.Outcome)<<8 | uint64(e.Refusal)<<16 | uint64(e.Target)<<32 | uint64(e.Actor)<<40
		if role == counted {
			shape.order += scheduler.Mix(what, 0)
			continue
		}
		at := e.At
		if e.Kind == history.Sent {
			at = e.Until
		}
		events = append(events, timed{mark{at, e.Actor, role == changes}, what})
	}
	slices.SortStableFunc(events, func(a, b timed) int { return cmp.Compare(a.at, b.at) })

	shape.marks = make([]mark, len(events))
	changesSoFar := uint64(1)
	for i, e := range events {
		shape.order += scheduler.Mix(e.what, changesSoFar)
		shape.marks[i] = e.mark
		if i > 0 && e.at > events[i-1].at {
			shape.spacing = min(shape.spacing, e.at-events[i-1].at)
		}
		if e.changes {
			changesSoFar++
		}
	}
	slices.SortStableFunc(shape.marks, func(a, b mark) int { return cmp.Compare(a.actor, b.actor) })
	return shape
}

// Order is equal for runs that have their deciding events in the same order.
func (s Shape) Order() uint64 { return s.order }

func (s Shape) sameOrder(other *Shape) bool {
	return s.order == other.order && len(s.marks) == len(other.marks)
}
