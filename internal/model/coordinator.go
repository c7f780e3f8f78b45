package model

import (
	"iter"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// keyState is what the coordinator's server keeps for a key, around the
// [fence.Coordinator] that decides.
type keyState struct {
	// grant is the latest one, which is live if held.
	grant fence.Grant
	// timer is when its lease timer fires, or zero.
	timer  time.Duration
	holder history.Actor
	intent fence.Intent
	// first and last are the ends of the queue of claims.
	first, last     messageID
	held, reclaimed bool
}

// session is what the servers remember about one worker.
type session struct {
	// claim is the id of its latest claim, and grant and record the answer, unless queued.
	claim         uint32
	grant         fence.Grant
	record        fence.Record
	queued        bool
	found, undone bool
	// grantedAt is when a named coordinator made that grant.
	grantedAt time.Duration

	transaction transaction
	submission  submission
}

// usedKeys yields the keys of the resources that the run has touched.
func (w *World) usedKeys() iter.Seq[fence.Key] {
	return func(yield func(fence.Key) bool) {
		for _, r := range w.used {
			for key := range w.plan.keysOf(r) {
				if !yield(key) {
					return
				}
			}
		}
	}
}

// serveClaim gives a repeated claim its first answer, and queues a new one.
func serveClaim(w *World, id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker]
	switch {
	case m.call < s.claim || m.call == s.claim && s.queued:
		w.discard(id)
	case m.call == s.claim:
		w.answerClaim(id)
	default:
		s.claim, s.queued = m.call, true
		w.queueClaim(id)
	}
}

func (w *World) queueClaim(id messageID) {
	m := &w.messages[id]
	key := m.envelope.Key
	k := &w.keys[key]
	if w.plan.contract.sharedOwner && k.held && k.holder != m.worker && w.plan.roles[k.holder].process == w.plan.roles[m.worker].process {
		w.admit(id, k.grant)
		return
	}
	if w.system != nil {
		w.joinSystem(id)
		return
	}
	if k.first != 0 {
		w.messages[k.last].next, k.last = id, id
		return
	}
	k.first, k.last = id, id
	w.grantNext(key)
}

// grantNext offers the key to the claims at the head of its queue.
func (w *World) grantNext(key fence.Key) {
	if w.system != nil {
		w.offer(key)
		return
	}
	for k := &w.keys[key]; k.first != 0; {
		id := k.first
		m := &w.messages[id]
		ttl := w.plan.roles[m.worker].ttl
		g, ok := w.coordinator.Claim(w.clock.Read(w.now()), fence.Claim{Key: key, ID: w.grants + 1, TTL: ttl})
		if !ok {
			return
		}
		w.grants++
		g.Key, g.ID, g.TTL = key, w.grants, ttl
		k.first, m.next = m.next, 0
		k.grant, k.holder, k.intent, k.held, k.reclaimed = g, m.worker, m.envelope.Intent, true, false
		w.recordGrant(w.eventOf(history.Granted, m), &g, scheduler.Add(w.now(), ttl))
		w.setLeaseTimer(key)
		w.admit(id, g)
	}
}

// admit settles the answer to a claim, and sends it.
func (w *World) admit(id messageID, g fence.Grant) {
	m := &w.messages[id]
	s := &w.sessions[m.worker]
	if w.plan.contract.withClaim {
		m.grant, m.envelope.Token, m.target = g, g.Token, 0
		w.read(m)
		s.record, s.found, s.undone = m.record, m.found, m.undone
	}
	s.grant, s.queued = g, false
	w.answerClaim(id)
}

func (w *World) answerClaim(id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker]
	m.grant, m.record, m.found, m.undone, m.ok = s.grant, s.record, s.found, s.undone, true
	w.reply(id)
}

func (w *World) recordGrant(e *history.Event, g *fence.Grant, until time.Duration) {
	e.Key, e.Grant, e.Token, e.Until = g.Key, g.ID, g.Token, until
	w.emit()
}

func serveRenewal(w *World, id messageID) {
	m := &w.messages[id]
	g, ok := w.coordinator.Renew(w.clock.Read(w.now()), m.grant)
	if m.ok = ok; ok {
		if k := &w.keys[m.grant.Key]; k.grant.ID == m.grant.ID {
			k.grant.Deadline = g.Deadline
			if w.system != nil {
				m.grant.TTL = g.TTL          // a limit may have cut it short
				w.setLeaseTimer(m.grant.Key) // a real renewal can also bring the deadline nearer
			}
		}
		w.recordGrant(w.eventOf(history.Renewed, m), &m.grant, scheduler.Add(w.now(), m.grant.TTL))
	}
	w.reply(id)
}

// serveRelease records the end of the grant that the request names. If the
// coordinator ends another instead, the history shows that one as still live.
func serveRelease(w *World, id messageID) {
	m := &w.messages[id]
	key := m.grant.Key
	if m.ok = w.coordinator.Release(w.clock.Read(w.now()), m.grant); m.ok {
		if k := &w.keys[key]; k.grant.ID == m.grant.ID {
			k.held = false
		}
		if status := w.monitor.Grants[m.grant.ID].Status; status == history.Granted || status == history.Forgotten {
			w.recordGrant(w.eventOf(history.Released, m), &m.grant, 0)
		}
	}
	w.reply(id)
	w.grantNext(key)
}

// holdsLease reports whether the worker really holds a grant that can lapse.
func (w *World) holdsLease(p *worker) bool {
	k := &w.keys[p.grant.Key]
	return p.holding && k.held && k.grant.ID == p.grant.ID && p.grant.TTL != fence.Forever
}

// reclaimTime is when the key's lease will be reclaimed, unless it is renewed.
func (w *World) reclaimTime(key fence.Key) time.Duration {
	due := w.keys[key].grant.Deadline
	if every := w.plan.Scenario.Lease.ReapEvery; every > 0 {
		due = scheduler.Add(due, ((w.firstSweep-due)%every+every)%every)
	}
	return max(w.clock.When(w.now(), due), w.downUntil)
}

// setLeaseTimer keeps one timer for each key. One that fires early sets the next.
func (w *World) setLeaseTimer(key fence.Key) {
	k := &w.keys[key]
	if !k.held || k.grant.TTL == fence.Forever || w.explorer != nil || w.plan.traits.ChallengerTimes {
		return
	}
	if due := w.reclaimTime(key); k.timer == 0 || due < k.timer {
		w.startLeaseTimer(key, due)
	}
}

func (w *World) startLeaseTimer(key fence.Key, due time.Duration) {
	w.keys[key].timer = due
	w.queue.At(due, scheduler.Event{Kind: evLeaseTimer, Arg: uint32(key)})
}

func (w *World) leaseTimer(key fence.Key) {
	k := &w.keys[key]
	if k.timer != w.now() && w.explorer == nil {
		return // an earlier timer has taken its place
	}
	k.timer = 0
	switch {
	case !k.held:
		w.grantNext(key) // the coordinator has just come back
	case w.reclaimTime(key) > w.now():
		w.setLeaseTimer(key)
	case w.coordinator.Reclaim(w.clock.Read(w.now()), key):
		w.reclaimed(key)
	case w.explorer == nil:
		// The coordinator is not ours, and disagrees with the deadline that it gave.
		w.startLeaseTimer(key, scheduler.Add(w.now(), max(k.grant.TTL/4, 1)))
	}
}

func (w *World) reclaimed(key fence.Key) {
	k := &w.keys[key]
	k.held, k.reclaimed = false, true
	w.recordGrant(w.keyEvent(history.Reclaimed, key), &k.grant, 0)
	if w.plan.Scenario.Lease.TouchOnReclaim {
		e := w.keyEvent(history.Touched, key)
		show(e, w.stores[0][0].Touch(e.Resource))
		w.emit()
	}
	w.grantNext(key)
}

func (w *World) keyEvent(kind history.Kind, key fence.Key) *history.Event {
	k := &w.keys[key]
	w.e = history.Event{At: w.now(), Kind: kind, Actor: k.holder, Intent: k.intent, Resource: w.plan.resourceOf[key]}
	return &w.e
}

// forgetter is a coordinator that can lose a key's latest grant in a failover.
type forgetter interface{ Forget(fence.Key) }

// failOver replaces the coordinator. Queued claims survive, since their senders resend them.
func (w *World) failOver(outage time.Duration) {
	w.downUntil = max(w.downUntil, w.until(outage))
	w.busyUntil = max(w.busyUntil, w.downUntil)
	if w.system != nil {
		w.failOverSystem()
		return
	}
	if w.plan.Scenario.Coordinator.Failover != spec.Lossy {
		return
	}
	replica, ok := w.coordinator.(forgetter)
	if !ok {
		replica = w.leases // a wrapper around the built-in one
	}
	for key := range w.usedKeys() {
		k := &w.keys[key]
		replica.Forget(key)
		if k.held {
			w.recordGrant(w.keyEvent(history.Forgotten, key), &k.grant, 0)
		}
		k.held, k.reclaimed = false, false
		w.startLeaseTimer(key, w.downUntil)
	}
}

// joinPartition records that a router has given the worker a resource. Nothing
// enforces it, and the worker's writes carry no token.
func (w *World) joinPartition(p *worker) {
	w.grants++
	p.owns, p.partition = true, w.grants
	w.recordGrant(w.event(history.Granted, p), &fence.Grant{Key: p.key, ID: p.partition}, fence.Forever)
}

func (w *World) leavePartition(p *worker) {
	w.recordGrant(w.event(history.Released, p), &fence.Grant{Key: p.key, ID: p.partition}, 0)
	p.owns, p.partition = false, 0
}
