// Package timeline turns a history into lanes: who believed that it held a
// grant, who really did, and what passed between them. The terminal, the SVG
// and the HTML page all draw from it, so they show the same thing. Who held what
// comes from the monitor, so they also show what the checkers judged.
package timeline

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// Timeline is a history, arranged for drawing.
type Timeline struct {
	History *history.History
	Broken  []invariants.Violation
	Lanes   []Lane
	// Hidden counts the actors that took part but have no lane.
	Hidden int
	Bars   []Bar
	// Marks are in the order of their events.
	Marks []Mark

	tenures    monitor.Tenures
	shortNames []string
	laneOf     map[history.Actor]int
	arrivals   map[int]time.Duration
}

// Lane is one actor's row.
type Lane struct {
	Actor  history.Actor
	Name   string
	Worker bool
}

// New arranges h in at most maxLanes lanes. If more actors took part, those
// that matter most to the event in focus keep theirs.
func New(h *history.History, broken []invariants.Violation, focus, maxLanes int) *Timeline {
	t := &Timeline{
		History:    h,
		Broken:     broken,
		tenures:    monitor.TenuresOf(h),
		shortNames: shortNames(h),
		laneOf:     map[history.Actor]int{},
		arrivals:   arrivals(h),
	}
	t.Bars = append(activityBars(h), t.tenureBars()...)
	t.Marks = t.marks()
	cast := t.cast(focus)
	t.Hidden = max(0, len(cast)-maxLanes)
	for i, a := range seat(h, cast[:len(cast)-t.Hidden]) {
		t.laneOf[a] = i
		t.Lanes = append(t.Lanes, Lane{a, fullName(h, a), h.Setup.Actors[a].Role == history.Worker})
	}
	return t
}

// Lane finds an actor's lane, if it has one.
func (t *Timeline) Lane(a history.Actor) (int, bool) {
	i, ok := t.laneOf[a]
	return i, ok
}

// coordinatorOf is negative if the history has no coordinator.
func coordinatorOf(h *history.History) history.Actor {
	return history.Actor(
		slices.IndexFunc(h.Setup.Actors, func(a history.ActorInfo) bool { return a.Role == history.Coordinator }),
	)
}

// Scene is the actor at which an event took place.
func Scene(h *history.History, e *history.Event) history.Actor { return scene(h, e, coordinatorOf(h)) }

func scene(h *history.History, e *history.Event, coordinator history.Actor) history.Actor {
	switch {
	case e.Kind <= history.Forgotten, e.Kind == history.Struck && e.Fault == history.Failover:
		if coordinator >= 0 {
			return coordinator
		}
	case e.Kind < history.Effect:
		if int(e.Target) < len(h.Setup.Targets) {
			return h.Setup.Targets[e.Target].Actor
		}
	case e.Kind == history.Effect, e.Kind == history.Sent && e.Flags&history.Reply != 0:
		return e.Peer
	case e.Kind == history.Struck && e.Fault == history.ClockSkew && e.Peer == coordinator:
		return coordinator
	}
	return e.Actor
}
