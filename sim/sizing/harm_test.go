package sizing

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

func mustSimulate(t *testing.T, q Question, d Durations, how Simulation) *Harm {
	t.Helper()
	r := mustJudge(t, q, d)
	if err := r.Simulate(t.Context(), how); err != nil {
		t.Fatal(err)
	}
	return r.Harm
}

// TestTheSimulationMatchesKnownChances ties the simulator and the calculation together, which share no code.
func TestTheSimulationMatchesKnownChances(t *testing.T) {
	for i, c := range knownChances {
		if strings.Contains(c.name, "just fits") || strings.Contains(c.name, "under a reaper") {
			continue // the network's latency tips the first kind, and constant tasks fall in step with the reaper
		}
		c.q.TTL = 30 * s
		scenario, _ := mustJudge(t, c.q, Durations{Dist: &c.dist}).workload(nil)
		d := DesignHarm{Spec: scenario}
		runs := 2000
		if i >= 7 {
			runs = 300 // the later chances are larger, and easier to tell apart
		}
		if err := d.run(t.Context(), runs, ""); err != nil {
			t.Fatal(err)
		}
		n := float64(d.Grants)
		near(t, c.name, float64(d.Expiries)/n, c.want, 3.5*math.Sqrt(c.want*(1-c.want)/n))
	}
}

func TestAFenceChangesTheHarmAndNotTheRate(t *testing.T) {
	work := dist.Exponential(10 * s)
	harm := mustSimulate(t, Question{TTL: 20 * s}, Durations{Dist: &work}, Simulation{Runs: 500})
	none, version, fence := harm.Designs[0], harm.Designs[1], harm.Designs[2]
	if none.LostUpdates.Count == 0 || none.StaleWrites.Count != none.Expiries {
		t.Errorf(
			"with no check every expiry is a stale write, and some lose updates: %+v, %+v of %d",
			none.LostUpdates,
			none.StaleWrites,
			none.Expiries,
		)
	}
	if version.LostUpdates.Count != 0 || version.StaleWrites.Count == 0 || version.StaleWrites.Count >= version.Expiries {
		t.Errorf(
			"a version check stops lost updates and only some stale writes: %+v, %+v",
			version.LostUpdates,
			version.StaleWrites,
		)
	}
	if fence.LostUpdates != (Damage{}) || fence.StaleWrites != (Damage{}) {
		t.Errorf("a fence stops both: %+v, %+v", fence.LostUpdates, fence.StaleWrites)
	}
	for _, d := range harm.Designs {
		near(t, d.Name, float64(d.Expiries)/float64(d.Grants), math.Exp(-2), 0.02)
		for name, damage := range map[invariants.Name]Damage{invariants.NoLostUpdate: d.LostUpdates, invariants.NoStaleApply: d.StaleWrites} {
			if damage.Count == 0 {
				continue
			}
			run, err := sim.Replay(d.Spec, sim.Options{Seed: damage.Seed})
			if err != nil ||
				!slices.ContainsFunc(run.Broken, func(v invariants.Violation) bool { return v.Invariant == name }) {
				t.Errorf("%s: seed %s does not break %s: %v", d.Name, damage.Seed, name, err)
			}
		}
	}
}

func TestATeamsScenario(t *testing.T) {
	own := spec.Default(spec.Leased, spec.Remote)
	own.Lease.TTL, own.Lease.ReapEvery, own.Targets[0] = 45*s, s, own.Targets[0].Checking()
	q, err := Question{ReapEvery: 2 * s}.Within(own)
	if err != nil || q.TTL != 45*s || q.ReapEvery != 2*s {
		t.Fatalf("got %+v, %v", q, err)
	}
	d := Durations{Exact: slices.Repeat([]time.Duration{s}, 8), Ranges: []Range{{10 * s, Unbounded, 2}}}
	harm := mustSimulate(t, q, d, Simulation{Scenario: &own, Runs: 50})
	if written, fence := harm.Designs[0], harm.Designs[3]; written.Name != "as written" || written.LostUpdates.Count == 0 ||
		fence.Expiries == 0 ||
		fence.StaleWrites.Count > 0 {
		t.Errorf("as written: %+v; fence: %+v of %d", written.LostUpdates, fence.StaleWrites, fence.Expiries)
	}
	if _, err := (Question{}).Within(spec.Default(spec.CAS, spec.Colocated)); err == nil {
		t.Error("a contract with no lease was accepted")
	}
}

func TestRunsWithoutAnExpirySaySo(t *testing.T) {
	harm := mustSimulate(t, Question{TTL: 30 * s}, samples(0, 10), Simulation{Runs: 5})
	if harm.Designs[0].Grants != 30 || !strings.Contains(strings.Join(harm.Notes, " "), "say nothing about the checks") {
		t.Errorf("%d grants, and the notes %q", harm.Designs[0].Grants, harm.Notes)
	}
}
