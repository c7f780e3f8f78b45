package recorded

import (
	"cmp"
	"container/heap"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// sure reports whether a came before b in every order that fits the history. It
// may miss that an order is forced, and never claims one that is not.
func sure(a, b *event) bool {
	if a.pos >= b.pos {
		return false
	}
	return byClocks(a, b) || b.saw == a || b.cause() == a ||
		a.rank > 0 && a.record == b.record && (b.rank > a.rank || b.saw != nil && b.saw.rank > a.rank)
}

// cause is the making of the grant that the event speaks of, if that is beyond doubt.
func (e *event) cause() *event {
	if e.grant == nil || e.grantUncertain || e.Kind == history.Granted {
		return nil
	}
	return e.grant.start
}

// order puts the events in the order nearest to their stated times that keeps
// each clock's own order, each record's order of versions, and every cause
// before its effect. On the way it narrows each event's interval by theirs.
func (w *world) order() {
	w.number()
	after := w.constraints()
	sorted := w.sortBy(after)
	w.contradiction = w.narrow(sorted, after)
	if w.contradiction != "" {
		for _, e := range w.events {
			e.resetTimes()
		}
		return
	}
	slices.SortStableFunc(sorted, func(a, b *event) int { return cmp.Compare(a.t, b.t) })
	w.events = sorted
	w.number()
}

func (w *world) number() {
	for i, e := range w.events {
		e.pos = int32(i)
	}
}

// constraints lists, for each event, some that must follow it.
func (w *world) constraints() [][]*event {
	after := make([][]*event, len(w.events))
	last := map[*clock]*event{}
	for _, e := range w.events {
		before := []*event{e.saw, e.cause(), nil, nil}
		if e.rank > 1 {
			before[2] = e.record.versions[e.rank-2]
		}
		if previous := last[e.clock]; previous != nil && e.clock != nil && byClocks(previous, e) {
			before[3] = previous
		}
		last[e.clock] = e
		for _, b := range before {
			if b != nil {
				after[b.pos] = append(after[b.pos], e)
			}
		}
	}
	return after
}

// sortBy leaves out the events that a cycle of constraints holds back.
func (w *world) sortBy(after [][]*event) []*event {
	waiting := make([]int32, len(w.events))
	for _, followers := range after {
		for _, e := range followers {
			waiting[e.pos]++
		}
	}
	var ready earliest
	for _, e := range w.events {
		if waiting[e.pos] == 0 {
			ready = append(ready, e)
		}
	}
	sorted := make([]*event, 0, len(w.events))
	for len(ready) > 0 {
		e := heap.Pop(&ready).(*event)
		sorted = append(sorted, e)
		for _, next := range after[e.pos] {
			waiting[next.pos]--
			if waiting[next.pos] == 0 {
				heap.Push(&ready, next)
			}
		}
	}
	return sorted
}

// narrow returns a sentence if no order fits.
func (w *world) narrow(sorted []*event, after [][]*event) string {
	fits := len(sorted) == len(w.events)
	for _, e := range sorted {
		fits = fits && e.lo <= e.hi
		for _, next := range after[e.pos] {
			next.lo = max(next.lo, e.lo)
		}
	}
	if !fits {
		return w.explainContradiction(after)
	}
	for _, e := range slices.Backward(sorted) {
		for _, next := range after[e.pos] {
			e.hi = min(e.hi, next.hi)
		}
		e.t = max(e.lo, min(e.likeliestTime(), e.hi))
	}
	for _, e := range sorted {
		for _, next := range after[e.pos] {
			next.t = max(next.t, e.t)
		}
	}
	return ""
}

// likeliestTime is the stated one, but for a grant that was later refused: its holder was more likely paused after
// the coordinator's answer than before its request.
func (e *event) likeliestTime() time.Duration {
	if (e.Kind == history.Granted || e.derived) && e.grant.refusal != nil {
		return e.At - e.Lag
	}
	return e.At
}

// explainContradiction names the effect that is stamped furthest before its cause.
func (w *world) explainContradiction(after [][]*event) string {
	var cause, effect *event
	var gap time.Duration
	for _, e := range w.events {
		for _, next := range after[e.pos] {
			if next.pos < e.pos && (cause == nil || e.At-e.Lag-next.At > gap) {
				cause = e
				effect = next
				gap = e.At - e.Lag - next.At
			}
		}
	}
	why := fmt.Sprintf(
		"The times contradict the events: %s must have followed %s, by its grant, version or write id",
		effect.Place,
		cause.Place,
	)
	if gap < 0 {
		return why + `, yet the lines between them leave no order that fits. Check their "at_earliest" and "clock".`
	}
	if gap == 0 {
		return why + ", yet stands before it with the same time. Give a --clock-uncertainty that covers one tick of the clock."
	}
	why += ", yet is stamped " + text.Duration(gap) + " earlier."
	if cause.Clock != "" && cause.Clock == effect.Clock {
		return why + ` Name a "clock" only for lines that are stamped in their true order.`
	}
	why += " Give a --clock-uncertainty that covers this, " + text.Duration((gap+1)/2) + " at the least"
	if mayBeLoggedLate(cause) {
		why += `, or an "at_earliest" if a client logged its event late`
	}
	return why + "."
}

// earliest is a heap of events by position.
type earliest []*event

func (h earliest) Len() int           { return len(h) }
func (h earliest) Less(i, j int) bool { return h[i].pos < h[j].pos }
func (h earliest) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *earliest) Push(e any)        { *h = append(*h, e.(*event)) }

func (h *earliest) Pop() any {
	e := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return e
}
