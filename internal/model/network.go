package model

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// messageID indexes World.messages. Zero is no message.
type messageID uint32

// message is a request, and then in the same place its reply.
type message struct {
	// answer is filled in by the server. Until then, grant is the sender's, and
	// record what the sender of a commit has read.
	answer
	envelope fence.Envelope
	operand  int64
	// since is when a heartbeat was sent, by its sender's clock, or when a request joined a queue.
	since time.Duration

	worker history.Actor
	// task and nth make the labels of the choices about it.
	task int32
	nth  uint32
	// call is the id that a resent request repeats. It is zero if nobody waits for the reply.
	call uint32
	// transaction is the call that began the sender's transaction.
	transaction uint32
	// serial orders the requests by when they were sent.
	serial uint32
	basis  uint32
	next   messageID
	// try is the sender's try for a quorum that the message belongs to, and node the one that it is for, from 1.
	try  uint32
	node uint8

	site   history.Site
	target uint8
	mode   writeMode

	live, copy, reordered, compensating, relayed bool
	// asksOwner makes a renewal a read, which only asks whether the grant is live.
	asksOwner bool
}

// setLabel makes a label that of a choice about the message.
func (m *message) setLabel(at *scheduler.Label, verb story.Verb, reply bool) {
	at.Actor = int32(m.worker)
	at.Task = m.task
	at.Nth = m.nth
	at.Site = uint8(m.site)
	at.Verb = uint8(verb)
	at.Reply = reply
}

func (m *message) toCoordinator() bool { return m.site <= history.ReleaseRequest }

// allocate returns an unused message. It may move the others, so no pointer to
// one survives it.
func (w *World) allocate() messageID {
	if n := len(w.free); n > 0 {
		id := w.free[n-1]
		w.free = w.free[:n-1]
		return id
	}
	w.messages = append(w.messages, message{})
	return messageID(len(w.messages) - 1)
}

func (w *World) clone(id messageID) messageID {
	copied := w.allocate()
	w.messages[copied] = w.messages[id]
	return copied
}

func (w *World) discard(id messageID) {
	w.messages[id].live = false
	w.free = append(w.free, id)
}

// request starts a message from a worker, under its grant.
func (w *World) request(p *worker, site history.Site) (messageID, *message) {
	id := w.allocate()
	m := &w.messages[id]
	*m = message{}
	m.nth = p.visit(site)
	m.grant = p.grant
	m.worker = p.id
	m.task = p.task
	m.site = site
	m.target = p.target
	m.live = true
	m.transaction = p.transaction
	m.envelope.Intent = p.intent
	m.envelope.Resource = p.resource
	m.envelope.Key = p.key
	return id, m
}

// call sends a request and blocks the worker until its reply or its timeout.
// A request that is resent keeps its id, and waits twice as long each time.
func (w *World) call(p *worker, id messageID, next step) step {
	if p.resends == 0 {
		p.call++
	}
	w.messages[id].call = p.call
	p.waiting = true
	p.timerSet = false
	p.dirty = true
	p.deadline = w.clockOf(p).After(w.Now(), w.timeout(p))
	p.pc = next
	w.send(id)
	return blocked
}

func (w *World) timeout(p *worker) time.Duration {
	if p.resends == 0 {
		return w.plan.Scenario.Network.Timeout
	}
	return times(w.plan.Scenario.Network.Timeout, 1<<min(p.resends, 40))
}

func (w *World) send(id messageID) {
	w.sent++
	w.messages[id].serial = w.sent
	w.transmit(id, false)
}

// reply sends a served request back as its own answer.
func (w *World) reply(id messageID) {
	if m := &w.messages[id]; m.call == 0 && m.site != history.RenewRequest {
		w.discard(id)
		return
	}
	w.transmit(id, true)
}

// transmit puts a message on its way.
func (w *World) transmit(id messageID, reply bool) {
	m := &w.messages[id]
	p := &w.workers[m.worker]
	event := scheduler.Event{Kind: evRequest, Actor: int32(m.worker), Arg: uint32(id)}
	if reply {
		event.Kind = evReply
	}
	if w.Seeded == nil || w.trace || m.copy || w.IsCutOff(p.process) {
		var at scheduler.Label
		w.transmitAs(id, w.transit(m, reply, &at), &at, event)
		return
	}

	// Most messages of a seeded run meet no fault, and this path builds nothing that only a fault would need.
	wait := w.Seeded.Wait(int32(m.worker), &w.plan.ask.travel)
	if allowed := w.sites.at(m.site, reply) & w.Armed; allowed != 0 {
		asked := w.plan.strikes.asked[m.site][way(reply)]
		if i, a := w.NextSeededStrike(asked, allowed, int32(m.worker)); i >= 0 {
			var at scheduler.Label
			m.setLabel(&at, story.Verb(asked[i].Lever), reply)
			w.striking.transit = faults.Transit{Wait: wait}
			w.strikeMessage(m, &at, a)
			w.transmitAs(id, w.strikeInTransit(m, asked[i+1:], &at), &at, event)
			return
		}
	}
	arrival := scheduler.Add(w.Now(), wait)
	if arrival >= p.deadline {
		w.await(m)
	}
	if m.site == history.RenewRequest {
		w.Background(arrival, event)
	} else {
		w.At(arrival, event)
	}
}

// transmitAs sends a message as its transit says. The label is that of the choice that parked it, if one did.
func (w *World) transmitAs(id messageID, t *faults.Transit, at *scheduler.Label, event scheduler.Event) {
	m := &w.messages[id]
	p := &w.workers[m.worker]
	reply := event.Kind == evReply
	if w.IsCutOff(p.process) && !m.relayed && w.Broken(p.process, w.serverOf(m))&faultplan.Direction(reply) != 0 {
		t.Lost = true
		t.Copied = false
	}
	if w.trace {
		w.showTransit(m, reply, t)
	}
	arrival := scheduler.Add(w.Now(), max(t.Wait, 0))
	// An exhaustive search parks an ordinary message only to order it, so it is still in time.
	if t.Lost || t.Wait == scheduler.Parked && (w.explorer == nil || t.Late) || arrival >= p.deadline {
		w.await(m)
	}
	if t.Copied {
		w.sendCopy(id, copyWait(t), *at)
		m = &w.messages[id]
	}
	switch {
	case t.Lost:
		w.discard(id)
	case t.Wait == scheduler.Parked:
		w.After(t.Wait, at, event)
	case m.site == history.RenewRequest && !t.Late:
		w.Background(arrival, event) // heartbeats alone do not keep a run going
	default:
		w.At(arrival, event)
	}
}

func (w *World) sendCopy(id messageID, wait time.Duration, at scheduler.Label) {
	copied := w.clone(id)
	m := &w.messages[copied]
	m.copy = true
	m.reordered = false
	if w.trace {
		w.showTransit(m, false, &faults.Transit{Wait: wait})
	}
	at.Verb = uint8(history.Duplicate)
	w.After(wait, &at, scheduler.Event{Kind: evRequest, Actor: int32(m.worker), Arg: uint32(copied)})
}

// copyWait is how long a message's copy travels, from the moment that the original leaves.
func copyWait(t *faults.Transit) time.Duration {
	if t.CopyAfter == scheduler.Parked {
		return scheduler.Parked
	}
	return scheduler.Add(max(t.Wait, 0), t.CopyAfter)
}

// serverOf is the node at the far end of a message's link.
func (w *World) serverOf(m *message) kernel.NodeID {
	if m.toCoordinator() {
		return w.plan.coordinatorNode()
	}
	return w.plan.targetNode()
}

func (w *World) peer(m *message) history.Actor {
	switch {
	case m.node != 0:
		return w.plan.nodeActor(m.node)
	case m.toCoordinator():
		return w.plan.coordinator
	case m.site == history.EffectRequest:
		return w.plan.outside
	}
	return w.plan.Setup.Targets[m.target].Actor
}

// await sets the timeout of the worker that waits for m. Timers are set only
// once a reply might miss its deadline, which halves the work of the queue.
//
// A request that waits in a server's queue gets no timer until it is answered:
// the resends in between would change nothing, so they are left out, and the
// timer is set for the next one that falls due.
func (w *World) await(m *message) {
	p := &w.workers[m.worker]
	if !p.waiting || p.timerSet || p.call != m.call {
		return
	}
	if late := w.Now() - p.deadline; late > 0 {
		period := w.plan.Scenario.Network.Timeout
		p.deadline = scheduler.Add(w.Now(), period-late%period)
	}
	p.timerSet = true
	w.At(p.deadline, scheduler.Event{Kind: evTimeout, Actor: int32(p.id), Arg: p.epoch})
}

// handler is a server's code for a request. It must, now or later, reply to the message or discard it.
type handler func(w *World, id messageID)

// handlers has one for each kind of request.
type handlers [siteCount]handler

// wrap replaces a handler with code that may call the old one.
func (h *handlers) wrap(request history.Site, wrapper func(w *World, id messageID, old handler)) {
	old := h[request]
	h[request] = func(w *World, id messageID) { wrapper(w, id, old) }
}

func builtinHandlers() handlers {
	return handlers{
		history.ReadRequest:   serveTarget,
		history.RereadRequest: serveTarget,
		history.CommitRequest: serveTarget,
	}
}

func (w *World) arrive(id messageID) {
	m := &w.messages[id]
	arrived := &w.arrived[way(m.toCoordinator())]
	if m.reordered && *arrived > m.serial {
		w.recordStrike(w.eventOf(history.Struck, m), history.Reorder, m.site, w.peer(m), 0)
	}
	*arrived = max(*arrived, m.serial)
	if m.toCoordinator() && w.coordinatorIsDown() {
		w.await(m)
		w.discard(id)
		return
	}
	w.plan.handlers[m.site](w, id)
}

func (w *World) receive(p *worker, id messageID) {
	m := &w.messages[id]
	w.discard(id)
	switch {
	case m.node != 0:
		w.countVote(p, m)
	case m.site == history.RenewRequest:
		w.renewed(p, m)
	case p.waiting && m.call == p.call:
		p.waiting = false
		p.timedOut = false
		p.resends = 0
		p.answer = m.answer
		w.advance(p)
	}
}

func (w *World) timeOut(p *worker) {
	p.waiting = false
	p.timedOut = true
	p.answer = answer{}
	e := w.event(history.TimedOut, p)
	e.Site = p.lastRequest
	e.Target = p.target
	w.emit()
	w.advance(p)
}

func (w *World) showTransit(m *message, reply bool, t *faults.Transit) {
	e := w.eventOf(history.Sent, m)
	e.Site = m.site
	e.Peer = w.peer(m)
	e.Until = w.until(t.Wait)
	e.Grant = m.grant.ID
	e.Token = m.envelope.Token
	e.Key = m.envelope.Key
	if reply {
		e.Refusal = m.refusal
	}
	for flag, set := range map[history.Flags]bool{
		history.Reply: reply, history.Copy: m.copy, history.Lost: t.Lost, history.Late: t.Late, history.HasExpected: m.envelope.HasExpected,
	} {
		if set {
			e.Flags |= flag
		}
	}
	e.Expected = m.envelope.Expected
	w.emit()
}
