package model

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Declarations is what a user's Setup declares: actors, services and invariants whose
// code shares the variables of one run.
type Declarations struct {
	// w is nil in the first call of Setup, which only finds out the names.
	w *World

	names    []declared
	bodies   []func(*Coroutine)
	services []*Service
	// failing are the services that can fail over alone.
	failing []*Service
	worker  func(*Coroutine) history.Outcome
	finally []func()
	closed  bool
}

// declared is the part of a declaration that must be the same in every run.
type declared struct {
	kind string
	name string
	// side is the end of a worker's links at which a service stands.
	side history.Role
}

const (
	anActor     = "actor"
	aService    = "service"
	anInvariant = "invariant"
	aFailover   = "OnFailover of"
	aRecovery   = "OnRecovery of"
	aRefusal    = "RefuseWhileDown of"
	theWorker   = "worker"
)

var userName = regexp.MustCompile(`^[a-z][a-z0-9_.-]*$`)

func (c *Declarations) declare(d declared) {
	switch {
	case c.closed:
		panic(fmt.Sprintf("the %s %q is declared after Setup has returned; declare it in Setup", d.kind, d.name))
	case c.w != nil:
	case !userName.MatchString(d.name):
		panic(
			fmt.Sprintf(
				"the %s %q needs a name of lower-case letters, digits and hyphens, as stories tell it from workers A and B by that",
				d.kind,
				d.name,
			),
		)
	case slices.Contains(c.names, d):
		panic(fmt.Sprintf("the %s %q is declared twice", d.kind, d.name))
	}
	c.names = append(c.names, d)
}

// Actor adds a process that runs body from the start, and again after each restart.
func (c *Declarations) Actor(name string, body func(*Coroutine)) {
	c.declare(declared{kind: anActor, name: name})
	c.bodies = append(c.bodies, body)
}

// Worker sets the code of every task.
func (c *Declarations) Worker(task func(*Coroutine) history.Outcome) {
	c.declare(declared{kind: theWorker, name: "function"})
	c.worker = task
}

// Service adds something that answers calls.
func (c *Declarations) Service(name string, side history.Role) *Service {
	c.declare(declared{aService, name, side})
	s := &Service{w: c.w, declarations: c, name: name, side: side}
	c.services = append(c.services, s)
	if c.w != nil {
		s.id = c.w.plan.firstService + history.Actor(len(c.services)-1)
	}
	return s
}

// Finally adds code that runs once a run has settled.
func (c *Declarations) Finally(check func()) { c.finally = append(c.finally, check) }

// discover calls Setup once, for its names.
func (p *Parts) discover() (names []declared, err error) {
	if p.Setup == nil {
		return nil, nil
	}
	var c Declarations
	p.Watch.Do(watchdog.Job{Goroutine: watchdog.GoroutineID(), InSetup: true}, func() {
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("your Setup panicked%s: %v", panicSite(), value)
			}
		}()
		p.Setup(&c)
	})
	if err != nil || c.worker == nil {
		return c.names, err
	}
	if p.Worker != nil {
		return nil, fmt.Errorf("both Parts.Worker and Setup give a worker; keep one")
	}
	p.Worker = func(t *Coroutine) history.Outcome { return t.w.user.declarations.worker(t) }
	return c.names, nil
}

// planUserActors gives each of the user's actors a worker's place, so that faults strike it as they do a worker.
func (p *Plan) planUserActors() {
	s := &p.Scenario
	for _, d := range p.declared {
		if d.kind != anActor {
			continue
		}
		// With no workers, the actors are those whom the faults of the contract's coordinator and leases strike.
		claims := s.Workers == 0 && (s.Contract == spec.Leased || s.Contract == spec.Lock)
		process := kernel.NodeID(p.processes)
		p.roles = append(p.roles, role{tasks: 1, process: process, class: -1, claims: claims, background: true})
		p.Setup.Actors = append(
			p.Setup.Actors,
			history.ActorInfo{Name: d.name, Role: history.Worker, Workflow: d.name, Release: s.Release},
		)
		p.processes++
	}
}

// checkWithoutWorkers refuses workers: 0 unless the user's actors take their place.
func (p *Plan) checkWithoutWorkers() error {
	switch {
	case p.Scenario.Workers > 0:
		return nil
	case !slices.ContainsFunc(p.declared, func(d declared) bool { return d.kind == anActor }):
		return &spec.Error{Key: "workers", Cause: "0 leaves nothing to run; use 1 or more, or add an Actor in a Go test's Setup"}
	case p.parts.Worker != nil:
		return &spec.Error{Key: "workers", Cause: "0 would never run your worker; use 1 or more, or remove the worker"}
	case !slices.Contains(userContracts, p.Scenario.Contract):
		return &spec.Error{Key: "contract", Cause: "with workers: 0, use lease, lock or cas"}
	}
	return nil
}

// taskCount is how many tasks a run has. Where there are no workers, an actor's body counts as one.
func (p *Plan) taskCount() int {
	if p.Scenario.Workers == 0 {
		return len(p.roles)
	}
	return p.Scenario.Workers * p.Scenario.Tasks
}

func nextTaskOrActor(w *World, p *worker) step {
	if w.role(p).background {
		return w.holdAtStart(p, stepActor)
	}
	return nextTask(w, p)
}

// planServices also refuses a name that is taken.
func (p *Plan) planServices() error {
	p.firstService = history.Actor(len(p.Setup.Actors))
	for _, d := range p.declared {
		if d.kind == aService {
			p.addActor(d.name, history.Service)
		}
	}
	for _, d := range p.declared {
		same := 0
		for _, a := range p.Setup.Actors {
			if a.Name == d.name && (d.kind == anActor || d.kind == aService) {
				same++
			}
		}
		if same > 1 {
			return fmt.Errorf(
				"the name of your %s %q is taken by another actor, service or target; choose another",
				d.kind,
				d.name,
			)
		}
	}
	taken := append(invariants.Names(), NoPanic)
	for _, name := range p.userInvariants {
		if name == "" || slices.Contains(taken, name) {
			return fmt.Errorf("your invariant needs a name of its own, and %q is empty or taken", name)
		}
		taken = append(taken, name)
	}
	return nil
}

func (p *Plan) listUserInvariants() (names []invariants.Name) {
	for _, own := range p.parts.Invariants {
		names = append(names, own.Name)
	}
	for _, d := range p.declared {
		if d.kind == anInvariant {
			names = append(names, invariants.Name(d.name))
		}
	}
	return names
}
