package systems

import (
	"slices"

	"github.com/fencesim/fencesim/sim/spec"
)

// Default is the safest design that a coordinator and a target allow under the
// lease contract, with their usual timings. [Notes] says what it cannot promise.
func Default(coordinator, target spec.System) (spec.Scenario, error) {
	s := spec.Default(spec.Leased, spec.Colocated)
	s.Coordinator.System = coordinator
	s.Targets[0].System = target
	Follow(&s, nil, CoordinatorSystem)
	return s, Validate(&s)
}

// Decision is a setting that decides the defaults of others.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Decision uint8

// The decisions, in the order in which to make them.
const (
	CoordinatorSystem Decision = iota
	CoordinatorToken
	LeaseTTL
	TargetSystem
	TargetPlacement
	TargetChecks
)

// Follow sets whatever follows from a decision just made in s, replacing what
// was there. t is the target that it was made for, or nil if it is no target's.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func Follow(s *spec.Scenario, t *spec.Target, d Decision) {
	c := find(coordinators, s.Coordinator.System)
	switch d {
	case CoordinatorSystem:
		s.Coordinator.Token = c.tokens[0].source
		s.Coordinator.Failover = spec.Durable
		if c.lossy != "" {
			s.Coordinator.Failover = spec.Lossy
		}
		if c.ttl != 0 && s.Contract == spec.Leased {
			s.Lease.TTL = c.ttl
			Follow(s, nil, LeaseTTL)
		}
		Follow(s, nil, CoordinatorToken)
	case CoordinatorToken:
		for i := range s.Targets {
			Follow(s, &s.Targets[i], TargetSystem)
		}
	case LeaseTTL:
		if s.Coordinator.Nodes > 1 && s.Contract == spec.Leased {
			s.Lease.TrustClock = true
			s.Lease.Margin = driftAllowance(s.Lease.TTL)
		}
		if c.lease != nil && s.Contract == spec.Leased && s.Lease.TTL > 0 {
			usual := c.lease(c.ttlFor(s.Lease.TTL))
			s.Lease.RenewEvery = usual.RenewEvery
			s.Lease.TrustClock = usual.TrustClock
			s.Lease.Margin = min(usual.Margin, s.Lease.TTL/2)
		}
	case TargetSystem:
		store := find(targets, t.System)
		t.ETag = store.etag("")
		t.Placement = spec.Colocated
		if grants(s) && (!store.hosts || c.Name != spec.Generic && c.Name != store.Name) {
			t.Placement = spec.Remote
		}
		Follow(s, t, TargetPlacement)
	case TargetPlacement:
		t.Checks = slices.DeleteFunc(spec.DefaultTarget(s.Contract, t.Placement).Checks, func(check spec.Check) bool {
			return whyNot(s, t, check) != "" || t.Fence == spec.OwnFence && check != spec.CheckVersion
		})
		Follow(s, t, TargetChecks)
	case TargetChecks:
		*t = t.Checking(t.Checks...)
		t.RequirePrecondition = t.RequirePrecondition && !find(targets, t.System).optionalPrecondition
	}
}

func grants(s *spec.Scenario) bool { return s.Contract == spec.Leased || s.Contract == spec.Lock }

// whyNot says why a target cannot make a check behind the scenario's
// coordinator, or "" if it can.
func whyNot(s *spec.Scenario, t *spec.Target, check spec.Check) string {
	c := find(coordinators, s.Coordinator.System)
	store := find(targets, t.System)
	tokenless := c.token(s.Coordinator.Token).source == spec.NoToken
	switch {
	case check == spec.CheckHighestToken && tokenless, check == spec.CheckGeneration && tokenless && !c.comparesOwner:
		return c.noToken
	case check == spec.CheckHighestToken && t.Guard != spec.Adapter:
		return store.noOrder
	}
	return ""
}

// ordered is the first of a coordinator's tokens that has an order, or "".
func (c *coordinator) ordered() spec.TokenSource {
	for _, t := range c.tokens {
		if t.source != spec.NoToken {
			return t.source
		}
	}
	return ""
}

// wayOut says what would let a target check tokens.
func wayOut(s *spec.Scenario) string {
	c := find(coordinators, s.Coordinator.System)
	switch {
	case c.token(s.Coordinator.Token).source != spec.NoToken:
		return "put an adapter in front of it with guard: adapter"
	case s.Coordinator.Nodes > 1:
		return "give the target a fence of its own with fence: own"
	case c.ordered() != "":
		return "count the holders with coordinator.token: " + string(c.ordered())
	}
	return "use a coordinator that has a token, such as etcd"
}
