package model

import (
	"math/bits"
	"time"

	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// This file is the client of Redlock. It asks every node at once, and needs a majority with some of the lease left.
// After a try that fails it releases every node, and waits before the next.

// quorumClient is that client's memory.
type quorumClient struct {
	// request is the claim or the release that it waits for, and renewal its latest renewal.
	request, renewal round
	// try tells the value of its latest claim from those of the others.
	try uint32
	// failed counts its tries since the last that succeeded.
	failed int32
	// restsAt is its epoch, while it waits for a holder to go.
	restsAt uint32
}

// round is one request to every node.
type round struct {
	// began is by the client's clock, and beganAt in true time.
	began, beganAt time.Duration
	// agreed and refused have a bit for each node that has answered.
	agreed, refused uint16
	// first is the nth of its first message. It is open until it has been decided.
	first uint32
	open  bool
}

func installQuorumClient(plan *Plan) {
	plan.keepsClients = true
	plan.program[stepClaim] = tryNodes
	plan.program[stepClaimAnswered] = judgeTry
	plan.program[stepTryReleased] = restWhileHeld
	plan.program[stepBackOff] = backOff
	plan.program[stepSendRelease] = func(w *World, p *worker) step {
		w.letGo(p)
		return w.callNodes(p, history.ReleaseRequest, stepReleaseAnswered)
	}
	plan.program[stepReleaseAnswered] = func(_ *World, p *worker) step {
		p.holding = false
		return p.ret
	}
	plan.renewer.start = func(w *World, p *worker) { w.beatUntil(p, p.ownDeadline) }
	plan.renewer.send = renewAtNodes
	if plan.Scenario.Cancel.Release == spec.AtOnce {
		plan.onStop = func(w *World, p *worker) {
			if p.holding {
				w.letGo(p)
				w.sendToNodes(p, history.ReleaseRequest, 1, 0)
			}
		}
	}
}

func (w *World) newRound(p *worker, site history.Site) round {
	return round{began: w.ownTime(p), beganAt: w.Now(), first: p.visits[site], open: true}
}

func (w *World) requestToNode(p *worker, site history.Site, node uint8) messageID {
	id, m := w.request(p, site)
	m.node = node
	m.try = w.clients[p.id].try
	return id
}

// sendToNodes sends a request to each node from the first one on, as part of a call or of none.
func (w *World) sendToNodes(p *worker, site history.Site, first uint8, call uint32) {
	for node := first; int(node) <= len(w.quorum.nodes); node++ {
		id := w.requestToNode(p, site, node)
		w.messages[id].call = call
		w.send(id)
	}
}

// callNodes blocks a worker until its request has been decided, or has timed out.
func (w *World) callNodes(p *worker, site history.Site, next step) step {
	w.clients[p.id].request = w.newRound(p, site)
	w.call(p, w.requestToNode(p, site, 1), next)
	w.sendToNodes(p, site, 2, p.call)
	return blocked
}

// count takes a node's first answer, and reports whether that has decided the round. A release needs every answer.
func (r *round) count(m *message, q *quorum) bool {
	if bit := uint16(1) << m.node; (r.agreed|r.refused)&bit == 0 && m.ok {
		r.agreed |= bit
	} else if r.agreed&bit == 0 {
		r.refused |= bit
	}
	if m.site == history.ReleaseRequest {
		return bits.OnesCount16(r.agreed|r.refused) == len(q.nodes)
	}
	return r.won(q) || len(q.nodes)-bits.OnesCount16(r.refused) < q.majority()
}

func (r *round) won(q *quorum) bool { return bits.OnesCount16(r.agreed) >= q.majority() }

func (w *World) countVote(p *worker, m *message) {
	c := &w.clients[p.id]
	if m.site != history.RenewRequest {
		if p.waiting && m.call == p.call && c.request.count(m, &w.quorum) {
			p.waiting = false
			p.timedOut = false
			w.advance(p)
		}
		return
	}
	awaited := p.believes && m.grant.ID == p.grant.ID && m.nth >= c.renewal.first && w.isOpen(p, &c.renewal)
	if awaited && c.renewal.count(m, &w.quorum) {
		c.renewal.open = false
		w.judgeRenewal(p, &c.renewal)
	}
}

// isOpen reports whether a round has been neither decided nor given up.
func (w *World) isOpen(p *worker, r *round) bool {
	return r.open && w.ownTime(p)-r.began < w.plan.Scenario.Network.Timeout
}

// validity is when a client takes a lease to have begun, on its own clock, and until when that promises the grant in
// true time. It reports false if none of the lease is left.
func (w *World) validity(p *worker, r *round) (began, until time.Duration, ok bool) {
	lasts := w.role(p).ttl - w.plan.Scenario.Lease.Margin
	if w.plan.Scenario.Client.CountsFrom == spec.FromReply {
		return w.ownTime(p), scheduler.Add(w.Now(), lasts), true
	}
	return r.began, scheduler.Add(r.beganAt, lasts), w.ownTime(p)-r.began < lasts
}

func tryNodes(w *World, p *worker) step {
	if w.plan.Scenario.Lease.Release != spec.ReleaseByName {
		w.clients[p.id].try = p.call + 1
	}
	return w.callNodes(p, history.ClaimRequest, stepClaimAnswered)
}

func judgeTry(w *World, p *worker) step {
	c := &w.clients[p.id]
	began, until, inTime := w.validity(p, &c.request)
	agreed := nodeSet{w, c.request.agreed}
	switch {
	case !c.request.won(&w.quorum):
		if agreed.mask != 0 || p.timedOut {
			w.explain(p.id, "%s's try gets %s, which is too few, so it releases every node", w.name(p.id), agreed)
		}
	case !inTime:
		w.explain(p.id, "%s's try gets %s too late, so it releases every node", w.name(p.id), agreed)
	default:
		w.explain(p.id, "%s's try gets %s", w.name(p.id), agreed)
		c.failed = 0
		c.renewal = round{}
		p.timedOut = false
		p.answer = answer{ok: true, grant: w.grantByMajority(p, until)}
		p.ownDeadline = scheduler.Add(began, w.role(p).ttl-w.plan.Scenario.Lease.Margin)
		return claimAnswered(w, p)
	}
	c.failed++
	return w.callNodes(p, history.ReleaseRequest, stepTryReleased)
}

func (w *World) grantByMajority(p *worker, until time.Duration) fence.Grant {
	w.checkMajority(p.key, nil)
	w.grants++
	g := fence.Grant{Key: p.key, ID: w.grants, TTL: w.role(p).ttl}
	w.recordGrant(w.event(history.Granted, p), &g, until)
	value := lockValue{p.id, w.clients[p.id].try}
	if w.majorityEnd(p.key, value) == w.Now() { // the answers are out of date already
		e := w.event(history.Forgotten, p)
		w.blameNodes(e, g.ID)
		w.recordGrant(e, &g, 0)
		return g
	}
	k := &w.keys[p.key]
	if k.held { // by an earlier claim of its own, which wrote the same value
		w.recordGrant(w.keyEvent(history.Released, p.key), &k.grant, 0)
	}
	k.grant = g
	k.value = value
	k.holder = p.id
	k.intent = p.intent
	k.held = true
	w.setLeaseTimer(p.key)
	return g
}

// restWhileHeld leaves out the tries that could only fail.
func restWhileHeld(w *World, p *worker) step {
	if !w.keys[p.key].held {
		return stepBackOff
	}
	w.clients[p.id].restsAt = p.epoch
	p.pc = stepBackOff
	return blocked
}

func wakeClaimants(w *World, key fence.Key) {
	for i := range w.workers {
		if p := &w.workers[i]; p.key == key && p.epoch != 0 && w.clients[i].restsAt == p.epoch {
			w.clients[i].restsAt = 0
			w.At(w.Now(), scheduler.Event{Kind: evWake, Actor: int32(i), Arg: p.epoch})
		}
	}
}

// backOff stands for a random wait. Each worker's is a round trip longer than the last one's, so that they do not split
// the nodes for ever, and it grows with the failures, so that a long outage does not use up a task's waits.
func backOff(w *World, p *worker) step {
	const triesInLease, triesAtOnePace = 30, 8
	s := &w.plan.Scenario
	pace := times(max(w.role(p).ttl/triesInLease, 1), time.Duration(1+w.clients[p.id].failed/triesAtOnePace))
	return w.pause(p, scheduler.Add(pace, repeated(faultplan.Typical(&s.Network.Latency), 2*int(p.id))), stepClaim)
}

// renewAtNodes has one renewal under way at a time.
func renewAtNodes(w *World, p *worker) {
	if r := &w.clients[p.id].renewal; !w.isOpen(p, r) {
		*r = w.newRound(p, history.RenewRequest)
		w.sendToNodes(p, history.RenewRequest, 1, 0)
	}
}

func (w *World) judgeRenewal(p *worker, r *round) {
	began, until, inTime := w.validity(p, r)
	took := lazyDuration(w.Now() - r.beganAt)
	switch won := r.won(&w.quorum); {
	case !won:
		w.explain(p.id, "%s's renewal is refused by %s", w.name(p.id), nodeSet{w, r.refused})
	case !inTime:
		w.explain(p.id, "%s's renewal has a majority after %s, which leaves nothing of the lease", w.name(p.id), took)
	case w.monitor.Grants[p.grant.ID].Status != history.Granted:
		w.explain(p.id, "%s's renewal has a majority after %s, and reports success", w.name(p.id), took)
		fallthrough
	default:
		w.recordGrant(w.event(history.Renewed, p), &p.grant, until)
	}
	verdict := message{answer: answer{grant: p.grant, ok: r.won(&w.quorum) && inTime}, since: began}
	w.plan.renewer.answered(w, p, &verdict)
}

// nodeSet is put into words only if a note is kept.
type nodeSet struct {
	w    *World
	mask uint16
}

func (s nodeSet) String() string {
	var names []string
	for node := uint8(1); int(node) <= len(s.w.quorum.nodes); node++ {
		if s.mask&(1<<node) != 0 {
			names = append(names, s.w.name(s.w.plan.nodeActor(node)))
		}
	}
	if names == nil {
		return "no node"
	}
	return text.And(names)
}
