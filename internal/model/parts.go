package model

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/internal/story/narrate"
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
	Worker func(*Pilot) history.Outcome
	// Coordinator and Target are called at the start of each run, and may wrap the built-in part.
	Coordinator func(builtin fence.Coordinator) fence.Coordinator
	Target      func(index int, builtin fence.Target, coordinator fence.Coordinator) fence.Target
	Invariants  []Invariant
	// Setup is called at the start of each run, and once before for its names.
	Setup func(*Cast)
	// Host serves the scenario's commands.
	Host Host
	// Watch, if set, is told of the call of Setup that is in no run.
	Watch *watchdog.Watch
	// Impatient gives up on a waiting task early, which is good enough for a draft of a story.
	Impatient bool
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
	if p.declared, err = parts.discover(); err != nil {
		return err
	}
	if err := parts.invite(&p.Scenario); err != nil {
		return err
	}
	p.parts = parts
	p.ownInvariants = p.listOwnInvariants()
	return parts.fit(&p.Scenario)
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
}

// fit refuses the settings that only the built-in parts can honour.
func (p *Parts) fit(s *spec.Scenario) error {
	if p.Worker != nil && !slices.Contains([]spec.Contract{spec.Leased, spec.Lock, spec.CAS}, s.Contract) {
		return &spec.Error{Key: "contract", Cause: "your own worker can use lease, lock or cas"}
	}
	if p.Coordinator != nil && s.Coordinator.System != spec.Generic {
		return &spec.Error{Key: "coordinator.system", Cause: "your own coordinator takes the place of a named one; use generic"}
	}
	if p.Target == nil {
		return nil
	}
	if s.Lease.TouchOnReclaim {
		return &spec.Error{Key: "lease.touch_on_reclaim", Cause: "only the built-in target can be touched"}
	}
	if slices.ContainsFunc(s.Targets, func(t spec.Target) bool { return t.Guard != spec.Atomic || t.Replicas > 1 }) {
		return &spec.Error{Key: "target", Cause: "guard and replicas describe the built-in target; remove them, and model them in your own"}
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
	w.admitGuest()
}

// guarded makes a run that includes the user's code.
func (w *World) guarded(run *Run) {
	w.loopUntilPanic(run)
	w.judgeParts()
}

func (w *World) loopUntilPanic(run *Run) {
	defer func() {
		if value := recover(); value == (givenUp{}) {
			run.Ending = Endless
		} else if w.own.serving != 0 {
			w.notePanic(value, w.own.serving)
		} else {
			w.notePanic(value, nobody)
		}
		w.own.over = true
		for i := range w.workers {
			w.stopPilot(&w.workers[i])
		}
		run.Err = w.dismissGuest()
	}()
	w.setUp()
	if w.loop(run); run.Ending == Settled {
		w.own.settled = true
		for _, check := range w.own.cast.finally {
			check()
		}
	}
}

// nobody stands for code that is no actor's or service's: a target, a coordinator, Setup or a check.
const nobody history.Actor = -1

// notePanic keeps the first panic of a run, with the place that raised it.
func (w *World) notePanic(value any, who history.Actor) {
	if value == nil || w.crash != "" {
		return
	}
	o, name := &w.own, "The code under test"
	if o.culprit = w.plan.coordinator; who != nobody {
		o.culprit, name = who, w.plan.Setup.Actors[who].Name
	}
	if raised, ok := value.(Raised); ok {
		if w.crash, o.lastWords = string(raised), string(raised); who != nobody {
			o.lastWords = "In " + name + "'s task, " + strings.ToLower(w.crash[:1]) + w.crash[1:]
		}
		return
	}
	site := panicSite()
	w.crash, o.lastWords = fmt.Sprintf("The code under test panicked%s: %v", site, value), name+" panics"+site
}

// panicSite finds the frame that panicked, from inside a deferred call.
func panicSite() string {
	var pcs [32]uintptr
	frames, below := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])]), false
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if below && !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "internal/runtime") {
			return fmt.Sprintf(" at %s:%d", filepath.Base(f.File), f.Line)
		}
		below = below || f.Function == "runtime.gopanic"
	}
	return ""
}

// judgeParts adds the verdicts of the user's invariants, and any panic.
func (w *World) judgeParts() {
	last := max(w.monitor.Observed-1, 0)
	for _, own := range w.plan.parts.Invariants {
		if w.crash != "" {
			break
		}
		w.evaluated(own.Name)
		if err := w.judge(own); err != nil {
			w.broken = append(w.broken, invariants.Violation{Invariant: own.Name, Event: last, Why: err.Error()})
		}
	}
	if w.crash != "" {
		w.remark(w.own.culprit, "%s%s", narrate.Ours, strings.TrimSuffix(w.own.lastWords, "."))
		w.violate(NoPanic, w.crash)
	}
}

// judge shows an invariant the same events in a search and in a replay.
func (w *World) judge(own Invariant) error {
	defer func() { w.notePanic(recover(), nobody) }()
	events := w.events
	if w.trace {
		events = slices.DeleteFunc(slices.Clone(events), func(e history.Event) bool { return e.Kind.Detail() })
	}
	return own.Check(&history.History{Setup: w.setupOfRun(), Events: events})
}
