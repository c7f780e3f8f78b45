package bubble

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// search makes runs one after another, since they share the global sources of randomness.
type search struct {
	*plan
	t *testing.T
	// err is a mistake in the test, and stall a run that the watchdog ended. After
	// either, no more runs are made: a goroutine that spins keeps its processor.
	err   error
	stall *outcome
}

func newSearch(t *testing.T, c Config, setup func(*World)) (*search, gotest.Env, error) {
	env, err := gotest.ReadEnv()
	if err != nil {
		return nil, env, err
	}
	if setup == nil {
		return nil, env, errors.New("bubble: the setup function is nil")
	}
	if err := c.validate(); err != nil {
		return nil, env, fmt.Errorf("bubble.Config: %w", err)
	}
	if slices.Contains(c.Except, NoHang) {
		return nil, env, errors.New("bubble.Config: Except cannot list no-hang, since no search can go on past a hang")
	}
	c = c.withDefaults()
	c.Patience = cmp.Or(env.Patience, c.Patience)
	return &search{plan: newPlan(c, setup), t: t}, env, takeGlobals(t)
}

func (s *search) halted() bool { return s.err != nil || s.stall != nil }

// run returns an empty outcome once the search has halted.
func (s *search) run(d driver) *outcome {
	if !s.halted() {
		var o *outcome
		if o, s.err = s.play(s.t, d); s.err == nil {
			if o.stalled {
				s.stall = o
			}
			return o
		}
	}
	return &outcome{driver: d, history: &history.History{}}
}

// prepare counts the calls of a run in which nothing goes wrong. If that run hangs,
// it is reported under the seed that was to follow, whose replay begins with it too.
func (s *search) prepare(next seeds.Seed) {
	s.calibrate(s.run(driver{name: next.String(), told: true}).calls)
}

// selfChecks is how many runs that broke nothing are made twice.
const selfChecks = 5

func (s *search) search(failFast bool) *Result {
	base := seeds.Parse(s.Seed, string(s.Search))
	r := &Result{Result: sim.Result{Scenario: spec.Scenario{Name: s.t.Name()}, Search: sim.Search(base.Search), Seed: s.Seed, Budget: int64(s.Runs)}}
	for _, f := range s.Faults {
		r.Faults = append(r.Faults, f.Name)
	}
	s.prepare(base)
	var first []*outcome
	var inexact, tie string
	for i := int64(0); i < r.Budget && !s.halted(); i++ {
		o := s.run(seeded(base.Run(i)))
		if s.err != nil {
			break
		}
		r.count(o, i)
		first, tie = r.addFailures(o, i, first), cmp.Or(tie, o.tie)
		if o.cutOff {
			r.Unfinished++
			r.Reasons = append(r.Reasons, fmt.Sprintf("the run of seed %s did not end within %s; look for a very short period, or shorten Duration",
				o.driver.name, text.Count(maxCalls, "call")))
		}
		if o.cutOff || len(o.broken) > 0 && (failFast || o.littered) {
			break
		}
		if i < selfChecks && inexact == "" && len(o.broken) == 0 {
			if again := s.run(o.driver); !s.halted() {
				inexact = difference(o.history, again.history)
			}
		}
	}
	for i, o := range first {
		r.Reruns = append(r.Reruns, s.rerun(o, r.Broken[i].Invariant))
		describe(&r.Broken[i], s.shrink(o, r.Broken[i].Invariant))
	}
	if s.stall != nil && !r.Broke(NoHang) { // in a run that was not one of the search's own
		r.Broken = append(r.Broken, sim.Failure{Invariant: NoHang, Seed: s.stall.driver.name})
		r.Reruns = append(r.Reruns, Rerun{First: s.stall.history})
		describe(&r.Broken[len(r.Broken)-1], s.stall)
	}
	if tie != "" {
		r.Warnings = append(r.Warnings, tie)
	}
	if inexact != "" {
		r.Warnings = append(r.Warnings, "one seed gave two different runs, so a failure may not replay; "+inexact)
	}
	s.judge(r)
	return r
}

func (r *Result) count(o *outcome, index int64) {
	r.Runs, r.Events, r.Calls = r.Runs+1, r.Events+int64(len(o.history.Events)), r.Calls+int64(o.calls)
	r.Digest += history.Digest(scheduler.Mix(uint64(o.history.Digest()), uint64(index)))
	if o.contested || len(o.broken) > 0 {
		r.Contested++
	}
	for _, name := range o.checked {
		if !slices.Contains(r.Checked, name) {
			r.Checked = append(r.Checked, name)
		}
	}
	collector := stats.NewCollector(&o.history.Setup)
	for i := range o.history.Events {
		collector.Observe(&o.history.Events[i])
	}
	coverage, _ := collector.Take()
	r.Coverage.Add(coverage)
}

// addFailures counts a run's violations, and adds it to first for each that is new.
func (r *Result) addFailures(o *outcome, index int64, first []*outcome) []*outcome {
	for _, v := range o.broken {
		if i := slices.IndexFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == v.Invariant }); i >= 0 {
			r.Broken[i].Count++
			continue
		}
		r.Broken = append(r.Broken, sim.Failure{Invariant: v.Invariant, Seed: o.driver.name, Digest: o.history.Digest(), Run: index, Count: 1})
		first = append(first, o)
	}
	return first
}

// describe gives a failure the story of a run that has it.
func describe(f *sim.Failure, o *outcome) {
	v := o.violation(f.Invariant)
	f.History, f.Event, f.Why, f.Steps = o.history, v.Event, v.Why, len(o.steps)
	f.Story = spec.Scenario{Script: story.Script[spec.Step](o.steps), Failure: &spec.Failure{Invariant: f.Invariant, Seed: seeds.Of(o.driver.random, scheduler.Mixed).String()}}
}

func (s *search) judge(r *Result) {
	switch {
	case len(r.Broken) > 0:
		r.Verdict, r.Reasons = sim.Broken, nil
		return
	case r.Calls == 0:
		r.Reasons = append(r.Reasons, "no process called a service, so there was nothing to order")
	case r.Contested == 0:
		r.Reasons = append(r.Reasons, "no two processes ever worked on or wrote one resource, and there is no invariant of your own, so there was nothing to check")
	case !slices.ContainsFunc(r.Checked, func(name invariants.Name) bool { return !slices.Contains(alwaysChecked, name) }):
		r.Reasons = append(r.Reasons, "no write was accepted, or Except lists every invariant that applies, so there was nothing to check")
	default:
		for _, f := range r.Faults {
			if r.Coverage.Struck(f) == 0 {
				r.Reasons = append(r.Reasons, fmt.Sprintf("%s is listed but never struck; raise its rate, or make more runs", f))
			}
		}
	}
	if r.Verdict = sim.Holds; len(r.Reasons) > 0 {
		r.Verdict = sim.Inconclusive
	}
}
