package recorded

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
)

// Options is what the caller knows that the files do not say.
type Options struct {
	// Uncertainty is how far from true time an event may be stamped, where
	// neither its line nor its file's header says.
	Uncertainty time.Duration
	// Invariants, if any, are judged in place of those that the headers list.
	Invariants []invariants.Name
}

// batchSize is how many events are held at once when a history is judged by resource.
const batchSize = 100_000

// batchLimits says how many lines a history may have and be judged whole, and how many make a batch otherwise.
type batchLimits struct {
	whole, batch int
	// holding, if set, is told how many lines each batch has.
	holding func(lines int)
}

// Check judges the history that the files of a log make up between them. The result has every event, unless there
// are more than [histfile.MaxHeld].
func Check(log *histfile.Log, o Options) (*Result, error) {
	return checkWithin(log, o, batchLimits{whole: histfile.MaxHeld, batch: batchSize})
}

// CheckBriefly is like Check, for a report that does not list every event. It needs far less memory for a long
// history, of which it keeps only an excerpt. Before each batch it tells holding, which may be nil, the batch's size.
func CheckBriefly(log *histfile.Log, o Options, holding func(events int)) (*Result, error) {
	return checkWithin(log, o, batchLimits{whole: 2 * batchSize, batch: batchSize, holding: holding})
}

func checkWithin(log *histfile.Log, o Options, limits batchLimits) (*Result, error) {
	err := histfile.KnownInvariants(o.Invariants)
	if err != nil {
		return nil, err
	}
	if o.Uncertainty < 0 || o.Uncertainty > histfile.MaxUncertainty {
		return nil, fmt.Errorf("a clock's uncertainty is from 0 to %s", text.Duration(histfile.MaxUncertainty))
	}
	r := &Result{Files: log.Names, Notes: slices.Clone(log.Notes)}
	for _, ignored := range log.Ignored {
		r.Notes = append(r.Notes, ignoredNote(ignored))
	}
	if slices.ContainsFunc(log.Files, isSimulated) {
		err = r.checkSimulated(log, o)
	} else {
		err = r.checkReal(log, o, limits)
	}
	switch {
	case err != nil:
		return nil, err
	case len(r.Broken) > 0:
		r.Verdict = sim.Broken
		r.Reasons = nil
	case len(r.Reasons) > 0:
		r.Verdict = sim.Inconclusive
	default:
		r.Verdict = sim.Holds
	}
	return r, nil
}

func ignoredNote(ignored histfile.Ignored) string {
	key := text.Shorten(ignored.Key, 60)
	note := fmt.Sprintf("The key %q is not part of the format, and was ignored (first at %s)", key, ignored.Place)
	near := text.Suggest(key, histfile.Keys)
	if near == "" {
		return note + "."
	}
	return fmt.Sprintf("%s; did you mean %q?", note, near)
}

const notAsked = "It was not among the invariants asked for."

// CanSettle lists the invariants that a history settles. Asking for just those gives a verdict.
func CanSettle(r *Result) []invariants.Name {
	var names []invariants.Name
	for _, f := range r.Findings {
		if f.Answer == Holds || f.Answer == Broken {
			names = append(names, f.Invariant)
		}
	}
	return names
}
