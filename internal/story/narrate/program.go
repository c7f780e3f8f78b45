package narrate

import (
	"slices"

	"github.com/fencesim/fencesim/sim/history"
)

// Program is the [history.ActorInfo.Workflow] of a process of a program, and of its servers. Each of their events but the
// messages has its whole sentence as its text, in the words of the user's own locks and statements.
const Program = "program"

// Prints stands between the name of a process and a line that it has printed.
const Prints = " prints: "

// IsOfPrograms reports whether a history is that of a run of programs.
func IsOfPrograms(h *history.History) bool {
	return len(h.Setup.Actors) > 0 && h.Setup.Actors[0].Workflow == Program
}

// maxPrinted is how many of the printed lines before a violation are told.
const maxPrinted = 3

// programStory tells the whole of a run or, of one that ends at a violation, what led to that.
func programStory(h *history.History, upTo int) (lines []Line) {
	events := h.Events
	from, matters := 0, func(*history.Event) bool { return true }
	if upTo >= 0 {
		events = events[:upTo+1]
		from, matters = leadUp(events)
	}
	printed := 0
	for i := len(events) - 1; i >= 0; i-- {
		e := &events[i]
		if i < from && e.Kind != history.Struck {
			continue
		}
		if e.Kind == history.Noted {
			printed++
		}
		isRoutine := e.Kind == history.Renewed || e.Kind == history.WorkEnded || e.Kind.Detail()
		if i != upTo && (isRoutine || !matters(e) || upTo >= 0 && e.Kind == history.Noted && printed > maxPrinted) {
			continue
		}
		lines = append(lines, Line{i, e.At, Sentence(h, i)})
	}
	slices.Reverse(lines)
	mustStay := func(l Line) bool { return l.Event == upTo || events[l.Event].Kind == history.Struck }
	return slices.CompactFunc(lines, func(a, b Line) bool { return a.Text == b.Text && !mustStay(a) && !mustStay(b) })
}

// leadUp finds where the story of the last event begins, and which events belong to it. Earlier faults are told as well.
func leadUp(events []history.Event) (from int, matters func(*history.Event) bool) {
	last := events[len(events)-1]
	if last.Kind == history.Noted && last.Grant != 0 { // a broken promise, whose story begins with its grant
		from = slices.IndexFunc(events, func(e history.Event) bool { return e.Kind == history.Granted && e.Grant == last.Grant })
	}
	if !concernsResource(&last) {
		return max(from, 0), func(*history.Event) bool { return true }
	}
	from = len(events) - 1
	// reach moves the beginning back to the latest event before the last that fits, and returns that.
	reach := func(fits func(history.Event) bool) history.Event {
		for i, e := range slices.Backward(events[:len(events)-1]) {
			if fits(e) {
				from = min(from, i)
				return e
			}
		}
		return last
	}
	reachGrant := func(of history.Event) history.Event {
		return reach(func(e history.Event) bool { return e.Kind == history.Granted && e.Grant == of.Grant })
	}
	lock := reachGrant(last).Resource
	switch last.Kind {
	case history.Wrote:
		reach(func(e history.Event) bool {
			return e.Kind == history.Read && e.Actor == last.Actor && e.Resource == last.Resource
		})
	case history.Forgotten: // whoever has deleted the lock most likely had it before
		reach(func(e history.Event) bool {
			return e.Kind == history.Granted && e.Actor != last.Actor && e.Resource == last.Resource
		})
	default:
		reach(func(e history.Event) bool { return e.Kind == last.Kind && e.Resource == last.Resource })
	}
	for _, e := range events[from:] {
		if e.Resource == last.Resource && concernsResource(&e) || e.Kind == history.Reclaimed && last.Kind == history.WorkBegan {
			reachGrant(e)
		}
	}
	return from, func(e *history.Event) bool {
		// Guarded work has names of its own, so any lock may be the one that failed it.
		return !concernsResource(e) || e.Resource == last.Resource || e.Resource == lock || last.Kind == history.WorkBegan
	}
}

func concernsResource(e *history.Event) bool {
	return e.Kind <= history.Effect || e.Kind == history.WorkBegan
}
