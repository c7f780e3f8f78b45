package programs

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func redisLock(t *testing.T, form, server, more string) spec.Scenario {
	return load(t, fmt.Sprintf(`servers: {store: {system: redis, locks: "lock:*", records: "counter:*", %s}}
programs:
  - {name: worker, count: 2, go: ./redis-locks, args: [%s], env: {STORE: "${store.addr}"}, says: {holds: holds, done: done}}
promises: {honest_lock: true, no_silent_gap: true}
%s`, server, form, more))
}

func TestWhoHoldsEachFormOfRedisLock(t *testing.T) {
	const owner = "holder_field: owner"
	for _, c := range []struct {
		form, server string
		verdict      sim.Verdict
		says         string
	}{
		{"plain", "", sim.Holds, ""},
		{"swapped", "", sim.Holds, ""},
		{"helped", "", sim.Holds, ""},
		{"repaired", "", sim.Holds, ""},
		{"counted", "", sim.Holds, ""},
		{"waiters", owner, sim.Holds, ""},
		{"blanked", owner, sim.Holds, ""},
		{"constant", "", sim.Broken, "worker-2 overwrote it"},
		{"renamed", "", sim.Broken, "worker-2 overwrote it"},
		{"stolen", "", sim.Broken, "worker-2 overwrote it"},
		{"stolen", owner, sim.Broken, "worker-2 overwrote it"},
		{"waiters", "", sim.Inconclusive, "give the server a holder_field"},
		{"blanked", "", sim.Inconclusive, "give the server a holder_field"},
		{"waiters", "holder_field: ownr", sim.Inconclusive, "looks like a lock"},
	} {
		t.Run(c.form+" "+c.server, func(t *testing.T) {
			r := search(t, redisLock(t, c.form, c.server, "script: []"), sim.Options{NoRemedies: true})
			if r.Verdict != c.verdict || !strings.Contains(report(r), c.says) {
				t.Error(report(r))
			}
		})
	}
}

func TestAFailoverThatLosesOnlyARenewalLeavesTheLockWithItsHolder(t *testing.T) {
	const failover = `script:
  - with worker-1 before "renewal lock:7", that service, losing its latest writes, fails over and is away for 0s (time 2)
`
	s := redisLock(t, "plain", "failover: lossy", failover)
	expect(t, s)
	expect(t, redisLock(t, "counted", "failover: lossy", failover))
	h := replayed(t, s, "")
	isLoss := func(text string) bool { return strings.Contains(text, "loses the latest change to worker-1's lock") }
	isGone := func(e history.Event) bool { return e.Kind == history.Forgotten }
	if !slices.ContainsFunc(h.Setup.Texts, isLoss) || slices.ContainsFunc(h.Events, isGone) {
		t.Error(strings.Join(h.Setup.Texts, "\n"))
	}

	s = redisLock(t, "plain", "failover: lossy", failover+`  - stall worker-1 before "renewal lock:7" for 7.5s (time 3)`)
	r := search(t, s, sim.Options{NoRemedies: true})
	if !slices.Contains(broken(r), invariants.SingleWriter) || !strings.Contains(report(r), "store lost its renewal") {
		t.Error(report(r))
	}
}

func TestAChangeOfALocksValueDoesNotMakeUpForALostRenewal(t *testing.T) {
	const failover = `script:
  - with worker-1 before "GET", that service, losing its latest writes, fails over and is away for 0s
`
	expect(t, redisLock(t, "nested", "failover: lossy", "script: []"))
	r := search(t, redisLock(t, "nested", "failover: lossy", failover), sim.Options{NoRemedies: true})
	if !slices.Contains(broken(r), invariants.SingleWriter) || !strings.Contains(report(r), "store lost its renewal") {
		t.Error(report(r))
	}
}

func TestAQuorumLastsAsLongAsItsLatestMajority(t *testing.T) {
	s := redisLock(t, "retaken", "", "script: []")
	s.Programs[0].Count = 1
	for _, name := range []string{"second", "third"} {
		s.Servers = append(s.Servers, spec.Server{Name: name, System: spec.RedisServer, Locks: s.Servers[0].Locks})
	}
	h := replayed(t, s, "")
	i := slices.IndexFunc(h.Events, func(e history.Event) bool { return e.Kind == history.Renewed })
	if i < 0 || h.Events[i].Until < 19*time.Second {
		t.Error(strings.Join(h.Setup.Texts, "\n"))
	}
}

func TestALeaseThatAnotherEndsIsBlamedThoughNobodyTakesIt(t *testing.T) {
	for _, behaviour := range []string{"shortens", "ends"} {
		s := postgresFeatures(t, behaviour, "script: []")
		s.Servers[0].Leases = "SELECT id, token FROM leases WHERE expires_at > now()"
		expect(t, s, invariants.SingleWriter)
	}
}
