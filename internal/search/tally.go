package search

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/stats"
)

// maxUnfinished is how many runs may be cut off before a search gives up. Each
// costs thousands of ordinary runs, and the verdict can no longer be "holds".
const maxUnfinished = 5

// tally is what some runs have shown: one batch, or a whole search.
type tally struct {
	results.Result
	// witnesses has the run in which each invariant first broke, if the subject is Inexact.
	witnesses map[invariants.Name]*Run
	// first has its first few runs, for the self-check.
	first []sampled
	// cutOff counts the runs that reached a limit, the aimed ones too.
	cutOff int64
	// last is set if no run should follow these.
	last bool
	err  error
}

// sampled is a run that can be made again.
type sampled struct {
	seed   string
	digest history.Digest
	// history is set if the subject is Inexact.
	history *history.History
}

// observe takes in what went wrong in a run, whose seed is worked out only if it is needed.
func (t *tally) observe(run *Run, seed func() string, index int64, aimed, inexact bool) {
	const sampledInBatch = 4
	if len(t.first) < sampledInBatch && !run.Last {
		s := sampled{seed: seed(), digest: run.Digest}
		if inexact {
			s.history = run.History
		}
		t.first = append(t.first, s)
	}
	t.last = t.last || run.Last
	t.addNotes(run.Notes)
	if run.CutOff != "" {
		t.cutOff++
		t.addDoubts(results.Doubt{Cause: results.CutOff, Text: fmt.Sprintf("the run of seed %s %s", seed(), run.CutOff)})
	}
	for _, v := range run.Broken {
		if f := failureOf(&t.Result, v.Invariant); f != nil {
			f.Count++
			continue
		}
		t.Broken = append(t.Broken, results.Failure{
			Invariant: v.Invariant, Seed: seed(), Digest: run.Digest, Run: index, Count: 1, Aimed: aimed, Why: v.Why,
		})
		if inexact {
			t.witness(v.Invariant, new(*run))
		}
	}
}

func (t *tally) witness(name invariants.Name, run *Run) {
	if t.witnesses == nil {
		t.witnesses = map[invariants.Name]*Run{}
	}
	t.witnesses[name] = run
}

// addNotes keeps each note once, and only so many.
func (t *tally) addNotes(notes []string) {
	const maxNotes = 30
	for _, note := range notes {
		if len(t.Notes) < maxNotes && !slices.Contains(t.Notes, note) {
			t.Notes = append(t.Notes, note)
		}
	}
}

// addDoubts keeps the first of each cause and subject.
func (t *tally) addDoubts(doubts ...results.Doubt) {
	for _, d := range doubts {
		if !hasDoubt(t.Doubts, d.Cause, d.About) {
			t.Doubts = append(t.Doubts, d)
		}
	}
}

func hasDoubt(doubts []results.Doubt, cause results.Cause, about string) bool {
	return slices.ContainsFunc(doubts, func(d results.Doubt) bool { return d.Cause == cause && d.About == about })
}

// add counts another part of the same search in.
func (t *tally) add(part *tally) {
	t.Runs += part.Runs
	t.Events += part.Events
	t.Unfinished += part.Unfinished
	t.Digest += part.Digest
	t.Aimed.Runs += part.Aimed.Runs
	t.Aimed.Events += part.Aimed.Events
	t.Aimed.Digest += part.Aimed.Digest
	t.Aimed.Swept += part.Aimed.Swept
	t.cutOff += part.cutOff
	t.last = t.last || part.last
	t.Coverage.Add(part.Coverage)
	if len(part.Metrics) > 0 {
		t.Metrics = stats.Sum(append(t.Metrics, part.Metrics...))
	}
	t.addDoubts(part.Doubts...)
	t.addNotes(part.Notes)
	for _, f := range part.Broken {
		if t.addFailure(f) && part.witnesses[f.Invariant] != nil {
			t.witness(f.Invariant, part.witnesses[f.Invariant])
		}
	}
}

// addFailure keeps the earliest run, and reports whether that is f. A design's seeded runs come before its aimed ones,
// and a program's after them.
func (t *tally) addFailure(f results.Failure) bool {
	have := failureOf(&t.Result, f.Invariant)
	switch {
	case have == nil:
		t.Broken = append(t.Broken, f)
		return true
	case have.Aimed != f.Aimed:
		if aimedFirst := len(t.Scenario.Programs) > 0; f.Aimed != aimedFirst {
			return false
		}
	case have.Run <= f.Run:
		have.Count += f.Count
		return false
	default:
		f.Count += have.Count
	}
	*have = f
	return true
}

// mustStop reports whether a search should give up. One run that was cut off is enough once progress is broken,
// which explains it.
func (t *tally) mustStop() bool {
	return t.last || t.cutOff >= maxUnfinished || t.cutOff > 0 && failureOf(&t.Result, invariants.Progress) != nil
}

func (t *tally) brokenNames() (names []invariants.Name) {
	for i := range t.Broken {
		names = append(names, t.Broken[i].Invariant)
	}
	return names
}

// failureOf is the first failure of an invariant, or nil if it has held.
func failureOf(r *results.Result, name invariants.Name) *results.Failure {
	for i := range r.Broken {
		if r.Broken[i].Invariant == name {
			return &r.Broken[i]
		}
	}
	return nil
}
