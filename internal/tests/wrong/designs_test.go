package wrong

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

func parse(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("design.yaml", []byte("{version: 1, "+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func search(t *testing.T, s spec.Scenario, o sim.Options) *sim.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const (
	manyResources = "resources: [{name: r, aliases: [R], count: 10000}]"
	longOutage    = "coordinator: {system: postgres}, workers: 2, tasks: 1, lease: {ttl: 60s, renew_every: 10s}, " +
		"work: {duration: 'uniform(60s, 200s)'}, faults: [failover], invariants: {also: [exclusive-work]}"
)

func TestRareRacesAreFoundOnEverySeed(t *testing.T) {
	for keys, name := range map[string]invariants.Name{
		"target: {guard: check-then-act, gap: 1ms}":                                                      invariants.NoStaleApply,
		"target: {guard: check-then-act, gap: 2ns}":                                                      invariants.NoStaleApply,
		"target: {guard: check-then-act, gap: 1us, placement: remote}":                                   invariants.NoStaleApply,
		"target: {guard: check-then-act, gap: 1us}, lease: {renew_every: 7s, reap_every: 4s}":            invariants.NoStaleApply,
		"target: {guard: check-then-act, gap: 1us}, faults: [clock-skew]":                                invariants.NoStaleApply,
		"contract: cas, target: {guard: check-then-act, gap: 1us}, faults: none":                         invariants.NoLostUpdate,
		"coordinator: {system: postgres}, target: {system: postgres, guard: subquery, gap: 2ms}":         invariants.NoStaleApply,
		"contract: transaction, transaction: {isolation: read-committed}, " + manyResources:              invariants.NoLostUpdate,
		"coordinator: {keys: as-given}, " + manyResources:                                                invariants.SingleWriter,
		"coordinator: {keys: as-given}, resources: [{name: a, count: 9000}, {name: b, aliases: [B]}]":    invariants.SingleWriter,
		"contract: cas, outcome: assume-failed, retry: {attempts: 10, backoff: 1m}, faults: [partition]": invariants.HonestOutcome,
		longOutage: invariants.ExclusiveWork,
	} {
		t.Run(keys, func(t *testing.T) {
			t.Parallel()
			for seed := range 3 {
				s := parse(t, keys)
				r := search(t, s, sim.Options{Seed: strconv.Itoa(seed), NoRemedies: true})
				i := slices.IndexFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == name })
				if i < 0 {
					t.Fatalf("seed %d: %s held", seed, name)
				}
				f := r.Broken[i]
				replayed, err := sim.Replay(s, sim.Options{Seed: f.Seed})
				if err != nil || replayed.Digest != f.Digest || replayed.Verdict != sim.Broken {
					t.Errorf("seed %s does not replay: %v", f.Seed, err)
				}
			}
		})
	}
}

func TestAimedRunsAreTheSameForAnyJobsAndShards(t *testing.T) {
	s := parse(t, "target: {guard: check-then-act, gap: 1us}, "+manyResources)
	o := sim.Options{Runs: 1000, Jobs: 1, NoRemedies: true}
	whole := search(t, s, o)
	var shards []*sim.Result
	for i := range 3 {
		o.Jobs = i + 1
		o.Shard = sim.Shard{Index: i, Count: 3}
		shards = append(shards, search(t, s, o))
	}
	merged, err := sim.Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(whole, merged); diff != "" || whole.Aimed.Runs == 0 || !whole.Broken[0].Aimed {
		t.Errorf("after %d aimed runs:\n%s", whole.Aimed.Runs, diff)
	}
	if r := search(t, s, sim.Options{Runs: 100, Search: sim.Random, NoRemedies: true}); r.Aimed != (results.Aimed{}) {
		t.Errorf("a random search made aimed runs: %+v", r.Aimed)
	}
}

func TestAServerCanFailBetweenApplyingARequestAndAnsweringIt(t *testing.T) {
	const step = "with A awaiting the reply to its claim, the coordinator fails over in 1s"
	r := search(t, parse(t, "coordinator: {failover: lossy}, workers: 2, tasks: 1, script: ['"+step+"']"), sim.Options{})
	if !breaks(r, invariants.SingleWriter) {
		t.Errorf("the verdict is %s: %v", r.Verdict, r.Reasons)
	}
}

func TestNothingTestedIsNoPass(t *testing.T) {
	for _, c := range []struct {
		keys   string
		search sim.Search
		cause  results.Cause
	}{
		{"lease: {ttl: 1s}, work: {duration: 10s}, faults: none", sim.Mixed, results.NothingJudged},
		{"workers: 2, tasks: 1, groups: [{workers: [A, B], precondition: garbled}], faults: none", sim.Exhaustive, results.NothingJudged},
		{"contract: partition, coordinator: {keys: as-given}", sim.Mixed, results.CannotStrike},
		{"contract: cas, faults: [alias]", sim.Mixed, results.CannotStrike},
		{"faults: [{name: stall, size: 0s}]", sim.Mixed, results.CannotStrike},
		{"coordinator: {system: kubernetes}, lease: {ttl: 15s, margin: 0s, renew_every: 13s}", sim.Mixed, results.Refused},
		{manyResources, sim.Random, results.RarelyMet},
	} {
		r := search(t, parse(t, c.keys), sim.Options{Search: c.search, Runs: 500})
		if r.Verdict != sim.Inconclusive || r.Doubts[0].Cause != c.cause {
			t.Errorf("%s: the verdict is %s, with %v", c.keys, r.Verdict, r.Doubts)
		}
	}
}

func TestNotes(t *testing.T) {
	for keys, wants := range map[string][]string{
		"target: {gap: 20s, replication_lag: 20s}":     {"target.gap: this has no effect", "target.replication_lag: this has no"},
		"coordinator: {failover: lossy}, faults: none": {"faults leaves out failover"},
		"lease: {ttl: 2s}, faults: none":               {"Few tasks commit"},
		"contract: cas, target: {system: http}":        {"target.guard: atomic (else", "target.forgets_intents: false (else"},
		"targets: [{name: a}, {name: b}]":              {"workflow.ledger: true (else no-partial-effect breaks)"},
		"contract: cas, target: {system: s3, etag: unique}, groups: [{workers: [C], precondition: omitted}]": {
			"target.require_precondition: true (else",
		},
	} {
		states := func(key string) bool { return key == "target.checks" }
		r := search(t, parse(t, keys), sim.Options{Runs: 500, NoRemedies: true, States: states})
		notes := strings.Join(r.Notes, "\n")
		for _, want := range wants {
			if !strings.Contains(notes, want) || strings.Contains(notes, "target.checks") {
				t.Errorf("%s: want a note with %q, and none on a key that is stated:\n%s", keys, want, notes)
			}
		}
	}
	if r := search(t, parse(t, "faults: all"), sim.Options{Runs: 500}); len(r.Notes) > 0 {
		t.Errorf("a plain design has notes: %q", r.Notes)
	}
}

func TestAKeyWithNoEffectIsAnErrorInVersion2(t *testing.T) {
	_, err := scenarios.Parse("design.yaml", []byte("version: 2\ntarget:\n  gap: 20s\n"))
	if want := "design.yaml:3:3: target.gap: this has no effect"; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestRemedies(t *testing.T) {
	for _, c := range []struct {
		keys, change string
		effect       sim.Effect
	}{
		{"target: {guard: check-then-act, gap: 20ms}", "lengthen lease.ttl to 2m", sim.MovesRace},
		{"target: {guard: check-then-act, gap: 20ms}", "set target.guard: atomic", sim.Repairs},
		{"contract: lock, workers: 2, tasks: 1, target: {checks: []}, faults: [crash, stall]", "set contract: lease", sim.BreaksAnother},
		{"contract: lock, work: {duration: 60s}, faults: [crash]", "set contract: lease", sim.StopsWork},
		{"contract: cas, target: {system: s3, checks: []}, workers: 1, faults: [duplicate]", "set target.idempotency_keys: true", ""},
		{"coordinator: {system: redis}, target: {system: postgres}", "set target.fence: own, with version: 2", sim.Repairs},
		{
			"coordinator: {system: redis}, target: {guard: check-then-act}, workers: 2, tasks: 1, faults: [lease-expiry]",
			"set target.fence: own, with version: 2, and set target.guard: atomic",
			sim.Repairs,
		},
	} {
		t.Run(c.keys+"/"+c.change, func(t *testing.T) {
			t.Parallel()
			var got []sim.Effect
			var all []string
			for _, f := range search(t, parse(t, c.keys), sim.Options{}).Broken {
				for _, remedy := range f.Remedies {
					all = append(all, fmt.Sprint(f.Invariant, ": ", remedy.Change, ": ", remedy.Effect))
					if remedy.Change == c.change {
						got = append(got, remedy.Effect)
					}
				}
			}
			if len(all) == 0 || c.effect == "" && got != nil || c.effect != "" && !slices.Contains(got, c.effect) {
				t.Errorf("want %q among:\n%s", c.effect, strings.Join(all, "\n"))
			}
		})
	}
}

func TestFailuresAreHandedOverBeforeRemediesAreTried(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var stories int
	r, err := sim.Run(ctx, parse(t, "target: {checks: [version]}"), sim.Options{Found: func(r *sim.Result) {
		stories = len(r.Broken[0].Story.Script)
		cancel()
	}})
	if err != nil || stories == 0 || r.Verdict != sim.Broken || r.Broken[0].Remedies != nil {
		t.Errorf("got %v, a story of %d steps, and %+v", err, stories, r.Broken[0].Remedies)
	}
}

func TestPollingIsNotBlamedOnARetry(t *testing.T) {
	r := search(
		t,
		parse(t, "coordinator: {system: kubernetes}, workers: 1000, tasks: 1"),
		sim.Options{Runs: 1, Search: sim.Random, NoRemedies: true},
	)
	if said := fmt.Sprint(r.Doubts); !strings.Contains(said, "most of them polls") || strings.Contains(said, "endless") {
		t.Error(said)
	}
}

func TestAnExhaustiveSearchBlamesNothingWithWaitsThatTheScenarioLacks(t *testing.T) {
	for _, keys := range []string{
		"target: {checks: []}, lease: {renew_every: 10s}, coordinator: {clock_rate: 2.95}, work: {duration: 15s}, faults: []",
		"target: {checks: [version]}, work: {duration: 2s}, retry: {attempts: 5, backoff: 30s}, " +
			"network: {latency: 'uniform(1ms, 900ms)', timeout: 2s}, faults: [reorder]",
	} {
		r := search(t, parse(t, "workers: 2, tasks: 1, "+keys), sim.Options{Search: sim.Exhaustive, NoRemedies: true})
		for _, f := range r.Broken {
			t.Errorf("{%s} is blamed for %s by %q", keys, f.Invariant, f.Story.Script)
		}
	}
}

func TestALongerLeaseNamesTheHeartbeatThatItKeeps(t *testing.T) {
	r := search(t, parse(t, "coordinator: {system: chubby}, lease: {ttl: 8s}, target: {checks: []}"), sim.Options{Runs: 200})
	named := slices.ContainsFunc(r.Broken[0].Remedies, func(remedy sim.Remedy) bool {
		return remedy.Change == "lengthen lease.ttl to 32s, stating renew_every: 4s"
	})
	if !named {
		t.Errorf("the remedies are %+v", r.Broken[0].Remedies)
	}
}
