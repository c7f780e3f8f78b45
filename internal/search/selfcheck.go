package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
)

// selfCheck makes a sample of a search's runs again, with new runners, and compares them.
func (j *job) selfCheck(ctx context.Context, t *tally) error {
	inexact, isInexact := j.subject.(Inexact)
	runs := t.first
	if !isInexact { // whose failures are reported with how well they repeat
		for _, f := range t.Broken {
			runs = append(runs, sampled{seed: f.Seed, digest: f.Digest})
		}
	}
	runners := map[Subject]*runner{}
	for _, first := range runs {
		how, err := j.recipeOfPrinted(first.seed)
		if err != nil {
			return err
		}
		if runners[how.subject] == nil {
			runners[how.subject] = j.newRunner(ctx, how.subject)
		}
		r := runners[how.subject]
		switch again := r.run(how.choices(), Fresh); {
		case again.Abandoned || again.Err != nil:
			return nil //nolint:nilerr // whoever hosts the subject reports that, with what it knows of the cause
		case isInexact:
			inexact.Compare(first.history, again.History)
		case again.Digest != first.digest || breaksMore(&again, t):
			tell := func() *history.History { return r.run(how.choices(), Traced|Fresh).History }
			if err := diverged("seed "+first.seed, j.info, tell); ctx.Err() == nil {
				return err
			}
			return fmt.Errorf("%w: the run of seed %s changed, and an interrupt ended the look for where",
				ErrNotDeterministic, first.seed)
		}
	}
	return nil
}

// breaksMore reports whether a run breaks an invariant that a search did not. A digest leaves out what is only printed.
func breaksMore(run *Run, t *tally) bool {
	return slices.ContainsFunc(run.Broken, func(v invariants.Violation) bool {
		return !slices.ContainsFunc(t.Broken, func(f results.Failure) bool { return f.Invariant == v.Invariant })
	})
}

// diverged looks for the first event at which two tellings of one run differ.
func diverged(what string, info *Info, tell func() *history.History) error {
	const (
		tries  = 20
		advice = "Take time and randomness from the simulator alone, and keep nothing from one run to the next"
	)
	first := tell()
	for range tries {
		again := tell()
		for i := range max(len(first.Events), len(again.Events)) {
			if i >= min(len(first.Events), len(again.Events)) || first.Events[i] != again.Events[i] {
				return fmt.Errorf("%w: two runs of %s first differ at event %d%s\n%s",
					ErrNotDeterministic, what, i+1, info.contrast(describe(first, i), describe(again, i)), advice)
			}
		}
	}
	return info.adviseOnLeak(fmt.Errorf("%w: the run of %s changed once, and then not in %d more tries; "+
		"something is kept from one run to the next", ErrNotDeterministic, what, tries))
}

// contrast shows two tellings of an event or, if they read the same, says what else can differ.
func (i *Info) contrast(once, again string) string {
	switch {
	case once != again:
		return fmt.Sprintf(":\n  once:  %s\n  again: %s", once, again)
	case len(i.Scenario.Programs) > 0:
		return ", in the bytes of this request or of one just before it:\n  " + once
	}
	return ", in a value that is not shown:\n  " + once
}

func (i *Info) adviseOnLeak(err error) error {
	if i.IfStateLeaks == "" {
		return err
	}
	return fmt.Errorf("%w. %s", err, i.IfStateLeaks)
}

func describe(h *history.History, i int) string {
	if i >= len(h.Events) {
		return "the run has ended"
	}
	return text.Duration(h.Events[i].At) + "  " + narrate.Sentence(h, i)
}
