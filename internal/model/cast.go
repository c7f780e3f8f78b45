package model

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// Cast is what a user's Setup declares: actors, services and invariants whose
// code shares the variables of one run.
type Cast struct {
	// w is nil in the first call of Setup, which only finds out the names.
	w *World

	names    []declared
	bodies   []func(*Pilot)
	services int
	// failing are the services that can fail over alone.
	failing []*Service
	worker  func(*Pilot) history.Outcome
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
	theWorker   = "worker"
)

var ownName = regexp.MustCompile(`^[a-z][a-z0-9_.-]*$`)

func (c *Cast) declare(d declared) {
	switch {
	case c.closed:
		panic(fmt.Sprintf("the %s %q is declared after Setup has returned; declare it in Setup", d.kind, d.name))
	case c.w != nil:
	case !ownName.MatchString(d.name):
		panic(fmt.Sprintf("the %s %q needs a name of lower-case letters, digits and hyphens, as stories tell it from workers A and B by that", d.kind, d.name))
	case slices.Contains(c.names, d):
		panic(fmt.Sprintf("the %s %q is declared twice", d.kind, d.name))
	}
	c.names = append(c.names, d)
}

// Actor adds a process that runs body from the start, and again after each restart.
func (c *Cast) Actor(name string, body func(*Pilot)) {
	c.declare(declared{kind: anActor, name: name})
	c.bodies = append(c.bodies, body)
}

// Worker sets the code of every task.
func (c *Cast) Worker(task func(*Pilot) history.Outcome) {
	c.declare(declared{kind: theWorker, name: "function"})
	c.worker = task
}

// Service adds something that answers calls.
func (c *Cast) Service(name string, side history.Role) *Service {
	c.declare(declared{aService, name, side})
	s := &Service{w: c.w, cast: c, name: name, side: side}
	if c.services++; c.w != nil {
		s.id = c.w.plan.firstService + history.Actor(c.services-1)
	}
	return s
}

// Finally adds code that runs once a run has settled.
func (c *Cast) Finally(check func()) { c.finally = append(c.finally, check) }

// Rule is an invariant that the user's code judges as it goes.
type Rule struct {
	w    *World
	name invariants.Name
}

// Invariant adds a rule.
func (c *Cast) Invariant(name invariants.Name) *Rule {
	c.declare(declared{kind: anInvariant, name: string(name)})
	return &Rule{c.w, name}
}

// Require counts an evaluation of the rule, and breaks it unless ok.
func (r *Rule) Require(ok bool, format string, args ...any) {
	if r.w != nil {
		r.w.evaluated(r.name)
	}
	if !ok {
		r.Break(format, args...)
	}
}

// evaluated counts an evaluation of one of the user's invariants.
func (w *World) evaluated(name invariants.Name) {
	if w.collector != nil {
		w.evaluations[slices.Index(w.plan.ownInvariants, name)]++
	}
}

// TakeEvaluations returns how often each of the user's invariants was evaluated in counted runs, and starts again.
func (w *World) TakeEvaluations() map[invariants.Name]int64 {
	if len(w.evaluations) == 0 {
		return nil
	}
	counts := map[invariants.Name]int64{}
	for i, name := range w.plan.ownInvariants {
		counts[name] = w.evaluations[i]
	}
	clear(w.evaluations)
	return counts
}

// Break records the run's first violation of the rule, with a note that ends its story.
func (r *Rule) Break(format string, args ...any) {
	w := r.w
	if w == nil || w.own.over || w.violated(r.name) {
		return
	}
	why := fmt.Sprintf(format, args...)
	if !w.own.settled {
		w.remark(w.own.speaker, "%s", why)
	}
	w.violate(r.name, fullStop(why))
}

// violate records, at the latest event, a violation that no checker can see.
func (w *World) violate(name invariants.Name, why string) {
	w.broken = append(w.broken, invariants.Violation{Invariant: name, Event: w.monitor.Observed - 1, Why: why})
}

func (w *World) violated(name invariants.Name) bool {
	return slices.ContainsFunc(w.broken, func(v invariants.Violation) bool { return v.Invariant == name })
}

func fullStop(s string) string {
	if s == "" || s[len(s)-1] == '.' {
		return s
	}
	return s + "."
}

// discover calls Setup once, for its names.
func (p *Parts) discover() (names []declared, err error) {
	if p.Setup == nil {
		return nil, nil
	}
	var c Cast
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
	p.Worker = func(t *Pilot) history.Outcome { return t.w.own.cast.worker(t) }
	return c.names, nil
}

// planUserActors gives each of the user's actors a worker's place, so that faults strike it as they do a worker.
func (p *Plan) planUserActors() {
	for _, d := range p.declared {
		if d.kind != anActor {
			continue
		}
		p.roles = append(p.roles, role{tasks: 1, process: kernel.NodeID(p.processes), class: -1, background: true})
		p.Setup.Actors = append(p.Setup.Actors, history.ActorInfo{Name: d.name, Role: history.Worker, Workflow: d.name, Release: p.Scenario.Release})
		p.processes++
	}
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
			return fmt.Errorf("the name of your %s %q is taken by another actor, service or target; choose another", d.kind, d.name)
		}
	}
	taken := append(invariants.Names(), NoPanic)
	for _, name := range p.ownInvariants {
		if name == "" || slices.Contains(taken, name) {
			return fmt.Errorf("your invariant needs a name of its own, and %q is empty or taken", name)
		}
		taken = append(taken, name)
	}
	return nil
}

func (p *Plan) listOwnInvariants() (names []invariants.Name) {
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

// own is the state of the user's own actors and messages in one run. Unlike the
// rest of a world it holds closures, so an exhaustive search cannot copy it.
type own struct {
	cast Cast
	// routine is the one whose code is running, if any, and speaker the actor.
	routine *Pilot
	speaker history.Actor
	// forks are the routines that Go started.
	forks []*Pilot
	// guarding are those inside Guarded.
	guarding []*Pilot
	// due has the code of each queued event.
	due   []ownEvent
	spare []uint32
	// turns counts each actor's choices, for their labels.
	turns []turns
	// texts are the history's, and call and peer those of the call that a fault may be about to strike.
	texts      []string
	text       map[string]int32
	call       int32
	current    call
	peer       history.Actor
	sent, seen uint32
	// intents counts those that were made up for writes outside any task.
	intents uint32
	// linger is how long the background may go on alone, if that is longer than the plan's patience.
	linger time.Duration
	// ended counts the tasks that have, the last of them at endedAt. stirred is when
	// a task last woke that had used few of its waits.
	ended            int32
	endedAt, stirred time.Duration
	// serving is the service whose code is running, or zero.
	serving history.Actor
	// lastWords end the story of a panic, which is put down to culprit.
	lastWords     string
	culprit       history.Actor
	settled, over bool
}

// setUp starts the user's side of a run.
func (w *World) setUp() {
	o := &w.own
	clear(o.due)
	clear(o.text)
	*o = own{
		cast: Cast{w: w, names: o.cast.names[:0]}, forks: o.forks[:0], due: o.due[:0], spare: o.spare[:0],
		turns: append(o.turns[:0], make([]turns, len(w.plan.Setup.Actors))...), texts: append(o.texts[:0], ""), text: o.text,
	}
	if w.plan.parts.Setup == nil {
		return
	}
	w.plan.parts.Setup(&o.cast)
	if o.cast.closed = true; !slices.Equal(o.cast.names, w.plan.declared) {
		panic("Setup must declare the same names, in the same order, in every run")
	}
}

// setupOfRun is the plan's setup, with this run's texts.
func (w *World) setupOfRun() history.Setup {
	setup := w.plan.Setup
	if len(w.own.texts) > 1 {
		setup.Texts = slices.Clone(w.own.texts)
	}
	return setup
}

// intern gives a text its number. A run that keeps no events has no use for one.
func (w *World) intern(s string) int32 {
	o := &w.own
	if !w.keep {
		return 0
	}
	if o.text == nil {
		o.text = map[string]int32{}
	}
	if _, known := o.text[s]; !known {
		o.text[s], o.texts = int32(len(o.texts)), append(o.texts, s)
	}
	return o.text[s]
}

// remark puts a note in the history.
func (w *World) remark(actor history.Actor, format string, args ...any) {
	var text int32
	if w.keep {
		text = w.intern(fmt.Sprintf(format, args...))
	}
	w.e = history.Event{At: w.Now(), Kind: history.Noted, Actor: actor, Text: text}
	w.emit()
}
