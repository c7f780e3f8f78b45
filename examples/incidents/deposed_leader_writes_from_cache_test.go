package incidents

import (
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// hashicorp/vault PR 23013. The active node is cut off with a write pending. The
// link heals before it has heard that its lock lapsed, and the write goes through.
func TestDeposedLeaderWritesFromCache(t *testing.T) {
	const partitioned = `
version: 1
workers: 2
tasks: 2
resources: [secret/shared]
lease: {ttl: 15s, renew_every: 7500ms}
network: {timeout: 3s}
faults: [{name: partition, at: [after-read], size: "uniform(15s, 30s)", rate: 0.3}]
`
	t.Run("broken", breaks(partitioned+"target: {checks: [], idempotency_keys: true}", activeNode, race{
		invariants.NoLostUpdate: {"A is cut off", "A's lease lapses", "B's write lands", "A's write lands"},
		invariants.NoStaleApply: {"A is cut off", "A's lease lapses", "A's write lands"},
	}))
	// The fix is in the storage: Consul refuses a write unless its session holds the lock.
	t.Run(
		"fixed",
		holds(
			partitioned+"target: {checks: [generation], idempotency_keys: true}\nexpect: {sees: [stale-write-refused]}",
			activeNode,
		),
	)
}

func activeNode(w *sim.World) {
	w.Worker(func(t *sim.Task) history.Outcome {
		t.Claim()
		defer t.Release()
		cache := t.Read()
		if !cache.OK() {
			return history.OutcomeFailed
		}
		for !t.Lost() {
			t.Sleep(500 * time.Millisecond)
			switch stored := t.Commit(cache.Value + 1); {
			case stored.OK():
				return history.OutcomeCommitted
			case !stored.TimedOut:
				return history.OutcomeUnknown // an earlier try may have landed
			}
		}
		return history.OutcomeUnknown
	})
}
