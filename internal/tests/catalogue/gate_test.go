package catalogue

import (
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
)

// rewrites has a store that applies a repeated write again, which does no harm, and a task that charges someone.
const rewrites = `
workers: 2
tasks: 1
target: {name: cache, checks: [generation]}
faults: [duplicate]
invariants: {except: [one-commit-per-version, no-lost-update]}
`

func TestAnExpectedBreakHidesNoneInAnotherPlace(t *testing.T) {
	const careless = "effects: {send: after-commit, idempotency_keys: false}\n"
	const atCache = "expect: {breaks: [{name: at-most-once, where: cache}]}"
	for design, want := range map[string]sim.Expectation{
		careless + "expect: {breaks: [at-most-once]}":                                       sim.Met,
		careless + "expect: {breaks: [{name: at-most-once, where: [cache, outside]}]}":      sim.Met,
		careless + "expect: {breaks: [{name: at-most-once, where: orders/4412}]}":           sim.Met,
		"effects: {send: after-commit}\n" + atCache:                                         sim.Met,
		"effects: {send: after-commit}\n" + strings.Replace(atCache, "cache", "outside", 1): sim.Unmet,
	} {
		if r := gate(t, parse(t, rewrites+design)); r.Expectation != want {
			t.Errorf("%s\nis %s, not %s: %v", design, r.Expectation, want, r.Reasons)
		}
	}

	r := gate(t, parse(t, rewrites+careless+atCache))
	charge := failure(t, r, "at-most-once-elsewhere")
	if r.Expectation != sim.Unmet || !strings.Contains(charge.Why, "twice at outside") {
		t.Fatalf("a double charge is %s: %v", r.Expectation, r.Reasons)
	}
	saved, err := scenarios.Parse("saved.yaml", []byte(designs.File(charge.Story)))
	if err != nil {
		t.Fatal(err)
	}
	if again, err := sim.Replay(saved, sim.Options{}); err != nil || again.Answer != sim.StillFails {
		t.Errorf("its saved failure gave %v, %v", again, err)
	}
}

func TestTheGateRequiresAShareOfCommits(t *testing.T) {
	const edits = "contract: cas\nfaults: none\nexpect: {commits: 0.9}\n"
	dropping := gate(t, parse(t, edits+"retry: {attempts: 1}"))
	if dropping.Verdict != sim.Holds || dropping.Expectation != sim.Unmet ||
		!strings.Contains(dropping.Reasons[0], "expect.commits requires 90%") {
		t.Errorf("a design that drops its edits %s, and is %s: %v", dropping.Verdict, dropping.Expectation, dropping.Reasons)
	}
	var shards []*sim.Result
	for i := range 2 {
		shard, err := sim.Gate(t.Context(), dropping.Scenario, sim.Options{Runs: 1000, Shard: sim.Shard{Index: i, Count: 2}})
		if err != nil {
			t.Fatal(err)
		}
		shards = append(shards, shard)
	}
	if merged, err := sim.Merge(shards); err != nil || !slices.Equal(merged.Reasons, dropping.Reasons) {
		t.Errorf("its merged shards gave %v, %v", merged, err)
	}
	retrying := parse(t, edits+"workers: 2\ntasks: 2\nretry: {attempts: 10}")
	if r := gate(t, retrying); r.Expectation != sim.Met {
		t.Errorf("a design that retries is %s: %v", r.Expectation, r.Reasons)
	}
	r, err := sim.Gate(t.Context(), retrying, sim.Options{Search: sim.Exhaustive})
	if err != nil || r.Expectation != sim.Undecided {
		t.Errorf("an exhaustive search, which counts no tasks, gave %v, %v", r.Expectation, err)
	}
}
