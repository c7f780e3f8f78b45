package programs

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

func leader(t *testing.T, flaw string) spec.Scenario {
	return load(t, fmt.Sprintf(`
servers: {redis: {system: redis, failover: durable, locks: ["lock:*"]}}
programs:
  - name: p
    count: 2
    go: ./leader
    env: {ADDR: "${redis.addr}", FLAW: %q}
    says: {holds: "holds *", renewed: "renewed *", lost: "lost *", done: "done with *"}
promises:
  honest_lock: true
  no_silent_gap: true
  no_needless_loss: true
  max_orphan: 4s
  max_overlap: 2s
  max_vacancy: 15s
  max_idle: 1m
  max_waiter_requests: 15
`, flaw))
}

func TestACorrectLockKeepsEveryPromise(t *testing.T) {
	r := search(t, leader(t, "none"), sim.Options{Runs: *holdsFor, NoRemedies: true})
	if r.Verdict != sim.Holds || len(r.Checked) != 9 {
		t.Fatal(report(r))
	}
}

func TestEachBrokenPromiseIsSoonFound(t *testing.T) {
	for flaw, want := range map[string]invariants.Name{
		"takes an error for a grant": spec.HonestLock,
		"recreates":                  spec.NoSilentGap,
		"never releases":             spec.NoOrphanGrant,
		"sets the expiry apart":      spec.NoOrphanGrant,
		"outstays":                   spec.BoundedOverlap,
		"spins":                      spec.BoundedPolling,
	} {
		t.Run(flaw, func(t *testing.T) {
			s := leader(t, flaw)
			s.Invariants.Except = []invariants.Name{invariants.SingleWriter}
			s.Promises = only(s.Promises, want)
			r := search(t, s, sim.Options{FailFast: true, NoRemedies: true})
			if !slices.Equal(broken(r), []invariants.Name{want}) || r.Runs+r.Aimed.Runs > 100 || r.Broken[0].Steps > 15 {
				t.Fatal(report(r))
			}
			t.Log("\n" + report(r))
		})
	}
}

func only(all spec.Promises, name invariants.Name) spec.Promises {
	return map[invariants.Name]spec.Promises{
		spec.HonestLock:     {HonestLock: true},
		spec.NoSilentGap:    {NoSilentGap: true},
		spec.NoOrphanGrant:  {MaxOrphan: all.MaxOrphan},
		spec.BoundedOverlap: {MaxOverlap: all.MaxOverlap},
		spec.BoundedPolling: {MaxWaiterRequests: all.MaxWaiterRequests},
	}[name]
}

func TestASlowLinkShowsARenewalThatLeavesNoMargin(t *testing.T) {
	s := leader(t, "renews too late")
	s.Promises = spec.Promises{NoNeedlessLoss: true}
	r := search(t, s, sim.Options{FailFast: true, NoRemedies: true})
	if !slices.Equal(broken(r), []invariants.Name{spec.NoNeedlessLoss}) || !hasOneStep(r, "slow p-") {
		t.Fatal(report(r))
	}
	expect(t, r.Broken[0].Story, spec.NoNeedlessLoss)
}

func hasOneStep(r *sim.Result, begins string) bool {
	script := r.Broken[0].Story.Script
	return len(script) == 1 && strings.HasPrefix(string(script[0]), begins)
}

func TestAStoryHasThePlainestFaultThatWillDo(t *testing.T) {
	s := leader(t, "sets the expiry apart")
	s.Promises = spec.Promises{MaxVacancy: s.Promises.MaxVacancy}
	for _, seed := range []string{"1", "2"} {
		r := search(t, s, sim.Options{Seed: seed, FailFast: true, NoRemedies: true})
		if r.Verdict != sim.Broken || !hasOneStep(r, "crash p-") || strings.Contains(report(r), "SIGTERM and") {
			t.Fatal(report(r))
		}
	}
}

func TestALockThatIsNeverFreedStopsAllWork(t *testing.T) {
	s := leader(t, "sets the expiry apart")
	s.Promises = spec.Promises{MaxVacancy: s.Promises.MaxVacancy, MaxIdle: s.Promises.MaxIdle}
	s.Script = []spec.Step{`crash p-1 before "renewal lock:leader" and restart it after 1s`}
	if r := expect(t, s, spec.BoundedVacancy, spec.BoundedIdle); !strings.Contains(r.Broken[0].Why, "stands and never expires") {
		t.Error(r.Broken[0].Why)
	}
}

func TestLinesThatAreNeverPrintedBlameNobody(t *testing.T) {
	s := leader(t, "none")
	s.Programs[0].Says.Done = []string{"finished *"}
	r := search(t, s, sim.Options{Runs: 2, NoRemedies: true})
	if r.Verdict != sim.Inconclusive || !strings.Contains(report(r), "says.done of p") {
		t.Fatal(report(r))
	}
	if one, err := sim.Replay(s, sim.Options{AllowCommands: true, Seed: "1"}); err != nil || one.Verdict != sim.Inconclusive {
		t.Errorf("a replay gives %v, %v", one, err)
	}
}
