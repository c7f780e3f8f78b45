// Package timeline turns a history into lanes: who believed that it held a
// grant, who really did, and what passed between them. The terminal, the SVG
// and the HTML page all draw from it, so they show the same thing.
package timeline

import (
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// Timeline is a history, arranged for drawing.
type Timeline struct {
	History *history.History
	Lanes   []Lane
	// Hidden counts the actors that took part but have no lane.
	Hidden int
	Bars   []Bar
	// Marks are in the order of their events.
	Marks []Mark

	laneOf   map[history.Actor]int
	arrivals map[int]time.Duration
}

// Lane is one actor's row.
type Lane struct {
	Actor  history.Actor
	Name   string
	Worker bool
}

// New arranges h in at most maxLanes lanes. If more actors took part, those
// nearest to the event in focus keep theirs.
func New(h *history.History, focus, maxLanes int) *Timeline {
	t := &Timeline{History: h, Bars: bars(h), Marks: marks(h), laneOf: map[history.Actor]int{}, arrivals: arrivals(h)}
	cast := t.cast(focus)
	t.Hidden = max(0, len(cast)-maxLanes)
	for i, a := range Arrange(h, cast[:len(cast)-t.Hidden]) {
		t.laneOf[a] = i
		t.Lanes = append(
			t.Lanes,
			Lane{
				a,
				strings.TrimPrefix(text.Terminal(narrate.Actor(h, a)), "the "),
				h.Setup.Actors[a].Role == history.Worker,
			},
		)
	}
	return t
}

// Arrange puts the workers on both sides of the other actors, so that two
// rivals' messages never cross.
func Arrange(h *history.History, cast []history.Actor) []history.Actor {
	var workers, others []history.Actor
	for _, a := range slices.Sorted(slices.Values(cast)) {
		switch {
		case a < 0 || int(a) >= len(h.Setup.Actors):
		case h.Setup.Actors[a].Role == history.Worker:
			workers = append(workers, a)
		default:
			others = append(others, a)
		}
	}
	return slices.Insert(workers, (len(workers)+1)/2, others...)
}

// Lane finds an actor's lane, if it has one.
func (t *Timeline) Lane(a history.Actor) (int, bool) {
	i, ok := t.laneOf[a]
	return i, ok
}

// cast lists the actors that took part, those that matter most to the focus first.
func (t *Timeline) cast(focus int) []history.Actor {
	h := t.History
	if len(h.Events) == 0 {
		return nil
	}
	focus = max(0, min(focus, len(h.Events)-1))
	var cast []history.Actor
	seen := make([]bool, len(h.Setup.Actors))
	add := func(a history.Actor) {
		if a >= 0 && int(a) < len(seen) && !seen[a] {
			seen[a] = true
			cast = append(cast, a)
		}
	}
	coordinator := coordinatorOf(h)
	for _, sameResource := range []bool{true, false} {
		for n := range h.Events {
			i := n
			if n <= focus {
				i = focus - n
			}
			e := &h.Events[i]
			if e.Kind == history.Settled || sameResource && e.Resource != h.Events[focus].Resource {
				continue
			}
			add(e.Actor)
			add(scene(h, e, coordinator))
			if e.Kind == history.Sent {
				add(e.Peer)
			}
		}
	}
	return cast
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
