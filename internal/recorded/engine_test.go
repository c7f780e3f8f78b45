package recorded

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
)

// eachRun gives the file of some runs of every built-in scenario.
func eachRun(t *testing.T, visit func(name string, run *sim.Replayed, file []byte)) {
	for _, name := range scenarios.Builtins() {
		s, err := scenarios.Builtin(name)
		if err != nil {
			t.Fatal(err)
		}
		if s.Workers*s.Tasks > 100 {
			continue
		}
		for seed := range either(s.Script != nil, 1, max(*rounds/800, 1)) {
			run, err := sim.Replay(s, sim.Options{Seed: fmt.Sprint(seed + 1)})
			if err != nil {
				t.Fatal(err)
			}
			file, err := histfile.Marshal(HeaderOf(run), run.History)
			if err != nil {
				t.Fatal(err)
			}
			visit(fmt.Sprint(name, " seed ", seed+1), run, file)
		}
	}
}

func TestAReplaysFileGivesItsVerdictAndDigest(t *testing.T) {
	eachRun(t, func(name string, run *sim.Replayed, file []byte) {
		r := mustCheck(t, Options{}, string(file))
		if (len(r.Affected) > 0) != (len(run.Broken) > 0) {
			t.Errorf("%s: %v are broken, and %v affected", name, run.Broken, r.Affected)
		}
		if len(r.Notes) > 0 || r.Verdict != run.Verdict || r.Digest != run.Digest || !slices.Equal(r.Broken, run.Broken) ||
			!reflect.DeepEqual(r.History.Events, run.History.Events) {
			t.Errorf(
				"%s: check gives %s %s %v, and replay gave %s %s %v",
				name,
				r.Verdict,
				r.Digest,
				r.Broken,
				run.Verdict,
				run.Digest,
				run.Broken,
			)
		}
	})
}

// Without its setup, the same file is judged as a real system's log would be.
func TestAReplayReadAsALogNeverContradictsIt(t *testing.T) {
	eachRun(t, func(name string, run *sim.Replayed, file []byte) {
		setup := &run.History.Setup
		if setup.SharedJobs || setup.Targets[0].OwnFence || setup.Targets[0].KeepsOwner {
			return // these change what an invariant means, and a log's header has no key for them
		}
		// In a log, a line with no grant and no token would be taken for its actor's grant.
		lines := ""
		for _, line := range strings.SplitAfter(string(file), "\n")[1:] {
			if !strings.Contains(line, `"grant":`) && !strings.Contains(line, `"token":`) {
				line = strings.Replace(line, "{", `{"token":0,`, 1)
			}
			lines += line
		}
		header := fmt.Sprintf(
			`{"format":1,"replicated":%t,"retry_budget":%d,"max_hold":"%dns"`,
			setup.Targets[0].Replicated,
			setup.RetryBudget,
			setup.MaxHold,
		)
		if len(setup.Targets) == 1 {
			header += `,"placement":"` + either(setup.Targets[0].Remote, "remote", "colocated") + `"`
		}
		truth := invariants.Check(run.History, invariants.Names())
		for _, f := range mustCheck(t, Options{}, header+`,"records":["released","reclaimed","read","wrote"]}`+"\n"+lines).Findings {
			broken := slices.ContainsFunc(truth, func(v invariants.Violation) bool { return v.Invariant == f.Invariant })
			if f.Answer == Broken && !broken || f.Answer == Holds && broken {
				t.Errorf("%s: %s is %s (%s), and the truth is %v", name, f.Invariant, f.Answer, f.Why, truth)
			}
		}
	})
}
