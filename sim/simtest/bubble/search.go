package bubble

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// begin checks what a test was given, and makes its subject.
func begin(t *testing.T, c Config, setup func(*World), env gotest.Env) (*subject, error) {
	if setup == nil {
		return nil, errors.New("bubble: the setup function is nil")
	}
	if err := c.validate(); err != nil {
		return nil, fmt.Errorf("bubble.Config: %w", err)
	}
	if err := takeGlobals(t); err != nil {
		return nil, err
	}
	everyFault := c.Faults == nil
	c = c.withDefaults()
	c.Patience = cmp.Or(env.Patience, c.Patience)
	s, err := newSubject(t, c, setup, cmp.Or(env.Replay, seeds.Parse(cmp.Or(env.Seed, c.Seed), string(c.Search)).String()))
	if err != nil {
		return nil, fmt.Errorf("bubble: %w", err)
	}
	s.everyFault = everyFault
	return s, nil
}

// search takes its seed and its budget from the environment where that has them, and otherwise from the Config.
func (s *subject) search(env gotest.Env, failFast bool) (*Result, error) {
	s.tally = tally{failed: map[string]*history.History{}}
	s.coverage = stats.Coverage{}
	o := search.Options{Seed: s.Seed, Search: s.Search, Runs: int64(s.Runs), Jobs: 1, FailFast: failFast}
	env.Override(&o.Seed, &o.Runs, &o.Time, &o.Shard)
	found, err := search.Search(context.Background(), s, o)
	if err != nil {
		return nil, fmt.Errorf("bubble: %w", err)
	}
	r := &Result{Result: *found, Calls: s.calls, Contested: s.contested}
	if s.firstDigest != nil && o.Shard.Index == 0 {
		// The digest of a search of unmodified code has always mixed its first run in, as it does the others.
		r.Digest += history.Digest(scheduler.Mix(uint64(*s.firstDigest), 0)) - *s.firstDigest
	}
	s.judge(&r.Result)
	slices.SortStableFunc(r.Broken, func(a, b sim.Failure) int {
		return slices.Index(s.broken, a.Invariant) - slices.Index(s.broken, b.Invariant)
	})
	if s.tie != "" {
		r.Warnings = append(r.Warnings, s.tie)
	}
	if s.difference != "" {
		r.Warnings = append(r.Warnings, "one seed gave two different runs, so a failure may not replay; "+s.difference)
	}
	for i := range r.Broken {
		r.Reruns = append(r.Reruns, s.rerun(&r.Broken[i]))
	}
	s.addHang(r)
	return r, nil
}

// judge adds what only this package can know to a result, and gives it its verdict again.
func (s *subject) judge(r *sim.Result) {
	r.Checked = s.checked
	nothing := results.Doubt{Cause: results.NothingJudged}
	switch {
	case s.calls == 0:
		nothing.Text = "no process called a service, so there was nothing to order"
	case s.contested == 0:
		nothing.Text = "no two processes ever worked on or wrote one resource, and there is no invariant of your own, " +
			"so there was nothing to check"
	case !slices.ContainsFunc(r.Checked, func(name invariants.Name) bool { return !slices.Contains(alwaysChecked, name) }):
		nothing.Text = "no write was accepted, or Except lists every invariant that applies, so there was nothing to check"
	}
	r.Doubts = slices.DeleteFunc(r.Doubts, func(d results.Doubt) bool { return d.Cause == results.NothingJudged })
	if nothing.Text != "" {
		r.Doubts = slices.Insert(r.Doubts, 0, nothing)
	}
	s.explainHarmless(r, history.ClockSkew, "code that reads a service's clock, with Service.Now")
	s.explainHarmless(r, history.Reorder, "a second request to the same service, to overtake the first")
	search.Judge(r)
}

// explainHarmless is for a fault that has changed nothing. That is a doubt only if the test asked for it by name.
func (s *subject) explainHarmless(r *sim.Result, f history.Fault, needs string) {
	i := slices.IndexFunc(
		r.Doubts,
		func(d results.Doubt) bool { return d.Cause == results.NeverStruck && d.About == f.String() },
	)
	switch {
	case i < 0:
	case s.everyFault:
		r.Doubts = slices.Delete(r.Doubts, i, i+1)
		r.Faults = slices.DeleteFunc(slices.Clone(r.Faults), func(listed history.Fault) bool { return listed == f })
		r.Notes = append(r.Notes, fmt.Sprintf("%s was not tested: it needs %s.", f, needs))
	default:
		r.Doubts[i].Text = fmt.Sprintf("%s is listed but never changed anything; it needs %s, or a higher rate", f, needs)
	}
}

// addHang reports a hang in a run that was not one of the search's own, such as a step in shrinking.
func (s *subject) addHang(r *Result) {
	if s.hang == nil || r.Broke(NoHang) {
		return
	}
	f := sim.Failure{Invariant: NoHang, Seed: s.hangSeed}
	hang := s.hang.broken[slices.IndexFunc(s.hang.broken, func(v invariants.Violation) bool { return v.Invariant == NoHang })]
	search.Tell(&f, spec.Scenario{Name: s.t.Name(), Script: story.Script[spec.Step](s.hang.steps)}, s.hang.history, hang)
	r.Broken = append(r.Broken, f)
	r.Reruns = append(r.Reruns, Rerun{First: s.hang.history})
	r.Verdict = sim.Broken
	r.Reasons = nil
}

// replay tells one run in full: that of a seed, or of the subject's script.
func (s *subject) replay(seed string) (*sim.Replayed, error) {
	s.checked = nil
	r, err := search.Replay(context.Background(), s, search.Options{Seed: seed, Search: s.Search})
	if err != nil {
		return nil, fmt.Errorf("bubble: %w", err)
	}
	r.Checked = s.checked
	return r, nil
}
