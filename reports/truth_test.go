package reports_test

import (
	"flag"
	"html"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/internal/tests/pagetest"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

var designCount = flag.Uint64("designs", 60, "how many drawn designs to compare with their pages")

func builtin(t *testing.T, name string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func design(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("design.yaml", []byte("{version: 1, "+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func replay(t *testing.T, s spec.Scenario, seed int) *sim.Replayed {
	t.Helper()
	r, err := sim.Replay(s, sim.Options{Seed: strconv.Itoa(seed)})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// longestCompared keeps the comparison quick, since its cost grows faster than the history.
const longestCompared = 800

func TestPagesAndLanesAgreeWithTheHistoryOfAnyDesign(t *testing.T) {
	var seen pagetest.Seen
	for n := range *designCount {
		t.Run(strconv.FormatUint(n, 10), func(t *testing.T) {
			s := designs.Any(n)
			t.Cleanup(func() {
				if t.Failed() {
					t.Log("\n" + designs.File(s))
				}
			})
			for seed := 1; seed <= 2; seed++ {
				r := replay(t, s, seed)
				r.History.Events = r.History.Events[:min(len(r.History.Events), longestCompared)]
				r.Broken = nil
				seen.Compare(t, r)
			}
		})
	}
	t.Logf("%+v", seen)
	if seen.Zombies == 0 || seen.Cells < seen.Steps {
		t.Errorf("too little was compared: %+v", seen)
	}
}

func TestPagesAndLanesAgreeWithTheHistoryWhereOwnershipIsOdd(t *testing.T) {
	var seen pagetest.Seen
	for _, s := range []spec.Scenario{
		builtin(t, "tasks-share-a-lease"),
		builtin(t, "wrong-resource-key"),
		builtin(t, "lossy-failover"),
		builtin(t, "cancellation-releases-early"),
		design(t, "coordinator: {keys: as-given}"),
		design(t, "workers: 2, tasks: 2, coordinator: {keys: as-given}, resources: [{name: r, aliases: [R]}]"),
	} {
		for seed := 1; seed <= 8; seed++ {
			seen.Compare(t, replay(t, s, seed))
		}
	}
	t.Logf("%+v", seen)
	if seen.TwoOwners == 0 || seen.Forgotten == 0 || seen.Zombies == 0 {
		t.Errorf("a hard case never came up: %+v", seen)
	}
}

func TestAReclaimUnderAnotherNameDoesNotHideTheLiveGeneration(t *testing.T) {
	r := replay(t, design(t, `workers: 2, tasks: 1, coordinator: {keys: as-given}, resources: [{name: r, aliases: [R]}],
script: ["A calls it R", "A's call takes 40s", "hold B at-start for 20s", "B's call takes 25s"]`), 1)
	steps := pagetest.Runs(t, pagetest.Page(t, reports.OneRun(r)))[0].Steps
	reclaim := slices.IndexFunc(steps.Say, func(s string) bool { return strings.Contains(s, "reclaims R") })
	if before, after := steps.Generation[reclaim-1], steps.Generation[reclaim]; before != "1 (as R) and 1" || after != "1" {
		t.Errorf("the generation goes from %q to %q", before, after)
	}
}

func TestEachFailureAndItsFixOpenWhereTheyPart(t *testing.T) {
	pairs := 0
	for _, name := range scenarios.Builtins() {
		if !slices.Contains(scenarios.Builtins(), name+"-fixed") {
			continue
		}
		found, err := sim.Run(t.Context(), builtin(t, name), sim.Options{Runs: 300, NoRemedies: true})
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range found.Broken {
			pairs++
			t.Run(name+" "+string(f.Invariant), func(t *testing.T) {
				after := reports.OneRun(replay(t, sim.Retell(f.Story, builtin(t, name+"-fixed")), 1))
				after.Before = replay(t, f.Story, 1)
				page := pagetest.Page(t, after)
				runs := pagetest.Runs(t, page)
				was, is := runs[0].Steps.Say[runs[0].Focus], runs[1].Steps.Say[runs[1].Focus]
				if !runs[0].Parts || !runs[1].Parts || was == is {
					t.Errorf("the panes open on %q and %q", was, is)
				}
				_, lead, _ := strings.Cut(page, `<p class="lead">`)
				if !strings.HasPrefix(lead, html.EscapeString(f.Why)) || strings.Contains(page, "No lease was lost") {
					t.Errorf("the failure is %q, and the page leads with %.200s", f.Why, lead)
				}
			})
		}
	}
	if pairs < 12 {
		t.Errorf("only %d pairs", pairs)
	}
}

func TestALogShowsOnlyWhatItsLinesGave(t *testing.T) {
	const lines = `{"at": 0, "event": "read", "actor": "b", "resource": "x"}
{"at": 1, "event": "granted", "actor": "a", "resource": "x", "token": 33}
{"at": 2, "event": "read", "actor": "a", "resource": "x", "token": 33, "version": 7}
{"at": 3, "event": "read", "actor": "a", "resource": "x", "token": 33, "version": 9}
{"at": 4, "event": "refused", "actor": "a", "resource": "x", "token": 33, "expected": 7, "refusal": ["version_conflict"]}
{"at": 5, "event": "granted", "actor": "b", "resource": "y", "token": 5}
{"at": 6, "event": "released", "actor": "a", "resource": "y"}
{"at": 7, "event": "wrote", "actor": "a", "resource": "x", "token": 33}
`
	steps := pagetest.Runs(t, checkedPage(t, lines))[0].Steps
	var got []string
	for i := range steps.Say {
		facts := []string{steps.Owner[i], steps.Version[i], steps.Generation[i], steps.Refusal[i]}
		got = append(got, strings.Join(facts, "; "))
	}
	want := []string{
		"not recorded; not recorded; not recorded; none",
		"a; not recorded; 33; none",
		"a; 7; 33; none",
		"a; 9; 33; none",
		"a; 9; 33; version_conflict",
		"b; not recorded; 5; none",
		"b; not recorded; 5; none",
		"a; not recorded; 33; none",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func checkedPage(t *testing.T, lines string) string {
	t.Helper()
	var log histfile.Log
	defer log.Close()
	if err := log.Read("log.jsonl", strings.NewReader(lines)); err != nil {
		t.Fatal(err)
	}
	result, err := recorded.Check(&log, recorded.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	if err := reports.CheckHTML(&page, result); err != nil {
		t.Fatal(err)
	}
	return page.String()
}
