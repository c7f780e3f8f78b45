package catalogue

import (
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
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
	{"blind-release", invariants.SingleWriter, []string{"lease lapses", "release deletes", "is granted"}, "lease.release"},
	{"release-by-name", invariants.SingleWriter, []string{"release is delayed", "release deletes"}, "lease.release"},
	{"blind-renewal", invariants.SingleWriter, []string{"lease lapses", "renewal extends"}, "lease.renewal"},
	{"renewal-recreates", invariants.NoLostUpdate, []string{"write lands", "makes it again", "write lands"}, "lease.renewal"},
	{"lock-without-token", invariants.NoStaleApply, []string{"lease lapses", "reads", "write lands"}, "target.fence: own"},
	{"job-charged-twice", invariants.AtMostOnce, []string{"takes effect", "a second time"}, "effects.keyed_by: job"},
	{"job-completed-by-old-attempt", invariants.NoStaleApply, []string{"lease lapses", "is granted", "write lands"}, "add owner"},
	{
		"incident-task-outlasts-visibility-timeout", invariants.AtMostOnce,
		[]string{"outlasts its lease", "is granted", "write lands", "write lands"}, "",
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

const jobs = "jobs: shared\nresources: [{name: jobs, count: 2}]\n"

// correctDesigns are searched under every fault, unless they list some.
var correctDesigns = []string{
	"coordinator: {system: redis, failover: durable}\ntarget: {system: postgres, fence: own}",
	"target: {placement: remote, fence: own, checks: [], idempotency_keys: true}",
	"target: {checks: [version, owner]}",
	jobs + "target: {checks: [version, owner]}\neffects: {send: before-commit}",
	jobs + "coordinator: {system: postgres}\ntarget: {system: postgres, checks: [version, owner]}\neffects: {send: outbox}",
	jobs + "contract: cas\neffects: {send: before-commit}",
}

func TestCorrectDesignsAreNotBlamed(t *testing.T) {
	for _, design := range correctDesigns {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			r := search(t, parse(t, design), 1000)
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
var wrongDesigns = map[string]invariants.Name{
	jobs + "effects: {send: before-commit, idempotency_keys: false}\nfaults: [lease-expiry]": invariants.AtMostOnce,
	jobs + "effects: {send: after-commit}\nfaults: [crash]":                                  invariants.NoPartialEffect,
}

func TestWrongDesignsAreBlamed(t *testing.T) {
	for design, breaks := range wrongDesigns {
		t.Run(design, func(t *testing.T) {
			t.Parallel()
			failure(t, search(t, parse(t, design), 1000), breaks)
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

func TestAnExhaustiveSearchCoversAKeyOrRefusesIt(t *testing.T) {
	for name, want := range map[string]sim.Verdict{
		"job-charged-twice":       sim.Broken,
		"job-charged-twice-fixed": sim.Holds,
		"blind-release":           sim.Broken,
		"blind-renewal":           sim.Inconclusive,
	} {
		s := builtin(t, name)
		s.Workers = min(s.Workers, 3)
		s.Tasks = 1
		r, err := sim.Run(t.Context(), s, sim.Options{Search: sim.Exhaustive, NoRemedies: true})
		if err != nil {
			t.Fatal(err)
		}
		if r.Verdict != want {
			t.Errorf("%s is %s, not %s: %v", name, r.Verdict, want, r.Reasons)
		}
	}
}

// mistakes has designs that must not load, each with a part of its error.
var mistakes = map[string]string{
	"version: 1\njobs: shared":                                             `2:1: jobs: this key needs "version: 2"`,
	"version: 1\nlease: {release: blind}":                                  `lease.release: this key needs "version: 2"`,
	"version: 1\ntarget: {checks: [owner]}":                                `target.checks[0]: this check needs "version: 2"`,
	"version: 1\nexpect: {commits: 0.5}":                                   `expect.commits: this key needs "version: 2"`,
	"lease: {renewal: blind}":                                              "lease.renewal: this has no effect without lease.renew_every",
	"target: {system: s3, fence: own}":                                     "target.fence: s3 cannot raise a counter",
	"jobs: shared\ncontract: queue":                                        "jobs: workers share jobs under",
	"coordinator: {system: etcd}\ntarget: {system: etcd, checks: [owner]}": "etcd keeps no owner",
	"effects: {keyed_by: attempt}":                                         "effects.keyed_by: this has no effect without effects.send",
	"expect: {breaks: [{name: at-most-once, where: targt}]}":               `where[0]: unknown value "targt"; did you mean "target"?`,
	"expect: {breaks: [{name: progress, where: target}]}":                  "progress does not break in one place",
	"expect: {breaks: [evidence, {name: evidence, where: target}]}":        "evidence is listed twice",
	"expect: {commits: 90}":                                                "expect.commits: a share is from 0 to 1",
}

func TestMistakesAreNamed(t *testing.T) {
	for design, want := range mistakes {
		if !strings.HasPrefix(design, "version") {
			design = "version: 2\n" + design
		}
		if _, err := scenarios.Parse("design.yaml", []byte(design)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, not %s", design, err, want)
		}
	}
}
