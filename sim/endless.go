package sim

import (
	"context"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// tooUnfinished reports whether a search should give up. One run that was cut off
// is enough once progress is broken, which explains it.
func (r *Result) tooUnfinished() bool {
	return r.Unfinished >= maxUnfinished || r.Unfinished > 0 && r.failure(invariants.Progress) != nil
}

// endless reports whether the failure is a loop in the user's code that was given up.
func (f *Failure) endless() bool {
	return f.Invariant == invariants.Progress && f.History.Events[f.Event].Kind == history.Noted
}

// shrinkInHaste shrinks a failure of progress with runs that give up on a task
// early, since a few that wait in full would use up all the effort. It reports
// whether the story that it found also fails in full, and only then keeps it.
func (j *job) shrinkInHaste(ctx context.Context, f *Failure, steps []story.Step) bool {
	if f.Invariant != invariants.Progress || !j.Parts.any() || j.Parts.hasty {
		return false
	}
	o := j.Options
	o.Parts.hasty = true
	hasty, err := prepare(j.plan.Scenario, o)
	if err != nil {
		return false
	}
	_, player := model.New(hasty.plan, nil).Tell(steps, false)
	var reached []story.Step
	for i, step := range steps {
		if player.Asked(i) != nil {
			reached = append(reached, step)
		}
	}
	short := *f
	if hasty.shrink(ctx, &short, reached) != nil {
		return false
	}
	plan, err := model.Compile(short.Story, j.Parts.internal())
	if err != nil {
		return false
	}
	run, _ := model.New(plan, nil).Tell(plan.Script, true)
	v := violation(&run, f.Invariant)
	if v != nil {
		f.tell(short.Story, run.History, *v)
	}
	return v != nil
}
