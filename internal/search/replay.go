package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// Replay plays one run in full: the subject's script if it has one, and otherwise the run of o.Seed.
func Replay(ctx context.Context, subject Subject, o Options) (*results.Replayed, error) {
	j, err := newJob(subject, Options{Seed: o.Seed, Search: o.Search, Watch: o.Watch})
	if err != nil {
		return nil, err
	}
	t, err := j.replay(ctx)
	if err != nil {
		return nil, err
	}
	return &t.Replayed, nil
}

// telling is a replay, with what a search of one run reports.
type telling struct {
	results.Replayed
	doubts   []results.Doubt
	events   int64
	coverage stats.Coverage
	metrics  []stats.Slice
}

// inexactTries is how often an Inexact subject's run is made before it counts as passing.
const inexactTries = 20

func (j *job) replay(ctx context.Context) (*telling, error) {
	how, err := j.recipeOfReplay()
	if err != nil {
		return nil, err
	}
	what := "the script"
	if how.seed != "" {
		what = "seed " + how.seed
	}
	r := j.newRunner(context.WithoutCancel(ctx), how.subject)
	choices := how.choices()
	run := r.run(choices, Traced|Counted|Fresh)
	for try := 1; r.inexact && try < inexactTries && len(run.Broken) == 0 && !run.Last && run.Err == nil; try++ {
		choices = how.choices()
		run = r.run(choices, Traced)
	}
	if run.Abandoned {
		return nil, fmt.Errorf("the run of %s was not made, since an earlier one hung", what)
	}
	if run.Err != nil {
		return nil, fmt.Errorf("in the run of %s, %w", what, run.Err)
	}
	t := &telling{events: run.Events}
	t.coverage, t.metrics = r.Counts()
	t.Replayed = results.Replayed{
		Scenario: r.info.Scenario,
		Seed:     how.seed,
		Checked:  withGuarded(r.info.Checked, t.coverage),
		Broken:   slices.Clone(run.Broken),
		History:  run.History,
		Digest:   run.Digest,
	}
	if j.info.OwnCode && !r.inexact {
		again := func() *history.History { return r.run(how.choices(), Traced|Fresh).History }
		if r.run(how.choices(), Traced|Fresh).Digest != run.Digest {
			return nil, diverged(cmp.Or(how.seed, what), j.info, again)
		}
	}
	if run.CutOff != "" {
		t.doubt(results.CutOff, "", "the run "+run.CutOff)
	}
	for _, d := range j.info.Doubts {
		if len(j.info.Scenario.Programs) > 0 && d.Cause == results.NothingJudged { // such as a line that is never printed
			t.doubt(d.Cause, d.About, d.Text)
		}
	}
	var unplayed []story.Step
	if how.seed == "" { // a path has steps beyond its end, and they are not the user's
		unplayed = choices.Player.Unplayed()
	}
	t.conclude(j.info.Script, unplayed)
	return t, nil
}

func (j *job) recipeOfReplay() (recipe, error) {
	if j.info.Scenario.Script == nil {
		return j.recipeOf(j.Seed)
	}
	var random uint64
	if saved := j.info.Scenario.Failure; saved != nil {
		random = randomOf(saved.Seed)
	}
	return recipe{subject: j.subject, choices: func() Choices { return storyChoices(j.info, j.info.Script, random) }}, nil
}

func (t *telling) doubt(cause results.Cause, about, text string) {
	t.doubts = append(t.doubts, results.Doubt{Cause: cause, About: about, Text: text})
	t.Reasons = append(t.Reasons, text)
}

// conclude gives the verdict and, for a saved failure, the answer.
func (t *telling) conclude(script, unplayed []story.Step) {
	saved := t.Scenario.Failure
	stopper := narrate.StoppedBy(t.History)
	// A repair may cut the story short, but only once the story has had its effect.
	hadEffect := countFaults(unplayed) < countFaults(script) || countFaults(script) == 0
	if saved == nil || stopper == "" || !hadEffect {
		for _, s := range unplayed {
			t.doubt(results.Unplayed, s.String(), fmt.Sprintf("the step %q never happened", s))
		}
		if t.coverage.Idle() {
			t.doubt(results.NothingJudged, "", noCommit)
		}
	}
	if saved != nil && !slices.Contains(t.Checked, saved.Invariant) {
		name := string(saved.Invariant)
		t.doubt(results.NeverEvaluated, name, name+" is not among the invariants that are checked")
	}
	switch {
	case len(t.Broken) > 0:
		t.Verdict = results.Broken
	case len(t.Reasons) > 0:
		t.Verdict = results.Inconclusive
	default:
		t.Verdict = results.Holds
	}
	if saved != nil {
		t.answer(saved.Invariant, stopper, unplayed)
	}
	if t.Verdict == results.Broken && (saved == nil || t.Answer == results.StillFails) {
		t.Reasons = nil
		t.doubts = nil
	}
}

// answer says what became of a saved failure.
func (t *telling) answer(saved invariants.Name, stopper string, unplayed []story.Step) {
	switch {
	case slices.ContainsFunc(t.Broken, func(v invariants.Violation) bool { return v.Invariant == saved }):
		t.Answer = results.StillFails
	case t.Verdict == results.Broken:
		t.Answer = results.FailsDifferently
		t.StoppedBy = stopper
	case t.Verdict == results.Inconclusive:
		t.Answer = results.NoLongerApplies
	default:
		t.Answer = results.NowPasses
		t.StoppedBy = cmp.Or(stopper, narrate.Uneventful(t.History, string(saved)))
		for _, s := range unplayed {
			t.StoppedBy += fmt.Sprintf(" The step %q never happened.", s)
		}
	}
}

func countFaults(steps []story.Step) (n int) {
	for _, s := range steps {
		if s.IsFault() {
			n++
		}
	}
	return n
}

// script is the search of a scenario that has a script: one run, told as written.
func (j *job) script(ctx context.Context) (*tally, error) {
	told, err := j.replay(ctx)
	if err != nil {
		return nil, err
	}
	t := j.newTally(results.Scripted)
	t.Budget = 1
	t.Runs = 1
	t.Events = told.events
	t.Digest = told.Digest
	t.Coverage = told.coverage
	t.Metrics = told.metrics
	t.Faults = slices.Sorted(maps.Keys(told.coverage.Strikes))
	t.addDoubts(told.doubts...)
	for _, v := range told.Broken {
		f := results.Failure{Invariant: v.Invariant, Seed: j.Seed, Digest: told.Digest, Count: 1}
		if saved := t.Scenario.Failure; saved != nil {
			f.Seed = cmp.Or(saved.Seed, f.Seed)
		}
		Tell(&f, t.Scenario, told.History, v)
		t.Broken = append(t.Broken, f)
	}
	return t, nil
}

// Tell makes a scenario with a script, and its run, the story of a failure.
func Tell(f *results.Failure, s spec.Scenario, h *history.History, v invariants.Violation) {
	f.Story = s.Clone()
	f.Story.Failure = &spec.Failure{Invariant: f.Invariant, Seed: f.Seed}
	f.Story.Expect.Sees = nil
	f.History = h
	f.Event = v.Event
	f.Why = v.Why
	f.Steps = len(narrate.Story(h, v.Event))
}
