package pins

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func parse(t *testing.T, keys string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("pin.yaml", []byte("{version: 1, "+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func load(t *testing.T, path string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func run(t *testing.T, s spec.Scenario, o sim.Options) *sim.Result {
	t.Helper()
	o.NoRemedies = true
	r, err := sim.Run(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func replay(t *testing.T, s spec.Scenario, o sim.Options) *sim.Replayed {
	t.Helper()
	r, err := sim.Replay(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// hashOfSeeds replays the seeds from 1 to n in full.
func hashOfSeeds(t *testing.T, s spec.Scenario, o sim.Options, n int) string {
	t.Helper()
	var histories []*history.History
	for i := range n {
		o.Seed = strconv.Itoa(i + 1)
		histories = append(histories, replay(t, s, o).History)
	}
	return hashOf(histories...)
}

func TestHistoriesOfBuiltInScenarios(t *testing.T) {
	const golden = "testdata/builtin.txt"
	var b strings.Builder
	for _, row := range rows(t, golden) {
		name := row[0]
		s, err := scenarios.Builtin(name)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&b, "%s\t%s\n", name, hashOfSeeds(t, s, sim.Options{}, 24))
	}
	testkit.Golden(t, golden, b.String())
}

// pinHost pins a search's digest, whole histories, and the replay of a saved failure.
func pinHost(t *testing.T, name string, s spec.Scenario, o sim.Options, seeds int) {
	t.Helper()
	r := run(t, s, o)
	saved := load(t, filepath.Join("testdata", "saved", name+".yaml"))
	again := replay(t, sim.Retell(saved, s), o)

	var b strings.Builder
	fmt.Fprintf(&b, "search: %d runs, %d events, digest %s\n", r.Runs, r.Events, r.Digest)
	fmt.Fprintf(&b, "histories: %s\n", hashOfSeeds(t, s, o, seeds))
	fmt.Fprintf(&b, "saved failure: %s, digest %s, history %s\n", again.Answer, again.Digest, hashOf(again.History))
	testkit.Golden(t, filepath.Join("testdata", name+".txt"), b.String())
}

func TestCommands(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many processes")
	}
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	for _, name := range []string{"python-agent-broken", "node-agent-broken", "sqlite-store-broken"} {
		t.Run(name, func(t *testing.T) {
			s := load(t, "../../../examples/any-language/"+name+".yaml")
			if _, err := exec.LookPath(s.Commands()[0].Args[0]); err != nil && os.Getenv("CI") != "true" {
				t.Skip(err)
			}
			pinHost(t, name, s, sim.Options{AllowCommands: true, Runs: 120, Jobs: 1}, 4)
		})
	}
}
