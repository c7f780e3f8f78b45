package search

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/stats"
)

// Merge joins the shards of one scenario's search into the result that one
// machine would have given. A missing, repeated or mismatched shard is an error.
func Merge(shards []*results.Result) (*results.Result, error) {
	if len(shards) == 0 {
		return nil, errors.New("there are no shards to merge")
	}
	shards = slices.SortedStableFunc(
		slices.Values(shards),
		func(a, b *results.Result) int { return a.Shard.Index - b.Shard.Index },
	)
	if err := matchShards(shards); err != nil {
		return nil, fmt.Errorf("scenario %q: %w", shards[0].Scenario.Name, err)
	}
	first := shards[0]
	whole := &tally{Result: *first}
	whole.Shard = results.Shard{Count: 1}
	if !isSeeded(first) {
		return &whole.Result, nil // each shard has done all of it
	}
	clearCounts(&whole.Result)
	for _, shard := range shards {
		part := tally{Result: *shard}
		part.Doubts = slices.DeleteFunc(slices.Clone(shard.Doubts), func(d results.Doubt) bool {
			// These do not follow from counts, so Judge would not find them again.
			return d.Cause != results.Refused && d.Cause != results.CannotStrike && (d.Cause != results.NothingJudged || d.About == "")
		})
		whole.add(&part)
		whole.Interrupted = whole.Interrupted || shard.Interrupted
	}
	// A note on one shard's counts, or on a design's pass that not all of them had, is not true of the whole.
	for _, shard := range shards {
		whole.Notes = slices.DeleteFunc(whole.Notes, func(note string) bool {
			return note == FewCommits(shard) || len(first.Scenario.Programs) == 0 && !slices.Contains(shard.Notes, note)
		})
	}
	anyShardHas := func(cause results.Cause) bool {
		return slices.ContainsFunc(shards, func(r *results.Result) bool { return hasDoubt(r.Doubts, cause, "") })
	}
	if whole.Unfinished > 0 || anyShardHas(results.CutOff) {
		runs := text.Count(max(whole.Unfinished, 1), "run")
		whole.addDoubts(results.Doubt{Cause: results.CutOff, Text: runs + " did not end; the shards name the seeds"})
	}
	if anyShardHas(results.RarelyMet) {
		whole.addDoubts(rarelyMet(&whole.Result)...)
	}
	if first.Expectation == "" {
		Judge(&whole.Result)
	} else {
		judgeGate(&whole.Result)
	}
	return &whole.Result, nil
}

// clearCounts leaves of a result what all of its shards have in common.
func clearCounts(r *results.Result) {
	r.Runs = 0
	r.Events = 0
	r.Unfinished = 0
	r.Digest = 0
	r.Aimed = results.Aimed{Places: r.Aimed.Places}
	r.Broken = nil
	r.Doubts = nil
	r.Notes = slices.Clone(r.Notes)
	r.Coverage = stats.Coverage{}
	r.Metrics = nil
}

// ParseShard reads "I/N".
func ParseShard(s string) (results.Shard, error) {
	before, after, _ := strings.Cut(s, "/")
	index, err1 := strconv.Atoi(before)
	count, err2 := strconv.Atoi(after)
	switch {
	case err1 != nil || err2 != nil || count < 1 || count > maxShards:
		return results.Shard{}, fmt.Errorf("%q is not I/N, as in 0/4, with N from 1 to %s", s, text.Number(maxShards))
	case index < 0 || index >= count:
		return results.Shard{}, fmt.Errorf(
			"there is no shard %s; shards count from 0, so use 0/%d to %d/%[2]d",
			s,
			count,
			count-1,
		)
	}
	return results.Shard{Index: index, Count: count}, nil
}

const maxShards = 100_000

func matchShards(shards []*results.Result) error {
	first := shards[0]
	count := max(first.Shard.Count, 1)
	for _, s := range shards {
		for _, same := range []struct{ what, a, b string }{
			{"scenario, or a file of durations that it names", first.Fingerprint.String(), s.Fingerprint.String()},
			{"number of shards", strconv.Itoa(count), strconv.Itoa(max(s.Shard.Count, 1))},
			{"seed", first.Seed, s.Seed},
			{"search", string(first.Search), string(s.Search)},
			{"number of runs", text.Number(first.Budget), text.Number(s.Budget)},
			{"command", commandOf(first), commandOf(s)},
		} {
			if same.a != same.b {
				return fmt.Errorf(
					"shards %d and %d differ in their %s (%q and %q); run every shard with the same files and flags",
					first.Shard.Index,
					s.Shard.Index,
					same.what,
					same.a,
					same.b,
				)
			}
		}
	}
	for i, s := range shards {
		switch {
		case s.Shard.Index < 0 || s.Shard.Index >= count:
			return fmt.Errorf("there is no shard %d/%d", s.Shard.Index, count)
		case s.Shard.Index < i:
			return fmt.Errorf("shard %d/%d is repeated", s.Shard.Index, count)
		case s.Shard.Index > i:
			return fmt.Errorf("shard %d/%d is missing", i, count)
		}
	}
	if len(shards) < count {
		return fmt.Errorf("shard %d/%d is missing", len(shards), count)
	}
	return nil
}

func commandOf(r *results.Result) string {
	if r.Expectation == "" {
		return "run"
	}
	return "gate"
}
