package sim

import (
	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// NoPanic is the invariant that a panic in your own code breaks, so that the
// panic has a seed, and is shrunk and replayed like any other failure.
const NoPanic = model.NoPanic

// Parts are your own pieces of the simulated world. A nil one keeps the built-in piece.
//
// They must take time and randomness from the simulator alone, and keep nothing
// from one run to the next. With several Jobs, runs are made side by side.
type Parts struct {
	// Worker runs one task, and returns the status that the task shows.
	Worker func(*Task) history.Outcome
	// Coordinator is called at the start of each run. It may wrap the built-in one.
	Coordinator func(builtin fence.Coordinator) fence.Coordinator
	// Target is called at the start of each run, for each target of the scenario.
	Target func(TargetEnv) fence.Target
	// Invariants are checked after each run, beside the built-in ones.
	Invariants []Invariant
	// Setup adds actors, services and invariants. It is called afresh for each run,
	// so its variables are the state that they share. It is also called outside any
	// run, to learn their names, so it should do nothing but declare.
	Setup func(*World)
}

// TargetEnv is what your own target can build on.
type TargetEnv struct {
	// Index is its place among the scenario's targets.
	Index int
	// Builtin is the target that it replaces, in the scenario's initial state.
	Builtin fence.Target
	// Coordinator is for a colocated target to ask for the generation.
	Coordinator fence.Coordinator
}

// Invariant is your own check of a run.
type Invariant struct {
	Name invariants.Name
	// Check returns an error that says what is wrong. It must not keep the history.
	Check func(*history.History) error
}

func (p Parts) internal() model.Parts {
	parts := model.Parts{Coordinator: p.Coordinator}
	if p.Worker != nil {
		parts.Worker = pilotOf(p.Worker)
	}
	if p.Setup != nil {
		parts.Setup = func(c *model.Declarations) { p.Setup(&World{c}) }
	}
	if p.Target != nil {
		parts.Target = func(index int, builtin fence.Target, coordinator fence.Coordinator) fence.Target {
			return p.Target(TargetEnv{index, builtin, coordinator})
		}
	}
	for _, own := range p.Invariants {
		parts.Invariants = append(parts.Invariants, model.Invariant(own))
	}
	return parts
}
