package systems_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// Whatever else a design sets, it survives being saved, its runs end, and a
// coordinator that forgets nothing never makes two grants or strands a claim.
func TestMixedDesigns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	one := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rarely := func(choices ...string) string { return one("", "", one(choices...)) }
	keys := func(list ...string) string {
		return strings.Join(slices.DeleteFunc(list, func(key string) bool { return key == "" }), ", ")
	}
	for valid := 0; valid < 150; {
		c, target := systems.Coordinators()[1+random.IntN(len(systems.Coordinators())-1)], systems.Targets()[random.IntN(len(systems.Targets()))]
		tokens := systems.Tokens(c.Name)
		text := keys(
			fmt.Sprintf(
				"coordinator: {%s}",
				keys(
					"system: "+string(c.Name),
					"token: "+string(tokens[random.IntN(len(tokens))]),
					rarely(
						"failover: lossy",
						"failover: durable",
					),
					rarely("clock_rate: 0.5", "clock_rate: 3", "lock_delay: 1m", "lock_delay: 1s"),
				),
			),
			fmt.Sprintf(
				"target: {%s}",
				keys(
					"system: "+string(target.Name),
					rarely("placement: remote", "placement: colocated"),
					rarely(
						"checks: []",
						"checks: [version]",
					),
					rarely("guard: adapter", "guard: subquery", "guard: check-then-act", "replicas: 2", "etag: unique"),
				),
			),
			one("contract: lock", fmt.Sprintf("lease: {%s}", keys(
				one("ttl: 100ms", "ttl: 1s", "ttl: 7s", "ttl: 10m"),
				rarely(
					"renew_every: 0s",
					"renew_every: 3s",
				),
				rarely("trust_clock: true", "trust_clock: false", "reap_every: 5s"),
			))),
			rarely(
				"tasks_at_once: 2",
				"workers: 1",
				"groups: [{workers: [A], contract: cas}]",
				"groups: [{workers: [A], ttl: 3s}]",
				"read: with-claim",
				"cancel: {rate: 0.3}",
			),
			rarely("resources: [{name: r, count: 3, generation: 7, highest_token: 7}]", "retry: {when_stale: true}"),
		)
		s, err := parse(text)
		if err != nil {
			continue
		}
		valid++
		r, broken := search(t, s, 40)
		again, err := scenarios.Parse("test", []byte(marshal(t, s)))
		if err != nil {
			t.Fatalf("{%s}: %v", text, err)
		}
		if again.Coordinator != s.Coordinator || again.Lease != s.Lease ||
			fmt.Sprint(again.Targets) != fmt.Sprint(s.Targets) {
			t.Errorf("{%s} was saved as another design:\n%s", text, marshal(t, s))
		}
		neverFreed := s.Contract == spec.Lock && c.Name != "postgres"
		if r.Unfinished > 0 || slices.Contains(broken, invariants.Progress) && !neverFreed ||
			slices.Contains(broken, invariants.SingleWriter) && s.Coordinator.Failover == spec.Durable {
			t.Errorf("{%s}: %d runs were cut off, and %v broke", text, r.Unfinished, broken)
		}
	}
}
