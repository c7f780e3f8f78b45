package search

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/search/aim"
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
	return searchSubject(t, newRetrier(), o)
}

func searchSubject(t *testing.T, subject Subject, o Options) *results.Result {
	t.Helper()
	j, err := newJob(subject, o)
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
	for _, subject := range []Subject{newRetrier(), newStepper("f"), newStepper("")} {
		whole := searchSubject(t, subject, Options{Runs: 30, Jobs: 1})
		var shards []*results.Result
		for i := range 4 {
			o := Options{Runs: 30, Jobs: 3, Shard: results.Shard{Index: i, Count: 4}}
			shards = append(shards, searchSubject(t, subject, o))
		}
		merged, err := Merge(shards)
		if err != nil {
			t.Fatal(err)
		}
		same := func(a, b results.Failure) bool { return a.Seed == b.Seed && a.Count == b.Count }
		if merged.Aimed != whole.Aimed || merged.Digest != whole.Digest || !slices.EqualFunc(merged.Broken, whole.Broken, same) {
			t.Errorf("%+v %+v\n%+v %+v", merged.Aimed, merged.Broken, whole.Aimed, whole.Broken)
		}
	}
}

// stepper sends six kinds of request, four times over. It breaks if the reply to its weak one is lost, or with no fault
// if it has none. A fault takes one request to play out.
type stepper struct {
	*retrier
	weak string
}

func newStepper(weak string) *stepper {
	s := &stepper{newRetrier(), weak}
	survey := aim.NewSurvey()
	s.info.FailsQuietly = len(s.Run(Choices{Source: noting{survey}, Armed: s.info.Armed}, 0).Broken) > 0
	s.info.Survey = survey.Places(s.info.Armed)
	return s
}

type noting struct{ *aim.Survey }

func (n noting) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	n.Note(at, q)
	return q.UsualAnswer()
}

func (s *stepper) NewRunner(context.Context) Runner { return s }

func (s *stepper) Run(c Choices, _ Detail) Run {
	run := Run{History: &history.History{}}
	breaks, lost := s.weak == "", false
	for operation := range strings.SplitSeq(strings.Repeat("abcdef", 4), "") {
		if c.SetScene != nil {
			c.SetScene(aim.Scene{Settled: !lost})
		}
		at := scheduler.Label{Verb: uint8(history.ResponseLoss), Operation: operation}
		lost = c.Armed != 0 && c.Source.Choose(at, &scheduler.Question{Form: scheduler.Strike, Lever: at.Verb}).Yes
		breaks = breaks || lost && operation == s.weak
		run.Digest *= 2
		if lost {
			run.Digest++
		}
	}
	if breaks {
		run.Broken = []invariants.Violation{{Invariant: invariants.AtMostOnce}}
	}
	return run
}

func TestOneTourTriesSeveralFaultsAndItsSeedReplays(t *testing.T) {
	for weak := range strings.SplitSeq("abcdef", "") {
		r := searchSubject(t, newStepper(weak), Options{Runs: 30, FailFast: true})
		if len(r.Broken) != 1 || r.Runs+r.Aimed.Runs != 1 {
			t.Fatalf("%s: %+v", weak, r.Aimed)
		}
		again := RunOf(t.Context(), newStepper(weak), r.Broken[0].Seed)
		if again.Digest != r.Broken[0].Digest || again.Digest&(again.Digest>>1) != 0 {
			t.Errorf("%s struck at %b, and then at %b", r.Broken[0].Seed, uint64(r.Broken[0].Digest), uint64(again.Digest))
		}
	}
}

func TestASearchStopsAtAQuietRunThatFailsUnlessABreakIsExpected(t *testing.T) {
	s := newStepper("")
	if r := searchSubject(t, s, Options{Runs: 30}); len(r.Broken) != 1 || r.Runs+r.Aimed.Runs != 1 || len(r.Notes) != 1 {
		t.Errorf("%d runs, %+v, %v", r.Runs, r.Aimed, r.Notes)
	}
	s.info.Scenario.Expect.Breaks = []invariants.Name{invariants.AtMostOnce}
	if r := searchSubject(t, s, Options{Runs: 30}); r.Runs != 30 {
		t.Errorf("%d runs could not show that the other invariants hold", r.Runs)
	}
}
