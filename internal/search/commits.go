package search

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// commitShare counts the tasks that committed, of those that had something to write and were not cancelled.
func commitShare(r *results.Result) (committed, wanted, tasks int64) {
	for _, slice := range r.Metrics {
		tasks += slice.Tasks
	}
	seen := func(o history.Outcome) int64 { return r.Coverage.Seen[spec.Sight(o.String())] }
	return seen(history.OutcomeCommitted), tasks - seen(history.OutcomeSkipped) - seen(history.OutcomeCancelled), tasks
}

// FewCommits is the note for a search whose verdict rests on a small part of its tasks, or "".
func FewCommits(r *results.Result) string {
	committed, wanted, tasks := commitShare(r)
	if !isSeeded(r) || r.Coverage.Accepted == 0 || 2*committed >= wanted && 10*committed >= tasks {
		return ""
	}
	return fmt.Sprintf("Few tasks commit: %s of %s (%s). A design can be safe and still not do its work.",
		text.Number(committed), text.Number(tasks), text.Percent(float64(committed)/float64(tasks)))
}

// TooFewCommits says how a result falls short of its scenario's expect.commits, or is "".
func TooFewCommits(r *results.Result) string {
	committed, wanted, _ := commitShare(r)
	whole := !r.Interrupted && (r.Shard.Count <= 1 || r.Search == results.Scripted) // a merge judges the shards
	counted := whole && r.Scenario.Failure == nil && r.Search != results.Exhaustive && wanted > 0
	share := float64(committed) / float64(wanted)
	if !counted || share >= r.Scenario.Expect.Commits {
		return ""
	}
	return fmt.Sprintf("%s of %s committed (%s), and expect.commits requires %s",
		text.Number(committed), text.Count(wanted, "task"), text.Percent(share), text.Percent(r.Scenario.Expect.Commits))
}
