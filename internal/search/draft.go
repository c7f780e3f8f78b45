package search

import (
	"context"
	"math"
	"slices"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
)

// Draft is a story that breaks an invariant, while it is being shrunk. It changes only to another that does too.
type Draft struct {
	// Minimal is set if no single step could be dropped from it, when that was last tried.
	Minimal bool

	job       *job
	ctx       context.Context
	invariant invariants.Name
	random    uint64
	effort    int64
	version
}

// version is one form of a draft.
type version struct {
	subject Subject
	runner  *runner
	steps   []story.Step
	// witness is a run of it that failed, if the subject is Inexact.
	witness *Run
}

// Subject is what the story is told on now.
func (d *Draft) Subject() Subject { return d.subject }

// Steps is the story. The caller must not change it.
func (d *Draft) Steps() []story.Step { return d.steps }

// graceEffort is what may still be spent on our own code after the search has been cancelled: a few hundredths of a
// second, which is often the difference between a story and a list of every message.
const graceEffort = 300_000

// Spent reports whether shrinking must end.
func (d *Draft) Spent() bool {
	if d.ctx.Err() != nil {
		d.effort = min(d.effort, graceEffort)
		if d.job.info.OwnCode {
			d.effort = 0
		}
	}
	return d.effort <= 0
}

// Spend counts work of the subject's own, such as compiling a scenario.
func (d *Draft) Spend(effort int64) { d.effort -= effort }

// Try adopts other steps if they still fail.
func (d *Draft) Try(steps []story.Step) bool { return d.TryOn(d.subject, steps) }

// TryOn adopts another subject, with steps, if they still fail.
func (d *Draft) TryOn(subject Subject, steps []story.Step) bool {
	if d.Spent() {
		return false
	}
	v := d.versionOn(subject, steps)
	run := v.runner.run(storyChoices(v.runner.info, steps, d.random), 0)
	d.effort -= int64(len(steps))
	return d.adopt(v, &run)
}

// TryIfShorter is TryOn for a story that is worth having only if it is quicker to tell.
func (d *Draft) TryIfShorter(subject Subject, steps []story.Step) {
	before := d.version
	costBefore := d.cost()
	if d.TryOn(subject, steps) && !d.cost().less(costBefore) {
		d.version = before
	}
}

// TryStep adopts the draft with one step replaced, if no other step has that place, and if it still fails.
func (d *Draft) TryStep(i int, step story.Step) bool {
	if d.Spent() || slices.ContainsFunc(d.steps, func(other story.Step) bool { return other.Place() == step.Place() }) {
		return false
	}
	steps := slices.Clone(d.steps)
	steps[i] = step
	return d.Try(steps)
}

// MoveEarlier moves each step to as early a call as will do, which shortens the history.
func (d *Draft) MoveEarlier() {
	for i := range d.steps {
		step := d.steps[i]
		was := step.Nth
		for _, nth := range slices.Compact([]int{0, 1, 2, was / 4, was / 2}) {
			step.Nth = nth
			if nth < was && d.TryStep(i, step) {
				break
			}
		}
	}
}

// Reseed looks for the same failure, under the same faults, where every wait that is no fault takes its usual time.
// It spends at most half of the effort that is left.
func (d *Draft) Reseed() {
	source := d.subject.NewSeeded()
	faults := story.Faults(d.steps)
	for n, reserve := uint64(0), d.effort/2; d.effort > reserve && !d.Spent(); n++ {
		source.Reset(n, scheduler.Mixed)
		if d.trySource(d.version, usualWaits{source}, source.Armed()&faults) {
			return
		}
	}
}

type usualWaits struct{ scheduler.Source }

func (u usualWaits) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	if q.Form == scheduler.HowLong {
		return q.UsualAnswer()
	}
	return u.Source.Choose(at, q)
}

// trySource adopts the story of a source's run on v's subject, if that run fails.
func (d *Draft) trySource(v version, source scheduler.Source, armed uint32) bool {
	run, steps := v.runner.record(Choices{Source: source, Armed: armed, Random: d.random})
	v.steps = steps
	return d.adopt(v, &run)
}

func (d *Draft) versionOn(subject Subject, steps []story.Step) version {
	v := version{subject: subject, runner: d.runner, steps: steps}
	if subject != d.subject {
		v.runner = d.job.newRunner(context.WithoutCancel(d.ctx), subject)
	}
	return v
}

// adopt pays for a run of a version, and makes that the draft if the run failed.
func (d *Draft) adopt(v version, run *Run) bool {
	d.effort -= run.Effort
	if run.Abandoned || run.Err != nil {
		d.effort = 0
	}
	if run.violation(d.invariant) == nil {
		return false
	}
	if v.runner.inexact {
		v.witness = run
	}
	d.version = v
	return true
}

// traced is a whole run of the draft. For an Inexact subject it is one that did fail.
func (d *Draft) traced(more Detail) *Run {
	if d.witness != nil {
		return d.witness
	}
	return new(d.runner.run(storyChoices(d.runner.info, d.steps, d.random), Traced|more))
}

// cost orders stories: by workers, tasks, faults, steps, and the length of their telling.
type cost [5]int

func (c cost) less(other cost) bool { return slices.Compare(c[:], other[:]) < 0 }

// within reports whether no part of the cost is above that of limit.
func (c cost) within(limit cost) bool {
	return slices.EqualFunc(c[:], limit[:], func(have, most int) bool { return have <= most })
}

func (d *Draft) cost() cost {
	run := d.traced(0)
	told := math.MaxInt
	if v := run.violation(d.invariant); v != nil {
		told = len(narrate.Story(run.History, v.Event))
	}
	s := &d.runner.info.Scenario
	return cost{s.Workers, s.Tasks, countFaults(d.steps), len(d.steps), told}
}
