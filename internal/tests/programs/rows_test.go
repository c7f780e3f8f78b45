package programs

import (
	"maps"
	"slices"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// rows has what a worker breaks under each environment.
type rows map[string][]invariants.Name

// someOf keeps the rows that are tried on every push.
func (r rows) someOf(envs ...string) rows {
	maps.DeleteFunc(r, func(env string, _ []invariants.Name) bool { return !*long && !slices.Contains(envs, env) })
	return r
}

func counterRows(s stack) rows {
	all := rows{
		"LOCK: true":                 {lost, stale},
		"LOCK: true, CHECK: version": {stale},
		"LOCK: true, CHECK: token":   nil,
		"LOCK: true, CHECK: fence":   nil,
		"CHECK: version":             nil,
		"CHECK: increment":           nil,
		"LOCK: false":                {lost},
	}
	if s.name == postgres.name {
		return all.someOf("CHECK: version", "LOCK: false")
	}
	return all.someOf("LOCK: true, CHECK: version", "LOCK: true, CHECK: token")
}

func jobRows() rows {
	return rows{
		"FINISH: attempt, KEY: job":     nil,
		"FINISH: id, KEY: job":          {stale},
		"FINISH: reread, KEY: job":      {stale},
		"FINISH: attempt, KEY: attempt": {invariants.AtMostOnce},
		"FINISH: attempt":               {invariants.AtMostOnce},
	}.someOf("FINISH: attempt, KEY: job", "FINISH: attempt, KEY: attempt")
}

// expectOfSlowRuns is expect with a quarter of the runs for what is to hold. It also requires short stories.
func expectOfSlowRuns(t *testing.T, s spec.Scenario, want ...invariants.Name) *sim.Result {
	t.Helper()
	runs := *holdsFor / 4
	if want != nil {
		runs = 60
	}
	r := search(t, s, sim.Options{Runs: runs, NoRemedies: true})
	if !slices.Equal(broken(r), want) || r.Verdict == sim.Inconclusive {
		t.Fatalf("want %v broken, got\n%s", want, report(r))
	}
	t.Log("\n" + report(r))
	for _, f := range r.Broken {
		if f.Steps > 15 {
			t.Errorf("the story of %s has %d lines", f.Invariant, f.Steps)
		}
	}
	return r
}
