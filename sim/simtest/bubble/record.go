package bubble

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

// record is what a run has shown so far.
type record struct {
	setup  history.Setup
	events []history.Event
	texts  map[string]int32
	grants []grant
	// broken has the violations that no checker of histories can see.
	broken []invariants.Violation
	// evaluated counts the evaluations of each of the user's invariants.
	evaluated map[invariants.Name]int64
	// harmless has, for each fault that has struck and changed nothing so far, the number of events up to its own.
	harmless map[int]bool
	calls    int
	cutOff   bool
	// tie describes the first two calls that could not be ordered.
	tie string
	// bubble is how stack dumps name this run's bubble.
	bubble string
	err    error
}

func (w *World) emit(e history.Event) {
	e.At = w.now()
	w.events = append(w.events, e)
}

func (w *World) eventOf(kind history.Kind, c *call) history.Event {
	return history.Event{
		Kind:  kind,
		Actor: c.from.actor,
		Peer:  c.to.actor,
		Site:  history.UserRequest,
		Text:  w.text(c.operation),
	}
}

func (w *World) text(s string) int32 {
	n, ok := w.texts[s]
	if !ok {
		n = int32(len(w.setup.Texts))
		w.texts[s] = n
		w.setup.Texts = append(w.setup.Texts, s)
	}
	return n
}

// violate records the first violation of an invariant, with an event for the story to end on.
func (w *World) violate(name invariants.Name, actor history.Actor, why string) {
	if !slices.ContainsFunc(w.broken, func(v invariants.Violation) bool { return v.Invariant == name }) {
		w.emit(history.Event{Kind: history.Noted, Actor: actor, Text: w.text(string(name) + " breaks here")})
		w.broken = append(w.broken, invariants.Violation{Invariant: name, Event: len(w.events) - 1, Why: why})
	}
}

var (
	alwaysChecked = []invariants.Name{invariants.Progress, NoPanic, NoHang, NoLeak}
	// checkers are those that a history of unmodified code can answer to, each with
	// the events that give it something to judge. The others need a coordinator's
	// word or a task's states.
	checkers = []struct {
		name   invariants.Name
		judges func(history.Event) bool
	}{
		{invariants.NoLostUpdate, func(e history.Event) bool { return e.Kind == history.Wrote }},
		{invariants.NoStaleApply, func(e history.Event) bool { return e.Kind == history.Wrote && e.Grant != 0 }},
		{invariants.TokenOrder, func(e history.Event) bool { return e.Kind == history.Wrote && e.Token != 0 }},
		{invariants.ExclusiveWork, func(e history.Event) bool { return e.Kind == history.WorkBegan }},
	}
)

// outcome is a finished run.
type outcome struct {
	history  *history.History
	steps    []story.Step
	coverage stats.Coverage
	checked  []invariants.Name
	broken   []invariants.Violation
	calls    int
	tie      string
	// contested is set if there was a race to judge.
	contested bool
	cutOff    bool
	// littered is set if it left goroutines behind, and stalled if the watchdog ended it.
	littered, stalled bool
}

// judge is called from outside the bubble, whose goroutines may still be there.
func (w *World) judge() *outcome {
	h := &history.History{Setup: w.setup, Events: slices.Clone(w.events)}
	if len(h.Setup.Resources) == 0 {
		h.Setup.Resources = []history.ResourceInfo{{}}
		h.Setup.Keys = []string{""} // every event names one
	}
	if len(h.Setup.Actors) == 0 {
		h.Setup.Actors = []history.ActorInfo{{Name: "setup"}} // it panicked before it added any
	}
	w.orderGrants(h.Events)
	o := &outcome{history: h, calls: w.calls, tie: w.tie, cutOff: w.cutOff}
	if w.recorder != nil {
		o.steps = w.recorder.Steps
	}
	for _, c := range checkers {
		if slices.ContainsFunc(h.Events, c.judges) {
			o.checked = append(o.checked, c.name)
		}
	}
	o.broken = append(invariants.Check(h, o.checked), w.broken...)
	o.checked = slices.Concat(o.checked, w.declared, alwaysChecked)
	o.checked = slices.DeleteFunc(
		o.checked,
		func(name invariants.Name) bool { return slices.Contains(w.plan.Except, name) },
	)
	o.broken = slices.DeleteFunc(
		o.broken,
		func(v invariants.Violation) bool { return !slices.Contains(o.checked, v.Invariant) },
	)
	slices.SortStableFunc(o.broken, func(a, b invariants.Violation) int { return a.Event - b.Event })
	o.coverage = w.coverage(h, o.checked)
	o.contested = w.calls > 0 &&
		(len(w.declared) > 0 || slices.ContainsFunc(w.resources, func(r *Resource) bool { return len(r.users) > 1 }))
	return o
}

// coverage counts a run's events, but for the faults that changed nothing.
func (w *World) coverage(h *history.History, checked []invariants.Name) stats.Coverage {
	collector := stats.NewCollector(&h.Setup)
	for i := range h.Events {
		e := &h.Events[i]
		if !w.harmless[i+1] {
			collector.Observe(e)
		}
		if e.Kind == history.WorkBegan && slices.Contains(checked, invariants.ExclusiveWork) {
			collector.Guarded()
		}
	}
	coverage, _ := collector.Take()
	coverage.Evaluated = maps.Clone(w.evaluated)
	maps.DeleteFunc(coverage.Evaluated, func(name invariants.Name, _ int64) bool { return !slices.Contains(checked, name) })
	if len(coverage.Evaluated) > 0 {
		coverage.OwnCalls = int64(w.calls)
	}
	if coverage.Guarded > 0 {
		coverage.Add(stats.Coverage{Evaluated: map[invariants.Name]int64{invariants.ExclusiveWork: timedWork(h)}})
	}
	return coverage
}

// timedWork counts the pieces of guarded work that took time, since only those can overlap.
func timedWork(h *history.History) (count int64) {
	began := map[history.Actor]time.Duration{}
	for _, e := range h.Events {
		switch {
		case e.Kind == history.WorkBegan:
			began[e.Actor] = e.At
			count++
		case e.Kind == history.WorkEnded && e.At == began[e.Actor]:
			count--
		}
	}
	return count
}

// orderGrants renumbers a resource's grants in the order in which they were made. A slow reply can make an older grant
// the later belief. Tokens show that order, and without them the calls that brought the grants do.
func (w *World) orderGrants(events []history.Event) {
	renumbered := map[fence.GrantID]fence.GrantID{}
	for _, r := range w.resources {
		var believed []fence.GrantID
		byToken := true
		for i, g := range w.grants {
			if g.resource == r {
				believed = append(believed, fence.GrantID(i+1))
				byToken = byToken && g.token != 0
			}
		}
		made := slices.SortedStableFunc(slices.Values(believed), func(a, b fence.GrantID) int {
			if byToken {
				return cmp.Compare(w.grants[a-1].token, w.grants[b-1].token)
			}
			return cmp.Compare(w.grants[a-1].served, w.grants[b-1].served)
		})
		for i, id := range made {
			renumbered[id] = believed[i]
		}
	}
	for i := range events {
		if id, ok := renumbered[events[i].Grant]; ok {
			events[i].Grant = id
		}
	}
}
