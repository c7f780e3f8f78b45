package programs

import (
	"slices"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// The two are judged by different code: a design's grants are recorded, and a program's are inferred from its requests.
func TestAProgramAndItsDesignBreakTheSameInvariants(t *testing.T) {
	const (
		redisLock = "coordinator: {system: redis, failover: durable}\n"
		ownFence  = "target: {checks: [], fence: own}\n"
		redlock   = `LOCK: true, CHECK: fence, LOCKS: "${a.addr} ${b.addr} ${c.addr}"`
		restarts  = "[{name: failover, rate: 0.2, size: 0s}]"
		jobTable  = "jobs: shared\ncoordinator: {system: postgres}\ntarget: {system: postgres, checks: "
		charges   = "}\neffects: {send: before-commit, "
	)
	onEveryPush := []string{"a lock alone", "a fence of its own", "Redlock"}
	single := []invariants.Name{invariants.SingleWriter}
	twice := []invariants.Name{invariants.AtMostOnce}
	for _, same := range []struct {
		name                string
		stack               stack
		env, design, faults string
		breaks              []invariants.Name
	}{
		{
			"a lock alone", embeddedRedis, "LOCK: true",
			redisLock + "target: {checks: []}", tableFaults, []invariants.Name{lost, stale},
		},
		{"a version check", embeddedRedis, "LOCK: true, CHECK: version", redisLock, tableFaults, []invariants.Name{stale}},
		{"a fence of its own", embeddedRedis, "LOCK: true, CHECK: fence", redisLock + ownFence, tableFaults, nil},
		{
			"a blind release", embeddedRedis, "LOCK: true, CHECK: fence, RELEASE: delete",
			redisLock + ownFence + "lease: {release: blind}", "[lease-expiry]", single,
		},
		{"Redlock", quorumOf("empty"), redlock, ownFence + "coordinator: {system: redis, nodes: 3}", restarts, single},
		{
			"durable Redlock", quorumOf("durable"), redlock,
			ownFence + "coordinator: {system: redis, nodes: 3, failover: durable}", restarts, nil,
		},
		{"jobs", jobs, "FINISH: attempt, KEY: job", jobTable + "[version, owner]" + charges + "keyed_by: job}", tableFaults, nil},
		{
			"a key for each attempt", jobs, "FINISH: attempt, KEY: attempt",
			jobTable + "[version, owner]" + charges + "keyed_by: attempt}", tableFaults, twice,
		},
	} {
		if !*long && !slices.Contains(onEveryPush, same.name) {
			continue
		}
		t.Run(same.name, func(t *testing.T) {
			t.Parallel()
			program := expect(t, same.stack.scenario(t, same.env, same.faults), same.breaks...)

			design := search(t, designOf(t, same.design+"\nfaults: "+same.faults), sim.Options{Runs: 1000, NoRemedies: true})
			onlyOfDesigns := func(n invariants.Name) bool { return !slices.Contains(program.Checked, n) }
			inBoth := slices.DeleteFunc(broken(design), onlyOfDesigns)
			if !slices.Equal(inBoth, broken(program)) || design.Verdict == sim.Inconclusive {
				t.Errorf("the program breaks %v, and the design:\n%s", broken(program), report(design))
			}
		})
	}
}

func designOf(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("design.yaml", []byte("version: 2\n"+keys))
	if err != nil {
		t.Fatal(err)
	}
	return s
}
