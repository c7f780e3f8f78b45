package program

import (
	"slices"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/history"
)

// Shrink implements [search.Subject].
func (s *Subject) Shrink(d *search.Draft) {
	const fewSteps = 6
	switch {
	case d.Minimal && len(d.Steps()) <= fewSteps:
		s.moveToRequests(d)
		d.MoveEarlier()
	case !d.Minimal && slices.ContainsFunc(d.Steps(), func(step story.Step) bool { return step.Verb == story.Travel }):
		// A step counts calls, so it seldom survives a change to the timing that decides who makes them.
		d.Reseed()
	}
}

// moveToRequests moves a fault from a timer, or from a reply, to just before a request. That says more, and still
// names the same place after the code has gained or lost a timer.
func (s *Subject) moveToRequests(d *search.Draft) {
	const firstCalls, firstRoutes = 2, 12
	for i, step := range d.Steps() {
		process := slices.IndexFunc(s.setup.Actors, func(a history.ActorInfo) bool { return a.Name == step.Worker })
		freezesAtReply := step.Reply && slices.Contains(faultTable[step.Verb.Fault()].moments, awaitingReply)
		if step.Operation != story.Timer && !freezesAtReply || process >= len(s.quiet.routes) {
			continue
		}
		routes := s.quiet.routes[process]
		routes = routes[:min(len(routes), firstRoutes)]
		for try := range firstCalls * len(routes) {
			to := routes[len(routes)-1-try%len(routes)] // a write comes after its read
			moved := step
			moved.Site = history.BeforeCall
			moved.Reply = false
			moved.Operation = to.operation
			moved.Service = to.service
			moved.Nth = try / len(routes)
			if to.operation != story.Timer && d.TryStep(i, moved) {
				break
			}
		}
	}
}
