package model

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/history"
)

// OnFailover lets the failover fault strike the service alone, and gives the code that then runs at it.
func (s *Service) OnFailover(code func(*Server)) {
	s.declarations.declare(declared{kind: aFailover, name: s.name})
	s.letFail()
	s.onFailover = code
}

// OnRecovery lets it strike too, and gives the code that runs when the service comes back.
func (s *Service) OnRecovery(code func(*Server)) {
	s.declarations.declare(declared{kind: aRecovery, name: s.name})
	s.letFail()
	s.onRecovery = code
}

// RefuseWhileDown makes the service answer a call with an error during an outage.
func (s *Service) RefuseWhileDown() {
	s.declarations.declare(declared{kind: aRefusal, name: s.name})
	s.refuses = true
}

func (s *Service) letFail() {
	if !slices.Contains(s.declarations.failing, s) {
		s.declarations.failing = append(s.declarations.failing, s)
	}
}

// failoverVariants names what a failover can strike, if there are such services.
// They come first, in the order of [Declarations.failing], and the coordinator has no name.
func (p *Plan) failoverVariants(coordinator bool) (names []string) {
	for _, d := range p.declared {
		if (d.kind == aFailover || d.kind == aRecovery) && !slices.Contains(names, d.name) {
			names = append(names, d.name)
		}
	}
	if names != nil && coordinator {
		names = append(names, "")
	}
	return names
}

// failOver queues the user's code, since the fault is still being dealt out.
func (s *Service) failOver(outage time.Duration) {
	w := s.w
	w.TakeDown(w.plan.serviceNode(s.id), w.until(outage))
	if s.onFailover != nil {
		w.At(w.Now(), w.newUserEvent(nil, func() { s.runHook(s.onFailover) }))
	}
	s.awaitRecovery(w.until(outage))
}

func (s *Service) runHook(hook func(*Server)) {
	s.run(func() { hook(&Server{Service: s, from: s.id}) })
}

// isDown reports whether a failover, its own or its coordinator's, keeps the service from answering.
func (s *Service) isDown() bool {
	return s.outages.ongoing || s.w.IsDown(s.w.plan.serviceNode(s.id)) ||
		s.side == history.Coordinator && s.w.coordinatorIsDown()
}

// sideOf is the end of a worker's links at which one of the user's services stands.
func (p *Plan) sideOf(service history.Actor) history.Role {
	name := p.Setup.Actors[service].Name
	return p.declared[slices.IndexFunc(p.declared, func(d declared) bool { return d.kind == aService && d.name == name })].side
}
