package sim

import (
	"time"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// World is where [Parts.Setup] declares what takes part in a run. Names are in
// lower case, and must be the same in every run.
type World struct{ cast *model.Declarations }

// Worker is [Parts.Worker] for a worker that uses what Setup has declared.
func (w *World) Worker(task func(*Task) history.Outcome) { w.cast.Worker(pilotOf(task)) }

// Actor adds a process beside the workers. Its body runs from the start of the
// run, and again from the top after a crash and a restart. It may loop for ever:
// once no worker and no fault has anything left to do, the run ends after three
// times lease.ttl, or three times the longest wait of any actor if that is more.
// A scenario of version 2 may have workers: 0, and so only actors.
func (w *World) Actor(name string, body func(*Actor)) {
	w.cast.Actor(name, func(p *model.Coroutine) { body(&Actor{p}) })
}

// Service adds something that answers a [Call]. Its state is your own variables.
// Partitions cut it off with the side that it is on: [history.Coordinator], whose
// clock and outages it then shares too, [history.Target], or [history.Service] for neither.
func (w *World) Service(name string, side history.Role) *Service {
	return &Service{service: w.cast.Service(name, side)}
}

// Invariant adds an invariant that your code judges as it goes.
func (w *World) Invariant(name invariants.Name) *Rule { return &Rule{w.cast.Invariant(name)} }

// Finally adds a check that runs when the run has settled.
func (w *World) Finally(check func()) { w.cast.Finally(check) }

// Rule is an invariant of your own.
type Rule struct{ rule *model.Rule }

// Require breaks the invariant, here and now, unless ok. The rest says what is wrong.
// Call it also where the invariant holds: a search in which it is never called is inconclusive.
func (r *Rule) Require(ok bool, format string, args ...any) {
	r.rule.Require(ok, format, args...)
}

// Actor is the handle that a piece of straight-line code has on the world. Only
// the function that was given it may use it. Before each call, message and piece
// of guarded work, a fault may pause, stall, cut off or crash the process. After a
// crash the method does not return, and deferred calls cannot reach the world.
type Actor struct{ runs *model.Coroutine }

// Name is the actor's, or the worker's, such as "A".
func (a *Actor) Name() string { return a.runs.Name() }

// Now is the time on the process's own clock.
func (a *Actor) Now() time.Duration { return a.runs.Now() }

// Sleep waits until the process's own clock has advanced by d.
func (a *Actor) Sleep(d time.Duration) { a.runs.Sleep(d) }

// SleepBetween lets the search pick how long to sleep.
func (a *Actor) SleepBetween(shortest, longest time.Duration) {
	a.runs.SleepBetween(shortest, longest)
}

// Choose lets the search pick one of the options. A story names the pick, or else it is the first.
func (a *Actor) Choose(options ...string) string { return options[a.runs.Choose(options)] }

// Go runs code beside the caller, such as a heartbeat or a timer. It is paused
// with its process, and ends with the task or the actor's body.
func (a *Actor) Go(code func(*Actor)) { a.runs.Go(func(p *model.Coroutine) { code(&Actor{p}) }) }

// Guarded runs work that only one process at a time should do. Calling it turns on
// exclusive-work, unless that is under invariants.except. It concerns the task's
// resource, or for an actor the scenario's first.
func (a *Actor) Guarded(work func()) { a.runs.Guarded(work) }

// Note adds a sentence to the story.
func (a *Actor) Note(format string, args ...any) { a.runs.Note(format, args...) }
