package program

import (
	"iter"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/history"
)

// Shrink implements [search.Subject]. A step counts calls, so it seldom survives the loss of another that changed who
// makes them. Dropping steps one by one therefore stops early, and it pays to look for a simple story afresh.
func (s *Subject) Shrink(d *search.Draft) {
	const fewSteps = 6
	hasTravel := slices.ContainsFunc(d.Steps(), func(step story.Step) bool { return step.Verb == story.Travel })
	switch {
	case !d.Minimal && !hasTravel && len(d.Steps()) <= fewSteps && s.tryEachAlone(d):
	case !d.Minimal && (hasTravel || len(d.Steps()) > 1) && s.tryOneFault(d):
	case !d.Minimal && hasTravel:
		d.Reseed()
	case d.Minimal && len(d.Steps()) <= fewSteps:
		s.moveToRequests(d)
		s.makePlainer(d)
		s.tryKilling(d)
		d.MoveEarlier()
	}
}

// tryEachAlone looks for a story that is one of the draft's steps, at the first calls of its kind.
func (s *Subject) tryEachAlone(d *search.Draft) bool {
	const firstCalls = 2
	if len(d.Steps()) < 2 {
		return false
	}
	for _, step := range slices.Backward(d.Steps()) {
		for step.Nth = range firstCalls {
			for _, actor := range s.setup.Actors[:min(len(s.processes), 2)] {
				step.Worker = actor.Name
				if d.Try([]story.Step{step}) {
					return true
				}
			}
		}
	}
	return false
}

// makePlainer replaces each fault with one at the same request that does less, if the scenario has that: a pause, a
// SIGKILL, or a delay of the request. A failover is not to blame for what any of those would show too.
func (s *Subject) makePlainer(d *search.Draft) {
	plain := []story.Step{
		{Verb: story.Verb(history.LeaseExpiry), Site: history.BeforeCall, Wait: s.lease * 2 / 5},
		{Verb: story.Verb(history.Crash), Site: history.BeforeCall, Variant: faultTable[history.Crash].ways[0].words},
		{Verb: story.Verb(history.Delay), Site: history.UserRequest, Wait: s.lease * 2 / 5},
	}
	for i, step := range d.Steps() {
		// The length of a stall is its point, and so is a late reply, which none of those brings about.
		if fault := step.Verb.Fault(); fault == 0 || fault == history.Stall || fault == history.Delay && step.Reply {
			continue
		}
		for _, other := range plain {
			other.Worker, other.Operation, other.Service, other.Nth = step.Worker, step.Operation, step.Service, step.Nth
			isAsPlain := other.Verb == step.Verb && other.Variant == step.Variant
			if isAsPlain || s.mayStrike(other) && d.TryStep(i, other) {
				break
			}
		}
	}
}

// tryKilling replaces a lone SIGTERM, which a process may take a few requests to act on, with a SIGKILL at one of them.
func (s *Subject) tryKilling(d *search.Draft) {
	kill := faultTable[history.Crash].ways[0].words
	if steps := d.Steps(); len(steps) != 1 || steps[0].Verb.Fault() != history.Crash || steps[0].Variant == kill {
		return
	}
	step := d.Steps()[0]
	step.Variant = kill
	for moved := range s.atEachRequest(s.processOf(step), step) {
		if moved.Nth > 0 || d.Try([]story.Step{moved}) {
			return
		}
	}
}

func (s *Subject) processOf(step story.Step) int {
	return slices.IndexFunc(s.setup.Actors, func(a history.ActorInfo) bool { return a.Name == step.Worker })
}

// mayStrike reports whether a search could have taken a step, whatever its length.
func (s *Subject) mayStrike(step story.Step) bool {
	fault := step.Verb.Fault()
	isPossible := step.Operation != story.Timer || faultTable[fault].atTimers
	return isPossible && s.info.Armed&(1<<fault) != 0 && faultplan.Settings(s.scenario.Faults, fault).Size == nil
}

// tryOneFault looks for a story that is one pause or one delay, if the draft has such a fault among its steps.
func (s *Subject) tryOneFault(d *search.Draft) bool {
	for _, fault := range []history.Fault{history.LeaseExpiry, history.Stall, history.Delay} {
		i := slices.IndexFunc(d.Steps(), func(step story.Step) bool { return step.Verb.Fault() == fault })
		if i < 0 {
			continue
		}
		step := story.Step{Verb: story.Verb(fault), Site: history.BeforeCall, Wait: s.lease * 3 / 2}
		switch fault {
		case history.LeaseExpiry:
			step.Wait = s.lease / 2
		case history.Delay:
			step.Site = history.UserRequest
		}
		if faultplan.Settings(s.scenario.Faults, fault).Size != nil {
			step.Wait = d.Steps()[i].Wait
		}
		for process := range min(len(s.processes), 2) {
			for moved := range s.atEachRequest(process, step) {
				if d.Try([]story.Step{moved}) {
					return true
				}
			}
		}
		return fault == history.LeaseExpiry && step.Wait == s.lease/2 && s.tryShortPauses(d)
	}
	return false
}

// tryShortPauses is for a late write that must land while the next holder is still at work. It tries the requests at
// which the draft has its pauses.
func (s *Subject) tryShortPauses(d *search.Draft) bool {
	const firstCalls, shortest, ratio = 2, 100 * time.Millisecond, 2
	i := slices.IndexFunc(d.Steps(), func(step story.Step) bool {
		return step.Verb.Fault() == history.LeaseExpiry && step.Operation != story.Timer
	})
	if i < 0 {
		return false
	}
	step := d.Steps()[i]
	for step.Nth = range firstCalls {
		for _, actor := range s.setup.Actors[:min(len(s.processes), 2)] {
			step.Worker = actor.Name
			for step.Wait = s.lease / 3; step.Wait > max(shortest, s.lease/50); step.Wait /= ratio {
				if d.Try([]story.Step{step}) {
					return true
				}
			}
		}
	}
	return false
}

// atEachRequest puts a step at the first few requests of each kind that a process makes.
func (s *Subject) atEachRequest(process int, step story.Step) iter.Seq[story.Step] {
	const firstCalls, firstRoutes = 3, 8
	return func(yield func(story.Step) bool) {
		if process >= len(s.quiet.routes) {
			return
		}
		routes := slices.DeleteFunc(slices.Clone(s.quiet.routes[process]), func(r route) bool { return r.service == "" })
		step.Worker = s.setup.Actors[process].Name
		for step.Nth = range firstCalls {
			for _, r := range slices.Backward(routes[:min(len(routes), firstRoutes)]) { // a write comes after its read
				step.Operation = r.operation
				step.Service = r.service
				if !yield(step) {
					return
				}
			}
		}
	}
}

// moveToRequests moves a fault from a timer, or from a reply, to just before a request. That says more, and still
// names the same place after the code has gained or lost a timer.
func (s *Subject) moveToRequests(d *search.Draft) {
	for i, step := range d.Steps() {
		freezesAtReply := step.Reply && slices.Contains(faultTable[step.Verb.Fault()].moments, awaitingReply)
		if step.Operation != story.Timer && !freezesAtReply {
			continue
		}
		step.Site = history.BeforeCall
		step.Reply = false
		for moved := range s.atEachRequest(s.processOf(step), step) {
			if d.TryStep(i, moved) {
				break
			}
		}
	}
}
