package bubble

import (
	"context"
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

const rerunTries = 20

// Rerun says how faithfully a failing seed replays.
type Rerun struct {
	// First is the run as it was found. It is evidence even if no rerun fails.
	First *history.History
	// Of the Tries, Failed broke the same invariant and Same had the same history.
	// A hang is not tried again.
	Tries, Failed, Same int
	// Difference says where the first rerun that differed left First.
	Difference string
}

// Exact reports whether every rerun was the same as the first run.
func (r Rerun) Exact() bool { return r.Tries > 0 && r.Same == r.Tries }

func (r Rerun) String() string {
	switch {
	case r.Tries == 0:
		return "not run again, because of the hang"
	case r.Exact():
		return fmt.Sprintf("exact (%d reruns gave the same history)", r.Tries)
	}
	return fmt.Sprintf("failed again %d of %d; %s", r.Failed, r.Tries, r.Difference)
}

func (s *subject) rerun(f *sim.Failure) Rerun {
	r := Rerun{First: s.failed[f.Seed]}
	for range rerunTries {
		again := search.RunOf(context.Background(), s, f.Seed)
		if again.Err != nil || s.hang != nil {
			break
		}
		r.Tries++
		if slices.ContainsFunc(again.Broken, func(v invariants.Violation) bool { return v.Invariant == f.Invariant }) {
			r.Failed++
		}
		if d := difference(r.First, again.History); d == "" {
			r.Same++
		} else if r.Difference == "" {
			r.Difference = d
		}
	}
	return r
}

// difference describes the first event at which two histories differ, or is "".
func difference(a, b *history.History) string {
	for i := range max(len(a.Events), len(b.Events)) {
		if i < min(len(a.Events), len(b.Events)) && a.Events[i] == b.Events[i] && textOf(a, i) == textOf(b, i) {
			continue
		}
		return fmt.Sprintf("first difference at event %d, which was %s and then %s", i+1, quote(a, i), quote(b, i))
	}
	return ""
}

func textOf(h *history.History, i int) string {
	if e := &h.Events[i]; e.Kind == history.Noted || e.Site == history.UserRequest {
		return h.Setup.Texts[e.Text]
	}
	return ""
}

func quote(h *history.History, i int) string {
	if i >= len(h.Events) {
		return "the end of the run"
	}
	return fmt.Sprintf(`"%ss %s"`, narrate.Seconds(h.Events[i].At, 9), narrate.Sentence(h, i))
}
