// Package story is the vocabulary of scripts and saved failures.
//
// A story lists the choices in which a run departs from the usual: every other
// message takes its usual time, and no other fault strikes. A step names its
// place in a worker's task and not in the whole schedule, so a story can be
// shortened, edited, and played against another design.
package story

import (
	"strconv"
	"time"

	"github.com/fencesim/fencesim/sim/history"
)

// Verb is the kind of choice that a step makes. Each fault is a verb, with the
// number that it has as a [history.Fault].
type Verb uint8

// The verbs that are not faults.
const (
	Hold Verb = iota + 32
	Travel
	Work
	Skip
	Take
	Plan
	Stop
	Apply
	Replicate
	Sweep
	// Wait and Choose are the random draws of users' own code.
	Wait
	Choose
	// Answer is the reply that a server gives to a program.
	Answer
	// Slow adds to the time of every later message between a program and a server.
	Slow
)

// Timer is the operation of a program's timer, before which a fault can strike as before a request.
const Timer = "timer"

// Fault is the fault that the verb injects, or zero.
func (v Verb) Fault() history.Fault {
	if v < Hold {
		return history.Fault(v)
	}
	return 0
}

// Step is one choice.
type Step struct {
	Verb   Verb
	Worker string
	// Task and Nth count from zero: the worker's task, and its visit to the site in that task.
	Task, Nth int
	Site      history.Site
	// Operation and Service name the call of the user's own that the site concerns. Nth then counts only such calls.
	// A one-way message has no service, and a step without one counts the operation's calls to every service.
	Operation, Service string
	Reply              bool
	Variant            string
	// Wait is the step's length of time, unless Until names a worker.
	Wait  time.Duration
	Until Condition
}

// Condition is a point that a worker has reached: a site, a state, or else the
// end of all its tasks.
type Condition struct {
	Worker string
	Site   history.Site
	State  history.State
}

// Milestones is the set of conditions that one worker has met.
type Milestones uint64

// Done is the milestone of a worker that will do nothing more.
const Done Milestones = 1

// Reached is the milestone of coming to a site.
func Reached(s history.Site) Milestones { return 1 << s }

// Entered is the milestone of entering a state.
func Entered(s history.State) Milestones { return 1 << (32 + s) }

func (c Condition) milestone() Milestones {
	switch {
	case c.Site != 0:
		return Reached(c.Site)
	case c.State != 0:
		return Entered(c.State)
	}
	return Done
}

// WorkerName names worker i: A to Z, then AA and so on. Where a process runs
// several tasks at once, they are A.1, A.2 and so on.
func WorkerName(i, atOnce int) string {
	var name string
	for n := i / atOnce; n >= 0; n = n/26 - 1 {
		name = string(rune('A'+n%26)) + name
	}
	if atOnce > 1 {
		name += "." + strconv.Itoa(i%atOnce+1)
	}
	return name
}

// Place is the step without its answer. Two steps with one place contradict each other.
func (s Step) Place() Step {
	s.Variant = ""
	s.Wait = 0
	s.Until = Condition{}
	return s
}

// IsFault reports whether the step injects a fault.
func (s Step) IsFault() bool { return s.Verb.Fault() != 0 }

// Faults has a bit for each fault among the steps.
func Faults(steps []Step) (set uint32) {
	for _, s := range steps {
		if s.IsFault() {
			set |= 1 << s.Verb.Fault()
		}
	}
	return set
}
