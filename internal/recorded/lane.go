package recorded

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
)

// lane is the events whose order among themselves matters to one verdict, such
// as the writes to one record.
type lane struct {
	events []*event
	// Each event is surely after the one before it, from runStart up to runEnd.
	runStart, runEnd []int32
	// latestUpTo is the greatest hi of the events up to each, and earliestFrom the least lo of those from each on.
	latestUpTo, earliestFrom []time.Duration
}

// lanes sorts the events that keep accepts into a lane for each key. The
// function that it returns gives an event's lane, which may be empty.
func lanes[K comparable](w *world, key func(*event) K, keep func(*event) bool) func(*event) *lane {
	// Most histories have nothing that most rules judge, so the work waits until a lane is wanted.
	all := sync.OnceValue(func() map[K]*lane { return sortIntoLanes(w.events, key, keep) })
	empty := &lane{}
	return func(e *event) *lane { return cmp.Or(all()[key(e)], empty) }
}

func sortIntoLanes[K comparable](events []*event, key func(*event) K, keep func(*event) bool) map[K]*lane {
	all := map[K]*lane{}
	for _, e := range events {
		if !keep(e) {
			continue
		}
		l := all[key(e)]
		if l == nil {
			l = &lane{}
			all[key(e)] = l
		}
		start := int32(len(l.events))
		if start > 0 && sure(l.events[start-1], e) {
			start = l.runStart[start-1]
		}
		latest := e.hi
		if len(l.events) > 0 {
			latest = max(latest, l.latestUpTo[len(l.events)-1])
		}
		l.latestUpTo = append(l.latestUpTo, latest)
		l.events = append(l.events, e)
		l.runStart = append(l.runStart, start)
	}
	for _, l := range all {
		l.runEnd = make([]int32, len(l.events))
		l.earliestFrom = make([]time.Duration, len(l.events))
		earliest := fence.Forever
		for i := len(l.events) - 1; i >= 0; i-- {
			earliest = min(earliest, l.events[i].lo)
			l.earliestFrom[i] = earliest
			l.runEnd[i] = int32(i + 1)
			if i+1 < len(l.events) && l.runStart[i+1] == l.runStart[i] {
				l.runEnd[i] = l.runEnd[i+1]
			}
		}
	}
	return all
}

func byResource(e *event) string { return e.Resource }
func byRecord(e *event) *record  { return e.record }
func byIntent(e *event) string   { return e.Intent }

func byPosition(a, b *event) int { return cmp.Compare(a.pos, b.pos) }

func (l *lane) find(e *event) (int, bool) { return slices.BinarySearchFunc(l.events, e, byPosition) }

// witnesses is how far back the proof of a violation is looked for. The event
// that proves one is nearly always the last of its lane, and a miss costs only
// certainty.
const witnesses = 256

// earlier gives the events just before e, the latest first.
func (l *lane) earlier(e *event) iter.Seq[*event] {
	return func(yield func(*event) bool) {
		end, _ := l.find(e)
		for i := end - 1; i >= max(0, end-witnesses) && yield(l.events[i]); i-- {
		}
	}
}

// previous is the event just before e, or nil.
func (l *lane) previous(e *event) *event {
	if i, _ := l.find(e); i > 0 {
		return l.events[i-1]
	}
	return nil
}

// unsteady says which two of the lane's events could be in the other order, or is empty.
func (l *lane) unsteady() string {
	if len(l.events) == 0 || int(l.runEnd[0]) == len(l.events) {
		return ""
	}
	return unordered(l.events[l.runEnd[0]-1], l.events[l.runEnd[0]])
}

// near says which event of the lane that matters could lie on either side of e,
// or is empty if there is none.
func (w *world) near(l *lane, e *event, matters func(*event) bool) string {
	left, inLane := l.find(e)
	right := left
	if inLane {
		right = int(l.runEnd[left])
		left = int(l.runStart[left])
	}
	why := ""
	for i := left - 1; why == "" && i >= 0 && l.latestUpTo[i] >= e.lo; i-- {
		why = w.compare(l.events[i], e, matters)
	}
	for i := right; why == "" && i < len(l.events) && l.earliestFrom[i] <= e.hi; i++ {
		why = w.compare(l.events[i], e, matters)
	}
	return why
}

// compare says why the order of e and another event that matters is not known, or is empty.
func (w *world) compare(other, e *event, matters func(*event) bool) string {
	w.budget--
	switch {
	case w.budget < 0:
		return fmt.Sprintf(
			`Too many events lie within the clock uncertainty of %s to compare them all; lower it, or name each line's "clock".`,
			describeEvent(e),
		)
	case !sure(other, e) && !sure(e, other) && (matters == nil || matters(other)):
		return unordered(other, e)
	}
	return ""
}

func (w *world) refillBudget() { w.budget = 1_000_000 + 64*len(w.events) }

func unordered(a, b *event) string {
	if a.pos > b.pos {
		a, b = b, a
	}
	return fmt.Sprintf("The times do not show whether %s came before %s.", describeEvent(a), describeEvent(b))
}

func describeEvent(e *event) string {
	if e.derived {
		return fmt.Sprintf("the deadline given at %s", e.Place)
	}
	return fmt.Sprintf("the %q at %s", e.Kind, e.Place)
}

// lacks says that a line leaves out a key.
func lacks(e *event, keys string) string {
	return fmt.Sprintf("The %q at %s has no %s.", e.Kind, e.Place, keys)
}
