package sim

import (
	"context"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
)

// Drive lets a source of your own make the choices of one run, among the faults
// and within the budgets that the scenario allows. It returns the scenario with
// those choices as its script, for [Replay] or [Run] to judge. The source must
// not panic, or answer with [scheduler.Parked]. Of the options it uses only Parts and Patience.
func Drive(s spec.Scenario, source scheduler.Source, o Options) (*spec.Scenario, error) {
	if o.unwatched() {
		return watched(context.Background(), o, func(_ context.Context, o Options) (*spec.Scenario, error) { return Drive(s, source, o) })
	}
	s = s.Clone()
	s.Script, s.Failure, s.Expect.Sees = nil, nil, nil
	plan, err := model.Compile(s, o.Parts.internal())
	if err != nil {
		return nil, err
	}
	recorder := &story.Recorder{Source: source, Actors: plan.Setup.Actors}
	model.New(plan, nil).Play(recorder, plan.Armed(), false)
	s.Script = story.Script[spec.Step](recorder.Steps)
	return &s, nil
}
