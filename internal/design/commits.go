package design

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// JudgeCommits holds the result of a gate to its scenario's expect.commits. It can be called again.
func JudgeCommits(r *results.Result) {
	const uncounted = "an exhaustive search has no share of tasks for expect.commits; use a seeded one"
	short := TooFewCommits(r)
	switch {
	case slices.Contains(r.Reasons, short) || slices.Contains(r.Reasons, uncounted):
	case short != "" && r.Expectation == results.Unmet:
		r.Reasons = append(r.Reasons, short)
	case short != "":
		r.Expectation = results.Unmet
		r.Reasons = []string{short}
	case r.Scenario.Expect.Commits > 0 && r.Search == results.Exhaustive && r.Expectation != results.Unmet:
		r.Expectation = results.Undecided
		r.Reasons = append(r.Reasons, uncounted)
	}
}

// TooFewCommits says how a result falls short of its scenario's expect.commits, or is "".
func TooFewCommits(r *results.Result) string {
	ended := func(o history.Outcome) int64 { return r.Coverage.Seen[spec.Sight(o.String())] }
	committed := ended(history.OutcomeCommitted)
	wanted := -ended(history.OutcomeSkipped) - ended(history.OutcomeCancelled)
	for _, slice := range r.Metrics {
		wanted += slice.Tasks
	}
	whole := !r.Interrupted && (r.Shard.Count <= 1 || r.Search == results.Scripted) // a merge judges the shards
	counted := whole && r.Scenario.Failure == nil && r.Search != results.Exhaustive && wanted > 0
	share := float64(committed) / float64(wanted)
	if !counted || share >= r.Scenario.Expect.Commits {
		return ""
	}
	return fmt.Sprintf("%s of %s committed (%s), and expect.commits requires %s",
		text.Number(committed), text.Count(wanted, "task"), text.Percent(share), text.Percent(r.Scenario.Expect.Commits))
}
