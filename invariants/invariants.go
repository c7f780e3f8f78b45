// Package invariants holds the checkers, a file each. They read a history and
// nothing else, so they cannot be fooled by the protocol's own counters, and
// they judge a recorded system just as they judge a simulated one.
package invariants

import (
	"slices"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// Name names an invariant.
type Name string

// Checker describes how one invariant is judged. Name is the invariant's. On lists the kinds of event that can
// break it, and OnEntering the states whose [history.Entered] events can too. Run one with [Check].
type Checker = monitor.Checker

// checkers is the one list of the built-in invariants.
var checkers = []Checker{
	singleWriter,
	noLostUpdate,
	noStaleApply,
	oneCommitPerVersion,
	tokenOrder,
	noPartialEffect,
	boundedRetry,
	staleOwnerStops,
	honestOutcome,
	evidence,
	atMostOnce,
	progress,
	boundedHold,
	mergePreserves,
	resourceRule,
	exclusiveWork,
}

// Names lists the built-in invariants, in the order in which reports show them.
func Names() []Name {
	names := make([]Name, len(checkers))
	for i, c := range checkers {
		names[i] = Name(c.Name)
	}
	return names
}

// Violation is the first moment at which an invariant broke.
type Violation struct {
	Invariant Name
	// Event indexes the history's events.
	Event int
	// Why is one sentence that says what happened.
	Why string
}

// Check judges a whole history, and returns the violations in the order in
// which they happened. The events must refer only to actors, resources and
// targets that the history's Setup lists.
func Check(h *history.History, names []Name) []Violation {
	chosen := Checkers(names)
	m := monitor.New(&h.Setup, chosen)
	for i := range h.Events {
		m.Observe(&h.Events[i])
	}
	var found []Violation
	for _, f := range m.Findings {
		found = append(found, Violation{Invariant: Name(chosen[f.Checker].Name), Event: f.Event, Why: f.Why})
	}
	return found
}

// Checkers gives the checkers of the named invariants, in the order of [Names]. Most callers want [Check].
func Checkers(names []Name) []Checker {
	return slices.DeleteFunc(slices.Clone(checkers), func(c Checker) bool {
		return !slices.Contains(names, Name(c.Name))
	})
}

// onCommit lists the kinds of accepted commit, and any others.
func onCommit(others ...history.Kind) []history.Kind {
	return append(others, history.Wrote, history.Added, history.Merged)
}
