package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// role is what sets a worker apart.
type role struct {
	tasks   int32
	process kernel.NodeID
	// class is equal for workers that are interchangeable.
	class int32
	// pool is what its tasks work on.
	pool *pool
	ttl  time.Duration
	// clockOffset is how far its wall clock is ahead at first.
	clockOffset time.Duration

	claims, bypass bool
	omits, garbles bool
	// background is set for a user's actor, which has no tasks.
	background bool
}

// planWorkers gives each worker its role, and its place among the actors. The user's own actors follow them.
func (p *Plan) planWorkers() {
	s := &p.Scenario
	classOf := map[string]int{}
	for i, g := range s.Groups {
		for _, name := range g.Workers {
			classOf[name] = i + 1
		}
	}
	groups := append([]spec.Group{{}}, s.Groups...)
	// Appends are meant to be made against any version.
	versioned := !slices.ContainsFunc(
		s.Targets,
		func(t spec.Target) bool { return t.AppendOnly && !t.Has(spec.CheckVersion) },
	)
	for i := range s.Workers * s.TasksAtOnce {
		process := i / s.TasksAtOnce
		slot := i % s.TasksAtOnce
		class := classOf[story.WorkerName(process, 1)]
		g := &groups[class]
		contract := cmp.Or(g.Contract, s.Contract)
		r := role{
			tasks:       int32((s.Tasks - slot + s.TasksAtOnce - 1) / s.TasksAtOnce),
			process:     kernel.NodeID(process),
			class:       int32(class),
			pool:        &p.pools[0],
			ttl:         cmp.Or(g.TTL, s.Lease.TTL),
			clockOffset: g.ClockOffset,
			claims:      contract == spec.Leased || contract == spec.Lock,
			bypass:      g.BypassAdapter,
			omits:       g.Precondition == spec.Omitted,
			garbles:     g.Precondition == spec.Garbled,
		}
		p.roles = append(p.roles, r)
		p.Setup.Actors = append(p.Setup.Actors, history.ActorInfo{
			Name:     story.WorkerName(i, s.TasksAtOnce),
			Role:     history.Worker,
			Workflow: cmp.Or(g.Workflow, s.Workflow.Name),
			Release:  cmp.Or(g.Release, s.Release),
			Steps:    len(s.Targets),
			Tokens:   r.claims,
			Versions: versioned,
			Effects:  s.Effects.Send != spec.NoEffects,
		})
	}
	p.processes = s.Workers
	p.planUserActors()
}

// intentsEach is the most tasks that one worker has.
func (p *Plan) intentsEach() int32 {
	return int32((p.Scenario.Tasks + p.Scenario.TasksAtOnce - 1) / p.Scenario.TasksAtOnce)
}

func (p *Plan) planServers() {
	p.coordinator = p.addActor("coordinator", history.Coordinator)
	for _, t := range p.Scenario.Targets {
		checks := fence.Checks{
			Version:        t.Has(spec.CheckVersion),
			Generation:     t.Has(spec.CheckGeneration) || t.Has(spec.CheckOwner),
			HighestToken:   t.Has(spec.CheckHighestToken) || t.Fence == spec.OwnFence,
			FencedReads:    t.FencedReads || t.Fence == spec.OwnFence,
			RequireVersion: t.RequirePrecondition && p.Setup.Actors[0].Versions,
		}
		p.targets = append(p.targets, newTargetPlan(t, checks))
		p.Setup.Targets = append(p.Setup.Targets, history.TargetInfo{
			Name:       t.Name,
			Actor:      p.addActor(t.Name, history.Target),
			Remote:     t.Placement == spec.Remote,
			Fenced:     checks.Generation || checks.HighestToken,
			OwnFence:   t.Fence == spec.OwnFence,
			KeepsOwner: t.Has(spec.CheckOwner),
			Replicated: t.Replicas > 1,
		})
	}
}

func (p *Plan) addActor(name string, role history.Role) history.Actor {
	p.Setup.Actors = append(p.Setup.Actors, history.ActorInfo{Name: name, Role: role})
	return history.Actor(len(p.Setup.Actors) - 1)
}

// The nodes of a run are its processes, then the coordinator, then one that stands for every target, and then the
// user's services.

func (p *Plan) coordinatorNode() kernel.NodeID { return kernel.NodeID(p.processes) }
func (p *Plan) targetNode() kernel.NodeID      { return kernel.NodeID(p.processes + 1) }

func (p *Plan) serviceNode(service history.Actor) kernel.NodeID {
	return p.targetNode() + 1 + kernel.NodeID(service-p.firstService)
}

func (p *Plan) nodes() int { return int(p.serviceNode(history.Actor(len(p.Setup.Actors)))) }
