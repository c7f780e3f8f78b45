package sim_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

const versionOnly = "target: {checks: [version]}\n"

// essence is a result without what may differ between equal searches.
func essence(r *sim.Result) string {
	var stories []string
	for _, f := range r.Broken {
		stories = append(stories, fmt.Sprint(f.Invariant, f.Seed, f.Run, f.Count, f.Story.Script, f.Steps))
	}
	return fmt.Sprint(r.Verdict, r.Runs, r.Events, r.Digest, r.Reasons, r.Coverage, r.Metrics, stories)
}

func TestJobsAndShardsChangeNothing(t *testing.T) {
	s := parse(t, "target: {checks: []}")
	o := sim.Options{Seed: "9fceb02", Runs: 700, Jobs: 1, NoRemedies: true}
	whole := run(t, s, o)
	var shards []*sim.Result
	for i := range 3 {
		part := o
		part.Shard, part.Jobs = sim.Shard{Index: i, Count: 3}, 1+i
		shards = append(shards, run(t, s, part))
	}
	merged, err := sim.Merge([]*sim.Result{shards[2], shards[0], shards[1]})
	if err != nil {
		t.Fatal(err)
	}
	o.Jobs = 5
	for what, r := range map[string]*sim.Result{"five jobs": run(t, s, o), "three shards": merged} {
		if diff := cmp.Diff(essence(whole), essence(r)); diff != "" {
			t.Errorf("%s:\n%s", what, diff)
		}
	}
	o.FailFast = true
	first := run(t, s, o)
	if o.Jobs = 1; essence(first) != essence(run(t, s, o)) || first.Runs != first.Broken[0].Run+1 {
		t.Errorf("fail-fast made %d runs, and depends on the jobs or went past its failure", first.Runs)
	}

	other := run(t, s, sim.Options{Runs: 700, Shard: sim.Shard{Index: 2, Count: 3}, NoRemedies: true})
	for want, given := range map[string][]*sim.Result{
		"1/3 is missing": {shards[0], shards[2]}, "2/3 is missing": shards[:2],
		"1/3 is repeated": {shards[0], shards[1], shards[1], shards[2]}, "differ in their seed": {shards[0], shards[1], other},
	} {
		if _, err := sim.Merge(given); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEverySeedReplays(t *testing.T) {
	s := parse(t, "workers: 2\ntasks: 1\ntarget: {checks: []}\nfaults: [lease-expiry, duplicate]")
	for _, search := range []sim.Search{sim.Mixed, sim.Random, sim.Swarm, sim.PCT, sim.Exhaustive} {
		r := run(t, s, sim.Options{Search: search, Runs: 500, NoRemedies: true})
		if len(r.Broken) < 3 {
			t.Errorf("%s broke only %s", search, broken(r))
		}
		for _, f := range r.Broken {
			again := replay(t, s, f.Seed)
			if again.Digest != f.Digest || again.History.Digest() != f.Digest ||
				!cmp.Equal(again.Broken, invariants.Check(again.History, again.Checked)) {
				t.Errorf(
					"seed %s replays to %s, not %s, or its history is judged differently",
					f.Seed,
					again.Digest,
					f.Digest,
				)
			}
			if story := replay(t, f.Story, ""); story.Answer != sim.StillFails ||
				!cmp.Equal(story.History.Events, f.History.Events) {
				t.Errorf("the story of seed %s, %q, %s", f.Seed, f.Story.Script, story.Answer)
			}
		}
	}
}

func TestWhatWasNotExercisedDoesNotHold(t *testing.T) {
	for design, want := range map[string]string{
		"faults: [{name: crash, rate: 0}]":                                                      "crash is listed but never struck",
		"resources: [a]\nfaults: [alias]":                                                       "needs a resource with an alias",
		"work: {skip_write: 1}\nfaults: []":                                                     "no commit was attempted",
		"faults: []\nexpect: {sees: [stale-write-refused]}":                                     "vacuous",
		"script: [hold A before-commit until B is COMMITTED, B has nothing to write]\ntasks: 1": "never happened",
		"lease: {ttl: 600000h}\nfaults: [{name: lease-expiry, rate: 1}]":                        "ran out of virtual time",
		"lease: {renew_every: 1ns}\nworkers: 1\ntasks: 1\nfaults: []":                           "did not end within",
	} {
		for _, search := range []sim.Search{sim.Mixed, sim.Exhaustive} {
			s := parse(t, design)
			if search == sim.Exhaustive {
				if s.Workers, s.Tasks = 2, 1; strings.HasPrefix(design, "lease") {
					continue // an untimed search has no such limits
				}
			}
			r := run(t, s, sim.Options{Runs: 50, Search: search})
			if r.Verdict != sim.Inconclusive || !strings.Contains(strings.Join(r.Reasons, "\n"), want) {
				t.Errorf("%s, %s: %s %q, want %q", design, search, r.Verdict, r.Reasons, want)
			}
		}
	}
}

func TestASearchCutShortSaysSo(t *testing.T) {
	s := parse(t, "")
	if r := run(t, s, sim.Options{Search: sim.Exhaustive, MaxMemory: 1 << 16}); r.Verdict != sim.Inconclusive ||
		r.Complete ||
		r.States == 0 {
		t.Errorf("out of memory: %s, complete %v", r.Verdict, r.Complete)
	}
	if r := run(t, parse(t, "tasks_at_once: 2"), sim.Options{Search: sim.Exhaustive}); r.Verdict != sim.Inconclusive ||
		r.Complete {
		t.Errorf("beyond its reach: %s, complete %v", r.Verdict, r.Complete)
	}
	for design, want := range map[string]sim.Verdict{"": sim.Inconclusive, versionOnly: sim.Broken} {
		ctx, cancel := context.WithCancel(t.Context())
		r, err := sim.Run(ctx, parse(t, design), sim.Options{Runs: 1 << 40, Progress: func(sim.Progress) { cancel() }})
		if cancel(); err != nil || !r.Interrupted || r.Verdict != want {
			t.Fatalf("interrupted: %v, %+v", err, r)
		}
		if want == sim.Broken && replay(t, r.Broken[0].Story, "").Answer != sim.StillFails {
			t.Error("the failure found before the interruption does not replay")
		}
	}
}

func TestExhaustiveSearchKnowsWhenALeaseCanLapse(t *testing.T) {
	for design, want := range map[string]string{
		"faults: []": "none",
		"faults: []\nwork: {duration: 'uniform(1s, 40s)'}":                           "no-stale-apply",
		"faults: []\nwork: {duration: 'uniform(1s, 40s)'}\nlease: {renew_every: 5s}": "none",
		"faults: [clock-skew]":                                   "no-stale-apply",
		"faults: [stall]":                                        "no-stale-apply",
		"faults: [stall]\nlease: {renew_every: 5s}":              "none",
		"faults: [partition]\nlease: {renew_every: 1s, ttl: 3s}": "no-stale-apply",
		"faults: [crash]":                                        "none",
	} {
		r := run(
			t,
			parse(t, "workers: 2\ntasks: 1\n"+versionOnly+design),
			sim.Options{Search: sim.Exhaustive, NoRemedies: true},
		)
		if broken(r, firstThree...) != want || !r.Complete || r.Verdict == sim.Inconclusive {
			t.Errorf("%s: broke %s, want %s; %v", design, broken(r), want, r.Reasons)
		}
	}
}

func TestTheSelfCheckShowsTheFirstDifference(t *testing.T) {
	var naps time.Duration
	_, err := sim.Run(
		t.Context(),
		parse(t, "faults: []"),
		sim.Options{Runs: 20, Jobs: 1, Parts: sim.Parts{Worker: func(task *sim.Task) history.Outcome {
			naps++
			task.Sleep(naps)
			return history.OutcomeSkipped
		}}},
	)
	if !errors.Is(err, sim.ErrNotDeterministic) || !strings.Contains(err.Error(), "first differ at event") {
		t.Errorf("got %v", err)
	}
}

func TestGate(t *testing.T) {
	const rare = versionOnly + "faults: [{name: lease-expiry, rate: 0.001, at: [before-commit]}]\n"
	for design, want := range map[string]sim.Expectation{
		"":          sim.Met,
		versionOnly: sim.Unmet,
		"expect: {breaks: [no-stale-apply]}\nworkers: 1\ntasks: 1": sim.Unmet,
		"target: {checks: []}\nexpect: {breaks: [no-stale-apply]}": sim.Unmet,
		"faults: []\nexpect: {sees: [lease-reclaimed]}":            sim.Undecided,
		rare + "expect: {breaks: [no-stale-apply]}":                sim.Met,
	} {
		for _, seed := range []string{"a", "b"} {
			r, err := sim.Gate(t.Context(), parse(t, design), sim.Options{Seed: seed, Runs: 300, NoRemedies: true})
			if err != nil || r.Expectation != want {
				t.Fatalf("%s, seed %s: %v, %s %v", design, seed, err, r.Expectation, r.Reasons)
			}
		}
	}
}

// Each of these alone puts off the dead holder's deadline by less than a run waits for it.
func TestClockFaultsThatAddUpDoNotLookLikeALackOfProgress(t *testing.T) {
	r := run(t, parse(t, `
workers: 1
tasks: 1
script:
  - with A after-claim, the coordinator's clock jumps back by 90s
  - with A after-read, the coordinator's clock freezes for 90s
  - crash A before-commit and restart it`), sim.Options{})
	if r.Verdict != sim.Holds {
		t.Errorf("%s: %s %v", r.Verdict, broken(r), r.Reasons)
	}
}

func TestAnExhaustiveSearchLetsTheAnswerToACopyComeFirst(t *testing.T) {
	r := run(
		t,
		parse(t, "workers: 2\ntasks: 1\nretry: {blind: true}\nfaults: [duplicate]"),
		sim.Options{Search: sim.Exhaustive, NoRemedies: true},
	)
	if got := broken(r); got != "bounded-retry,at-most-once" || !strings.HasPrefix(r.Broken[0].Seed, "path:") {
		t.Errorf("it broke %s: %v", got, r.Reasons)
	}
}

func TestAFailureAmongManyResourcesIsShrunk(t *testing.T) {
	r := run(
		t,
		parse(t, "target: {checks: [version]}\nresources: [{name: r, count: 100000}]"),
		sim.Options{FailFast: true, NoRemedies: true},
	)
	if len(r.Broken) == 0 || len(r.Broken[0].Story.Script) > 3 {
		t.Errorf("%+v", r.Broken)
	}
}
