package model

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/invariants"
)

// Rule is an invariant that the user's code judges as it goes.
type Rule struct {
	w    *World
	name invariants.Name
}

// Invariant adds a rule.
func (c *Declarations) Invariant(name invariants.Name) *Rule {
	c.declare(declared{kind: anInvariant, name: string(name)})
	return &Rule{c.w, name}
}

// Require counts an evaluation of the rule, and breaks it unless ok.
func (r *Rule) Require(ok bool, format string, args ...any) {
	if r.w != nil {
		r.w.evaluated(r.name)
	}
	if !ok {
		r.Break(format, args...)
	}
}

// evaluated counts an evaluation of one of the user's invariants.
func (w *World) evaluated(name invariants.Name) {
	if w.collector != nil {
		w.evaluations[slices.Index(w.plan.userInvariants, name)]++
	}
}

// TakeEvaluations returns how often each of the user's invariants was evaluated in counted runs, and starts again.
func (w *World) TakeEvaluations() map[invariants.Name]int64 {
	if len(w.evaluations) == 0 && w.timedGuards == nil {
		return nil
	}
	counts := map[invariants.Name]int64{}
	for i, name := range w.plan.userInvariants {
		counts[name] = w.evaluations[i]
	}
	if w.timedGuards != nil {
		counts[invariants.ExclusiveWork] = *w.timedGuards
	}
	clear(w.evaluations)
	w.timedGuards = nil
	return counts
}

// Break records the run's first violation of the rule, with a note that ends its story.
func (r *Rule) Break(format string, args ...any) {
	w := r.w
	if w == nil || w.user.over || w.violated(r.name) {
		return
	}
	why := fmt.Sprintf(format, args...)
	if !w.user.settled {
		w.addNote(w.user.actor, "%s", why)
	}
	w.violate(r.name, fullStop(why))
}

// violate records, at the latest event, a violation that no checker can see.
func (w *World) violate(name invariants.Name, why string) {
	w.broken = append(w.broken, invariants.Violation{Invariant: name, Event: w.monitor.Observed - 1, Why: why})
}

func (w *World) violated(name invariants.Name) bool {
	return slices.ContainsFunc(w.broken, func(v invariants.Violation) bool { return v.Invariant == name })
}

func fullStop(s string) string {
	if s == "" || s[len(s)-1] == '.' {
		return s
	}
	return s + "."
}
