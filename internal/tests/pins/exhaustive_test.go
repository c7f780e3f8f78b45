package pins

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/sim"
)

// TestExhaustiveSearches pins the count of states of each design in testdata/states.txt.
func TestExhaustiveSearches(t *testing.T) {
	const golden = "testdata/states.txt"
	var b strings.Builder
	for _, row := range rows(t, golden) {
		r := run(t, parse(t, row[0]), sim.Options{Search: sim.Exhaustive})
		fmt.Fprintf(&b, "%s\t%s, %d states, %d ends, digest %s\n", row[0], r.Verdict, r.States, r.Runs, r.Digest)
	}
	testkit.Golden(t, golden, b.String())
}

// TestPathSeeds replays the seeds in testdata/paths.txt, which a release printed.
func TestPathSeeds(t *testing.T) {
	const golden = "testdata/paths.txt"
	var b strings.Builder
	for _, row := range rows(t, golden) {
		r := replay(t, parse(t, row[0]), sim.Options{Seed: row[1]})
		fmt.Fprintf(&b, "%s\t%s\t%s, digest %s, history %s\n", row[0], row[1], r.Verdict, r.Digest, hashOf(r.History))
	}
	testkit.Golden(t, golden, b.String())
}

// rows reads a golden file whose first columns are the input of its test.
func rows(t *testing.T, path string) [][]string {
	t.Helper()
	golden, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var all [][]string
	for line := range strings.Lines(string(golden)) {
		all = append(all, strings.Split(strings.TrimSpace(line), "\t"))
	}
	if len(all) == 0 {
		t.Fatalf("%s is empty", path)
	}
	return all
}
