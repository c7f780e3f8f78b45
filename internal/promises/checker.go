// Package promises judges a scenario's [spec.Promises], for designs and programs alike. It compares what workers
// believe with the grants that they have, and times how long the two differ. docs/promises.md gives the rules.
package promises

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Finding is the first time that a promise was broken.
type Finding struct {
	Invariant invariants.Name
	At        time.Duration
	// Actor and Grant are those that it concerns most. Grant is zero if there is none.
	Actor history.Actor
	Grant fence.GrantID
	Why   string
}

// Checker follows one run. Before each thing that it is told, its time must be moved on with Advance.
type Checker struct {
	// Findings has one for each promise that has been broken, in the order of their times.
	Findings []Finding
	// Judged counts, for each promise, the things that could have broken it.
	Judged map[invariants.Name]int64

	promises *spec.Promises
	setup    *history.Setup
	now      time.Duration
	// end is when the run starts to shut down. No bound counts the time after it.
	end time.Duration
	// faultsEnd is when the last of the faults so far is over, and skewed is set once a clock has been wrong.
	faultsEnd time.Duration
	skewed    bool
	// hindrancesEnd is the same for the faults that can keep a living holder from renewing. It starts negative.
	hindrancesEnd time.Duration

	workers []worker
	locks   []*lock
	// idleSince is when work was last done, or when there came to be some to do.
	idleSince time.Duration
}

// worker is an actor that can hold locks.
type worker struct {
	// isSilent is set if it does not tell what it believes. It is then taken to believe in each grant that it has.
	isSilent bool
	// hasWork is set while it has a task, and waits while it is waiting for the lock of resource. A program may want any.
	hasWork, waits, wantsAny bool
	resource                 fence.Resource
	dead, crashed            bool
	// frozenUntil is the end of its latest pause, and parked is set during a fault whose end is not yet known.
	frozenUntil time.Duration
	parked      bool
	// skewed is set once its clock has been wrong, which it last was at skewedUntil.
	skewed      bool
	skewedUntil time.Duration
	// heldUntil is the end of the latest fault that held its requests back.
	heldUntil time.Duration
	// requests has the times of those that it has sent, while it held nothing, in the last second.
	requests []time.Duration
}

func newChecker(p *spec.Promises, setup *history.Setup, end time.Duration) *Checker {
	c := &Checker{promises: p, setup: setup, end: end, hindrancesEnd: -1, Judged: map[invariants.Name]int64{}}
	c.workers = make([]worker, len(setup.Actors))
	for _, name := range p.Invariants() {
		c.Judged[name] = 0
	}
	return c
}

// ForPrograms begins a run of programs, whose processes are the first actors. The setup may gain resources as it goes.
func ForPrograms(s *spec.Scenario, setup *history.Setup) *Checker {
	c := newChecker(&s.Promises, setup, s.Duration)
	actor := 0
	for _, program := range s.Programs {
		for range program.Processes() {
			c.workers[actor] = worker{isSilent: len(program.Says.Holds) == 0, hasWork: true, wantsAny: true}
			actor++
		}
	}
	return c
}

// Observe takes in what a coordinator, a target or a fault has done. It ignores the events of workers.
func (c *Checker) Observe(e *history.Event) {
	switch e.Kind {
	case history.Granted:
		c.granted(e)
	case history.Renewed:
		c.renewed(e)
	case history.Released, history.Reclaimed, history.Forgotten:
		c.ended(e)
	case history.Wrote, history.Added, history.Merged, history.Effect:
		c.Worked()
	case history.Struck:
		c.struck(e)
	}
}

func (c *Checker) struck(e *history.Event) {
	w := &c.workers[e.Actor]
	until := max(e.Until, c.now)
	if until == scheduler.Never { // a worker that never comes back is no excuse for the others
		until = c.now
	}
	c.faultsEnd = max(c.faultsEnd, until)
	isSlowLink := e.Fault == history.Delay && e.Site == history.BeforeCall // any other delay strikes at a message
	if e.Fault != history.Crash && !isSlowLink {
		c.hindrancesEnd = max(c.hindrancesEnd, until)
	}
	switch e.Fault {
	case history.Crash:
		w.crashed = true
	case history.ClockSkew:
		c.skewed = true
		w.skewed = true
		w.skewedUntil = max(w.skewedUntil, until)
	case history.LeaseExpiry, history.Stall:
		w.frozenUntil = max(w.frozenUntil, until)
		w.parked = e.Until == 0
	case history.Delay, history.Partition:
		w.parked = e.Until == 0
		if e.Flags&history.Reply == 0 {
			w.heldUntil = until
		}
	}
}

// Died says that a worker has been killed, or has exited.
func (c *Checker) Died(actor history.Actor) {
	c.workers[actor].dead = true
	for _, l := range c.locks {
		if b := l.beliefOf(actor); b != nil {
			l.abandon(actor)
			l.drop(b)
		}
	}
}

// Failed says that a worker has ended itself with an error, which excuses what a crash does.
func (c *Checker) Failed(actor history.Actor) { c.workers[actor].crashed = true }

// Replaced says that a new process has a worker's name. A crash excuses the grants of the old one, and no more.
func (c *Checker) Replaced(actor history.Actor) {
	for _, l := range c.locks {
		l.abandon(actor)
	}
	c.workers[actor].crashed = false
	c.Restarted(actor)
}

// Abandoned says that the process which asked for a worker's grant has died since.
func (c *Checker) Abandoned(actor history.Actor, resource fence.Resource) {
	c.lockOf(resource).abandon(actor)
}

// Restarted says that a worker lives again.
func (c *Checker) Restarted(actor history.Actor) { c.workers[actor].dead = false }

// Worked says that some work has been done.
func (c *Checker) Worked() {
	c.count(spec.BoundedIdle)
	c.idleSince = c.now
}

func (c *Checker) count(name invariants.Name) {
	if _, made := c.Judged[name]; made {
		c.Judged[name]++
	}
}

// find keeps a finding, if its promise was made and has not been broken before.
func (c *Checker) find(f Finding, format string, args ...any) {
	_, made := c.Judged[f.Invariant]
	if made && !slices.ContainsFunc(c.Findings, func(old Finding) bool { return old.Invariant == f.Invariant }) {
		f.Why = fmt.Sprintf(format, args...)
		c.Findings = append(c.Findings, f)
	}
}

func (c *Checker) name(actor history.Actor) string { return c.setup.Actors[actor].Name }
