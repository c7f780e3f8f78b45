package exhaustive

import (
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

func parse(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	if !strings.Contains(keys, "workers: 3") {
		keys += ", workers: 2"
	}
	return parseKeys(t, "version: 1, tasks: 1, "+keys)
}

func parseKeys(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("test.yaml", []byte("{"+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Each row has a design, faults that break it, and faults that are too short or in the wrong place to.
func TestTheSizeAndPlaceOfAFaultDecideTheVerdict(t *testing.T) {
	const (
		unfenced     = "target: {checks: [version]}"
		renewed      = unfenced + ", lease: {renew_every: 5s}, work: {duration: 42s}"
		assumeFailed = "contract: cas, outcome: assume-failed, retry: {attempts: 1}"
	)
	for _, c := range []struct {
		design           string
		invariant        invariants.Name
		breaking, benign string
	}{
		{renewed, invariants.NoStaleApply, "{name: failover, size: 40s, budget: 1}", "{name: failover, size: 4s, budget: 1}"},
		{renewed, invariants.NoStaleApply, "{name: partition, size: 40s}", "{name: partition, size: 4s}"},
		{renewed, invariants.NoStaleApply, "{name: clock-skew, size: 40s}", "{name: clock-skew, size: 1s}"},
		{unfenced, invariants.NoStaleApply, "{name: stall, size: 28s}", "{name: stall, size: 2s}"},
		{unfenced, invariants.NoStaleApply, "{name: stall, size: 9s, budget: 3, rate: 0.5}", "{name: stall, size: 9s, budget: 2}"},
		{unfenced, invariants.NoStaleApply, "{name: lease-expiry, at: [before-commit]}", "{name: lease-expiry, at: [after-accept]}"},
		{assumeFailed, invariants.HonestOutcome, "{name: reorder, size: 20s, budget: 1}", "{name: reorder, size: 2s}"},
		{assumeFailed, invariants.HonestOutcome, "{name: delay, size: 20s}", "{name: delay, size: 1s}"},
		// The cut loses both the reply to the commit and that to the reread.
		{assumeFailed, invariants.HonestOutcome, "partition", "{name: partition, at: [after-accept]}"},
		// The commit is lost for good, and not just late.
		{"contract: lock, effects: {send: before-commit}, retry: {attempts: 1}", invariants.NoPartialEffect, "partition", "response-loss"},
		// The grant is older than its lease when the failover forgets it.
		{
			"target: {placement: remote}, coordinator: {failover: lossy}, lease: {renew_every: 5s}, work: {duration: 42s}",
			invariants.SingleWriter, "{name: failover, size: 'uniform(0s, 1s)', at: [before-commit]}", "{name: stall, at: [before-commit]}",
		},
	} {
		t.Run(c.design+"/"+c.breaking, func(t *testing.T) {
			r := search(t, parse(t, c.design+", faults: ["+c.breaking+"]"), sim.Options{Search: sim.Exhaustive})
			if !breaks(r, c.invariant) {
				t.Errorf("%s did not break: %s %v", c.invariant, r.Verdict, r.Reasons)
			}
			r = search(t, parse(t, c.design+", faults: ["+c.benign+"]"), sim.Options{Search: sim.Exhaustive})
			if r.Verdict != sim.Holds {
				t.Errorf("under %s it is %s: %v", c.benign, r.Verdict, r.Reasons)
			}
		})
	}
}

// The worker has sent nothing since its last hold, and its successor must read before its commit arrives.
func TestOthersCanActBetweenAFailoverAndTheNextRequest(t *testing.T) {
	const design = "target: {checks: []}, invariants: {except: [single-writer, no-stale-apply]}, " +
		"faults: [{name: failover, size: 0s, at: [before-commit]}], coordinator: "
	for _, coordinator := range []string{"{failover: lossy}", "{system: sqs}"} {
		if broken, _ := explore(t, parse(t, design+coordinator)); !slices.Contains(broken, invariants.NoLostUpdate) {
			t.Errorf("under %s only %v broke", coordinator, broken)
		}
	}
}

// Nothing refuses this worker's writes, so only a heartbeat can make it stop half way.
func TestAHolderHearsOfALapseFromItsRenewal(t *testing.T) {
	const design = "targets: [{name: a, checks: []}, {name: b, checks: []}], workflow: {ledger: false, on_partial: leave}, " +
		"invariants: {except: [no-stale-apply, no-lost-update, one-commit-per-version, token-order]}, faults: [lease-expiry]"
	exhaustive := sim.Options{Search: sim.Exhaustive}
	if r := search(t, parse(t, design), exhaustive); r.Verdict != sim.Holds {
		t.Errorf("with no renewals it is %s: %v", r.Verdict, r.Reasons)
	}
	if r := search(t, parse(t, design+", lease: {renew_every: 100ms, ttl: 3s}"), exhaustive); !breaks(r, invariants.NoPartialEffect) {
		t.Errorf("with renewals it is %s: %v", r.Verdict, r.Reasons)
	}
}

// A copy that comes a whole task later would lose an update, and one that comes at once cannot.
func TestNoFailureRestsOnAFaultLongerThanItsSize(t *testing.T) {
	const design = "contract: lock, target: {checks: []}, work: {duration: 5s}, "
	exhaustive := sim.Options{Search: sim.Exhaustive}
	if r := search(t, parse(t, design+"faults: [{name: duplicate, size: 1m}]"), exhaustive); !breaks(r, invariants.NoLostUpdate) {
		t.Errorf("a late copy lost no update: %v", r.Reasons)
	}
	if r := search(t, parse(t, design+"faults: [{name: duplicate, size: 1ms}]"), exhaustive); breaks(r, invariants.NoLostUpdate) {
		t.Error("a copy that comes after 1ms was blamed for a lost update")
	}
}

func TestAFastClockThatCausesTimeoutsCannotBeCovered(t *testing.T) {
	r := search(t, parse(t, "network: {latency: 2s}, faults: [clock-skew]"), sim.Options{Search: sim.Exhaustive})
	if r.Verdict != sim.Inconclusive || !strings.Contains(strings.Join(r.Reasons, "\n"), "skewed clock") {
		t.Errorf("it is %s: %v", r.Verdict, r.Reasons)
	}
}

func TestADesignInWhichNoTaskCanCommitInTimeIsNotProved(t *testing.T) {
	for work, want := range map[string]sim.Verdict{"40s": sim.Inconclusive, "4s": sim.Holds} {
		s := parseVersion2(t, "faults: [], target: {fence: own}, coordinator: {system: redis, nodes: 3}, work: {duration: "+work+"}")
		if r := search(t, s, sim.Options{Search: sim.Exhaustive}); r.Verdict != want {
			t.Errorf("with work of %s: %v, and want %v", work, r.Verdict, want)
		}
	}
}
