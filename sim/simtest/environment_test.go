package simtest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest"
)

func TestOptionsAndTheEnvironmentReachTheSearch(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "reports")
	t.Setenv("FENCESIM_REPORTS", dir)
	t.Setenv("FENCESIM_SHARD", "1/2")
	s := simtest.Scenario(t, "{version: 2, faults: none}")
	r := simtest.Check(t, s, sim.Parts{}, simtest.Seed("7"), simtest.Search(sim.Swarm), simtest.Runs(20))
	if r.Seed != "7" || r.Search != sim.Swarm || r.Runs != 10 {
		t.Errorf("it made %d runs of a %s search from seed %s", r.Runs, r.Search, r.Seed)
	}
	for extension, want := range map[string]string{".html": "</html>", ".xml": `<testsuite name="` + t.Name()} {
		paths, _ := filepath.Glob(filepath.Join(dir, t.Name()+"-*"+extension))
		if len(paths) != 1 {
			t.Fatalf("the %s reports are %q", extension, paths)
		}
		if report, err := os.ReadFile(paths[0]); err != nil || !strings.Contains(string(report), want) {
			t.Errorf("%s lacks %s: %v", paths[0], want, err)
		}
	}
}
