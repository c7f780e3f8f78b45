package model

import (
	"slices"
	"strconv"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Under coordinator.nodes there is no one coordinator. Each node keeps keys that expire on its own clock, and knows
// nothing of the others. A grant is made when a client has counted a majority, and is promised for as long as that
// client works out. If its key is on too few nodes before then, it has been forgotten and not reclaimed.

// quorum is the state of the nodes.
type quorum struct {
	nodes []quorumNode
	// locks has, for each key, an entry for each node.
	locks []nodeLock
}

type quorumNode struct {
	clock     scheduler.Clock
	downUntil time.Duration
}

// nodeLock is a key at one node.
type nodeLock struct {
	// expires is by the node's clock.
	expires time.Duration
	value   lockValue
	set     bool
}

// lockValue is what a claim writes.
type lockValue struct {
	worker history.Actor
	// try is zero if all the worker's claims write the same.
	try uint32
}

// maxQuorum is the most nodes that a scenario can have.
const maxQuorum = 9

func newQuorum(p *Plan) quorum {
	n := p.Scenario.Coordinator.Nodes
	if n <= 1 {
		return quorum{}
	}
	return quorum{nodes: make([]quorumNode, n), locks: make([]nodeLock, n*len(p.Setup.Keys))}
}

func (q *quorum) reset(clockRate int64) {
	for i := range q.nodes {
		q.nodes[i] = quorumNode{clock: scheduler.NewClock(clockRate)}
	}
}

func (q *quorum) majority() int { return len(q.nodes)/2 + 1 }

func (q *quorum) locksOf(key fence.Key) []nodeLock {
	return q.locks[int(key)*len(q.nodes):][:len(q.nodes)]
}

// lockAt is a key at the node with an index, which has deleted it if it has expired.
func (w *World) lockAt(key fence.Key, node int) *nodeLock {
	lock := &w.quorum.locksOf(key)[node]
	lock.set = lock.set && w.quorum.nodes[node].clock.Read(w.Now()) < lock.expires
	return lock
}

func (p *Plan) hasQuorum() bool { return p.Scenario.Coordinator.Nodes > 1 }

func (p *Plan) nodeActor(node uint8) history.Actor { return p.firstNode + history.Actor(node) - 1 }

// installQuorum is for coordinator.nodes.
func installQuorum(plan *Plan) {
	if !plan.hasQuorum() {
		return
	}
	plan.firstNode = history.Actor(len(plan.Setup.Actors))
	for i := range plan.Scenario.Coordinator.Nodes {
		plan.addActor(story.NodeName+strconv.Itoa(i+1), history.Service)
	}
	plan.handlers[history.ClaimRequest] = serveAtNode
	plan.handlers[history.RenewRequest] = serveAtNode
	plan.handlers[history.ReleaseRequest] = serveAtNode
	plan.coordination.offer = wakeClaimants
	plan.coordination.due = func(w *World, key fence.Key) time.Duration { return w.majorityEnd(key, w.keys[key].value) }
	plan.coordination.lapse = func(w *World, key fence.Key) bool {
		w.checkMajority(key, nil)
		return true
	}
	plan.coordination.failOver = func(w *World) {
		for key := range w.usedKeys() {
			w.checkMajority(key, nil)
		}
	}
	installQuorumClient(plan)
}

func serveAtNode(w *World, id messageID) {
	m := &w.messages[id]
	node := &w.quorum.nodes[m.node-1]
	if w.Now() < node.downUntil {
		w.await(m)
		w.discard(id)
		return
	}
	lease := &w.plan.Scenario.Lease
	lock := w.lockAt(m.envelope.Key, int(m.node-1))
	value := lockValue{m.worker, m.try}
	own := lock.set && lock.value == value
	fresh := nodeLock{scheduler.Add(node.clock.Read(w.Now()), w.plan.roles[m.worker].ttl), value, true}
	switch {
	case m.site == history.ReleaseRequest:
		m.ok = own || lock.set && lease.Release == spec.ReleaseBlind
		lock.set = lock.set && !m.ok
		w.checkMajority(m.envelope.Key, m)
	case !lock.set && (m.site == history.ClaimRequest || lease.Renewal == spec.RenewalRecreates):
		m.ok = true
		*lock = fresh
	case m.site == history.RenewRequest && (own || lock.set && lease.Renewal == spec.RenewalBlind):
		m.ok = true
		lock.expires = fresh.expires
	}
	w.reply(id)
}

// majorityEnd is when a value will be on too few nodes, unless it is renewed. That may be now.
func (w *World) majorityEnd(key fence.Key, value lockValue) time.Duration {
	var room [maxQuorum]time.Duration
	ends := room[:0]
	for i := range w.quorum.nodes {
		if lock := w.lockAt(key, i); lock.set && lock.value == value {
			ends = append(ends, w.quorum.nodes[i].clock.When(w.Now(), lock.expires))
		}
	}
	if len(ends) < w.quorum.majority() {
		return w.Now()
	}
	slices.Sort(ends)
	return ends[len(ends)-w.quorum.majority()]
}

// checkMajority ends a key's grant if that is on too few nodes. release is the request that may have seen to it.
func (w *World) checkMajority(key fence.Key, release *message) {
	k := &w.keys[key]
	if !k.held {
		return
	}
	if w.majorityEnd(key, k.value) > w.Now() {
		w.setLeaseTimer(key)
		return
	}
	k.held = false
	e := w.keyEvent(history.Forgotten, key)
	switch {
	case release != nil && release.grant.ID == k.grant.ID:
		e.Kind = history.Released
	case release != nil && release.ok:
		e.Site = history.ReleaseRequest
		e.Peer = release.worker
	default:
		w.blameNodes(e, k.grant.ID)
	}
	w.recordGrant(e, &k.grant, 0)
	wakeClaimants(w, key)
}

// blameNodes completes the event of a grant that has lost its majority through no release.
func (w *World) blameNodes(e *history.Event, grant fence.GrantID) {
	if w.Now() >= w.monitor.Grants[grant].Until {
		e.Kind = history.Reclaimed
	} else {
		e.Site = history.ClaimRequest
	}
}

// restartVariants makes a failover the restart of one node.
func (p *Plan) restartVariants() (variants []faultVariant) {
	if !p.hasQuorum() {
		return nil
	}
	for node := uint8(1); int(node) <= p.Scenario.Coordinator.Nodes; node++ {
		variants = append(variants, faultVariant{p.Setup.Actors[p.nodeActor(node)].Name, func(s *striking, outage time.Duration) {
			s.record(p.nodeActor(node), s.w.takeNodeDown(node, outage))
			s.w.wipeNode(node)
			p.coordination.failOver(s.w)
		}})
	}
	return variants
}

// restartBeforeReply is failBeforeReply for a node.
func (w *World) restartBeforeReply(m *message, a scheduler.Answer) bool {
	if a.Variant != int32(m.node-1) {
		return false
	}
	until := w.takeNodeDown(m.node, a.Wait)
	e := w.eventOf(history.Struck, m)
	e.Flags = history.Reply
	w.recordStrike(e, history.Failover, m.site, w.plan.nodeActor(m.node), until)
	w.wipeNode(m.node)
	w.At(w.Now(), scheduler.Event{Kind: evFailOver})
	return true
}

func (w *World) takeNodeDown(node uint8, outage time.Duration) (until time.Duration) {
	n := &w.quorum.nodes[node-1]
	n.downUntil = max(n.downUntil, w.until(max(outage, w.plan.Scenario.Coordinator.RestartDelay)))
	w.WaitUntil(n.downUntil)
	return n.downUntil
}

func (w *World) wipeNode(node uint8) {
	if w.plan.Scenario.Coordinator.Failover != spec.Lossy {
		return
	}
	for key := range w.usedKeys() {
		w.quorum.locksOf(key)[node-1] = nodeLock{}
	}
	w.explain(w.plan.nodeActor(node), "%s has forgotten its keys", w.name(w.plan.nodeActor(node)))
}

// onEachNode turns a skew of the coordinator's clock into one for each node, if there are nodes.
func (p *Plan) onEachNode(skew faultVariant, words string) (variants []faultVariant) {
	if !p.hasQuorum() {
		return []faultVariant{skew}
	}
	for node := uint8(1); int(node) <= p.Scenario.Coordinator.Nodes; node++ {
		clock := p.Setup.Actors[p.nodeActor(node)].Name + "'s clock "
		variants = append(variants, faultVariant{clock + words, func(s *striking, wait time.Duration) {
			for key := range s.w.usedKeys() {
				s.w.lockAt(key, int(node-1)) // a clock that jumps back must not bring back what has expired
			}
			s.node = node
			skew.strike(s, wait)
		}})
	}
	return variants
}
