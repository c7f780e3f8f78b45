package catalogue

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

func builtin(t *testing.T, name string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Builtin(name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func gate(t *testing.T, s spec.Scenario) *sim.Result {
	t.Helper()
	r, err := sim.Gate(t.Context(), s, sim.Options{Runs: 1000, NoRemedies: true})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// A pair differs only in its repair, so the broken design under the repaired
// one's name and expectation is that scenario with its repair taken out.
func TestEachRepairIsWhatKeepsTheGateGreen(t *testing.T) {
	for name, breaks := range map[string]invariants.Name{
		"lock-without-fencing":                     invariants.NoStaleApply,
		"last-writer-wins":                         invariants.NoLostUpdate,
		"ttl-as-truth":                             invariants.NoStaleApply,
		"wrong-resource-key":                       invariants.SingleWriter,
		"check-then-act":                           invariants.OneCommitPerVersion,
		"blind-conflict-retry":                     invariants.BoundedRetry,
		"model-call-in-transaction":                invariants.BoundedHold,
		"one-token-several-targets":                invariants.TokenOrder,
		"merge-by-summary":                         invariants.MergePreserves,
		"success-before-verification":              invariants.HonestOutcome,
		"incident-path-aliases-get-separate-locks": invariants.SingleWriter,
		"incident-release-before-work-stops":       invariants.ExclusiveWork,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broken, fixed := builtin(t, name), builtin(t, name+"-fixed")
			broken.Name, broken.About, broken.Expect = fixed.Name, fixed.About, fixed.Expect
			without, with := gate(t, broken), gate(t, fixed)
			if broken.Script != nil || !slices.Equal(without.Faults, with.Faults) ||
				!slices.Equal(without.Checked, with.Checked) {
				t.Error("a pair must be searched, under the same faults and invariants")
			}
			if with.Expectation != sim.Met || with.Verdict != sim.Holds {
				t.Errorf("with its repair it is %s: %v", with.Verdict, with.Reasons)
			}
			if without.Expectation != sim.Unmet ||
				!slices.ContainsFunc(without.Broken, func(f sim.Failure) bool { return f.Invariant == breaks }) {
				t.Errorf("without its repair the gate says %s, and should fail on %s", without.Expectation, breaks)
			}
		})
	}
}

func TestTheManualMapsEverythingToAScenario(t *testing.T) {
	var manual string
	for _, page := range []string{"catalogue", "systems", "incidents"} {
		text, err := os.ReadFile("../../../docs/" + page + ".md")
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
	}
	var names []string
	for _, name := range scenarios.Builtins() {
		if !strings.HasSuffix(name, "-misuse") && !strings.HasSuffix(name, "-safe") { // systems.md gives the pattern
			names = append(names, strings.TrimSuffix(name, "-fixed"))
		}
	}
	for _, name := range invariants.Names() {
		names = append(names, string(name))
	}
	for _, contract := range spec.Contract("").Values() {
		names = append(names, string(contract))
	}
	for _, metric := range new(stats.Slice).Metrics() {
		names = append(names, metric.Name)
	}
	for _, name := range names {
		if !strings.Contains(manual, name+"`") {
			t.Errorf("docs/catalogue.md lacks %s", name)
		}
	}
}
