package recorded

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// part says how far the simulator's checker can be believed about one sort of
// event in a real history. The checker alone finds violations; a part can only
// withhold a verdict.
type part struct {
	// noun names the events for which subject is true.
	noun    string
	subject func(e *event) bool
	// view adapts an event for the checker, and returns false to hide it.
	view func(e *event, out *history.Event, f *monitor.Facts) bool
	// lack says what is missing to judge the event at all.
	lack func(e *event) string
	// doubtViolation says why a violation at the event could be an artefact of an uncertain order.
	// doubtPass says why a pass could hide one. Both are nil where order does not matter.
	doubtViolation, doubtPass func(e *event) string
	// suspect says why an event that passes may break the invariant all the same.
	suspect func(e *event) string
	// setup replaces the history's.
	setup *history.Setup
}

// rule gives an invariant's parts, and the sentence for a history in which none has a subject.
type rule func(w *world) (parts []part, absent string)

// rules has what is known about how far each invariant can be judged from a real log. One that has no entry needs none.
var rules = map[invariants.Name]rule{
	invariants.SingleWriter:        singleWriter,
	invariants.NoLostUpdate:        noLostUpdate,
	invariants.NoStaleApply:        noStaleApply,
	invariants.OneCommitPerVersion: oneCommitPerVersion,
	invariants.TokenOrder:          tokenOrder,
	invariants.NoPartialEffect:     noPartialEffect,
	invariants.BoundedRetry:        boundedRetry,
	invariants.StaleOwnerStops:     staleOwnerStops,
	invariants.HonestOutcome:       honestOutcome,
	invariants.Evidence:            evidence,
	invariants.AtMostOnce:          atMostOnce,
	invariants.Progress:            progress,
	invariants.BoundedHold:         boundedHold,
	invariants.MergePreserves:      mergePreserves,
	invariants.ResourceRule:        resourceRule,
	invariants.ExclusiveWork:       exclusiveWork,
}

// anyInvariant believes a checker only if the clocks settle the order of every two events that follow each other.
func anyInvariant(name invariants.Name) rule {
	checker := invariants.Checkers([]invariants.Name{name})[0]
	return func(w *world) ([]part, string) {
		doubt := either(w.partial, "The history is too long to be judged whole, which this invariant may need.", "")
		for i := 1; i < len(w.events) && doubt == ""; i++ {
			if !sure(w.events[i-1], w.events[i]) {
				doubt = "The clocks leave the order of some events open."
			}
		}
		unordered := func(*event) string { return doubt }
		judges := func(e *event) bool {
			return slices.Contains(checker.On, e.Kind) ||
				e.Kind == history.Entered && slices.Contains(checker.OnEntering, e.State)
		}
		return []part{
			{noun: "event", subject: judges, doubtViolation: unordered, doubtPass: unordered},
		}, "No event of a kind that it judges was recorded."
	}
}

// judge adds the events that break an invariant, or may, to found.
func (w *world) judge(name invariants.Name, asked bool, found victims) tally {
	rule, known := rules[name]
	if !known {
		rule = anyInvariant(name)
	}
	if (name == invariants.Evidence || !known) && !asked {
		return tally{absent: "It is judged only when asked for, since logs may leave out what the system keeps."}
	}
	w.refillBudget()
	parts, absent := rule(w)
	t := tally{absent: absent}
	for _, p := range parts {
		judged := 0
		if slices.ContainsFunc(w.events, p.subject) {
			judged = w.judgePart(name, p, &t, found)
			t.timed = t.timed || p.doubtPass != nil
		}
		t.covered = append(t.covered, coverage{p.noun, judged})
	}
	return t
}

// judgePart returns how many events it judged.
func (w *world) judgePart(name invariants.Name, p part, t *tally, found victims) int {
	checkers := invariants.Checkers([]invariants.Name{name})
	m := monitor.New(cmp.Or(p.setup, &w.history.Setup), checkers)
	b := blamer{victims: found, events: w.events, history: w.history, checker: checkers[0]}
	judged := 0
	var out history.Event
	for i, e := range w.events {
		m.ClearFindings()
		out = w.history.Events[i]
		if p.view == nil || p.view(e, &out, &m.Facts) {
			m.Observe(&out)
		}
		if !p.subject(e) {
			continue
		}
		judged++
		violation := ""
		if len(m.Findings) > 0 {
			violation = m.Findings[0].Why
		}
		// Once something graver is known, an order that is merely open changes nothing.
		seen := w.weigh(p, e, violation, t.worst.gravity <= undecided)
		if seen.gravity > 0 {
			t.add(seen)
		}
		if seen.gravity >= suspected {
			b.blame(seen, &m.Facts)
		}
	}
	return judged
}

// weigh decides how far to believe the checker, which has found a violation at e or, if that is empty, none.
func (w *world) weigh(p part, e *event, violation string, doubtPasses bool) witness {
	ask := func(question func(*event) string) string {
		if question == nil {
			return ""
		}
		return question(e)
	}
	askOfOrder := func(question func(*event) string) string {
		if question != nil && w.contradiction != "" {
			return w.contradiction
		}
		return ask(question)
	}
	doubt := ask(p.lack)
	if doubt != "" {
		return witness{gravity: undecided, event: e, why: doubt}
	}
	if violation != "" {
		doubt = askOfOrder(p.doubtViolation)
		if doubt == "" {
			return witness{gravity: violated, event: e, why: violation, timed: p.doubtViolation != nil}
		}
		return witness{gravity: suspected, event: e, why: mayBeBroken + violation + " " + doubt}
	}
	doubt = ask(p.suspect)
	if doubt != "" {
		return witness{gravity: suspected, event: e, why: mayBeBroken + doubt}
	}
	if doubtPasses {
		doubt = askOfOrder(p.doubtPass)
	}
	if doubt != "" {
		return witness{gravity: undecided, event: e, why: doubt}
	}
	return witness{}
}

const mayBeBroken = "It may be broken: "

func kinds(list ...history.Kind) func(*event) bool {
	return func(e *event) bool { return slices.Contains(list, e.Kind) }
}

func isCommit(e *event) bool { return e.Kind.Commit() }

// first is the first event for which is holds, or nil.
func (w *world) first(is func(*event) bool) *event {
	if i := slices.IndexFunc(w.events, is); i >= 0 {
		return w.events[i]
	}
	return nil
}

// unrecorded says that the logs are not known to record a kind of event, or is empty.
func (w *world) unrecorded(kind history.Kind) string {
	if w.system.records[kind] {
		return ""
	}
	return fmt.Sprintf(
		`The history has no %q line; if the logs would show one, list the kind under "records" in a header.`,
		kind,
	)
}

func (w *world) recordsCommits() bool {
	return w.system.records[history.Wrote] || w.system.records[history.Added] || w.system.records[history.Merged]
}
