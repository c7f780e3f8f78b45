package bubble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/saved"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
	"github.com/fencesim/fencesim/sim/spec"
)

// Result is the outcome of a search. Its scenarios have only a name or a script.
type Result struct {
	sim.Result
	// Reruns has an entry for each of Broken.
	Reruns []Rerun
	// Calls counts the calls of all runs, and Contested the runs that had a race to
	// judge: two processes used one resource, or there was a [Rule].
	Calls, Contested int64
	// Warnings says why a seed may not replay exactly.
	Warnings []string
}

// Broke reports whether the search broke an invariant.
func (r *Result) Broke(name invariants.Name) bool {
	return slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == name })
}

// maxShown is how many steps of a script are worth printing.
const maxShown = 40

// String is the report that [Check] prints.
func (r *Result) String() string {
	shown := r.Result
	shown.Broken = slices.Clone(shown.Broken)
	for i := range shown.Broken {
		if r.Reruns[i].Tries == 0 {
			shown.Broken[i].Count = 0 // a hang ended the search, so it was neither counted nor shrunk
		}
		if script := &shown.Broken[i].Story.Script; len(*script) > maxShown {
			*script = []spec.Step{spec.Step(text.Count(len(*script), "step") + ", too many to show")}
		}
	}
	var b strings.Builder
	_ = reports.Text(&b, []reports.Searched{{Result: &shown}}, reports.Style{}) // a Builder takes every write
	fact := func(label, says string) { fmt.Fprintf(&b, "  %-10s%s\n", label, text.Terminal(says)) }
	fact("calls", fmt.Sprintf("%s; %s had a race to judge", text.Number(r.Calls), text.Count(r.Contested, "run")))
	for _, warning := range r.Warnings {
		fact("warning", warning)
	}
	for i, rerun := range r.Reruns {
		fact("replay", fmt.Sprintf("%s, seed %s: %s", r.Broken[i].Invariant, r.Broken[i].Seed, rerun))
	}
	for i, rerun := range r.Reruns {
		if !rerun.Exact() && rerun.First != r.Broken[i].History {
			b.WriteString(
				gotest.Advice("The run of seed "+r.Broken[i].Seed+" as it was found", saved.Told(rerun.First, -1)...),
			)
		}
	}
	return b.String()
}
