package model

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// This file honours the traits of named systems. Nothing in it runs for generic ones.

// planSystems adjusts a plan to what its named systems really give.
func (p *Plan) planSystems() {
	for i := range p.targets {
		p.Setup.Targets[i].Codes = systems.CodesIn(&p.Scenario, p.targets[i].Target)
	}
	s := &p.Scenario
	if s.Coordinator.System == spec.Generic {
		return
	}
	model := systems.NewCoordinator(s, 0)
	p.traits = model.Traits()
	p.planClient()
	p.coordination.join = joinSystem
	p.coordination.offer = offerOnSystem
	p.coordination.failOver = failOverSystem
	var longest time.Duration
	for i := range p.roles {
		if p.traits.NoToken {
			p.Setup.Actors[i].Tokens = false
		}
		if s.Contract == spec.Leased {
			longest = max(longest, model.TTL(p.roles[i].ttl))
		}
	}
	// A takeover can need a first look, a whole lease, a lock-delay and a last look.
	looks := times(p.traits.PollEvery, 2)
	p.takeover = max(p.takeover, scheduler.Add(scheduler.Add(longest, s.Coordinator.LockDelay), looks))
}

// installSystems puts the models of named systems in the place of the generic parts.
func (w *World) installSystems() {
	p := w.plan
	if p.Scenario.Coordinator.System != spec.Generic {
		w.system = systems.NewCoordinator(&p.Scenario, len(p.Setup.Keys))
		w.coordinator = w.system
	}
	for t := range p.targets {
		design := p.targets[t].Target
		if design.System == spec.Generic && w.system == nil {
			continue
		}
		design.RequirePrecondition = p.targets[t].checks.RequireVersion
		for replica := range w.targets[t] {
			model := systems.NewTarget(design, len(p.Setup.Resources), w.seenBy(&p.targets[t], currentCoordinator{w.leases, w}))
			w.stores[t][replica] = model.Store()
			w.targets[t][replica] = model
			w.models[t] = append(w.models[t], model)
		}
	}
}

// resetSystems gives a resource its initial state in the models.
func (w *World) resetSystems(r fence.Resource, info *history.ResourceInfo) {
	if w.system != nil {
		for key := range w.plan.keysOf(r) {
			w.system.Reset(key, info.Generation)
		}
	}
	for t := range w.plan.targets {
		for _, model := range w.models[t] {
			model.Reset(r, fence.Record{Value: fence.Value{Data: info.Value}, Version: info.Version}, info.HighestToken)
		}
	}
}

// twoStep is a target whose checks and write can be taken apart.
type twoStep interface {
	fence.Target
	Check(fence.Envelope) fence.Refusal
	Apply(fence.Envelope, fence.Value) fence.Record
}

// builtin is the first copy of a target, without any wrapper of the user's.
func (w *World) builtin(target uint8) twoStep {
	if models := w.models[target]; models != nil {
		return models[0]
	}
	return w.stores[target][0]
}

// recheck is what a write that has passed its checks must pass again as it lands.
func (w *World) recheck(m *message) fence.Refusal {
	if w.plan.targets[m.target].Guard != spec.Subquery {
		return 0
	}
	return w.models[m.target][0].Recheck(m.envelope)
}

// joinSystem takes a new claim. Its since is when it began to wait, on the
// coordinator's clock, or in true time where claimants poll.
func joinSystem(w *World, id messageID) {
	m := &w.messages[id]
	if w.plan.traits.PollEvery > 0 {
		m.since = w.Now()
		w.poll(id)
		return
	}
	m.since = w.coordinatorTime()
	key := m.envelope.Key
	w.linkClaim(id)
	offerOnSystem(w, key)
}

// abandoned reports whether a claim's sender has died. A dead process does not
// poll, and its connection and the claims on it are gone.
func (w *World) abandoned(m *message) bool {
	p := &w.workers[m.worker]
	return (w.plan.traits.PollEvery > 0 || w.plan.traits.EndsWithConnection) && (!p.waiting || p.call != m.call)
}

func offerOnSystem(w *World, key fence.Key) {
	k := &w.keys[key]
	for k.first != 0 && !k.held {
		switch m := &w.messages[k.first]; {
		case w.abandoned(m):
			w.discard(w.unlinkClaim(k))
		case w.plan.traits.PollEvery > 0:
			w.nextPoll(w.unlinkClaim(k))
		case w.coordinatorIsDown() || w.coordinatorTime() < w.system.OpensAt(key):
			w.startLeaseTimer(
				key,
				max(w.outageEnd(), w.coordinatorClock().When(w.Now(), max(w.system.OpensAt(key), w.coordinatorTime()))),
			)
			return
		default:
			id := w.unlinkClaim(k)
			w.grantTo(id, w.claimant(m, w.coordinatorTime()-m.since))
		}
	}
}

func (w *World) claimant(m *message, waited time.Duration) systems.Claimant {
	who := systems.Claimant{Name: int(m.worker), Clock: w.ownTime(&w.workers[m.worker]), Waited: waited}
	if w.plan.Scenario.Lease.TTLFrom == spec.ClaimantsTTL {
		who.Patience = w.system.TTL(w.plan.roles[m.worker].ttl)
	}
	return who
}

// grantTo answers a claim on a key that is free and open.
func (w *World) grantTo(id messageID, who systems.Claimant) {
	m := &w.messages[id]
	key := m.envelope.Key
	reading := w.coordinatorTime()
	w.grants++
	g, _ := w.system.ClaimAs(reading, fence.Claim{Key: key, ID: w.grants, TTL: w.plan.roles[m.worker].ttl}, who)
	k := &w.keys[key]
	k.grant = g
	k.holder = m.worker
	k.intent = m.envelope.Intent
	k.held = true
	k.reclaimed = false
	w.plan.coordination.granted(w, m, w.promised(&g, w.Now()))
	w.sessions[m.worker].grantedAt = w.Now()
	w.plan.coordination.admit(w, id, g)
}

// promised is a grant's deadline in true time, as the coordinator sees it at a moment.
func (w *World) promised(g *fence.Grant, at time.Duration) time.Duration {
	if g.Deadline == fence.Forever {
		return fence.Forever
	}
	return scheduler.Add(at, g.Deadline-w.coordinatorClock().Read(at))
}

// poll is one look by a claimant that has no queue to wait in. Its looks take no
// time, and those that could change nothing are left out: it rests with the key
// until that is free, unless it must time the lease itself.
func (w *World) poll(id messageID) {
	m := &w.messages[id]
	p := &w.workers[m.worker]
	key := m.envelope.Key
	switch {
	case w.abandoned(m):
		w.discard(id)
		return
	case w.coordinatorIsDown() || w.IsFrozen(p.process) || w.cutOff(p):
		w.nextPoll(id)
		return
	}
	who := w.claimant(m, 0)
	if w.system.Challenge(w.coordinatorTime(), key, who) {
		if who.Patience != 0 {
			w.explain(m.worker, "%s has seen no change for its own ttl of %s", w.name(m.worker), lazyDuration(who.Patience))
		}
		w.reclaimed(key)
	}
	switch {
	case !w.keys[key].held:
		w.grantTo(id, who)
	case w.plan.traits.ChallengerTimes:
		// Real looks are jittered, so one can come just as the lease runs out. That is the worst case.
		runsOut := w.clockOf(p).When(w.Now(), w.system.ChallengeAt(key, who))
		w.pollAt(id, min(w.nextBeat(m), runsOut))
	default:
		w.linkClaim(id)
	}
}

func (w *World) nextPoll(id messageID) { w.pollAt(id, w.nextBeat(&w.messages[id])) }

// nextBeat is the next whole number of periods since a claim began to wait.
func (w *World) nextBeat(m *message) time.Duration {
	every := w.plan.traits.PollEvery
	return scheduler.Add(w.Now(), every-(w.Now()-m.since)%every)
}

// pollAt sets a claimant's timer. Polls alone do not keep a run going.
func (w *World) pollAt(id messageID, due time.Duration) {
	w.Background(due, scheduler.Event{Kind: evPoll, Actor: int32(w.messages[id].worker), Arg: uint32(id)})
}

func (w *World) cutOff(p *worker) bool { return w.Broken(p.process, w.plan.coordinatorNode()) != 0 }

// failOverSystem hands every key to the new leader.
func failOverSystem(w *World) {
	takesOffice := max(w.outageEnd(), w.Now())
	for key := range w.usedKeys() {
		k := &w.keys[key]
		g, live := w.system.Failover(w.coordinatorClock().Read(takesOffice), key)
		switch {
		case !k.held:
		case live && g.Deadline != k.grant.Deadline:
			k.grant.Deadline = g.Deadline
			w.recordGrant(w.keyEvent(history.Renewed, key), &g, w.promised(&g, takesOffice))
		case live:
		case w.plan.traits.EndsWithConnection:
			w.reclaimed(key)
		default:
			w.recordGrant(w.keyEvent(history.Forgotten, key), &k.grant, 0)
			k.held = false
			k.reclaimed = false
			offerOnSystem(w, key)
		}
	}
}

// hangUp ends a worker's connection to the coordinator.
func (w *World) hangUp(p *worker) {
	w.system.Restart(int(p.id))
	if k := &w.keys[p.key]; k.held && k.holder == p.id && w.system.Disconnect(w.coordinatorTime(), k.grant) {
		w.reclaimed(p.key)
	}
}

// watchConnection follows a cut: a connection that is silent for a whole timeout is closed.
func (w *World) watchConnection(p *worker) {
	if w.plan.traits.EndsWithConnection && w.cutOff(p) {
		w.At(scheduler.Add(w.Now(), w.plan.Scenario.Network.Timeout), scheduler.Event{Kind: evSilence, Actor: int32(p.id)})
	}
}

func (w *World) silence(p *worker) {
	if !w.cutOff(p) {
		return
	}
	siblings := w.siblings(p)
	for i := range siblings {
		w.hangUp(&siblings[i])
	}
}

// ignoresJump reports whether leases are timed on a monotonic clock of the
// coordinator, or of a worker.
func (w *World) ignoresJump(coordinator bool) bool {
	if clock := w.plan.Scenario.Client.Clock; clock != "" && !coordinator {
		return clock != spec.WallClock
	}
	return w.plan.traits.Monotonic && (coordinator || w.plan.traits.ChallengerTimes)
}
