package promises_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

func run(t *testing.T, text string, o sim.Options) *sim.Result {
	t.Helper()
	size := "workers: 3\ntasks: 2\n"
	if o.Search == sim.Exhaustive {
		size = "workers: 2\ntasks: 1\n"
	}
	return runFile(t, "version: 2\n"+size+text, o)
}

func runFile(t *testing.T, file string, o sim.Options) *sim.Result {
	t.Helper()
	s, err := scenarios.Parse("test.yaml", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	o.NoRemedies = true
	r, err := sim.Run(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

const renewed = "lease: {ttl: 30s, renew_every: 5s, trust_clock: true, margin: 2s}\n"

func TestARenewedLeaseKeepsEveryPromise(t *testing.T) {
	r := run(t, renewed+`faults: all
promises: {honest_lock: true, no_silent_gap: true, max_orphan: 31s, max_overlap: 30s, max_vacancy: 2m, max_idle: 10m,
  max_waiter_requests: 20, no_needless_loss: true}`, sim.Options{Runs: 1000})
	if r.Verdict != sim.Holds {
		t.Fatalf("%s: %+v %v", r.Verdict, whys(r), r.Reasons)
	}
}

func whys(r *sim.Result) (list []string) {
	for _, f := range r.Broken {
		list = append(list, f.Why+" "+strings.Join(scriptOf(f), "; "))
	}
	return list
}

func scriptOf(f sim.Failure) (steps []string) {
	for _, step := range f.Story.Script {
		steps = append(steps, string(step))
	}
	return steps
}

func TestADesignBreaksItsPromise(t *testing.T) {
	for want, text := range map[invariants.Name]string{
		spec.NoSilentGap:    "lease: {ttl: 5s}\nwork: {duration: 20s}\nfaults: []\npromises: {no_silent_gap: true}",
		spec.NoNeedlessLoss: "lease: {ttl: 5s}\nwork: {duration: 20s}\nfaults: []\npromises: {no_needless_loss: true}",
		spec.BoundedOverlap: "lease: {ttl: 5s}\nwork: {duration: 20s}\nfaults: []\npromises: {max_overlap: 0s}",
		spec.NoOrphanGrant:  "contract: lock\nfaults: [response-loss, crash]\npromises: {max_orphan: 1ms}",
		spec.BoundedVacancy: "lease: {ttl: 10m}\nfaults: [crash]\npromises: {max_vacancy: 1m}",
		spec.BoundedIdle:    "lease: {ttl: 10m}\nfaults: [crash]\npromises: {max_idle: 5m}",
		spec.BoundedPolling: "retry: {attempts: 9, backoff: 0s}\nwork: {duration: 1ms}\npromises: {max_waiter_requests: 1}",
	} {
		r := run(t, text, sim.Options{Runs: 200})
		if !slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == want }) {
			t.Errorf("%s held: %v", want, whys(r))
		}
	}
}

func TestALockThatIsNeverFreedBreaksItsBounds(t *testing.T) {
	r := run(t, "contract: lock\nfaults: [crash]\ninvariants: {except: [progress]}\npromises: {max_vacancy: 1h, max_idle: 1h}",
		sim.Options{Runs: 50})
	if len(r.Broken) != 2 {
		t.Error(r.Verdict, whys(r))
	}
}

func TestTasksThatNeverShareALockShowNothingOfOverlap(t *testing.T) {
	r := runFile(t, "version: 2\nworkers: 1\npromises: {max_overlap: 1s}", sim.Options{Runs: 50})
	if r.Verdict != sim.Inconclusive {
		t.Error(r.Verdict)
	}
}

func TestAWorkerThatIsMisledBreaksHonestLock(t *testing.T) {
	for _, text := range []string{
		"lease: {renew_every: 10s, renewal: blind}\nwork: {duration: 60s}\nfaults: [lease-expiry]",
		"coordinator: {system: etcd}\nwork: {duration: 100s}\nclient: {on_lapse_in_queue: work-on}\nfaults: [partition]",
	} {
		r := run(t, text+"\npromises: {honest_lock: true}", sim.Options{Runs: 200})
		if !slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == spec.HonestLock }) {
			t.Errorf("%s\nbroke only %v", text, whys(r))
		}
	}
}

func TestALeaseThatATaskSharesWithItsProcessIsHonest(t *testing.T) {
	const file = "version: 2\ntasks_at_once: 2\nlease: {owner: process}\npromises: {honest_lock: true}"
	r := runFile(t, file, sim.Options{Runs: 300})
	blamed := slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == spec.HonestLock })
	if blamed || r.Coverage.Evaluated[spec.HonestLock] == 0 {
		t.Error(r.Verdict, whys(r))
	}
}

func TestALockThatNobodyWantsIsNotVacant(t *testing.T) {
	const file = "version: 2\nworkers: 1\ntasks: 1\nfaults: [{name: partition, size: 90s}]\npromises: {max_vacancy: 1m}"
	if r := runFile(t, file, sim.Options{Runs: 200}); r.Verdict != sim.Holds {
		t.Error(r.Verdict, whys(r))
	}
}

func TestAnExhaustiveSearchJudgesPromises(t *testing.T) {
	for bound, want := range map[string]sim.Verdict{"1m": sim.Broken, "1h": sim.Holds} {
		text := "lease: {ttl: 10m}\nfaults: [crash]\npromises: {max_vacancy: " + bound + "}"
		if r := run(t, text, sim.Options{Search: sim.Exhaustive, Runs: 50}); r.Verdict != want {
			t.Error(bound, r.Verdict, r.Reasons)
		}
	}
}

func TestPromisesThatCouldJudgeNothingAreRefused(t *testing.T) {
	const program = "version: 2\nprograms: [{name: p, go: ./p%s}]\n"
	for text, want := range map[string]string{
		"version: 1\npromises: {honest_lock: true}":                                `needs "version: 2"`,
		"version: 2\ncontract: cas\npromises: {honest_lock: true}":                 "needs contract: lease",
		"version: 2\nexpect: {breaks: [honest-lock]}":                              "only with promises.honest_lock",
		strings.Replace(program, "%s", "", 1) + "promises: {max_overlap: 1s}":      "give one says.holds",
		strings.Replace(program, "%s", "", 1) + "promises: {max_idle: 5m}":         "raise duration",
		strings.Replace(program, "%s", ", says: {holds: got}", 1):                  "no effect without promises",
		strings.Replace(program, "%s", ", says: {lost: x}", 1) + "promises: {}":    "give holds as well",
		"version: 2\npromises: {max_waiter_requests: 0}":                           "out of range",
		"version: 2\npromises: {max_idle: 1s}\ninvariants: {except: bounded-idle}": "invariants.except",
	} {
		if _, err := scenarios.Parse("test.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, and not %q", text, err, want)
		}
	}
}
