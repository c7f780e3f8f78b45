package model

import (
	"math/rand/v2"
	"testing"

	"github.com/fencesim/fencesim/scheduler"
)

func TestTheStateOfEachKeyIsInItsFingerprints(t *testing.T) {
	const job = "jobs: shared\n"
	const quorum = "coordinator: {system: redis, nodes: 3"
	for _, design := range []string{
		"lease: {release: blind}\nfaults: [lease-expiry, duplicate]",
		"lease: {release: by-name}\nfaults: [crash, duplicate, lease-expiry]",
		"target: {placement: remote, fence: own, checks: []}\nfaults: [lease-expiry, duplicate]",
		"target: {placement: remote, fence: own, guard: check-then-act}\nfaults: [lease-expiry]",
		"target: {checks: [owner]}\nfaults: [lease-expiry, delay]",
		"coordinator: {generations: reset}\nfaults: [lease-expiry, duplicate]",
		"client: {on_commit_timeout: give-up}\nfaults: [delay, response-loss]",
		quorum + "}\ntarget: {fence: own}\nfaults: [clock-skew, delay, duplicate]",
		quorum + "}\nlease: {renew_every: 10s}\nfaults: [failover, crash, lease-expiry]",
		quorum + ", restart_delay: 30s}\ntarget: {fence: own}\nfaults: [failover, partition]",
		"coordinator: {system: redis, nodes: 4}\ncancel: {rate: 0.5, release: at-once}\nfaults: [failover, crash]",
		"coordinator: {system: etcd, members: 3}\nclient: {on_renewal_timeout: give-up}\nfaults: [partition, delay, crash]",
		"lease: {renew_every: 10s, renewal: blind}\nfaults: [lease-expiry, crash, delay]",
		"lease: {renew_every: 10s, renewal: recreate}\ntarget: {checks: [version]}\nfaults: [crash, delay]",
		"lease: {renew_every: 10s, renewal: recreate}\ntarget: {placement: remote}\nfaults: [crash, duplicate]",
		"lease: {set_ttl: after-claim}\nfaults: [crash, response-loss]",
		"lease: {judged_by: claimant}\ncancel: {rate: 0.5}\nfaults: [crash]",
		"client: {on_claim_timeout: give-up}\nfaults: [delay, partition, duplicate]",
		"client: {on_commit_timeout: resend}\nlease: {renew_every: 10s}\n" +
			"target: {checks: [generation]}\nfaults: [delay, partition]",
		"coordinator: {system: etcd}\nclient: {on_release_timeout: keep-renewing}\nfaults: [delay, failover]",
		"client: {on_failed_renewal: claim-again}\nlease: {renew_every: 10s}\n" +
			"target: {placement: remote, fence: own}\nfaults: [lease-expiry, delay]",
		job + "target: {checks: []}\neffects: {send: after-commit}\nfaults: [lease-expiry, crash]",
		job + "target: {checks: [], idempotency_keys: true}\nfaults: [lease-expiry, duplicate]",
		job + "effects: {send: before-commit, keyed_by: attempt}\nfaults: [crash, duplicate]",
	} {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			requireOneFutureEach(t, newExplorerOfFile(t, "version: 2\n"+design+"\nworkers: 2\ntasks: 1"))
		})
	}
}

// requireOneFutureEach walks at random, and fails if two states that share a fingerprint can go on differently.
func requireOneFutureEach(t *testing.T, x *Explorer) {
	x.Save(0)
	x.Save(1)
	random := rand.New(rand.NewPCG(3, 4))
	futures := map[uint64]string{}
	repeats := 0
	for range 300 {
		x.Restore(1)
		for x.Moves() > 0 {
			decisions := make([]int32, 24)
			for i := range decisions {
				decisions[i] = max(random.Int32N(16)-11, 0)
			}
			x.Move(random.IntN(x.Moves()), scheduler.NewPath(decisions))
			fingerprint := x.Fingerprint()
			future := futureOf(x)
			if known, seen := futures[fingerprint]; seen && known != future {
				t.Fatalf("one fingerprint has two futures:\n%s\n%s", known, future)
			} else if seen {
				repeats++
			}
			futures[fingerprint] = future
		}
	}
	if repeats == 0 {
		t.Error("no fingerprint came twice")
	}
}
