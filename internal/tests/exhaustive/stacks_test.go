package exhaustive

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

var designsOnStack = flag.Uint64("designs-on-stack", 16, "how many designs to compare for each stack")

func TestAnExhaustiveSearchOfAStackMissesNothingThatSeedsFind(t *testing.T) {
	for _, stack := range designs.Stacks() {
		t.Run(stack.Name, func(t *testing.T) {
			draw := func(seed uint64) spec.Scenario { return designs.SmallOn(stack, seed) }
			verdicts := compareWithSeeds(t, draw, *designsOnStack, 400)
			t.Logf("these were compared: %v", verdicts)
			if verdicts[sim.Holds]+verdicts[sim.Broken] < *designsOnStack/4 {
				t.Error("too few were compared")
			}
		})
	}
}

// Each row needs one thing that only its stack does. It breaks, and holds once it is repaired.
func TestAStackBreaksInItsOwnWay(t *testing.T) {
	const (
		unfenced = "target: {checks: [version]}, "
		redis    = "coordinator: {system: redis, failover: durable}, contract: lock, "
		advisory = "coordinator: {system: postgres}, contract: lock, target: {checks: []}, "
		swaps    = "contract: cas, resources: [{name: r, value: 1, operations: [set 1, set 2]}], faults: [], "
		adapter  = "contract: cas, target: {guard: adapter}, faults: [delay]"
		effects  = "contract: queue, faults: [partition], effects: {send: before-commit, idempotency_keys: "
	)
	for _, c := range []struct {
		name             string
		invariant        invariants.Name
		broken, repaired string
	}{
		{
			"a lost answer leaves a lock that nobody knows of", invariants.Progress,
			redis + "faults: [response-loss]", "coordinator: {system: postgres}, contract: lock, faults: [response-loss]",
		},
		{
			"so does a failover before the answer", invariants.Progress,
			redis + "faults: [failover]", redis + "faults: [{name: failover, at: [after-read]}]",
		},
		{
			"so does a short delay, after a wait", invariants.Progress,
			redis + "faults: [{name: delay, size: 2s}]", redis + "faults: [{name: delay, size: 2s, at: [commit]}]",
		},
		{
			"a failover forgets a lock", invariants.SingleWriter,
			"coordinator: {system: redis}, faults: [failover]", "coordinator: {system: etcd}, faults: [failover]",
		},
		{
			"a silent connection is closed", invariants.NoLostUpdate,
			advisory + "faults: [partition]", advisory + "faults: [{name: partition, size: 1s}]",
		},
		{
			"a restarted holder gets its token again", invariants.NoStaleApply,
			"coordinator: {system: kubernetes, token: lease-transitions}, faults: [crash, delay]",
			"coordinator: {system: kubernetes}, faults: [crash, delay]",
		},
		{
			"a sequence starts again", invariants.NoStaleApply,
			"coordinator: {system: zookeeper, token: sequence}, faults: [lease-expiry]",
			"coordinator: {system: zookeeper}, faults: [lease-expiry]",
		},
		{
			"a rival times the lease", invariants.NoStaleApply,
			unfenced + "coordinator: {system: dynamodb}, faults: [lease-expiry]",
			unfenced + "coordinator: {system: dynamodb}, faults: [stall]",
		},
		{
			"a lease runs while its claim waits", invariants.NoStaleApply,
			unfenced + "workers: 3, coordinator: {system: etcd}, lease: {ttl: 20s, renew_every: 0s}, " +
				"work: {duration: 12s}, faults: []",
			unfenced + "workers: 3, coordinator: {system: etcd}, lease: {ttl: 20s}, work: {duration: 12s}, faults: []",
		},
		{
			"a receipt ends however often it is extended", invariants.NoStaleApply,
			unfenced + "coordinator: {system: sqs}, lease: {ttl: 1h, renew_every: 20m}, work: {duration: 13h}, faults: []",
			unfenced + "coordinator: {system: sqs}, lease: {ttl: 1h, renew_every: 20m}, work: {duration: 11h}, faults: []",
		},
		{
			"a holder gives up half way", invariants.NoPartialEffect,
			"targets: [{name: a}, {name: b}], workflow: {ledger: false, on_partial: leave}, work: {duration: 9s}, " +
				"lease: {trust_clock: true, margin: 20500ms}, faults: []",
			"targets: [{name: a}, {name: b}], workflow: {ledger: false, on_partial: leave}, work: {duration: 9s}, " +
				"lease: {trust_clock: true, margin: 5s}, faults: []",
		},
		{
			"a tag comes back with its content", invariants.OneCommitPerVersion,
			swaps + "target: {system: s3}", swaps + "target: {system: s3, etag: unique}",
		},
		{
			"a writer goes round the adapter", invariants.NoLostUpdate,
			adapter + ", groups: [{workers: [A], bypass_adapter: true}]", adapter,
		},
		{"an effect is resent before a task is queued", invariants.AtMostOnce, effects + "false}", effects + "true}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := parse(t, c.broken)
			r := search(t, s, sim.Options{Search: sim.Exhaustive})
			if !breaks(r, c.invariant) {
				t.Errorf("%s did not break: %s %v", c.invariant, r.Verdict, r.Reasons)
			}
			mustReplay(t, s, sim.Parts{}, r)
			r = search(t, parse(t, c.repaired), sim.Options{Search: sim.Exhaustive})
			if r.Verdict != sim.Holds {
				t.Errorf("repaired, it is %s: %v", r.Verdict, r.Reasons)
			}
		})
	}
}

// mustReplay makes the timed run of each failure's seed, and that of its story.
func mustReplay(t *testing.T, s spec.Scenario, parts sim.Parts, r *sim.Result) {
	t.Helper()
	for _, f := range r.Broken {
		for _, scenario := range []spec.Scenario{s, f.Story} {
			told, err := sim.Replay(scenario, sim.Options{Seed: f.Seed, Parts: parts})
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(told.Broken, func(v invariants.Violation) bool { return v.Invariant == f.Invariant }) {
				t.Errorf("seed %s does not break %s in\n%s", f.Seed, f.Invariant, designs.File(scenario))
			}
		}
	}
}

func TestACorrectStackIsProved(t *testing.T) {
	for _, stack := range []string{
		"coordinator: {system: etcd}",
		"coordinator: {system: etcd}, target: {system: etcd}",
		"coordinator: {system: kubernetes}, target: {system: postgres}",
		"coordinator: {system: zookeeper}",
		"coordinator: {system: redis, token: incr, failover: durable}",
		"coordinator: {system: postgres}, target: {system: postgres}",
		"coordinator: {system: dynamodb}, target: {system: dynamodb}",
		"coordinator: {system: chubby, lock_delay: 10s}",
		"lease: {renew_every: 10s, trust_clock: true, margin: 5s}",
		"target: {placement: remote, guard: adapter}",
	} {
		for _, faults := range []string{"lease-expiry, delay", "crash, response-loss", "failover, duplicate", "partition"} {
			s := parse(t, stack+", retry: {attempts: 2}, faults: ["+faults+"]")
			if r := search(t, s, sim.Options{Search: sim.Exhaustive}); r.Verdict != sim.Holds || !r.Complete {
				t.Errorf("{%s} under %s is %s: %v", stack, faults, r.Verdict, r.Reasons)
			}
		}
	}
	if r := search(t, parse(t, "contract: queue"), sim.Options{Search: sim.Exhaustive}); r.Verdict != sim.Holds {
		t.Errorf("a queue is %s: %v", r.Verdict, r.Reasons)
	}
}

func TestAnAdapterThatCanBeTooSlowCannotBeCovered(t *testing.T) {
	s := parse(t, "contract: cas, target: {guard: adapter, gap: 3s}, faults: []")
	if r := search(t, s, sim.Options{Search: sim.Exhaustive}); r.Complete || !strings.Contains(r.Reasons[0], "adapter") {
		t.Errorf("it is %s: %v", r.Verdict, r.Reasons)
	}
}
