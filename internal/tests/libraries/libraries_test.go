package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
)

const root = "../../.."

func allRows(t *testing.T) []row {
	rows, err := readRows(root)
	if err != nil || len(rows) == 0 {
		t.Fatalf("there are %d rows: %v", len(rows), err)
	}
	return rows
}

func TestNoScenarioTellsTheSearchWhereToLook(t *testing.T) {
	for _, r := range allRows(t) {
		s, err := scenarios.Load(filepath.Join(r.dir, r.scenario))
		if err != nil {
			t.Fatal(err)
		}
		if s.Script != nil {
			t.Errorf("%s has a script", r)
		}
		for _, f := range s.Faults {
			if f.Rate != nil || f.Budget != nil {
				t.Errorf("%s tunes a fault", r)
			}
		}
	}
}

func TestEveryRowHasItsResultAndItsStories(t *testing.T) {
	var stories []string
	for _, r := range allRows(t) {
		if results, err := r.results(); !slices.ContainsFunc(results, r.owns) {
			t.Errorf("%s has no result (%v); run scripts/test-libraries --update", r, err)
		}
		for _, invariant := range r.breaks {
			path := filepath.Join(r.dir, r.story(invariant))
			stories = append(stories, path)
			if _, err := scenarios.Load(path); err != nil {
				t.Error(err)
			}
		}
	}
	saved, _ := filepath.Glob(filepath.Join(root, "libraries", "*", "stories", "*")) // the pattern is well formed
	for _, path := range saved {
		if !slices.Contains(stories, path) {
			t.Errorf("%s belongs to no row", path)
		}
	}
}

func TestTheManualHasTheTable(t *testing.T) {
	want, err := table(allRows(t))
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(root, page))
	if string(tablePattern.Find(content)) != want {
		t.Errorf("%s is out of date (%v); run scripts/test-libraries --table", page, err)
	}
}

func TestARowPassesOnlyWithItsVerdict(t *testing.T) {
	result := func(verdict sim.Verdict, broken ...invariants.Name) (s searched) {
		s.Verdict = verdict
		for _, name := range broken {
			s.Broken = append(s.Broken, jsonreport.Failure{Invariant: name})
		}
		return s
	}
	for _, c := range []struct {
		breaks string
		got    searched
		passes bool
	}{
		{"-", result(sim.Holds), true},
		{"-", result(sim.Inconclusive), false},
		{"-", result(sim.Broken, "a"), false},
		{"a", result(sim.Holds), false},
		{"b,a", result(sim.Broken, "a", "b"), true},
		{"b,a", result(sim.Broken, "a"), false},
		{"a", result(sim.Broken, "a", "b"), false},
	} {
		r, err := parseRow("name", []string{"node", "name@1.0.0", "s.yaml", c.breaks, current, "no", ""})
		if err != nil {
			t.Fatal(err)
		}
		if err := compare(r, c.got); (err == nil) != c.passes {
			t.Errorf("a row that breaks %s, given %s %v: %v", c.breaks, c.got.Verdict, c.got.broken(), err)
		}
	}
}

func TestABadRowIsRefused(t *testing.T) {
	for line, want := range map[string]string{
		"rust a@1 s.yaml - current no note":      "language",
		"node a s.yaml - current no note":        "version",
		"node a@1 s.yaml - old no note":          "kind",
		"node a@1 s.yaml - bug no note":          "must break",
		"python a=1 s.yaml - current often note": "quick",
		"go absent.mod s.yaml - current no note": "absent.mod",
	} {
		if _, err := parseRow(t.TempDir(), strings.Fields(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want an error about %s, got %v", line, want, err)
		}
	}
}

func TestTheMeanIsGeometric(t *testing.T) {
	if got := (sample{runs: []float64{1, 10, 100}}).geometricMean(); math.Abs(got-10) > 1e-9 {
		t.Errorf("got %v", got)
	}
}
