package reports

import (
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	ht "github.com/fencesim/fencesim/internal/tests/historytest"
	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the transcripts in testdata")

type format func(io.Writer, []Searched) error

func textIn(style Style) format {
	return func(w io.Writer, all []Searched) error { return Text(w, all, style) }
}

func replayIn(style Style) format {
	return func(w io.Writer, all []Searched) error { return ReplayText(w, all[0].Replayed, style) }
}

func written(t *testing.T, f format, all ...Searched) string {
	t.Helper()
	var b strings.Builder
	if err := f(&b, all); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func heldSearch(name string) Searched {
	return Searched{Source: name + ".yaml", Line: 7, Result: &sim.Result{
		Scenario: spec.Scenario{
			Name: name,
		},
		Verdict: sim.Holds,
		Search:  sim.Mixed,
		Seed:    "1",
		Runs:    4000,
		Events:  123456,
		Digest:  0xfe,
		Checked: []invariants.Name{invariants.SingleWriter, invariants.NoStaleApply},
		Faults:  []history.Fault{history.Delay, history.LeaseExpiry},
		Coverage: stats.Coverage{
			Commits: 9000,
			Strikes: map[history.Fault]map[history.Site]int64{
				history.Delay:       {history.CommitRequest: 12},
				history.LeaseExpiry: {history.AfterRead: 1500, history.AfterPlan: 3},
			},
			Seen: map[spec.Sight]int64{
				"CLAIMED":          9,
				"COMMITTED":        8,
				"version_conflict": 2,
				"committed":        8,
				spec.TwoBelievers:  1,
			},
		},
		Metrics: []stats.Slice{
			{
				Class:     "orders",
				Workflow:  "pay",
				Tasks:     10,
				Accepted:  8,
				Refused:   2,
				Conflicts: 2,
				LockWait:  stats.Spans{Count: 2, TotalMS: 3000, MaxMS: 2000},
			},
		},
	}}
}

func brokenSearch(name string) Searched {
	s, b := heldSearch(name), ht.New().Zombie(0)
	s.Saved = map[invariants.Name]string{invariants.NoStaleApply: "failures/" + name + ".yaml"}
	s.Result.Verdict, s.Result.Broken = sim.Broken, []sim.Failure{
		{
			Invariant: invariants.NoStaleApply,
			Seed:      "42",
			Run:       2,
			Count:     17,
			History:   &b.History,
			Event:     b.Last(history.Wrote),
			Why:       "A's write landed after its grant had been reclaimed.",
			Story:     spec.Scenario{Script: []spec.Step{"A's call takes 90s"}},
			Remedies: []sim.Remedy{
				{Change: "fence reads", Effect: sim.NoEffect},
				{Change: "lengthen the lease", Effect: sim.MovesRace, Seed: "9", Runs: 4000},
				{
					Change:    "check the generation",
					Effect:    sim.Repairs,
					StoppedBy: "A's write is refused.",
					Runs:      4000,
					History:   &ht.New().Zombie(fence.StaleReadGeneration).History,
				},
			},
		},
	}
	return s
}

// mixedGate has one scenario of each standing.
func mixedGate() []Searched {
	held, known, broken, mended, idle := heldSearch(
		"held",
	), brokenSearch(
		"known",
	), brokenSearch(
		"broken",
	), heldSearch(
		"mended",
	), heldSearch(
		"idle",
	)
	known.Result.Scenario.Expect.Breaks = []invariants.Name{invariants.NoStaleApply}
	held.Result.Expectation, known.Result.Expectation, broken.Result.Expectation = sim.Met, sim.Met, sim.Unmet
	mended.Result.Expectation, mended.Result.Reasons = sim.Unmet, []string{"progress was expected to break, and did not"}
	idle.Result.Expectation, idle.Result.Verdict, idle.Result.Reasons = sim.Undecided, sim.Inconclusive, []string{
		"the fault crash never struck",
	}
	idle.Result.Faults = append(idle.Result.Faults, history.Crash)
	return []Searched{held, known, broken, mended, idle}
}

func savedReplay(answer sim.Answer) Searched {
	r := &sim.Replayed{
		Scenario: spec.Scenario{
			Name:    "orders",
			Failure: &spec.Failure{Invariant: invariants.NoStaleApply},
		},
		Checked:   invariants.Names(),
		Verdict:   sim.Holds,
		Answer:    answer,
		StoppedBy: "A's write is refused.",
		History:   &ht.New().Zombie(fence.StaleReadGeneration).History,
	}
	switch answer {
	case sim.StillFails:
		f := brokenSearch("").Result.Broken[0]
		r.Verdict, r.History, r.Broken = sim.Broken, f.History, violationOf(&f)
	case sim.NoLongerApplies:
		r.Verdict, r.Reasons = sim.Inconclusive, []string{"a step never happened"}
	}
	return OneRun(r)
}

func TestTranscripts(t *testing.T) {
	exhaustive := heldSearch("small")
	exhaustive.Result.Search, exhaustive.Result.States, exhaustive.Result.Complete, exhaustive.Result.Bounds = sim.Exhaustive, 5120, true, []string{
		"2 workers",
		"1 task each",
	}
	withError := append(mixedGate(), Unsearched("bad.yaml", `bad.yaml:3:1: unknown key "tll"; did you mean "ttl"?`))
	for name, got := range map[string]string{
		"search.txt":      written(t, textIn(Style{Width: 80}), brokenSearch("orders"), heldSearch("fenced"), exhaustive),
		"verbose.txt":     written(t, textIn(Style{Verbose: true}), heldSearch("fenced")),
		"gate.txt":        written(t, textIn(Style{}), mixedGate()...),
		"still-fails.txt": written(t, replayIn(Style{Lanes: true}), savedReplay(sim.StillFails)),
		"now-passes.txt":  written(t, replayIn(Style{Lanes: true, Verbose: true}), savedReplay(sim.NowPasses)),
		"no-longer.txt":   written(t, replayIn(Style{}), savedReplay(sim.NoLongerApplies)),
		"gate.md":         written(t, Markdown, withError...),
		"gate.xml":        written(t, JUnit, withError...),
		"search.xml":      written(t, JUnit, brokenSearch("orders")),
		"annotations.txt": written(t, Annotations, withError...),
	} {
		path := filepath.Join("testdata", "transcripts", name)
		if *rewrite {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(got), 0o666)); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if diff := cmp.Diff(string(want), got); diff != "" || err != nil {
			t.Errorf("%s differs; -rewrite accepts the change: %v\n%s", path, err, diff)
		}
	}
}

func TestColourChangesNothingElse(t *testing.T) {
	plain := written(t, textIn(Style{Lanes: true}), mixedGate()...)
	coloured := written(t, textIn(Style{Lanes: true, Color: true}), mixedGate()...)
	if bare := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, ""); bare != plain || coloured == plain {
		t.Error(cmp.Diff(plain, bare))
	}
}

// hostileSearch has ht.Hostile wherever a user's text can be.
func hostileSearch() Searched {
	const name = ht.Hostile
	s := brokenSearch(name)
	r, f := s.Result, &s.Result.Broken[0]
	r.Scenario.About, r.Seed, r.Reasons, r.Metrics[0].Class = "::error::"+name, name, []string{name}, name
	f.Why, f.Seed, f.Story.Script[0], f.Remedies[2].Change, f.Remedies[2].StoppedBy = "::error::"+name, name, name, name, name
	setup := &f.History.Setup
	setup.Actors[ht.A].Name, setup.Actors[ht.A].Release, setup.Actors[ht.Target].Name, setup.Resources[0].Name = name, name, "end", name
	return s
}

// obeyed matches a line of a log that a CI runner would act on.
var obeyed = regexp.MustCompile(`(?m)^\s*::.*$|##\[`)

func TestHostileNamesStayText(t *testing.T) {
	s := hostileSearch()
	formats := map[string]format{
		"text": textIn(Style{Verbose: true, Lanes: true}), "wrapped": textIn(Style{Width: 30}),
		"html": HTML, "svg": SVG, "junit": JUnit, "markdown": Markdown, "annotations": Annotations,
	}
	for name, f := range formats {
		got := written(t, f, s)
		if flat := strings.ReplaceAll(got, "\n", ""); flat != text.Terminal(flat) {
			t.Errorf("%s has a control character or an invalid byte", name)
		}
		if again := written(t, f, hostileSearch()); again != got {
			t.Errorf("%s is not the same each time", name)
		}
		switch commands := obeyed.FindAllString(got, -1); name {
		case "text", "wrapped", "markdown":
			if len(commands) > 0 {
				t.Errorf("%s has %q", name, commands)
			}
		case "annotations":
			if len(commands) != 1 || strings.Count(got, "\n") != 1 ||
				!regexp.MustCompile(`^::error file=[^:,]+,line=7,title=[^:,]+::.*%250A`).MatchString(got) {
				t.Errorf("the annotation is %q", got)
			}
		case "html":
			if strings.Count(got, "</script>") != 1 || strings.Contains(got, "<img") {
				t.Error("the page has a user's markup")
			}
		default:
			if words := xmlText(t, got); !strings.Contains(words, "</script><img src=x") {
				t.Errorf("%s lost the name:\n%s", name, words)
			}
		}
	}
}

func xmlText(t *testing.T, document string) string {
	var words strings.Builder
	for d := xml.NewDecoder(strings.NewReader(document)); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return words.String()
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok {
			words.Write(data)
		}
	}
}

func TestPrintedCommandsKeepTheirArguments(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	for _, name := range []string{ht.Hostile, "it's ##[a] b", "-x"} {
		s := brokenSearch(name)
		command := s.replayCommands(&s.Result.Broken[0])[0]
		got, err := exec.Command("bash", "-c", `simrun() { printf %s "${2#./}"; }; `+term.Inert(command)).Output()
		if err != nil || string(got) != s.Source || strings.Contains(command, "replay -") {
			t.Errorf("%s gives %q, %v", command, got, err)
		}
	}
}

func TestJUnitValidates(t *testing.T) {
	testkit.NeedCommand(t, "xmllint")
	validate := func(document string) ([]byte, error) {
		cmd := exec.Command("xmllint", "--noout", "--schema", "testdata/junit.xsd", "-")
		cmd.Stdin = strings.NewReader(document)
		return cmd.CombinedOutput()
	}
	document := written(
		t,
		JUnit,
		append(mixedGate(), hostileSearch(), savedReplay(sim.NoLongerApplies), Unsearched("a", "b"),
			Skipped(spec.Scenario{}, "c", "d"))...)
	if out, err := validate(document); err != nil {
		t.Errorf("%s", out)
	}
	if _, err := validate(strings.Replace(document, "<testcase ", `<testcase extra="" `, 1)); err == nil {
		t.Error("the schema accepts anything")
	}
}

func TestSVGDrawsTheSurpriseOrSaysThatThereIsNoRun(t *testing.T) {
	if got := written(t, SVG, mixedGate()...); !strings.Contains(got, "<title>broken: no-stale-apply is broken") {
		t.Errorf("%.300s", got)
	}
	if err := SVG(io.Discard, []Searched{heldSearch("a")}); !errors.Is(err, ErrNoRun) {
		t.Error(err)
	}
}

func TestARunWithNoEventsCanBeReported(t *testing.T) {
	s := OneRun(&sim.Replayed{Verdict: sim.Inconclusive, Reasons: []string{"nothing happened"}, History: &ht.New().History})
	for _, f := range []format{replayIn(Style{Lanes: true}), HTML, JUnit, Markdown, Annotations} {
		if got := written(t, f, s); !strings.Contains(got, "Nothing happened.") {
			t.Errorf("%.500s", got)
		}
	}
}

func TestScenariosOfOneNameAreToldApart(t *testing.T) {
	east, west := heldSearch("orders"), brokenSearch("orders")
	east.Source = "east/orders.yaml"
	west.Source = "west/orders.yaml"
	for _, f := range []format{JUnit, HTML, Markdown, textIn(Style{})} {
		got := strings.ReplaceAll(written(t, f, east, west, west, heldSearch("other")), `\#`, "#")
		for _, name := range []string{"orders (east/orders.yaml)", "orders (west/orders.yaml #1)", "orders (west/orders.yaml #2)"} {
			if !strings.Contains(got, name) || strings.Contains(got, "other (") {
				t.Errorf("no %s in\n%.1000s", name, got)
			}
		}
	}
}

func TestEachVerdictHasOneName(t *testing.T) {
	idle := heldSearch("idle")
	idle.Result.Verdict = sim.Inconclusive
	other := regexp.MustCompile(`(?i)inconclusive|undecided|cannot-tell|\d held`)
	for _, f := range []format{textIn(Style{}), HTML, Markdown, JUnit} {
		for _, all := range [][]Searched{mixedGate(), {idle, heldSearch("a")}, {savedReplay(sim.NoLongerApplies)}} {
			if got := written(t, f, all...); other.MatchString(got) || !strings.Contains(strings.ToLower(got), "cannot tell") {
				t.Errorf("%q in\n%.1000s", other.FindString(got), got)
			}
		}
	}
}

func TestInvariantsAreNotCountedAsCheckedBesideNoCommit(t *testing.T) {
	idle := heldSearch("idle")
	idle.Result.Coverage.Commits = 0
	if got := written(t, textIn(Style{}), idle); !strings.Contains(got, "checked   no commit, since none was attempted") {
		t.Error(got)
	}
	if strings.Contains(written(t, HTML, idle), "invariants checked") {
		t.Error("the page has a tile for them")
	}
}
