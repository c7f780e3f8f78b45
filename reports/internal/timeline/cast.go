package timeline

import (
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/sim/history"
)

// cast lists the actors that took part, those that matter most to the focus first: whom its violation names, who has
// lately held or used its resource, who has had anything to do with that, and then the rest.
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
	named := t.namedAt(focus)
	resource := h.Events[focus].Resource
	coordinator := coordinatorOf(h)
	for _, matters := range []func(int, *history.Event) bool{
		func(i int, e *history.Event) bool { return i == focus || named[e.Actor] },
		func(_ int, e *history.Event) bool { return e.Resource == resource && e.Kind <= history.Effect },
		func(_ int, e *history.Event) bool { return e.Resource == resource },
		func(int, *history.Event) bool { return true },
	} {
		for n := range h.Events {
			i := n
			if n <= focus {
				i = focus - n
			}
			e := &h.Events[i]
			if e.Kind == history.Settled || !matters(i, e) {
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

// namedAt finds the actors of which the violations at an event speak.
func (t *Timeline) namedAt(event int) map[history.Actor]bool {
	punctuation := strings.NewReplacer("'s ", " ", ", ", " ", ". ", " ", ": ", " ")
	named := map[history.Actor]bool{}
	for _, v := range t.Broken {
		if v.Event != event {
			continue
		}
		words := punctuation.Replace(" " + v.Why + " ")
		for a := range history.Actor(len(t.History.Setup.Actors)) {
			named[a] = named[a] || strings.Contains(words, " "+narrate.Actor(t.History, a)+" ")
		}
	}
	return named
}

// crowd is the number of workers from which their lanes no longer fit a laptop's screen.
const crowd = 4

// seat orders the lanes of a cast. In a crowd, the two workers that matter most come first, with the other actors
// between them.
func seat(h *history.History, cast []history.Actor) []history.Actor {
	var front, rest []history.Actor
	workers := 0
	for _, a := range cast {
		isWorker := h.Setup.Actors[a].Role == history.Worker
		if isWorker {
			workers++
		}
		if isWorker && workers > 2 {
			rest = append(rest, a)
		} else {
			front = append(front, a)
		}
	}
	if workers < crowd {
		return Arrange(h, cast)
	}
	return append(Arrange(h, front), rest...)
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
