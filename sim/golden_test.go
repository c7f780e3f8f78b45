package sim_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

func builtin(t testing.TB, name string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func replay(t testing.TB, s spec.Scenario, seed string) *sim.Replayed {
	t.Helper()
	r, err := sim.Replay(s, sim.Options{Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func transcript(r *sim.Replayed) string {
	var b strings.Builder
	for i, e := range r.History.Events {
		if !e.Kind.Detail() {
			fmt.Fprintf(&b, "%8s  %s\n", text.Duration(e.At), narrate.Sentence(r.History, i))
		}
	}
	for _, v := range r.Broken {
		fmt.Fprintf(&b, "%s: %s\n", v.Invariant, v.Why)
	}
	fmt.Fprintf(&b, "%s %v\n", r.Verdict, r.Reasons)
	return b.String()
}

func TestTranscripts(t *testing.T) {
	for _, name := range []string{"thursday-ending-one", "thursday-ending-two", "thursday-version-only", "delayed-deployment"} {
		testkit.Golden(t, "testdata/transcripts/"+name+".txt", transcript(replay(t, builtin(t, name), "")))
	}
	// One story for each fault, in which it does what its name says.
	for name, design := range map[string]string{
		"delay":         "script: [delay A's commit by 12s]",
		"reorder":       "script: [let others overtake A's claim for 1s]",
		"duplicate":     "script: [duplicate A's commit after 2s, duplicate A's claim after 10s, duplicate A's release after 1s]",
		"response-loss": "script: [lose the reply to A's claim, lose the reply to A's commit]",
		"crash":         "script: [crash A after-accept and restart it after 2s]",
		"lease-expiry":  "lease: {renew_every: 10s}\nscript: [pause A before-commit until its lease lapses and B is done]",
		"clock-skew":    "script: ['with A after-read, the coordinator''s clock jumps ahead by 29s']",
		"failover":      "coordinator: {failover: lossy}\ntarget: {placement: remote}\nscript: ['with A after-read, the coordinator fails over in 1s']",
		"alias":         "coordinator: {keys: as-given}\nscript: [B calls it Orders/4412]",
		"partition":     "script: [cut A off on the way back from the target before-commit for 20s]",
		"stall":         "lease: {renew_every: 20s}\nscript: [stall A after-plan for 50s]",
	} {
		testkit.Golden(
			t,
			"testdata/transcripts/"+name+".txt",
			transcript(replay(t, parse(t, "workers: 2\ntasks: 1\n"+design), "")),
		)
	}
}

// These digests are a promise: a seed that someone has kept must give the same
// run in every later release, on every machine.
func TestDigestsArePinned(t *testing.T) {
	var b strings.Builder
	for _, name := range scenarios.Builtins() {
		j := run(t, builtin(t, name), sim.Options{Runs: 40, NoRemedies: true})
		fmt.Fprintf(&b, "%s %s\n", name, j.Digest)
	}
	for _, search := range []sim.Search{sim.Random, sim.Swarm, sim.PCT} {
		fmt.Fprintf(
			&b,
			"fenced --search %s --seed 9fceb02 %s\n",
			search,
			run(t, builtin(t, "fenced"), sim.Options{Runs: 200, Search: search, Seed: "9fceb02"}).Digest,
		)
	}
	testkit.Golden(t, "testdata/digests.txt", b.String())
}
