package model

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/scheduler"
)

// A search drops a state whose fingerprint it has seen. These tests hold that to be sound.

var exploredDesigns = []string{
	"workers: 3\nfaults: [lease-expiry]",
	"tasks: 2\ntarget: {checks: [version]}\nfaults: [lease-expiry, duplicate]",
	"target: {checks: []}\nfaults: [lease-expiry, delay]",
	"workers: 3\ntarget: {placement: remote, checks: [highest-token], fenced_reads: false}\nfaults: [lease-expiry]",
	"target: {placement: remote}\nretry: {when_stale: true, attempts: 2}\nfaults: [lease-expiry, crash, response-loss]",
	"target: {placement: remote}\ncoordinator: {failover: lossy, keys: as-given}\nfaults: [failover, alias, lease-expiry]",
	"lease: {touch_on_reclaim: true}\nread: with-claim\ntarget: {checks: [version]}\nfaults: [lease-expiry, delay]",
	"retry: {blind: true}\nfaults: [duplicate]",
	"contract: lock\nfaults: [crash, delay]",
	"contract: cas\ntarget: {guard: check-then-act}\nfaults: [duplicate]",
	"contract: cas\ntasks: 2\nretry: {blind: true}\nfaults: []",
	"contract: transaction\nfaults: [delay, crash]",
	"contract: merge\nmerge: {strategy: summary}\nfaults: [duplicate]",
	"contract: cas\neffects: {send: after-commit, idempotency_keys: false}\nfaults: [crash, response-loss]",
	"targets: [{name: a, placement: remote}, {name: b, placement: remote, checks: []}]\nworkflow: {on_partial: compensate}\nfaults: [lease-expiry]",
	"target: {checks: [version]}\nlease: {renew_every: 5s}\nfaults: [partition]",
	"contract: cas\noutcome: assume-failed\nretry: {attempts: 1}\nfaults: [{name: reorder, size: 20s}, response-loss]",
	"contract: cas\nresources: [{name: r, value: 100, min: 0, operations: [add -60, add 30]}]\ntarget: {checks: []}\nfaults: [duplicate]",
	"target: {placement: remote, guard: check-then-act}\ngroups: [{workers: [A], precondition: garbled}]\nfaults: [lease-expiry]",
	"target: {idempotency_keys: true, checks: []}\ninvariants: {also: [exclusive-work]}\nfaults: [lease-expiry, duplicate]",
	"targets: [{name: a}, {name: b}]\nworkflow: {ledger: false}\neffects: {send: before-commit}\nfaults: [crash]",
	"coordinator: {system: etcd}\ntarget: {system: etcd}\nread: with-claim\nfaults: [response-loss, lease-expiry]",
	"coordinator: {system: etcd}\ntarget: {system: etcd}\nfaults: [delay, failover]",
	"workers: 3\ncoordinator: {system: redis}\nfaults: [failover, response-loss]",
	"coordinator: {system: redis, token: incr}\ntarget: {placement: remote}\nfaults: [failover, duplicate, lease-expiry]",
	"coordinator: {system: kubernetes, token: lease-transitions}\nfaults: [crash, partition]",
	"coordinator: {system: zookeeper, token: sequence, failover: lossy}\nfaults: [failover, lease-expiry]",
	"coordinator: {system: chubby, lock_delay: 10s}\ntarget: {checks: []}\nfaults: [lease-expiry, crash]",
	"coordinator: {system: postgres}\ncontract: lock\nfaults: [partition, crash, failover]",
	"lease: {trust_clock: true, margin: 5s}\ntarget: {checks: [version]}\nfaults: [clock-skew]",
	"workers: 3\ncontract: queue\nqueue: {limit: 1, expiry: 5s}\nfaults: [crash, duplicate]",
	"tasks: 2\ncontract: queue\nqueue: {order: fair}\ngroups: [{workers: [B], workflow: b}]\nfaults: [delay, partition]",
	"target: {placement: remote, guard: adapter}\ngroups: [{workers: [A], bypass_adapter: true}]\nfaults: [duplicate, lease-expiry]",
	"workers: 3\ncontract: cas\ntarget: {guard: adapter}\nfaults: [delay]",
	"tasks: 2\ncontract: cas\ntarget: {system: s3}\nresources: [{name: r, value: 1, operations: [set 1, set 2]}]\nfaults: [duplicate]",
	"coordinator: {system: zookeeper, token: sequence}\nretry: {when_stale: true}\nfaults: [lease-expiry, duplicate]",
}

func newExplorerOf(t *testing.T, design string) *Explorer {
	t.Helper()
	return newExplorerOfFile(t, "version: 1\n"+design)
}

func newExplorerOfFile(t *testing.T, design string) *Explorer {
	t.Helper()
	for _, size := range []string{"workers: 2", "tasks: 1"} {
		if key, _, _ := strings.Cut(size, " "); !strings.Contains(design, key) {
			design += "\n" + size
		}
	}
	// A waiting claim is resent if its timeout falls between a grant and the reply. The coordinator ignores the resend,
	// but it is one more state, which only the time tells apart. These timings keep the two from coinciding.
	design += "\nnetwork: {latency: 1us, timeout: 5.0137s}"
	s, err := scenarios.Parse("test.yaml", []byte(design))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := Compile(s, Parts{})
	if err != nil {
		t.Fatal(err)
	}
	bounds, obstacle := plan.Bounds()
	if bounds == nil {
		t.Fatal(obstacle)
	}
	return NewExplorer(plan, bounds, nil)
}

// oneMove is a space that ends after the next move, and lists what each way of making it leads to.
type oneMove struct {
	*Explorer
	moved    bool
	outcomes map[string]bool
}

func (o *oneMove) Restore(slot int) {
	o.Explorer.Restore(slot)
	o.moved = false
}

func (o *oneMove) Moves() int {
	if o.moved {
		return 0
	}
	return o.Explorer.Moves()
}

func (o *oneMove) Move(move int, path *scheduler.Path) {
	clear(o.Found)
	o.Explorer.Move(move, path)
	o.moved = true
	o.outcomes[fmt.Sprint(o.Fingerprint(), slices.Sorted(maps.Keys(o.Found)))] = true
}

// futureOf describes everything that can happen next, and leaves the explorer as it was.
func futureOf(x *Explorer) string {
	if x.Moves() == 0 {
		return ""
	}
	next := &oneMove{Explorer: x, outcomes: map[string]bool{}}
	scheduler.Exhaust(next, func(int) bool { return true })
	x.Restore(0)
	return fmt.Sprint(slices.Sorted(maps.Keys(next.outcomes)))
}

// If a fingerprint left out something that matters, two states that share it would lead to different fingerprints, or
// break different invariants. The states come from random walks, which drop nothing.
func TestStatesWithOneFingerprintHaveOneFuture(t *testing.T) {
	walks := 400
	if testing.Short() {
		walks /= 10
	}
	for _, design := range exploredDesigns {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			x := newExplorerOf(t, design)
			x.Save(0)
			x.Save(1)
			random := rand.New(rand.NewPCG(1, 2))
			futures, repeats := map[uint64]string{}, 0
			for walk := range walks {
				x.Restore(1)
				for step := 0; x.Moves() > 0; step++ {
					decisions := make([]int32, 24)
					for i := range decisions {
						decisions[i] = max(random.Int32N(16)-11, 0)
					}
					x.Move(random.IntN(x.Moves()), scheduler.NewPath(decisions))
					fingerprint, future := x.Fingerprint(), futureOf(x)
					if known, seen := futures[fingerprint]; seen && known != future {
						t.Fatalf(
							"at step %d of walk %d, one fingerprint has two futures:\n%s\n%s",
							step,
							walk,
							known,
							future,
						)
					} else if seen {
						repeats++
					}
					futures[fingerprint] = future
				}
			}
			if repeats == 0 {
				t.Error("no fingerprint came twice")
			}
		})
	}
}

// unreduced gives every state a fingerprint of its own, so that a search of it drops none. It keeps the real ones.
type unreduced struct {
	*Explorer
	states uint64
	seen   map[uint64]bool
}

func (u *unreduced) Fingerprint() uint64 {
	u.seen[u.Explorer.Fingerprint()] = true
	u.states++
	return scheduler.Mix(u.states, 0)
}

func TestASearchWithNoReductionsFindsTheSame(t *testing.T) {
	for _, design := range []string{
		"target: {checks: [version]}\nretry: {attempts: 1}\nfaults: [lease-expiry]",
		"target: {placement: remote, fenced_reads: false}\nretry: {attempts: 1}\nfaults: [{name: lease-expiry, budget: 1}]",
		"contract: cas\ntarget: {guard: check-then-act}\nretry: {attempts: 1}\nfaults: []",
		"contract: lock\nretry: {attempts: 1}\nfaults: [crash]",
		"contract: transaction\ntransaction: {isolation: read-committed}\nretry: {attempts: 1}\nfaults: []",
		"coordinator: {keys: as-given}\nretry: {attempts: 1}\nfaults: [alias]",
		"coordinator: {system: redis}\ncontract: lock\nretry: {attempts: 1}\nfaults: [response-loss]",
		"contract: cas\ntarget: {guard: adapter}\ngroups: [{workers: [A], bypass_adapter: true}]\nretry: {attempts: 1}\nfaults: []",
	} {
		always := func(int) bool { return true }
		reduced := newExplorerOf(t, design)
		kept, _ := scheduler.Exhaust(reduced, always)
		whole := &unreduced{Explorer: newExplorerOf(t, design), seen: map[uint64]bool{}}
		all, _ := scheduler.Exhaust(whole, always)
		found, want := slices.Sorted(maps.Keys(reduced.Found)), slices.Sorted(maps.Keys(whole.Found))
		if kept != len(whole.seen) || !slices.Equal(found, want) || len(want) == 0 || all <= kept {
			t.Errorf("%s\n%d states broke %v; with no reductions %d states, with %d fingerprints, broke %v",
				design, kept, found, all, len(whole.seen), want)
		}
	}
}
