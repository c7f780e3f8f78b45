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
	case !d.Minimal && (hasTravel || len(d.Steps()) > 1) && s.tryOneFault(d):
	case !d.Minimal && hasTravel:
		d.Reseed()
	case d.Minimal && len(d.Steps()) <= fewSteps:
		s.moveToRequests(d)
		d.MoveEarlier()
	}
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
		process := slices.IndexFunc(s.setup.Actors, func(a history.ActorInfo) bool { return a.Name == step.Worker })
		for moved := range s.atEachRequest(process, step) {
			if d.TryStep(i, moved) {
				break
			}
		}
	}
}
