package pagetest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// truth is what a history says just after one event. It is worked out afresh for each, in the slow and obvious way,
// and shares no code with the monitor or the reports.
type truth struct {
	h     *history.History
	past  []history.Event
	event history.Event
	// live has the events that made the live grants, and beliefs the claims in which workers still believe.
	live, beliefs []history.Event
}

func truthAfter(h *history.History, i int) truth {
	t := truth{h: h, past: h.Events[:i+1], event: h.Events[i]}
	for j, e := range t.past {
		switch {
		case e.Kind == history.Granted && t.isLive(t.past[j:]):
			t.live = append(t.live, e)
		case e.State == history.Claimed && e.Grant != 0 && stillBelieves(e, t.past[j+1:]):
			t.beliefs = append(t.beliefs, e)
		}
	}
	return t
}

// isLive takes the events from a grant on.
func (t truth) isLive(since []history.Event) bool {
	var forgotten, letGo bool
	deadline := since[0].Until
	for _, e := range since {
		if e.Grant != since[0].Grant {
			continue
		}
		switch e.Kind {
		case history.Released, history.Reclaimed:
			return false
		case history.Renewed:
			deadline = e.Until
		case history.Forgotten:
			forgotten = true
		case history.LetGo:
			letGo = true
		}
	}
	return !forgotten || !letGo && t.event.At < deadline
}

func stillBelieves(claim history.Event, since []history.Event) bool {
	return !slices.ContainsFunc(since, func(e history.Event) bool {
		return e.Actor == claim.Actor && (e.Kind == history.LetGo || e.Kind == history.Died || e.State == history.StaleOwner)
	})
}

// here keeps what concerns the event's resource, or the lock under which a program uses that.
func (t truth) here(events []history.Event) []history.Event {
	resource := t.event.Resource
	for _, use := range t.h.Events {
		if use.Resource == t.event.Resource && use.Grant != 0 && narrate.IsOfPrograms(t.h) {
			made := slices.IndexFunc(t.h.Events, func(e history.Event) bool { return e.Grant == use.Grant })
			resource = t.h.Events[made].Resource
		}
	}
	return slices.DeleteFunc(slices.Clone(events), func(e history.Event) bool { return e.Resource != resource })
}

func (t truth) liveHere() []history.Event { return t.here(t.live) }

func (t truth) names(events []history.Event) string {
	var names []string
	for _, e := range events {
		names = append(names, t.h.Setup.Actors[e.Actor].Name)
	}
	return cmp.Or(strings.Join(names, " and "), "nobody")
}

func (t truth) owners() string {
	hasGrants := slices.ContainsFunc(t.h.Events, func(e history.Event) bool { return e.Kind == history.Granted })
	if narrate.IsOfPrograms(t.h) && !hasGrants {
		return "not recorded"
	}
	return t.names(t.liveHere())
}

func (t truth) believers() string {
	if narrate.IsOfPrograms(t.h) {
		return "not recorded"
	}
	return t.names(t.here(t.beliefs))
}

func (t truth) isZombie(belief history.Event) bool {
	return !slices.ContainsFunc(t.live, func(e history.Event) bool { return e.Grant == belief.Grant })
}

func (t truth) hasZombie() bool { return slices.ContainsFunc(t.here(t.beliefs), t.isZombie) }

// liveTokens is empty unless there are live grants, and they have tokens.
func (t truth) liveTokens() string {
	var tokens []string
	for _, e := range t.liveHere() {
		if e.Token == 0 {
			return ""
		}
		token := fmt.Sprint(e.Token)
		if e.Key != fence.Key(e.Resource) {
			token += " (as " + t.h.Setup.Keys[e.Key] + ")"
		}
		tokens = append(tokens, token)
	}
	return strings.Join(tokens, " and ")
}

func (t truth) versions() string {
	setup := &t.h.Setup
	resource := setup.Resources[t.event.Resource]
	var parts []string
	for i, target := range setup.Targets {
		record := history.Event{Version: resource.Version, Value: resource.Value}
		for _, e := range t.past {
			if (e.Kind.Commit() || e.Kind == history.Touched) && e.Resource == t.event.Resource && int(e.Target) == i {
				record = e
			}
		}
		part := fmt.Sprint(record.Version)
		if len(resource.Labels) > 0 || resource.HasMin || resource.HasMax {
			part += " (" + setup.ValueText(t.event.Resource, record.Value) + ")"
		}
		if len(setup.Targets) > 1 {
			part += " in " + target.Name
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

// cells is how the terminal must begin a worker's lane.
func (t truth) cells(worker history.Actor) string {
	own := func(e history.Event) bool { return e.Actor == worker }
	cells := "│"
	if slices.ContainsFunc(t.beliefs, own) {
		cells = "░"
	}
	if slices.ContainsFunc(t.live, own) {
		cells += "█"
	}
	if slices.ContainsFunc(t.beliefs, func(e history.Event) bool { return own(e) && t.isZombie(e) }) {
		cells += "z"
	}
	return fmt.Sprintf("%-3s", cells)
}
