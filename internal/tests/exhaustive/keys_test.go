package exhaustive

import (
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

func parseVersion2(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	return parseKeys(t, "version: 2, workers: 2, tasks: 1, "+keys)
}

// Each row breaks in the untimed model and with timers, and is proved by its states once it is repaired.
func TestAKeyBreaksInItsOwnWay(t *testing.T) {
	const (
		redlock = "target: {fence: own}, coordinator: {system: redis, "
		lock    = "contract: lock, "
		beats   = "lease: {renew_every: 10s}, "
		works   = "invariants: {also: [exclusive-work]}, faults: [], "
	)
	for _, c := range []struct {
		name      string
		invariant invariants.Name
		// design has a ? where it has the mistake, or else the repair.
		design, mistake, repair string
	}{
		{"a node forgets", invariants.SingleWriter, redlock + "nodes: 3, failover: ?}, faults: [failover]", "lossy", "durable"},
		{
			"a node is back too soon", invariants.SingleWriter,
			redlock + "nodes: 5, restart_delay: ?}, faults: [failover]", "1s", "30s",
		},
		{
			"two of four nodes forget", invariants.SingleWriter,
			redlock + "nodes: 4}, faults: [{name: failover, rate: 0.3, budget: ?}]", "4", "1",
		},
		{"a node's clock is off", invariants.SingleWriter, redlock + "nodes: 3}, faults: [?]", "clock-skew", "lease-expiry"},
		{
			"the nodes' clocks are fast", invariants.SingleWriter,
			redlock + "nodes: 3, clock_rate: ?}, work: {duration: 29s}, faults: []", "1.2", "1.005",
		},
		{
			"a failed try releases another's keys", invariants.SingleWriter,
			redlock + "nodes: 3}, lease: {release: ?}, faults: []", "blind", "checked",
		},
		{
			"a renewal extends a later grant", invariants.SingleWriter,
			"lease: {renew_every: 10s, renewal: ?}, faults: [lease-expiry]", "blind", "checked",
		},
		{"a key gets no expiry", invariants.Progress, "lease: {set_ttl: after-claim}, faults: [?]", "crash", "stall"},
		{
			"a claim is given up", invariants.Progress,
			lock + "client: {on_claim_timeout: give-up}, faults: [?]", "response-loss", "duplicate",
		},
		{
			"a release is given up", invariants.Progress,
			lock + "client: {on_release_timeout: give-up}, faults: [?]", "partition", "response-loss",
		},
		{
			"a session outlives its release", invariants.Progress,
			beats + "client: {on_release_timeout: ?}, faults: [partition]", "keep-renewing", "give-up",
		},
		{
			"a commit is resent", invariants.AtMostOnce,
			"client: {on_commit_timeout: resend}, target: {checks: [?]}, faults: [delay]", "generation", "generation, version",
		},
		{
			"a holder claims again", invariants.NoLostUpdate,
			beats + "client: {on_failed_renewal: ?}, target: {checks: [generation]}, faults: [lease-expiry]",
			"claim-again", "stop",
		},
		{
			"a cancelled task releases at once", invariants.ExclusiveWork,
			works + beats + "cancel: {rate: 0.5, release: ?}", "at-once", "after-stop",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := parseVersion2(t, strings.Replace(c.design, "?", c.mistake, 1))
			r := search(t, s, sim.Options{Search: sim.Exhaustive})
			if !breaks(r, c.invariant) || r.States == 0 {
				t.Errorf("%s did not break in %d states: %s %v", c.invariant, r.States, r.Verdict, r.Reasons)
			}
			mustReplay(t, s, sim.Parts{}, r)
			r = search(t, parseVersion2(t, strings.Replace(c.design, "?", c.repair, 1)), sim.Options{Search: sim.Exhaustive})
			if r.Verdict != sim.Holds || r.States == 0 {
				t.Errorf("repaired, it is %s in %d states: %v", r.Verdict, r.States, r.Reasons)
			}
		})
	}
}

func TestADesignThatIsSafeByItsTimingIsSearchedByReplay(t *testing.T) {
	s := parseVersion2(t, "lease: {judged_by: claimant}, work: {duration: 1s}, "+
		"invariants: {also: [exclusive-work]}, faults: []")
	r := search(t, s, sim.Options{Search: sim.Exhaustive, Runs: 100})
	saysWhy := strings.Contains(strings.Join(r.Notes, ";"), "exclusive-work can break")
	if r.Verdict != sim.Holds || !saysWhy || !strings.Contains(strings.Join(r.Bounds, ";"), "by replay") {
		t.Errorf("it is %s within %q, with the notes %q", r.Verdict, r.Bounds, r.Notes)
	}
}

// A design can be searched in both ways, so the seed of a placement must not be read as a path through its states.
func TestThePlacementsOfADesignWithStatesReplay(t *testing.T) {
	s := parseVersion2(t, "faults: []")
	told, err := sim.Replay(s, sim.Options{Seed: "path:1.0"})
	if err != nil || told.Verdict != sim.Holds {
		t.Fatalf("the placement with no step gave %v, %+v", err, told)
	}
	if _, err = sim.Replay(s, sim.Options{Seed: "path:1.0.1"}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("half a placement gave %v", err)
	}
}

func TestASightThatTakesTimeDoesNotSpoilAProof(t *testing.T) {
	for faults, want := range map[string]sim.Verdict{"lease-expiry": sim.Holds, "": sim.Inconclusive} {
		s := parseVersion2(t, "work: {duration: 1s}, expect: {sees: [two-believers]}, faults: ["+faults+"]")
		if r := search(t, s, sim.Options{Search: sim.Exhaustive}); r.Verdict != want || r.States == 0 {
			t.Errorf("under [%s] it is %s in %d states: %v", faults, r.Verdict, r.States, r.Reasons)
		}
	}
}
