package systems_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/starter"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func parse(keys string) (spec.Scenario, error) {
	return scenarios.Parse("test", []byte("{version: 1, "+keys+"}"))
}

func load(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	s, err := parse(keys)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func search(t *testing.T, s spec.Scenario, runs int64) (*sim.Result, []invariants.Name) {
	t.Helper()
	r, err := sim.Run(t.Context(), s, sim.Options{Runs: runs, NoRemedies: true})
	if err != nil {
		t.Fatal(err)
	}
	var broken []invariants.Name
	for _, f := range r.Broken {
		broken = append(broken, f.Invariant)
	}
	return r, broken
}

func marshal(t *testing.T, s spec.Scenario) string {
	t.Helper()
	data, err := scenarios.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// A pairing holds by default, or else a note says why it cannot.
func TestEveryPairing(t *testing.T) {
	for _, c := range systems.Coordinators() {
		for _, target := range systems.Targets() {
			t.Run(fmt.Sprintf("%s+%s", c.Name, target.Name), func(t *testing.T) {
				s := load(
					t,
					fmt.Sprintf("name: scenario, coordinator: {system: %s}, target: {system: %s}", c.Name, target.Name),
				)
				inGo, err := systems.Default(c.Name, target.Name)
				if err != nil {
					t.Fatal(err)
				}
				if got, want := marshal(t, inGo), marshal(t, s); got != want {
					t.Errorf("Default gives\n%s\nbut a file gives\n%s", got, want)
				}
				content, _, err := starter.For(c.Name, target.Name)
				if err != nil {
					t.Fatal(err)
				}
				started, err := scenarios.Parse("scenario", content)
				if err != nil {
					t.Fatal(err)
				}
				started.About = s.About
				started.Work = s.Work
				started.Version = s.Version
				if got, want := marshal(t, started), marshal(t, s); got != want {
					t.Errorf("the starter gives\n%s\nbut the defaults are\n%s", got, want)
				}

				r, broken := search(t, s, 300)
				if fences := len(systems.Flaws(&s)) == 0; fences != (r.Verdict == sim.Holds) {
					t.Errorf("%s %v %v, with the notes %q", r.Verdict, broken, r.Reasons, systems.Notes(&s))
				}
				if slices.Contains(broken, invariants.NoLostUpdate) || slices.Contains(broken, invariants.Progress) {
					t.Errorf("%v broke, though the version is checked and leases lapse", broken)
				}
			})
		}
	}
}

func TestContradictions(t *testing.T) {
	for _, c := range []struct{ keys, key, says string }{
		{"coordinator: {system: etdc}", "coordinator.system", `did you mean "etcd"`},
		{"coordinator: {system: s3}", "coordinator.system", "only as a target"},
		{"target: {system: redis}", "target.system", "only as a coordinator"},
		{"targets: [{}, {system: gsc}]", "targets[1].system", "gcs"},
		{"coordinator: {token: incr}", "coordinator.token", "name a system"},
		{"coordinator: {system: etcd, token: incr}", "coordinator.token", "use create-revision"},
		{"coordinator: {system: etcd, lock_delay: 5s}", "coordinator.lock_delay", "chubby"},
		{"coordinator: {system: chubby, lock_delay: 2m}", "coordinator.lock_delay", "the most that chubby allows"},
		{"coordinator: {system: kubernetes, clock_rate: 2}", "coordinator.clock_rate", "clock-skew"},
		{"contract: cas, coordinator: {system: etcd}", "coordinator.system", "no grants"},
		{"contract: lock, coordinator: {system: zookeeper}", "contract", "can lapse"},
		{"coordinator: {system: redis}, lease: {reap_every: 5s}", "lease.reap_every", "no sweep"},
		{"coordinator: {system: etcd}, lease: {touch_on_reclaim: true}", "lease.touch_on_reclaim", "writes no record"},
		{"coordinator: {system: sqs}, lease: {ttl: 13h}", "lease.ttl", "at most 12h"},
		{"coordinator: {system: sqs}, groups: [{workers: [A], ttl: 13h}]", "groups[0].ttl", "at most 12h"},
		{"coordinator: {system: zookeeper}, lease: {ttl: 2m, trust_clock: true, margin: 1m}", "lease.margin", "grants only 40s"},
		{"coordinator: {system: redis}, target: {checks: [highest-token]}", "target.checks[0]", "coordinator.token: incr"},
		{"coordinator: {system: dynamodb}, target: {checks: [version, highest-token]}", "target.checks[1]", "UUID"},
		{"coordinator: {system: etcd}, target: {system: s3, checks: [highest-token]}", "target.checks[0]", "guard: adapter"},
		{"target: {system: gcs, placement: colocated}", "target.placement", "cannot see"},
		{"coordinator: {system: sqs}, target: {placement: colocated}", "target.placement", "conditional on a grant"},
		{"coordinator: {system: etcd}, target: {system: postgres, placement: colocated}", "target.placement", "state of etcd"},
		{"target: {system: gcs, etag: content}", "target.etag", "not entity tags"},
		{"target: {system: s3, etag: weak}", "target.etag", "use content or unique"},
		{"target: {guard: subquery}", "target.guard", "system: postgres"},
		{"target: {system: postgres, guard: subquery, checks: [version]}", "target.guard", "add generation"},
		{"target: {system: gcs, require_precondition: true}", "target.require_precondition", "sets no condition"},
		{"contract: cas, target: {system: s3, replicas: 2}", "target.replicas", "one place"},
		{"contract: merge, target: {system: s3}", "target.system", "merges nothing"},
		{"contract: transaction, target: {system: http}", "target.system", "no transactions"},
		{"contract: transaction, transaction: {isolation: read-committed}, target: {system: dynamodb}", "transaction.isolation", "only serializable"},
		{"contract: transaction, transaction: {isolation: repeatable-read}", "transaction.isolation", "target.system: postgres"},
		{"contract: transaction, transaction: {work_inside: true}, target: {system: etcd}", "transaction.work_inside", "one request"},
	} {
		_, err := parse(c.keys)
		if wrong, ok := errors.AsType[*spec.Error](err); !ok || wrong.Key != c.key ||
			!strings.Contains(wrong.Cause, c.says) {
			t.Errorf("{%s}: got %v; want %s: ...%s...", c.keys, err, c.key, c.says)
		}
	}
}

func TestTimingsFollowTheTTL(t *testing.T) {
	const s = time.Second
	for keys, want := range map[string]spec.Lease{
		"coordinator: {system: kubernetes}":                              {TTL: 15 * s, RenewEvery: 2 * s, TrustClock: true, Margin: 5 * s},
		"coordinator: {system: kubernetes}, lease: {ttl: 1m}":            {TTL: 60 * s, RenewEvery: 8 * s, TrustClock: true, Margin: 20 * s},
		"coordinator: {system: etcd}":                                    {TTL: 60 * s, RenewEvery: 20 * s},
		"lease: {ttl: 6s}, coordinator: {system: etcd}":                  {TTL: 6 * s, RenewEvery: 2 * s},
		"coordinator: {system: etcd}, lease: {renew_every: 0s}":          {TTL: 60 * s},
		"coordinator: {system: zookeeper}, lease: {ttl: 10m}":            {TTL: 600 * s, RenewEvery: 13333 * time.Millisecond},
		"coordinator: {system: dynamodb}":                                {TTL: 20 * s, RenewEvery: 5 * s},
		"coordinator: {system: kubernetes}, lease: {trust_clock: false}": {TTL: 15 * s, RenewEvery: 2 * s},
	} {
		scenario := load(t, keys)
		if want.Owner = spec.OwnerTask; scenario.Lease != want {
			t.Errorf("{%s}: got %+v, want %+v", keys, scenario.Lease, want)
		}
		again, err := scenarios.Parse("test", []byte(marshal(t, scenario)))
		if err != nil || again.Lease != want {
			t.Errorf("{%s}: written and read back, got %+v, %v", keys, again.Lease, err)
		}
	}
}

func TestNotes(t *testing.T) {
	for keys, want := range map[string]string{
		"coordinator: {system: etcd}, lease: {ttl: 500ms}":                "A ttl of 500ms becomes 2s",
		"coordinator: {system: zookeeper}, lease: {ttl: 1m}":              "becomes 40s",
		"coordinator: {system: zookeeper, token: sequence}":               "starts again",
		"coordinator: {system: redis, token: incr}":                       "issued again",
		"coordinator: {system: sqs}, target: {checks: []}":                "Nothing stops",
		"target: {system: postgres, guard: subquery}":                     "Read Committed",
		"contract: cas, target: {system: dynamodb, replicas: 2}":          "last writer wins",
		"contract: cas, target: {system: http, etag: weak}":               "never matches",
		"coordinator: {system: etcd}, target: {system: s3, etag: unique}": "first writes its token under a precondition",

		"coordinator: {system: kubernetes}":                                       "only from 1.35",
		"coordinator: {system: kubernetes}, invariants: {also: [exclusive-work]}": "steps down 12s after",
		"coordinator: {system: kubernetes}, lease: {trust_clock: false}":          "not client-go's elector",
		"coordinator: {system: redis, token: incr}, tasks: 1":                     "one script",
		"coordinator: {system: redis, failover: durable}":                         "appendfsync always",
		"coordinator: {system: postgres}":                                         "synchronous replication",
		"coordinator: {system: postgres, failover: lossy}":                        "clock_timestamp()",
		"coordinator: {system: postgres}, contract: lock":                         "over two hours",
		"coordinator: {system: postgres, token: none}, contract: lock":            "on one connection stack",
		"coordinator: {system: dynamodb}, target: {system: dynamodb}":             "one ownerName",
		"target: {system: dynamodb}":                                              "have no transactions",
		"contract: cas, target: {system: dynamodb}":                               "ConsistentRead",
		"coordinator: {system: sqs}, lease: {renew_every: 10s}":                   "after 12h",
		"coordinator: {system: etcd}":                                             "after a failed Unlock",
		"coordinator: {system: etcd}, lease: {trust_clock: true}":                 "Session.Done()",
		"target: {system: etcd, placement: remote}":                               "pad it",
		"coordinator: {system: zookeeper}":                                        "becomes 10s",
		"coordinator: {system: zookeeper}, lease: {trust_clock: true}":            "says Expired",
		"contract: cas, target: {system: http}":                                   "guard: check-then-act",
		"contract: cas, target: {system: s3}":                                     "require_precondition",
		"contract: cas, target: {system: gcs}":                                    "A GET cannot",
	} {
		s := load(t, keys)
		if notes := systems.Notes(&s); !strings.Contains(strings.Join(notes, " "), want) {
			t.Errorf("{%s}: the notes %q lack %q", keys, notes, want)
		}
	}
}

func TestDocsCarryTheMarks(t *testing.T) {
	page, err := os.ReadFile("../../docs/systems.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range append(systems.Coordinators(), systems.Targets()...) {
		if row := fmt.Sprintf("| `%s` | %s |", s.Name, s.Mark()); s.Name != spec.Generic &&
			!strings.Contains(string(page), row) {
			t.Errorf("docs/systems.md lacks the row %s", row)
		}
	}
}
