package model

import (
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installOwnership is for lease.release and lease.renewal, where the coordinator does not check whose grant it has.
func installOwnership(plan *Plan) {
	lease := &plan.Scenario.Lease
	if plan.releasesAnyGrant() {
		plan.handlers.wrap(history.ReleaseRequest, releaseAnyGrant)
	}
	switch lease.Renewal {
	case spec.RenewalBlind:
		plan.handlers.wrap(history.RenewRequest, renewAnyGrant)
	case spec.RenewalRecreates:
		plan.handlers.wrap(history.RenewRequest, renewOrRecreate)
	}
}

// releasesAnyGrant reports whether a release can end another grant than its own.
func (p *Plan) releasesAnyGrant() bool {
	return unused.Departs(p.Scenario.Lease.Release) || unused.Departs(p.Scenario.Coordinator.Generations)
}

// frees reports whether a release frees a key that is held under another grant.
func (p *Plan) frees(m *message, k *keyState) bool {
	switch p.Scenario.Lease.Release {
	case spec.ReleaseBlind:
		return true
	case spec.ReleaseByName:
		return m.worker == k.holder
	}
	return m.grant.Token == k.grant.Token // where generations are reset, nothing else tells two grants apart
}

// releaseAnyGrant deletes a later grant. Its holder has not given that up, so it stays live as after a failover.
func releaseAnyGrant(w *World, id messageID, old handler) {
	m := &w.messages[id]
	key := m.grant.Key
	k := &w.keys[key]
	if k.held && k.grant.ID != m.grant.ID && w.plan.frees(m, k) &&
		w.coordinator.Release(w.coordinatorTime(), k.grant) {
		k.held = false
		e := w.keyEvent(history.Forgotten, key)
		e.Site = history.ReleaseRequest
		e.Peer = m.worker
		w.recordGrant(e, &k.grant, 0)
		if w.explorer != nil { // whose moves take time that means nothing
			w.monitor.Grants[k.grant.ID].Until = scheduler.Never
		}
	}
	old(w, id)
}

// renewAnyGrant extends a later grant, and tells the sender that it has renewed its own.
func renewAnyGrant(w *World, id messageID, old handler) {
	m := &w.messages[id]
	key := m.grant.Key
	k := &w.keys[key]
	if !k.held || k.grant.ID == m.grant.ID {
		old(w, id)
		return
	}
	onBehalf := w.clone(id)
	m = &w.messages[onBehalf]
	m.worker = k.holder
	m.envelope.Intent = k.intent
	m.grant = k.grant
	w.renew(m)
	w.discard(onBehalf)

	m = &w.messages[id]
	m.ok = true
	if w.monitor.Grants[m.grant.ID].Status != history.Released { // or else nobody is misled
		w.explain(m.worker, "%s's renewal extends %s's grant, and reports success", w.name(m.worker), w.name(k.holder))
		w.recordGrant(w.eventOf(history.Renewed, m), &m.grant, scheduler.Add(w.Now(), m.grant.TTL))
	}
	w.reply(id)
}

// renewOrRecreate puts a grant that has ended back on a free key. The sender cannot tell that from a renewal.
func renewOrRecreate(w *World, id messageID, old handler) {
	m := &w.messages[id]
	key := m.grant.Key
	if k := &w.keys[key]; !k.held {
		g, ok := w.coordinator.Claim(w.coordinatorTime(), fence.Claim{Key: key, ID: m.grant.ID, TTL: m.grant.TTL})
		if ok {
			k.grant = m.grant
			k.grant.Deadline = g.Deadline
			k.holder = m.worker
			k.intent = m.envelope.Intent
			k.held = true
			k.reclaimed = false
			w.explain(m.worker, "%s's renewal finds no key, makes it again, and reports success", w.name(m.worker))
			w.setLeaseTimer(key)
		}
	}
	old(w, id)
}
