package sim

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// selfCheck makes some runs again, in a new world, and compares their digests.
func selfCheck(plan *model.Plan, runs []sampled) error {
	w, source := model.New(plan, nil), plan.NewSeeded()
	for _, run := range runs {
		if run.seed.play(w, source, false).Digest != run.digest {
			return diverged("seed "+run.seed.String(), func() *history.History { return run.seed.play(w, source, true).History })
		}
	}
	return nil
}

// diverged looks for the first event at which two tellings of one run differ.
func diverged(what string, tell func() *history.History) error {
	const tries = 20
	first := tell()
	for range tries {
		again := tell()
		for i := range max(len(first.Events), len(again.Events)) {
			if i >= min(len(first.Events), len(again.Events)) || first.Events[i] != again.Events[i] {
				return fmt.Errorf("%w: two runs of %s first differ at event %d:\n  once:  %s\n  again: %s\nTake time and randomness from the simulator alone, and keep nothing from one run to the next",
					ErrNotDeterministic, what, i+1, describe(first, i), describe(again, i))
			}
		}
	}
	return fmt.Errorf("%w: the run of %s changed once, and then not in %d more tries; something is kept from one run to the next", ErrNotDeterministic, what, tries)
}

func describe(h *history.History, i int) string {
	if i >= len(h.Events) {
		return "the run has ended"
	}
	return text.Duration(h.Events[i].At) + "  " + narrate.Sentence(h, i)
}
