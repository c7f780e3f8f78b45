package search

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// retrier polls 50 times, and then writes. If that write's reply is lost it sends a retry, and it breaks only if the
// reply to the retry is lost too. Seeds never inject the fault.
type retrier struct{ info Info }

func newRetrier() *retrier {
	return &retrier{Info{
		Scenario:  spec.Scenario{Programs: []spec.Program{{Name: "p"}}},
		Checked:   []invariants.Name{invariants.AtMostOnce},
		Armed:     1 << history.ResponseLoss,
		BatchSize: 1,
		Lease:     time.Second,
	}}
}

func (r *retrier) Info() *Info                             { return &r.info }
func (r *retrier) NewSeeded() *scheduler.Seeded            { return scheduler.NewSeeded(1, 1, nil) }
func (r *retrier) NewRunner(context.Context) Runner        { return r }
func (r *retrier) Shrink(*Draft)                           {}
func (r *retrier) Counts() (stats.Coverage, []stats.Slice) { return stats.Coverage{}, nil }

func (r *retrier) Run(c Choices, _ Detail) Run {
	run := Run{History: &history.History{}}
	isLost := func(operation string) bool {
		at := scheduler.Label{Verb: uint8(story.Verb(history.ResponseLoss)), Operation: operation}
		q := &scheduler.Question{Form: scheduler.Strike, Lever: uint8(history.ResponseLoss)}
		lost := c.Armed != 0 && c.Source.Choose(at, q).Yes
		run.Digest *= 3
		if lost {
			run.Digest++
		}
		return lost
	}
	for range 50 {
		isLost("poll")
	}
	if isLost("write") {
		run.History.Events = append(run.History.Events, history.Event{Kind: history.Refused})
		if isLost("retry") {
			run.Broken = []invariants.Violation{{Invariant: invariants.AtMostOnce}}
		}
	}
	return run
}

func searchRetrier(t *testing.T, o Options) *results.Result {
	t.Helper()
	j, err := newJob(newRetrier(), o)
	if err != nil {
		t.Fatal(err)
	}
	found, err := j.search(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return &found.Result
}

func TestAPairFollowsTheFaultThatReachesANewOrder(t *testing.T) {
	for _, seed := range []string{"1", "2", "3"} {
		r := searchRetrier(t, Options{Seed: seed, Runs: 9})
		if len(r.Broken) != 1 || !r.Broken[0].Aimed {
			t.Fatalf("seed %s: %+v", seed, r.Aimed)
		}
		if again := RunOf(t.Context(), newRetrier(), r.Broken[0].Seed); len(again.Broken) != 1 {
			t.Errorf("%s does not replay", r.Broken[0].Seed)
		}
	}
}

func TestALargeBudgetTriesEveryPlace(t *testing.T) {
	if aimed := searchRetrier(t, Options{Runs: 100}).Aimed; aimed.Places != 51 || aimed.Swept != 51 {
		t.Errorf("%+v", aimed)
	}
}

func TestJobsAndShardsChangeNoSystematicSearch(t *testing.T) {
	whole := searchRetrier(t, Options{Runs: 30, Jobs: 1})
	var shards []*results.Result
	for i := range 4 {
		shards = append(shards, searchRetrier(t, Options{Runs: 30, Jobs: 3, Shard: results.Shard{Index: i, Count: 4}}))
	}
	merged, err := Merge(shards)
	if err != nil {
		t.Fatal(err)
	}
	sameSeed := func(a, b results.Failure) bool { return a.Seed == b.Seed && a.Count == b.Count }
	if merged.Aimed != whole.Aimed || merged.Digest != whole.Digest || !slices.EqualFunc(merged.Broken, whole.Broken, sameSeed) {
		t.Errorf("%+v\n%+v", merged.Aimed, whole.Aimed)
	}
}
