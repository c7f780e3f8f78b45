package catalogue

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// settings has, for each section of a file, groups of settings of which a design takes at most one each.
type settings map[string][][]string

// harmless are the settings that no invariant may blame while the target keeps its default checks.
var harmless = settings{
	"":            {{"jobs: shared"}, {"tasks_at_once: 2"}, {"resources: [{name: r, count: 2}]"}},
	"coordinator": {{"system: etcd", "system: postgres", "system: zookeeper"}, {"members: 3", "members: 3, reads: local"}},
	"lease": {
		{"renew_every: 10s", "renew_every: 7s", "renew_every: 10s, renew_from: deadline"},
		{"trust_clock: true, margin: 2s"},
		{"judged_by: claimant"},
	},
	"client": {
		{"on_claim_timeout: reread", "on_claim_timeout: give-up"},
		{"on_renewal_timeout: reread", "on_renewal_timeout: give-up"},
		{"on_commit_timeout: resend", "on_commit_timeout: give-up"},
		{"on_release_timeout: give-up"},
		{"on_failed_renewal: stop", "on_failed_renewal: work-on", "on_failed_renewal: reread", "on_failed_renewal: claim-again"},
		{"on_lapse_in_queue: work-on", "on_lapse_in_queue: claim-again"},
		{"renews: after-reply"},
		{"counts_from: request", "counts_from: reply"},
		{"clock: wall", "clock: monotonic", "clock: boot"},
	},
	"cancel": {{"rate: 0.3", "rate: 0.3, renewals: stop"}},
	"retry":  {{"when_stale: true"}},
}

var harmful = settings{
	"coordinator": {{"system: redis", "system: redis, nodes: 3", "system: redis, nodes: 4", "generations: reset"}},
	"lease":       {{"release: blind", "release: by-name"}, {"renewal: blind", "renewal: recreate"}, {"set_ttl: after-claim"}},
	"client":      {{"on_release_timeout: keep-renewing"}},
	"cancel":      {{"rate: 0.3, release: at-once"}},
	"target":      {{"checks: []", "placement: remote, fence: own", "checks: [owner]"}},
	"effects":     {{"send: before-commit, keyed_by: attempt", "send: outbox"}},
}

// combine draws settings until they make a design that loads.
func combine(seed uint64, from ...settings) (spec.Scenario, string) {
	random := rand.New(rand.NewPCG(seed, 1))
	for {
		chosen := map[string][]string{"": {"version: 2", "tasks: 2"}}
		for _, all := range from {
			for _, section := range slices.Sorted(maps.Keys(all)) {
				for _, group := range all[section] {
					if i := random.IntN(len(group) + 2); i < len(group) {
						chosen[section] = append(chosen[section], group[i])
					}
				}
			}
		}
		file := strings.Join(chosen[""], "\n")
		for _, section := range slices.Sorted(maps.Keys(chosen))[1:] {
			file += "\n" + section + ": {" + strings.Join(chosen[section], ", ") + "}"
		}
		if s, err := scenarios.Parse("design.yaml", []byte(file)); err == nil {
			return s, file
		}
	}
}

func TestAFencedTargetSurvivesAnyClient(t *testing.T) {
	t.Parallel()
	for seed := range designCount() {
		s, file := combine(seed, harmless)
		for _, f := range search(t, s, 100).Broken {
			t.Errorf("%s\nbroke %s:\n%s", file, f.Invariant, storyOf(&f))
		}
	}
}

func TestRedlockSurvivesAnyClientThatAllowsForTime(t *testing.T) {
	t.Parallel()
	quorums := settings{
		"coordinator": {{"system: redis, nodes: 3, restart_delay: 30s", "system: redis, nodes: 4, failover: durable"}},
		"target":      {{"placement: remote, fence: own"}},
	}
	clients := maps.Clone(harmless)
	delete(clients, "coordinator")
	var searched uint64
	for seed := uint64(0); searched < designCount()/5; seed++ {
		s, file := combine(seed, quorums, clients)
		if s.Coordinator.Nodes == 0 || s.Targets[0].Fence == "" || s.Client.CountsFrom == spec.FromReply {
			continue
		}
		searched++
		s.Faults = []spec.Fault{{Name: history.ClockSkew, Budget: new(0)}}
		for _, f := range search(t, s, 100).Broken {
			t.Errorf("%s\nbroke %s:\n%s", file, f.Invariant, storyOf(&f))
		}
	}
}

func TestTheFailuresOfAnyClientSurviveBeingSaved(t *testing.T) {
	t.Parallel()
	failures := 0
	for seed := range designCount() / 2 {
		s, file := combine(seed, harmless, harmful)
		for _, f := range search(t, s, 40).Broken {
			failures++
			saved, err := scenarios.Parse("saved.yaml", []byte(designs.File(f.Story)))
			if err != nil {
				t.Fatalf("%s\n%v", file, err)
			}
			again, err := sim.Replay(saved, sim.Options{})
			if err != nil || again.Answer != sim.StillFails || !slices.Equal(again.History.Events, f.History.Events) {
				t.Fatalf("the saved failure of %s is another run: %v\n%s", f.Invariant, err, designs.File(f.Story))
			}
		}
	}
	if failures == 0 {
		t.Error("no design broke, so nothing was saved")
	}
}
