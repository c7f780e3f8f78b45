package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/results"
)

// pinnedBudget is how many default budgets the search for an expected break may
// spend. It stops as soon as it has seen them all.
const pinnedBudget = 10

// Gate holds a subject to what its scenario expects: the listed invariants must break, every other must hold, and
// enough tasks must commit.
func Gate(ctx context.Context, subject Subject, o Options) (*results.Result, error) {
	expected := subject.Info().Scenario.Expect.Breaks
	if len(expected) > 0 {
		o.FailFast = false // the first failure is no news
	}
	j, err := newJob(subject, o)
	if err != nil {
		return nil, err
	}
	found, err := j.search(ctx)
	if err != nil {
		return nil, err
	}
	if isSeeded(&found.Result) && len(expected) > 0 {
		if err := j.pin(ctx, found); err != nil {
			return nil, err
		}
	}
	return j.explain(ctx, found, judgeGate, expected)
}

func isSeeded(r *results.Result) bool {
	return r.Search != results.Scripted && r.Search != results.Exhaustive
}

// pin replaces the expected failures in t with those of the pinned seed.
func (j *job) pin(ctx context.Context, t *tally) error {
	expect := &j.info.Scenario.Expect
	pinned := j.helper(j.subject, cmp.Or(expect.Seed, DefaultSeed), 0)
	pinned.Runs *= pinnedBudget
	found, err := pinned.seeded(ctx, func(t *tally) bool {
		return !slices.ContainsFunc(
			expect.Breaks,
			func(name invariants.Name) bool { return failureOf(&t.Result, name) == nil },
		)
	})
	if err != nil {
		return err
	}
	t.Interrupted = t.Interrupted || found.Interrupted
	isExpected := func(f results.Failure) bool { return slices.Contains(expect.Breaks, f.Invariant) }
	broken := slices.DeleteFunc(slices.Clone(t.Broken), isExpected)
	for _, f := range found.Broken {
		if !isExpected(f) {
			continue
		}
		f.Count = 0 // the count stays that of the search whose runs are reported
		if own := failureOf(&t.Result, f.Invariant); own != nil && own.Aimed == f.Aimed {
			f.Count = own.Count
		}
		broken = append(broken, f)
	}
	t.Broken = broken
	return nil
}

func judgeGate(r *results.Result) {
	Judge(r)
	doubts := reasons(r)
	expect := r.Scenario.Expect
	saved := r.Scenario.Failure
	var unmet []string
	for _, f := range r.Broken {
		if !slices.Contains(expect.Breaks, f.Invariant) {
			unmet = append(unmet, fmt.Sprintf("%s broke, and expect.breaks does not list it", f.Invariant))
		}
	}
	// A search that was cut short, or a story that was not played, might have shown the break.
	shown := !r.Interrupted && (r.Search != results.Exhaustive || r.Complete) &&
		(r.Search != results.Scripted || len(doubts) == 0)
	for _, name := range expect.Breaks {
		if shown && failureOf(r, name) == nil && (saved == nil || saved.Invariant == name) {
			unmet = append(unmet, fmt.Sprintf("%s was expected to break, and did not", name))
		}
	}
	if short := TooFewCommits(r); short != "" {
		unmet = append(unmet, short)
	}
	if expect.Commits > 0 && r.Search == results.Exhaustive {
		doubts = append(doubts, "an exhaustive search has no share of tasks for expect.commits; use a seeded one")
	}
	switch {
	case len(unmet) > 0:
		r.Expectation = results.Unmet
		r.Reasons = unmet
	case len(doubts) > 0:
		r.Expectation = results.Undecided
		r.Reasons = doubts
	default:
		r.Expectation = results.Met
		r.Reasons = nil
	}
}
