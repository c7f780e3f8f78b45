// Package reports writes results for people and for programs: text, JSON, JUnit,
// Markdown, HTML and SVG. It reads results and histories, and runs nothing.
//
// The same result always gives the same bytes, and whatever a user named stays
// text in every format.
package reports

import (
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// Searched is the result of one scenario, and where that scenario came from.
type Searched struct {
	Result *sim.Result
	// Source is the file or the built-in name, as it was typed.
	Source string
	// Design is the source of the design that a saved failure was played against, if not its own.
	Design string
	// Line is the line of the file that an annotation points at. It is zero for a built-in.
	Line int
	// Saved names the file that each failure was saved to.
	Saved map[invariants.Name]string

	// File, if set, is Source as an annotation must name it: from the repository's root.
	File string
	// Replayed, if set, is the one run of a scenario with a script, so that its
	// story can be told and drawn even where nothing broke.
	Replayed *sim.Replayed
	// Before, if set, is the same story under another design. [HTML] shows it
	// beside Replayed.
	Before *sim.Replayed

	// A scenario that is skipped is unsearched too.
	unsearched, skipped bool
	// qualifier follows the name of a scenario that has a namesake.
	qualifier string
}

// OneRun presents a replay to the reports that take the results of searches:
// [HTML], [SVG], [JUnit], [Markdown] and [Annotations].
func OneRun(r *sim.Replayed) Searched {
	result := &sim.Result{
		Scenario: r.Scenario,
		Verdict:  r.Verdict,
		Reasons:  r.Reasons,
		Checked:  r.Checked,
		Runs:     1,
		Digest:   r.Digest,
	}
	for _, v := range r.Broken {
		result.Broken = append(
			result.Broken,
			sim.Failure{Invariant: v.Invariant, Seed: r.Seed, History: r.History, Event: v.Event, Why: v.Why},
		)
	}
	return Searched{Result: result, Replayed: r}
}

// Unsearched stands for a scenario that could not be read or searched, so that a
// report on the others does not look like a pass.
func Unsearched(source, why string) Searched {
	return Searched{
		Result:     &sim.Result{Verdict: sim.Inconclusive, Reasons: []string{why}},
		Source:     source,
		unsearched: true,
	}
}

// Skipped stands for a scenario that was left out on purpose, as after a failure under --fail-fast.
// It is listed, and counts neither for nor against the others.
func Skipped(scenario spec.Scenario, source, why string) Searched {
	s := Unsearched(source, why)
	s.Result.Scenario = scenario
	s.skipped = true
	return s
}

// isReplay reports whether s came from [OneRun].
func (s Searched) isReplay() bool { return s.Replayed != nil && s.Result.Search == "" }

// Style says how text is written. The zero Style is plain and never wraps.
type Style struct {
	// Color allows ANSI colours.
	Color bool
	// Width is the column at which prose wraps.
	Width int
	// Verbose adds coverage and metrics to a search, and every event to a replay.
	Verbose bool
	// Lanes draws each story as well, with a column for each actor.
	Lanes bool
}
