package sim_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

var firstThree = []invariants.Name{invariants.SingleWriter, invariants.NoLostUpdate, invariants.NoStaleApply}

func parse(t testing.TB, yaml string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("test.yaml", []byte("version: 1\n"+yaml))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t testing.TB, s spec.Scenario, o sim.Options) *sim.Result {
	t.Helper()
	r, err := sim.Run(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// broken joins the names of the invariants that broke, of those given or else of all.
func broken(r *sim.Result, among ...invariants.Name) string {
	var names []string
	for _, f := range r.Broken {
		if among == nil || slices.Contains(among, f.Invariant) {
			names = append(names, string(f.Invariant))
		}
	}
	return cmp.Or(strings.Join(names, ","), "none")
}

// TestVerdictTable compares both kinds of search with a table made by a separate model.
func TestVerdictTable(t *testing.T) {
	table, err := os.ReadFile("testdata/verdicts.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(table)), "\n")[1:]
	if len(rows) < 50 {
		t.Fatalf("the table has only %d rows", len(rows))
	}
	for _, row := range rows {
		c := strings.Split(row, "\t")
		coordinator := map[string]string{"alias": "keys: as-given", "failover": "failover: lossy"}[c[5]]
		list := func(s string) string { return strings.TrimPrefix(s, "none") }
		s := parse(t, fmt.Sprintf(`
resources: [{name: orders/1, aliases: [Orders/1]}]
lease: {ttl: 1000h, touch_on_reclaim: %s}
coordinator: {%s}
target: {placement: %s, checks: [%s], fenced_reads: %s}
read: %s
faults: [%s]`, c[3], coordinator, c[0], list(c[1]), c[2], c[4], list(c[5])))
		for _, search := range []struct {
			search         sim.Search
			workers, tasks int
		}{{sim.Mixed, 2, 1}, {sim.Mixed, 3, 4}, {sim.Exhaustive, 2, 1}, {sim.Exhaustive, 3, 1}, {sim.Exhaustive, 2, 2}} {
			s.Workers, s.Tasks = search.workers, search.tasks
			r := run(t, s, sim.Options{Search: search.search, NoRemedies: true})
			if got := broken(r, firstThree...); got != c[6] || r.Verdict == sim.Inconclusive {
				t.Errorf("%s\n%+v: broke %s; %s %v", row, search, got, r.Verdict, r.Reasons)
			}
			for _, f := range r.Broken {
				if search.search == sim.Exhaustive && slices.Contains(firstThree, f.Invariant) &&
					!strings.HasPrefix(f.Seed, "path:") {
					t.Errorf("%s\n%+v: the path to %s did not replay with real timers", row, search, f.Invariant)
				}
			}
		}
	}
}
