package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// shrinkSeed gives a failure a story, from the run of its seed. The witness is that run, if the subject is Inexact.
func (j *job) shrinkSeed(ctx context.Context, f *results.Failure, witness *Run) error {
	if witness != nil {
		return j.shrink(ctx, j.subject, f, witness.Steps, witness)
	}
	on, seed := j, f.Seed
	if large, ok := j.subject.(Scalable); ok && large.IsLarge() && !f.Aimed {
		// Writing down a very large run costs more than all the effort, so the failure is first looked for in a small one.
		subject, err := large.Scale(4, 4)
		if err != nil {
			return err
		}
		small := j.helper(subject, DefaultSeed, 0)
		again, err := small.find(context.WithoutCancel(ctx), f.Invariant)
		if err != nil {
			return err
		}
		if again != nil {
			on = small
			seed = again.Seed
		}
	}
	how, err := on.recipeOfPrinted(seed)
	if err != nil {
		return err
	}
	_, steps := j.newRunner(context.WithoutCancel(ctx), how.subject).record(how.choices())
	return j.shrink(ctx, how.subject, f, steps, nil)
}

// shrink gives a failure the shortest story that it can find, starting from steps.
func (j *job) shrink(ctx context.Context, subject Subject, f *results.Failure, steps []story.Step, witness *Run) error {
	if j.shrinkAsDraft(ctx, subject, f, steps) {
		return nil
	}
	d := &Draft{job: j, ctx: ctx, invariant: f.Invariant, random: randomOf(f.Seed), effort: j.info.ShrinkEffort}
	d.version = d.versionOn(subject, steps)
	d.witness = witness
	if witness == nil {
		if run := d.runner.run(storyChoices(d.runner.info, steps, d.random), 0); !d.adopt(d.version, &run) {
			blame := ErrInternal
			if j.info.OwnCode {
				blame = ErrNotDeterministic
			}
			return fmt.Errorf("%w: seed %s broke %s, and the same choices made again do not", blame, f.Seed, f.Invariant)
		}
	}
	d.shrink()
	d.restage()

	run := d.traced(Fresh)
	v := run.violation(f.Invariant)
	if v == nil {
		return j.info.adviseOnLeak(
			fmt.Errorf("%w: the story of seed %s broke %s once, and not again", ErrNotDeterministic, f.Seed, f.Invariant))
	}
	scenario := d.runner.info.Scenario
	scenario.Script = story.Script[spec.Step](d.steps)
	Tell(f, scenario, run.History, *v)
	return nil
}

func (d *Draft) shrink() {
	// Most of a recorded run is the exact time of each message, which rarely matters.
	d.Try(slices.DeleteFunc(slices.Clone(d.steps), func(step story.Step) bool { return step.Verb == story.Travel }))
	for before := (cost{math.MaxInt}); !d.Spent() && d.cost().less(before); {
		before = d.cost()
		d.Minimal = false
		d.subject.Shrink(d)
		// Once the effort is spent, agreeing to every removal ends the loop at once, and the draft keeps its own steps.
		scheduler.Minimize(d.steps, func(steps []story.Step) bool { return d.Spent() || d.Try(slices.Clone(steps)) })
		d.Minimal = true
		d.subject.Shrink(d)
		d.roundWaits()
	}
}

// roundWaits gives each wait the roundest value that its distribution allows.
func (d *Draft) roundWaits() {
	if d.Spent() {
		return
	}
	choices := storyChoices(d.runner.info, d.steps, d.random)
	d.runner.run(choices, 0)
	// A cut for no time still loses the message at which it strikes, but reads as doing nothing.
	isInstantCut := func(s story.Step) bool { return s.Verb.Fault() == history.Partition && s.Wait == 0 }
	choices.Player.RoundWaits(func(steps []story.Step, changed int) bool {
		return !isInstantCut(steps[changed]) && d.Try(steps)
	})
}

// restage looks for the same failure among the fewest workers and tasks. Shrinking removes one
// thing at a time, and can stop at a story that needs several changes at once to
// get shorter. The faults of the story are tried first, to stay with its cause.
func (d *Draft) restage() {
	const runs, tries, shortEnough = 400, 4, 12
	scalable, ok := d.subject.(Scalable)
	if !ok || d.Spent() {
		return
	}
	subject, err := scalable.Scale(2, 1)
	if err != nil {
		return
	}
	best := d.version
	bestCost := d.cost()
	ideal := cost{subject.Info().Scenario.Workers, subject.Info().Scenario.Tasks, 1, 2, shortEnough}
	small := d.versionOn(subject, nil)
	source := subject.NewSeeded()
	for _, faults := range []uint32{story.Faults(best.steps), math.MaxUint32} {
		found := 0
		for n := uint64(0); n < runs && found < tries && !bestCost.within(ideal) && !d.Spent(); n++ {
			source.Reset(n, scheduler.Mixed)
			if !d.trySource(small, source, source.Armed()&faults) {
				continue
			}
			found++
			d.shrink()
			if d.cost().less(bestCost) {
				best = d.version
				bestCost = d.cost()
			}
		}
	}
	d.version = best
}

// shrinkAsDraft shrinks a failure of progress with runs that give up on a task
// early, since a few that wait in full would use up all the effort. It reports
// whether the story that it found also fails in full, and only then keeps it.
func (j *job) shrinkAsDraft(ctx context.Context, subject Subject, f *results.Failure, steps []story.Step) bool {
	drafter, ok := subject.(Drafter)
	if !ok || f.Invariant != invariants.Progress {
		return false
	}
	draft := drafter.Draft()
	if draft == nil {
		return false
	}
	choices := storyChoices(draft.Info(), steps, 0)
	j.newRunner(ctx, draft).run(choices, 0)
	var reached []story.Step
	for i, step := range steps {
		if choices.Player.Asked(i) != nil {
			reached = append(reached, step)
		}
	}
	short := *f
	if j.shrink(ctx, draft, &short, reached, nil) != nil {
		return false
	}
	full, err := drafter.Final(short.Story)
	if err != nil {
		return false
	}
	run := j.newRunner(ctx, full).run(storyChoices(full.Info(), full.Info().Script, 0), Traced)
	v := run.violation(f.Invariant)
	if v != nil {
		Tell(f, short.Story, run.History, *v)
	}
	return v != nil
}
