package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

const (
	// maxChanges is how many changes one remedy may combine.
	maxChanges = 3
	// maxCombinedRepairs is how many such remedies are enough for one failure.
	maxCombinedRepairs = 3
	// maxCombinedSearches limits the fresh searches that one failure spends on them.
	maxCombinedSearches = 60
)

// adviser tries changes to a design against its failures.
type adviser struct {
	*job
	subject Editable
	// baseline is a fresh search of the design as it is, for those of changed designs to be compared with.
	baseline *tally
	// searched keeps each fresh search that went to its end, since that serves every failure.
	searched map[string]*tally
	// note says which remedy was the first whose runs ended in an error.
	note string
}

// failed keeps an error for the report. It does not end the search, whose own verdict stands.
func (a *adviser) failed(ctx context.Context, e edit, err error) {
	if err != nil && ctx.Err() == nil && a.note == "" {
		a.note = fmt.Sprintf("The remedies may be incomplete, since the runs for %q could not be made: %v", e.phrase(), err)
	}
}

// edit is some changes made together, in order.
type edit []Change

func (e edit) phrase() string {
	var phrases []string
	for _, c := range e {
		phrases = append(phrases, c.Phrase)
	}
	return strings.Join(phrases, ", and ")
}

// key is the same whatever the order of the changes.
func (e edit) key() string {
	sorted := slices.SortedFunc(slices.Values(e), func(a, b Change) int { return cmp.Compare(a.Phrase, b.Phrase) })
	return edit(sorted).phrase()
}

func (e edit) applyTo(s spec.Scenario) spec.Scenario {
	s = s.Clone()
	for _, c := range e {
		c.Apply(&s)
	}
	return s
}

func (a *adviser) remedies(ctx context.Context, f *results.Failure) (remedies []results.Remedy) {
	givenUp := f.Invariant == invariants.Progress && f.History.Events[f.Event].Kind == history.Noted
	if f.Invariant == results.NoPanic || givenUp { // no change to a design mends the user's own code
		return nil
	}
	edits := a.extend([]edit{nil})
	for _, e := range edits {
		if remedy, ok := a.try(ctx, e, f); ok {
			remedies = append(remedies, remedy)
		}
	}
	if !slices.ContainsFunc(remedies, func(r results.Remedy) bool { return r.Effect == results.Repairs }) {
		remedies = append(remedies, a.combine(ctx, edits, f)...)
	}
	if ctx.Err() != nil {
		return nil // a partial list would suggest that nothing repairs it
	}
	rank := []results.Effect{results.Repairs, results.BreaksAnother, results.StopsWork, results.MovesRace, results.NoEffect}
	slices.SortStableFunc(remedies, func(a, b results.Remedy) int {
		return slices.Index(rank, a.Effect) - slices.Index(rank, b.Effect)
	})
	return remedies
}

// extend lists every way to add one more change to one of the edits. A change may be possible only after another.
func (a *adviser) extend(edits []edit) (longer []edit) {
	seen := map[string]bool{}
	for _, e := range edits {
		changed := e.applyTo(a.info.Scenario)
		for _, c := range a.subject.Changes(&changed) {
			next := append(slices.Clone(e), c)
			clashes := func(made Change) bool { return made.Key == c.Key || made.Alone || c.Alone }
			if !seen[next.key()] && !slices.ContainsFunc(e, clashes) {
				seen[next.key()] = true
				longer = append(longer, next)
			}
		}
	}
	return longer
}

// combine finds the smallest edits of several changes that repair a failure.
func (a *adviser) combine(ctx context.Context, edits []edit, f *results.Failure) (repairs []results.Remedy) {
	searches := 0
	for size := 2; size <= maxChanges && len(repairs) == 0; size++ {
		edits = a.extend(edits)
		for _, e := range edits {
			if len(repairs) == maxCombinedRepairs || searches == maxCombinedSearches {
				break
			}
			remedy, ok := a.try(ctx, e, f)
			if ok && remedy.Effect != results.NoEffect {
				searches++
			}
			if ok && remedy.Effect == results.Repairs {
				repairs = append(repairs, remedy)
			}
		}
	}
	return repairs
}

// try reports false if the edit cannot be made, or if nothing could be shown about it.
func (a *adviser) try(ctx context.Context, e edit, f *results.Failure) (results.Remedy, bool) {
	remedy := results.Remedy{Change: e.phrase(), Effect: results.NoEffect}
	design := e.applyTo(a.info.Scenario)
	retold := e.applyTo(f.Story)
	if ctx.Err() != nil || !a.subject.CanBecome(&design) {
		return remedy, false
	}
	subject, err := a.subject.With(retold)
	if err != nil {
		return remedy, false // the change contradicts the rest of the design
	}
	after, err := Replay(ctx, subject, Options{Watch: a.Watch})
	if err != nil || after.Answer == results.StillFails {
		a.failed(ctx, e, err)
		return remedy, err == nil
	}
	if a.baseline == nil {
		a.baseline, err = a.searchAfresh(ctx, a.info.Scenario.Clone(), nil)
		a.failed(ctx, e, err)
	}
	if a.baseline == nil {
		return remedy, false
	}

	// spoiler is a failure of the changed design that keeps the edit from being a repair.
	spoiler := func(t *tally) *results.Failure {
		if again := failureOf(&t.Result, f.Invariant); again != nil {
			return again
		}
		for i := range t.Broken {
			if failureOf(&a.baseline.Result, t.Broken[i].Invariant) == nil {
				return &t.Broken[i]
			}
		}
		return nil
	}
	fresh := a.searched[e.key()]
	if fresh == nil {
		fresh, err = a.searchAfresh(ctx, design, func(t *tally) bool { return spoiler(t) != nil })
		a.failed(ctx, e, err)
	}
	if fresh == nil {
		return remedy, false
	}
	remedy.Runs = fresh.Runs
	remedy.Story = &retold
	remedy.History = after.History
	remedy.StoppedBy = cmp.Or(after.StoppedBy, "The story no longer happens that way.")
	if broken := spoiler(fresh); broken != nil {
		remedy.Effect = results.MovesRace
		remedy.Seed = broken.Seed
		if broken.Invariant != f.Invariant {
			remedy.Effect = results.BreaksAnother
			remedy.Breaks = broken.Invariant
		}
		return remedy, true
	}
	a.searched[e.key()] = fresh
	remedy.Effect = results.Repairs
	if doesLessWork(&fresh.Result, &a.baseline.Result) {
		remedy.Effect = results.StopsWork
	}
	return remedy, fresh.cutOff == 0
}

// doesLessWork reports whether a changed design writes nothing, or commits under half as much as the design before it.
func doesLessWork(after, before *results.Result) bool {
	rate := func(r *results.Result) float64 {
		committed, _, tasks := commitShare(r)
		return float64(committed) / float64(max(tasks, 1))
	}
	return len(nothingJudged(after)) > 0 || rate(after) < rate(before)/2
}

// searchAfresh makes seeded and aimed runs of a design. It returns nil if they were interrupted.
func (a *adviser) searchAfresh(ctx context.Context, s spec.Scenario, enough func(*tally) bool) (*tally, error) {
	// A script's design is searched under its own faults as well as those listed.
	for _, step := range a.info.Script {
		if f := step.Verb.Fault(); f != 0 && faultplan.Settings(s.Faults, f).Name == 0 {
			s.Faults = append(s.Faults, spec.Fault{Name: f})
		}
	}
	s.Script = nil
	s.Failure = nil
	subject, err := a.subject.With(s)
	if err != nil {
		return nil, err
	}
	var runs int64
	if a.info.OwnCode { // which may be slow
		runs = min(cmp.Or(a.Runs, DefaultRuns), subject.Info().DefaultRuns)
	}
	t, err := a.helper(subject, a.Seed, runs).seeded(ctx, enough)
	if err != nil || t.Interrupted {
		return nil, err
	}
	return t, nil
}
