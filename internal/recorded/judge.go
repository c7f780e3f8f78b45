package recorded

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/text"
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
		doubt := ""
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

// tally is what the parts of one invariant have shown so far.
type tally struct {
	broken, suspect, open *Finding
	judged, unsure        int
	covered               []string
}

func (w *world) judge(name invariants.Name, asked bool) Finding {
	rule, known := rules[name]
	if !known {
		rule = anyInvariant(name)
	}
	if (name == invariants.Evidence || !known) && !asked {
		return Finding{
			name,
			NotApplicable,
			"It is judged only when asked for, since logs may leave out what the system keeps.",
			-1,
		}
	}
	w.budget = 1_000_000 + 64*len(w.events)
	parts, absent := rule(w)
	var t tally
	for _, p := range parts {
		if slices.ContainsFunc(w.events, p.subject) {
			w.judgePart(name, p, &t)
		}
	}
	switch {
	case t.broken != nil:
		return *t.broken
	case t.suspect != nil:
		return *t.suspect
	case t.open != nil:
		if t.judged > 1 {
			t.open.Why += fmt.Sprintf(
				" That and the like leave %s of %s open.",
				text.Number(t.unsure),
				text.Count(t.judged, "event"),
			)
		}
		return *t.open
	case t.judged == 0:
		return Finding{name, NotApplicable, absent, -1}
	}
	return Finding{name, Holds, "Judged " + strings.Join(t.covered, " and ") + ".", -1}
}

func (w *world) judgePart(name invariants.Name, p part, t *tally) {
	if p.setup == nil {
		p.setup = &w.history.Setup
	}
	m := monitor.New(p.setup, invariants.Checkers([]invariants.Name{name}))
	ask := func(question func(*event) string, e *event) string {
		if question == nil {
			return ""
		} else if w.contradiction != "" {
			return w.contradiction
		}
		return question(e)
	}
	before := t.judged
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
		t.judged++
		var doubt string
		if p.lack != nil {
			doubt = p.lack(e)
		}
		if doubt == "" && len(m.Findings) > 0 {
			doubt = ask(p.doubtViolation, e)
			if doubt == "" {
				if t.broken == nil || i < t.broken.Event {
					t.broken = &Finding{name, Broken, m.Findings[0].Why, i}
				}
				return
			}
			if t.suspect == nil {
				t.suspect = &Finding{name, CannotTell, "It may be broken: " + m.Findings[0].Why + " " + doubt, i}
			}
		} else if doubt == "" && t.suspect == nil {
			doubt = ask(p.doubtPass, e)
		}
		if doubt == "" {
			continue
		}
		t.unsure++
		if t.open == nil {
			t.open = &Finding{name, CannotTell, doubt, i}
		}
	}
	t.covered = append(t.covered, text.Count(t.judged-before, p.noun))
}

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
