package model

import (
	"iter"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// coordination is the coordinator's server, around the [fence.Coordinator] that decides. Named systems and some keys
// replace parts of it.
type coordination struct {
	// join takes a new claim.
	join handler
	// offer gives a key that may have come free to those who wait for it.
	offer func(w *World, key fence.Key)
	// granted records a new grant, which is promised until a moment, and sets its timer.
	granted func(w *World, m *message, until time.Duration)
	// due is when a key's lease ends unless it is renewed. lapse ends it then, and reports false if it cannot.
	due   func(w *World, key fence.Key) time.Duration
	lapse func(w *World, key fence.Key) bool
	// admit settles the answer to a claim, and sends it.
	admit func(w *World, id messageID, g fence.Grant)
	// reclaimed follows a reclaim, before the key is offered.
	reclaimed func(w *World, key fence.Key)
	// failOver hands every key to a new coordinator, whose outage has begun. Waiting claims survive, since their
	// senders resend them.
	failOver func(w *World)
}

func builtinCoordination() coordination {
	return coordination{
		join:      joinQueue,
		offer:     grantNext,
		granted:   granted,
		due:       dueAtCoordinator,
		lapse:     lapseAtCoordinator,
		admit:     admit,
		reclaimed: func(*World, fence.Key) {},
		failOver:  func(*World) {},
	}
}

// keyState is what the coordinator's server keeps for a key.
type keyState struct {
	// grant is the latest one, which is live if held.
	grant fence.Grant
	// timer is when its lease timer fires, or zero.
	timer time.Duration
	// expiry is the deadline by its holder's wall clock, where claimants judge it. An exhaustive search of a quorum
	// keeps its own here.
	expiry time.Duration
	// value is what its holder has put on the nodes of a quorum.
	value  lockValue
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
	// lapsedClaim is the id of its latest claim whose lease lapsed in the queue.
	lapsedClaim uint32
	// grantedAt is when that grant was made, where a named coordinator or a key needs to know.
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
		s.claim = m.call
		s.queued = true
		w.plan.coordination.join(w, id)
	}
}

func joinQueue(w *World, id messageID) {
	key := w.messages[id].envelope.Key
	atHead := w.keys[key].first == 0
	w.linkClaim(id)
	if atHead {
		grantNext(w, key)
	}
}

func (w *World) linkClaim(id messageID) {
	k := &w.keys[w.messages[id].envelope.Key]
	if k.first == 0 {
		k.first = id
	} else {
		w.messages[k.last].next = id
	}
	k.last = id
}

func (w *World) unlinkClaim(k *keyState) messageID {
	id := k.first
	k.first = w.messages[id].next
	w.messages[id].next = 0
	return id
}

// grantNext offers the key to the claims at the head of its queue.
func grantNext(w *World, key fence.Key) {
	for k := &w.keys[key]; k.first != 0; {
		id := k.first
		m := &w.messages[id]
		ttl := w.plan.roles[m.worker].ttl
		g, ok := w.coordinator.Claim(w.coordinatorTime(), fence.Claim{Key: key, ID: w.grants + 1, TTL: ttl})
		if !ok {
			return
		}
		w.grants++
		g.Key = key
		g.ID = w.grants
		g.TTL = ttl
		w.unlinkClaim(k)
		k.grant = g
		k.holder = m.worker
		k.intent = m.envelope.Intent
		k.held = true
		k.reclaimed = false
		w.plan.coordination.granted(w, m, scheduler.Add(w.Now(), ttl))
		w.plan.coordination.admit(w, id, g)
	}
}

func granted(w *World, m *message, until time.Duration) {
	key := m.envelope.Key
	w.recordGrant(w.eventOf(history.Granted, m), &w.keys[key].grant, until)
	w.setLeaseTimer(key)
}

func admit(w *World, id messageID, g fence.Grant) {
	s := &w.sessions[w.messages[id].worker]
	s.grant = g
	s.queued = false
	w.answerClaim(id)
}

func (w *World) answerClaim(id messageID) {
	m := &w.messages[id]
	s := &w.sessions[m.worker]
	m.grant = s.grant
	m.record = s.record
	m.found = s.found
	m.undone = s.undone
	m.ok = true
	w.reply(id)
}

func (w *World) recordGrant(e *history.Event, g *fence.Grant, until time.Duration) {
	e.Key = g.Key
	e.Grant = g.ID
	e.Token = g.Token
	e.Until = until
	w.emit()
}

func serveRenewal(w *World, id messageID) {
	w.renew(&w.messages[id])
	w.reply(id)
}

func (w *World) renew(m *message) {
	g, ok := w.coordinator.Renew(w.coordinatorTime(), m.grant)
	m.ok = ok
	if ok {
		if k := &w.keys[m.grant.Key]; k.grant.ID == m.grant.ID {
			k.grant.Deadline = g.Deadline
			if w.system != nil {
				m.grant.TTL = g.TTL          // a limit may have cut it short
				w.setLeaseTimer(m.grant.Key) // a real renewal can also bring the deadline nearer
			}
		}
		w.recordGrant(w.eventOf(history.Renewed, m), &m.grant, scheduler.Add(w.Now(), m.grant.TTL))
	}
}

// serveRelease records the end of the grant that the request names. If the
// coordinator ends another instead, the history shows that one as still live.
func serveRelease(w *World, id messageID) {
	m := &w.messages[id]
	key := m.grant.Key
	m.ok = w.coordinator.Release(w.coordinatorTime(), m.grant)
	if m.ok {
		if k := &w.keys[key]; k.grant.ID == m.grant.ID {
			k.held = false
		}
		if status := w.monitor.Grants[m.grant.ID].Status; status == history.Granted || status == history.Forgotten {
			w.recordGrant(w.eventOf(history.Released, m), &m.grant, 0)
		}
	}
	w.reply(id)
	w.plan.coordination.offer(w, key)
}

// holdsLease reports whether the worker really holds a grant that can lapse.
func (w *World) holdsLease(p *worker) bool {
	k := &w.keys[p.grant.Key]
	return p.holding && k.held && k.grant.ID == p.grant.ID && k.grant.TTL != fence.Forever
}

// reclaimTime is when the key's lease will be reclaimed, unless it is renewed.
func (w *World) reclaimTime(key fence.Key) time.Duration { return w.plan.coordination.due(w, key) }

func dueAtCoordinator(w *World, key fence.Key) time.Duration {
	due := w.keys[key].grant.Deadline
	if every := w.plan.Scenario.Lease.ReapEvery; every > 0 {
		due = scheduler.Add(due, ((w.firstSweep-due)%every+every)%every)
	}
	return max(w.coordinatorClock().When(w.Now(), due), w.outageEnd())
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
	w.Background(due, scheduler.Event{Kind: evLeaseTimer, Arg: uint32(key)})
}

func (w *World) leaseTimer(key fence.Key) {
	k := &w.keys[key]
	if k.timer != w.Now() && w.explorer == nil {
		return // an earlier timer has taken its place
	}
	k.timer = 0
	switch {
	case !k.held:
		w.plan.coordination.offer(w, key) // the coordinator has just come back
	case w.reclaimTime(key) > w.Now():
		w.setLeaseTimer(key)
	case w.plan.coordination.lapse(w, key):
	case w.explorer == nil:
		// The coordinator is not ours, and disagrees with the deadline that it gave.
		w.startLeaseTimer(key, scheduler.Add(w.Now(), max(k.grant.TTL/4, 1)))
	}
}

func lapseAtCoordinator(w *World, key fence.Key) bool {
	if !w.coordinator.Reclaim(w.coordinatorTime(), key) {
		return false
	}
	w.reclaimed(key)
	return true
}

func (w *World) reclaimed(key fence.Key) {
	k := &w.keys[key]
	k.held = false
	k.reclaimed = true
	w.recordGrant(w.keyEvent(history.Reclaimed, key), &k.grant, 0)
	w.plan.coordination.reclaimed(w, key)
	w.plan.coordination.offer(w, key)
}

func (w *World) keyEvent(kind history.Kind, key fence.Key) *history.Event {
	k := &w.keys[key]
	w.e = history.Event{At: w.Now(), Kind: kind, Actor: k.holder, Intent: k.intent, Resource: w.plan.resourceOf(key)}
	return &w.e
}

// forgetter is a coordinator that can lose a key's latest grant in a failover.
type forgetter interface{ Forget(fence.Key) }

// forgetGrants is the failover of a lossy coordinator, which loses the latest grant of each key.
func forgetGrants(w *World) {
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
		k.held = false
		k.reclaimed = false
		w.startLeaseTimer(key, w.outageEnd())
	}
}
