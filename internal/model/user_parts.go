package model

import (
	"slices"

	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// NoPanic is broken by a panic in the user's own code. As an invariant, the
// panic has a seed, and is shrunk and replayed like any other failure.
const NoPanic = results.NoPanic

// Parts are the user's own pieces of a world. A nil one keeps ours.
type Parts struct {
	// Worker runs one task.
	Worker func(*Coroutine) history.Outcome
	// Coordinator and Target are called at the start of each run, and may wrap the built-in part.
	Coordinator func(builtin fence.Coordinator) fence.Coordinator
	Target      func(index int, builtin fence.Target, coordinator fence.Coordinator) fence.Target
	Invariants  []Invariant
	// Setup is called at the start of each run, and once before for its names.
	Setup func(*Declarations)
	// Host serves the scenario's commands.
	Host Host
	// Watch, if set, is told of the call of Setup that is in no run.
	Watch *watchdog.Watch
	// Draft gives up on a waiting task early, which is good enough for a draft of a story.
	Draft bool
}

// Invariant is the user's own check of a whole history.
type Invariant struct {
	Name  invariants.Name
	Check func(*history.History) error
}

// Any reports whether there is any code of the user's.
func (p *Parts) Any() bool {
	return p.Worker != nil || p.Coordinator != nil || p.Target != nil || len(p.Invariants) > 0 || p.Setup != nil
}

// planParts takes in the user's code, and refuses a scenario that does not go with it.
func (p *Plan) planParts(parts Parts) (err error) {
	p.declared, err = parts.discover()
	if err != nil {
		return err
	}
	if err := parts.useCommands(&p.Scenario); err != nil {
		return err
	}
	p.parts = parts
	p.userInvariants = p.listUserInvariants()
	if err := p.checkWithoutWorkers(); err != nil {
		return err
	}
	return parts.checkScenario(&p.Scenario)
}

// installUserCode comes last, since the user's worker takes the place of every decision.
func installUserCode(plan *Plan) {
	if !plan.parts.Any() {
		return
	}
	if plan.parts.Worker != nil {
		plan.program[stepAcquire] = startUser
	}
	plan.program[stepNextTask] = nextTaskOrActor
	plan.program[stepUser] = resumeUser
	plan.program[stepActor] = startUser
	plan.program[stepBeforeCall] = beforeCall
	failOver := plan.coordination.failOver
	plan.coordination.failOver = func(w *World) {
		failOver(w)
		w.shareCoordinatorOutage()
	}
}

// userContracts are those under which the user's code can take the place of the built-in workers.
var userContracts = []spec.Contract{spec.Leased, spec.Lock, spec.CAS}

// checkScenario refuses the settings that only the built-in parts can honour.
func (p *Parts) checkScenario(s *spec.Scenario) error {
	if p.Worker != nil && !slices.Contains(userContracts, s.Contract) {
		return &spec.Error{Key: "contract", Cause: "your own worker can use lease, lock or cas"}
	}
	if p.Coordinator != nil && s.Coordinator.System != spec.Generic {
		return &spec.Error{
			Key:   "coordinator.system",
			Cause: "your own coordinator takes the place of a named one; use generic",
		}
	}
	if p.Target == nil {
		return nil
	}
	if s.Lease.TouchOnReclaim {
		return &spec.Error{Key: "lease.touch_on_reclaim", Cause: "only the built-in target can be touched"}
	}
	if slices.ContainsFunc(s.Targets, func(t spec.Target) bool { return t.Guard != spec.Atomic || t.Replicas > 1 }) {
		return &spec.Error{
			Key:   "target",
			Cause: "guard and replicas describe the built-in target; remove them, and model them in your own",
		}
	}
	return nil
}

// currentCoordinator lets the built-in store ask whichever coordinator this run has.
type currentCoordinator struct {
	*fence.Leases
	w *World
}

func (c currentCoordinator) Generation(key fence.Key) fence.Token {
	return c.w.coordinator.Generation(key)
}

func (w *World) installParts() {
	parts := &w.plan.parts
	if parts.Coordinator != nil {
		w.coordinator = parts.Coordinator(w.leases)
	}
	if parts.Target != nil {
		for t := range w.plan.targets {
			w.targets[t][0] = parts.Target(t, w.builtin(uint8(t)), w.coordinator)
		}
	}
	w.startCommands()
}
