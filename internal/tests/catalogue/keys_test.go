package catalogue

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// parse reads a design of version 2.
func parse(t *testing.T, design string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("design.yaml", []byte("version: 2\n"+design))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func failure(t *testing.T, r *sim.Result, name invariants.Name) *sim.Failure {
	t.Helper()
	i := slices.IndexFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == name })
	if i < 0 {
		t.Fatalf("%s did not break: %s %v", name, r.Verdict, r.Reasons)
	}
	return &r.Broken[i]
}

func storyOf(f *sim.Failure) string {
	var b strings.Builder
	for _, line := range narrate.Story(f.History, f.Event) {
		b.WriteString(line.Text + "\n")
	}
	return b.String() + f.Why
}

// mechanisms has, for built-in scenarios, what the shrunk story of an invariant must say in order, and the remedy that
// must be found to repair it, if there is one.
var mechanisms = []struct {
	name   string
	breaks invariants.Name
	story  []string
	remedy string
}{
	{
		"blind-release", invariants.SingleWriter,
		[]string{"lease lapses", "release deletes", "is granted", "had deleted it"}, "lease.release",
	},
	{"release-by-name", invariants.SingleWriter, []string{"release is delayed", "release deletes"}, "lease.release"},
	{"blind-renewal", invariants.SingleWriter, []string{"lease lapses", "renewal extends"}, "lease.renewal"},
	{"renewal-recreates", invariants.NoLostUpdate, []string{"write lands", "makes it again", "write lands"}, "lease.renewal"},
	{"lock-without-token", invariants.NoStaleApply, []string{"lease lapses", "reads", "write lands"}, "target.fence: own"},
	{"job-charged-twice", invariants.AtMostOnce, []string{"takes effect", "a second time"}, "effects.keyed_by: job"},
	{"job-completed-by-old-attempt", invariants.NoStaleApply, []string{"lease lapses", "is granted", "write lands"}, "add owner"},
	{
		"incident-task-outlasts-visibility-timeout", invariants.AtMostOnce,
		[]string{"outlasts its lease", "is granted", "write lands", "write lands"}, "target.idempotency_keys",
	},
	{
		"redlock-restart", invariants.SingleWriter,
		[]string{"try gets", "has forgotten its keys", "Too few nodes", "try gets"}, "restart_delay: 30s",
	},
	{
		"redlock-clock-jump", invariants.NoLostUpdate,
		[]string{"try gets", "'s clock jumps", "Too few nodes", "try gets", "write lands"}, "fence: own",
	},
	{
		"redlock-shared-value", invariants.SingleWriter,
		[]string{"is delayed", "try gets", "release deletes", "try gets"}, "lease.release",
	},
	{
		"renewal-falls-behind", invariants.ExclusiveWork,
		[]string{"adds to the last deadline", "lease lapses"}, "renew_from: now",
	},
	{
		"renewal-outwaits-lease", invariants.ExclusiveWork,
		[]string{"is cut off", "lease lapses", "starts its work"}, "",
	},
	{
		"claim-refused-by-own-key", invariants.Progress,
		[]string{"claim is lost", "refused by its own key"}, "on_claim_timeout: reread",
	},
	{
		"expiry-set-separately", invariants.Progress,
		[]string{"until it lets go", "crashes after its claim"}, "set_ttl: with-claim",
	},
	{
		"closing-stops-renewing", invariants.ExclusiveWork,
		[]string{"asked to stop", "stops renewing", "lease lapses"}, "cancel.renewals",
	},
	{
		"session-outlives-release", invariants.Progress,
		[]string{"is cut off", "goes on renewing"}, "on_release_timeout",
	},
	{
		"commit-resent", invariants.AtMostOnce,
		[]string{"commit is lost", "the same write again", "addition lands"}, "on_commit_timeout: reread",
	},
	{
		"claim-again-without-reading", invariants.NoLostUpdate,
		[]string{"claims again", "write lands", "is granted"}, "on_failed_renewal: stop",
	},
	{
		"lease-counted-from-reply", invariants.ExclusiveWork,
		[]string{"The reply to", "is delayed", "lease lapses"}, "counts_from: request",
	},
	{
		"stale-member", invariants.ExclusiveWork,
		[]string{"member and the others", "still its own", "lease lapses"}, "reads: linearizable",
	},
	{
		"claimant-clock-ahead", invariants.ExclusiveWork,
		[]string{"20s ahead", "By B's wall clock"}, "judged_by: coordinator",
	},
	{
		"suspended-host", invariants.ExclusiveWork,
		[]string{"monotonic clock stops", "lease lapses"}, "client.clock: boot",
	},
	{
		"incident-release-before-work-stops", invariants.ExclusiveWork,
		[]string{"asked to stop", "releases", "is granted"}, "",
	},
	{
		"incident-path-aliases-get-separate-locks", invariants.NoLostUpdate,
		[]string{"by another name", "write lands", "write lands"}, "",
	},
	{
		"incident-slow-extend-reply", invariants.SingleWriter,
		[]string{"is delayed", "lease lapses", "try gets", "reports success"}, "counts_from",
	},
	{
		"incident-expired-extend-reports-success", invariants.NoLostUpdate,
		[]string{"is paused", "renewal is refused by", "works on", "write lands"}, "on_failed_renewal",
	},
	{
		"incident-deposed-leader-writes-from-cache", invariants.NoLostUpdate,
		[]string{"is cut off", "times out", "lease lapses", "write lands", "write lands"}, "add generation",
	},
	{
		"incident-commit-lands-after-failure-verdict", invariants.HonestOutcome,
		[]string{"is delayed", "rereads", "task failed", "write lands"}, "outcome: verified",
	},
	{
		"incident-challenger-uses-own-duration", invariants.ExclusiveWork,
		[]string{"on a 30s lease", "its own ttl of 10s", "on a 10s lease"}, "ttl_from: holder",
	},
	{
		"incident-lease-expires-while-waiting", invariants.NoLostUpdate,
		[]string{"waits in the queue", "claim vanishes", "its turn has come", "write lands", "write lands"}, "on_lapse_in_queue",
	},
	{
		"incident-generation-resets-after-delete", invariants.NoStaleApply,
		[]string{"generation 1", "is delayed", "is deleted", "generation 1", "write lands"}, "generations: kept",
	},
}

func TestASearchTellsEachMechanism(t *testing.T) {
	for _, want := range mechanisms {
		t.Run(want.name, func(t *testing.T) {
			t.Parallel()
			s := builtin(t, want.name)
			r, err := sim.Run(t.Context(), s, sim.Options{Runs: 1000, NoRemedies: want.remedy == ""})
			if err != nil || s.Script != nil {
				t.Fatalf("it must be searched, with no script: %v", err)
			}
			f := failure(t, r, want.breaks)
			rest := storyOf(f)
			for _, phrase := range want.story {
				var found bool
				if _, rest, found = strings.Cut(rest, phrase); !found {
					t.Fatalf("its story lacks %q:\n%s", phrase, storyOf(f))
				}
			}
			repairs := func(r sim.Remedy) bool { return r.Effect == sim.Repairs && strings.Contains(r.Change, want.remedy) }
			if want.remedy != "" && !slices.ContainsFunc(f.Remedies, repairs) {
				t.Errorf("no remedy with %q repairs it", want.remedy)
			}
			saved, err := scenarios.Parse("saved.yaml", []byte(designs.File(f.Story)))
			if err != nil {
				t.Fatal(err)
			}
			if again, err := sim.Replay(saved, sim.Options{}); err != nil || again.Answer != sim.StillFails {
				t.Errorf("its saved failure no longer fails: %v\n%s", err, designs.File(f.Story))
			}
			if fixed := gate(t, builtin(t, want.name+"-fixed")); fixed.Expectation != sim.Met || fixed.Verdict != sim.Holds {
				t.Errorf("with its repair it is %s: %v", fixed.Verdict, fixed.Reasons)
			}
		})
	}
}

const (
	jobs        = "jobs: shared\nresources: [{name: jobs, count: 2}]\n"
	redlock     = "target: {fence: own}\ncoordinator: {system: redis, "
	trueClocks  = "faults: [all, {name: clock-skew, budget: 0}]"
	beats       = "lease: {renew_every: 10s}\n"
	exclusive   = "invariants: {also: [exclusive-work]}\n"
	ownDeadline = "lease: {trust_clock: true, margin: 1s}\nwork: {duration: 'uniform(20s, 40s)'}\n" + exclusive
)

// correctDesigns are searched under every fault, unless they list some.
var correctDesigns = []string{
	"coordinator: {system: redis, failover: durable}\ntarget: {system: postgres, fence: own}",
	"target: {placement: remote, fence: own, checks: [], idempotency_keys: true}",
	"target: {checks: [version, owner]}",
	jobs + "target: {checks: [version, owner]}\neffects: {send: before-commit}",
	jobs + "coordinator: {system: postgres}\ntarget: {system: postgres, checks: [version, owner]}\neffects: {send: outbox}",
	jobs + "contract: cas\neffects: {send: before-commit}",
	jobs + "contract: cas\ntarget: {checks: [], idempotency_keys: true}\nclient: {on_commit_timeout: resend}",
	redlock + "nodes: 5, restart_delay: 30s}\n" + trueClocks,
	redlock + "nodes: 3, failover: durable, clock_rate: 1.005}\nlease: {renew_every: 10s}\n" + trueClocks,
	redlock + "nodes: 3, restart_delay: 30s}\nworkers: 8\ntasks: 1\ncancel: {rate: 0.3}\n" + trueClocks,
	redlock + "nodes: 3}\ninvariants: {except: [single-writer]}",
	redlock + "nodes: 3, restart_delay: 5m}\nfaults: [{name: failover, rate: 0.3}]",
	redlock + "nodes: 2, restart_delay: 100h}\ntasks: 1\nfaults: [{name: failover, rate: 0.01}]",
	beats + "client: {on_claim_timeout: give-up, on_commit_timeout: give-up, on_release_timeout: give-up}",
	beats + "client: {on_commit_timeout: resend, on_renewal_timeout: give-up, on_failed_renewal: claim-again}",
	beats + "client: {on_failed_renewal: work-on, on_lapse_in_queue: work-on, renews: after-reply, clock: monotonic}",
	beats + "coordinator: {members: 3, reads: local}\nclient: {on_renewal_timeout: reread, on_lapse_in_queue: claim-again}",
	"coordinator: {system: postgres}\nclient: {on_claim_timeout: reread}",
	"lease: {judged_by: claimant, renew_every: 10s}\n" +
		"groups: [{workers: [B], clock_offset: -1h}, {workers: [C], clock_offset: 9s}]",
	"lease: {set_ttl: after-claim}\nfaults: [lease-expiry, delay, stall]",
	// An offset that is within the margin cannot make two holders work at once.
	"lease: {judged_by: claimant, trust_clock: true, margin: 5s}\ngroups: [{workers: [B], clock_offset: 4s}]\n" +
		"work: {duration: 'uniform(20s, 40s)'}\nfaults: none\n" + exclusive,
	// Nor can the jumps of a wall clock that nothing is timed on, or a skew of somebody else's clock.
	ownDeadline + "client: {clock: monotonic}\nfaults: [{name: clock-skew, who: workers, shapes: [jump-back]}]",
	ownDeadline + "faults: [{name: clock-skew, who: coordinator, shapes: [slow, freeze, jump-back]}]",
}

func TestCorrectDesignsAreNotBlamed(t *testing.T) {
	for _, design := range correctDesigns {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			r := search(t, parse(t, design), 500)
			for i, f := range r.Broken {
				t.Errorf("%s broke:\n%s", f.Invariant, storyOf(&r.Broken[i]))
			}
			if r.Verdict == sim.Inconclusive {
				t.Error(r.Reasons)
			}
		})
	}
}

// wrongDesigns have mistakes that no built-in scenario shows.
var wrongDesigns = []struct {
	design string
	breaks invariants.Name
}{
	{jobs + "effects: {send: before-commit, idempotency_keys: false}\nfaults: [lease-expiry]", invariants.AtMostOnce},
	{jobs + "effects: {send: after-commit}\nfaults: [crash]", invariants.NoPartialEffect},
	{redlock + "nodes: 3, restart_delay: 10s}\nwork: {duration: 25s}\nfaults: [failover]", invariants.SingleWriter},
	{redlock + "nodes: 3, restart_delay: 30s}\nfaults: [clock-skew]", invariants.SingleWriter},
	{redlock + "nodes: 3, clock_rate: 1.2}\nwork: {duration: 29s}\nfaults: none", invariants.SingleWriter},
	{"contract: lock\nclient: {on_claim_timeout: give-up}\nfaults: [response-loss]", invariants.Progress},
	{"contract: lock\nclient: {on_release_timeout: give-up}\nfaults: [partition]", invariants.Progress},
	{"client: {on_commit_timeout: give-up}\noutcome: assume-failed\nfaults: [response-loss]", invariants.HonestOutcome},
	{
		ownDeadline + "client: {clock: wall}\nfaults: [{name: clock-skew, who: B, shapes: [jump-back]}]",
		invariants.ExclusiveWork,
	},
	{
		"lease: {judged_by: claimant}\nclient: {clock: boot}\nfaults: [{name: clock-skew, shapes: [jump-ahead]}]\n" + exclusive,
		invariants.ExclusiveWork,
	},
}

func TestWrongDesignsAreBlamed(t *testing.T) {
	for _, wrong := range wrongDesigns {
		t.Run(wrong.design, func(t *testing.T) {
			t.Parallel()
			failure(t, search(t, parse(t, wrong.design), 500), wrong.breaks)
		})
	}
}

func TestALapsedAttemptCompletesIfItHasNoRival(t *testing.T) {
	const alone = "jobs: shared\nworkers: 1\ntasks: 1\nscript: [pause A before-commit until its lease lapses]\n"
	for check, accepted := range map[string]int64{"owner": 1, "generation": 0} {
		r := search(t, parse(t, alone+"target: {checks: ["+check+"]}"), 1)
		if r.Coverage.Accepted != accepted || len(r.Broken) > 0 {
			t.Errorf("under %s, %d writes landed, and it is %s", check, r.Coverage.Accepted, r.Verdict)
		}
	}
}

func TestAnExhaustiveSearchCoversTheKeysOfVersion2(t *testing.T) {
	for name, want := range map[string]sim.Verdict{
		"job-charged-twice":                       sim.Broken,
		"job-charged-twice-fixed":                 sim.Holds,
		"blind-release":                           sim.Broken,
		"commit-resent":                           sim.Broken,
		"incident-generation-resets-after-delete": sim.Broken,
		"release-by-name":                         sim.Broken,
		"blind-renewal":                           sim.Broken,
	} {
		s := builtin(t, name)
		s.Tasks = 1
		if name == "release-by-name" { // which needs a second claim from one worker
			s.Workers = 2
			s.Tasks = 2
		}
		r, err := sim.Run(t.Context(), s, sim.Options{Search: sim.Exhaustive, NoRemedies: true, FailFast: true})
		if err != nil {
			t.Fatal(err)
		}
		if r.Verdict != want {
			t.Errorf("%s is %s, not %s: %v", name, r.Verdict, want, r.Reasons)
		}
	}
}

// mistakes has designs that must not load, each with a part of its error.
var mistakes = []struct{ design, want string }{
	{"version: 2\ncoordinator: {system: dynamodb}\nclient: {clock: wall}", "modelled on a monotonic clock"},
	{
		"version: 2\ntarget: {name: outside}\neffects: {send: after-commit}\n" +
			"expect: {breaks: [{name: at-most-once, where: outside}]}",
		"names two places",
	},
	{"version: 1\njobs: shared", `2:1: jobs: this key needs "version: 2"`},
	{"version: 1\nlease: {release: blind}", `lease.release: this key needs "version: 2"`},
	{"version: 1\ntarget: {checks: [owner]}", `target.checks[0]: this check needs "version: 2"`},
	{"version: 1\nexpect: {commits: 0.5}", `expect.commits: this key needs "version: 2"`},
	{"lease: {renewal: blind}", "lease.renewal: this has no effect without lease.renew_every"},
	{"target: {system: s3, fence: own}", "target.fence: s3 cannot raise a counter"},
	{"jobs: shared\ncontract: queue", "jobs: workers share jobs under"},
	{"coordinator: {system: etcd}\ntarget: {system: etcd, checks: [owner]}", "etcd keeps no owner"},
	{"effects: {keyed_by: attempt}", "effects.keyed_by: this has no effect without effects.send"},
	{
		"expect: {breaks: [{name: at-most-once, where: targt}]}",
		`where[0]: unknown value "targt"; did you mean "target"?`,
	},
	{"expect: {breaks: [{name: progress, where: target}]}", "progress does not break in one place"},
	{"expect: {breaks: [evidence, {name: evidence, where: target}]}", "evidence is listed twice"},
	{"version: 1\nclient: {clock: boot}", `client: this key needs "version: 2"`},
	{
		"version: 1\ncoordinator: {system: kubernetes}\nlease: {retryPeriod: 1s}",
		`lease.retryPeriod: this key needs "version: 2"`,
	},
	{"coordinator: {nodes: 5}", "coordinator.nodes: only Redlock"},
	{"coordinator: {system: redis, nodes: 50}", "coordinator.nodes: 50 is out of range"},
	{"coordinator: {system: redis, nodes: 3, token: incr}", "each node would count on its own"},
	{"coordinator: {system: redis, restart_delay: 1m}", "no effect without coordinator.nodes above 1"},
	{"coordinator: {system: redis, members: 3}", "the model of redis has no members"},
	{"coordinator: {members: 3, reads: local}", "no effect without a client that rereads"},
	{"client: {on_claim_timeout: retry}", `client.on_claim_timeout: unknown value "retry"`},
	{"client: {on_failed_renewal: stop}", "no effect without lease.renew_every"},
	{"coordinator: {system: kubernetes}\nclient: {renews: after-reply}", "kubernetes has its own way of renewing"},
	{"lease: {ttl_from: claimant}", "no claimant of generic times"},
	{"groups: [{workers: [B], clock_offset: 1s}]", "no effect without lease.judged_by: claimant"},
	{"faults: [{name: delay, who: A}]", "faults[0].who: only clock-skew has this"},
	{"faults: [{name: clock-skew, who: Z}]", `there is no worker "Z"`},
	{"faults: [{name: clock-skew, who: coordinator, shapes: [suspend]}]", "only a worker's host is suspended"},
	{"faults: [{name: partition, at: [in-queue]}]", "only where client.on_lapse_in_queue is given"},
	{"lease: {leaseDuration: 15s}", "set coordinator.system: kubernetes"},
	{
		"coordinator: {system: kubernetes}\nlease: {leaseDuration: 5s}",
		"renewDeadline (10s) to be below leaseDuration (5s)",
	},
	{
		"coordinator: {system: kubernetes}\nlease: {retryPeriod: 1s, ttl: 20s}",
		"3:26: lease.ttl: retryPeriod is given too",
	},
	{"expect: {commits: 90}", "expect.commits: a share is from 0 to 1"},
}

func TestMistakesAreNamed(t *testing.T) {
	for _, mistake := range mistakes {
		design := mistake.design
		want := mistake.want
		if !strings.HasPrefix(design, "version") {
			design = "version: 2\n" + design
		}
		if _, err := scenarios.Parse("design.yaml", []byte(design)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, not %s", design, err, want)
		}
	}
}

func TestKubernetesNamesAreOtherNamesForTheLease(t *testing.T) {
	const kubernetes = "coordinator: {system: kubernetes}\nlease: "
	for names, keys := range map[string]string{
		"{leaseDuration: 137s, renewDeadline: 107s, retryPeriod: 26s}": "{ttl: 137s, margin: 30s, renew_every: 26s}",
		"{leaseDuration: 1m}": "{ttl: 1m, margin: 50s, renew_every: 2s}",
	} {
		if got, want := parse(t, kubernetes+names).Lease, parse(t, kubernetes+keys).Lease; got != want {
			t.Errorf("%s gave %+v, not %+v", names, got, want)
		}
	}
}

func TestAConfinedSkewStrikesOnlyItsClock(t *testing.T) {
	s := parse(t, "faults: [{name: clock-skew, who: B, shapes: [freeze], rate: 0.5}]")
	strikes := 0
	for seed := range 20 {
		r, err := sim.Replay(s, sim.Options{Seed: strconv.Itoa(seed)})
		if err != nil {
			t.Fatal(err)
		}
		for i, e := range r.History.Events {
			if e.Kind != history.Struck {
				continue
			}
			strikes++
			if sentence := narrate.Sentence(r.History, i); !strings.HasPrefix(sentence, "B's clock freezes") {
				t.Error(sentence)
			}
		}
	}
	if strikes == 0 {
		t.Error("it never struck")
	}
}

func TestAPassNamesTheCarefulDefaultsThatItRestsOn(t *testing.T) {
	s := parse(t, "target: {checks: [generation]}\nfaults: [lease-expiry, response-loss]")
	r, err := sim.Run(t.Context(), s, sim.Options{Runs: 200, States: func(string) bool { return false }})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"lease.release: checked (else single-writer", "client.on_commit_timeout: reread (else"} {
		if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, want) {
			t.Errorf("no note has %q:\n%s", want, notes)
		}
	}
}

func TestAClaimantsClockIsSkewedBeforeItsFirstClaim(t *testing.T) {
	const pair = "workers: 2\ntasks: 1\ninvariants: {also: [exclusive-work]}\n"
	for _, design := range []string{
		"lease: {judged_by: claimant}\nfaults: [clock-skew]",
		"coordinator: {system: kubernetes}\nwork: {duration: 40s}\n" +
			"faults: [{name: partition, size: 60s, at: [after-read]}, {name: clock-skew, who: workers, shapes: [fast], size: 300s}]",
	} {
		if r := search(t, parse(t, pair+design), 1000); r.Verdict != sim.Broken {
			t.Errorf("%s\nis %s", design, r.Verdict)
		}
	}
}
