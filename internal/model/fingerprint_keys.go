package model

import (
	"slices"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// This file has the state that only some keys have. A design without them keeps its fingerprints.

// keysNeedNumbers reports whether a key of the scenario is covered only by the numbers in counters.
func (p *Plan) keysNeedNumbers() bool {
	// Writes that are past their checks can land in any order, whichever of their fences is the older.
	unordered := func(t spec.Target) bool { return t.Fence == spec.OwnFence && t.Guard != spec.Atomic }
	return slices.ContainsFunc(p.Scenario.Targets, unordered) || p.checksOwner() ||
		p.Scenario.Coordinator.Generations == spec.GenerationsReset
}

// forgetsGrants reports whether a grant can leave the coordinator while it is still live.
func (p *Plan) forgetsGrants() bool {
	c := &p.Scenario.Coordinator
	return c.Failover == spec.Lossy || p.hasQuorum() || p.releasesAnyGrant()
}

func (x *Explorer) addKeysOfResource(h *hash, r fence.Resource) {
	if x.w.plan.Setup.SharedJobs {
		h.addFlags(x.w.monitor.Resources[r].HadEffect, x.w.ledger[x.w.jobEntry(r)].effected)
	}
	if x.w.plan.mayNeverLapse() {
		for key := range x.w.plan.keysOf(r) {
			h.addFlags(x.w.keys[key].held && x.w.keys[key].grant.TTL == fence.Forever)
		}
	}
	if !x.w.plan.checksOwner() {
		return
	}
	for key := range x.w.plan.keysOf(r) {
		h.add(uint64(latestOwner{currentCoordinator{x.w.leases, x.w}}.Generation(key)))
	}
}

func (x *Explorer) addKeysOfWorker(h *hash, p *worker) {
	w := x.w
	s := &w.plan.Scenario
	if s.Lease.Release == spec.ReleaseByName {
		for key := range w.keys {
			h.addFlags(w.keys[key].held && w.keys[key].holder == p.id)
		}
	}
	if p.assigned && s.Effects.KeyedBy == spec.KeyedByAttempt {
		h.addFlags(p.waiting && w.ledger[p.intent].effectCall == p.call)
	}
	if p.stopping || p.claimedAgain {
		h.addFlags(p.stopping, p.claimedAgain)
	}
	if (p.holding || p.claimedAgain) && w.plan.hasOwnFence() {
		for t := range uint8(len(w.plan.targets)) {
			x.addFence(h, p.fences[t], p.grant.ID, p.resource, t)
		}
	}
}

func (x *Explorer) isBlindRenewal(m *message) bool {
	return m.site == history.RenewRequest && x.w.plan.Scenario.Lease.Renewal == spec.RenewalBlind
}

func (x *Explorer) addKeysOfMessage(h *hash, m *message) {
	w := x.w
	if m.site == history.EffectRequest && w.plan.Scenario.Effects.KeyedBy == spec.KeyedByAttempt {
		h.addFlags(w.ledger[m.envelope.Intent].effectCall == m.call)
	}
	if m.site == history.CommitRequest && w.plan.hasOwnFence() {
		x.addFence(h, m.envelope.Token, m.grant.ID, m.envelope.Resource, m.target)
	}
}

// addFence covers what a write under a grant would bring to a target's own fence, and what no-stale-apply would say.
func (x *Explorer) addFence(h *hash, token fence.Token, grant fence.GrantID, r fence.Resource, target uint8) {
	visitor := x.w.monitor.VisitorSinceRead(&history.Event{Grant: grant, Resource: r, Target: target})
	highest := x.w.stores[target][0].HighestToken(r)
	accepted := x.w.monitor.Record(r, target).Accepted
	h.addFlags(visitor > grant, token == 0, token != 0 && token < highest, token != 0 && token < accepted)
	if x.bounds.exact {
		h.add(uint64(token))
	}
}
