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
	"github.com/fencesim/fencesim/sim/spec"
)

// pause is how a lease-expiry ends: wait after the lapse, or when the story lets go what is parked under a label.
type pause struct {
	wait time.Duration
	at   scheduler.Label
}

// siblings are the workers in p's process, p among them.
func (w *World) siblings(p *worker) []worker {
	if w.role(p).background {
		return w.workers[p.id:][:1]
	}
	n := w.plan.Scenario.TasksAtOnce
	return w.workers[int(p.process)*n:][:n]
}

// striking is the [faults.Stage] of the fault that is striking now.
type striking struct {
	w       *World
	p       *worker
	at      scheduler.Label
	variant int32
	// node is the one of a quorum that stands for the coordinator, from 1.
	node uint8
	// next is the step at which the worker goes on, and stopped is set if it cannot go on yet.
	next    step
	stopped bool

	// transit is what becomes of the message that is being sent.
	transit faults.Transit
	// aliases are the names that the new task may use, and aliasQuestion asks which.
	aliases       []fence.Key
	aliasQuestion scheduler.Question
}

func (s *striking) record(peer history.Actor, until time.Duration) {
	e := s.w.event(history.Struck, s.p)
	e.Grant = s.p.grant.ID
	s.w.recordStrike(e, story.Verb(s.at.Verb).Fault(), history.Site(s.at.Site), peer, until)
}

func (s *striking) Hang(wait time.Duration) {
	s.record(s.p.id, s.w.until(wait))
	s.w.sleep(s.p, wait, &s.at, s.next)
	s.stopped = true
}

func (s *striking) Freeze(wait time.Duration) {
	w := s.w
	until := time.Duration(0)
	if wait != scheduler.Parked {
		until = scheduler.Add(w.lapse(s.p), wait)
	}
	s.record(s.p.id, until)
	w.Freeze(s.p.process)
	w.pauses[s.p.process] = pause{wait, s.at}
	s.p.pc = s.next
	if w.holdsLease(s.p) {
		w.awaitLapse(s.p)
	} else {
		w.At(w.lapse(s.p), scheduler.Event{Kind: evLapse, Actor: int32(s.p.id)})
	}
	s.stopped = true
}

// lapse is the first moment after the reclaim of a worker's lease. One of
// the user's own making is taken to last a whole lease.ttl from now.
func (w *World) lapse(p *worker) time.Duration {
	if !w.holdsLease(p) {
		return scheduler.Add(w.Now(), w.plan.Scenario.Lease.TTL)
	}
	return scheduler.Add(w.reclaimTime(p.grant.Key), time.Millisecond)
}

// awaitLapse looks again when the lease is due, since a renewal that was already
// on its way, or a change to the coordinator's clock, can put that off.
func (w *World) awaitLapse(p *worker) {
	if w.holdsLease(p) && w.reclaimTime(p.grant.Key) > w.Now() {
		w.At(w.lapse(p), scheduler.Event{Kind: evLapse, Actor: int32(p.id)})
		return
	}
	pause := &w.pauses[p.process]
	w.After(pause.wait, &pause.at, scheduler.Event{Kind: evThaw, Actor: int32(p.id)})
}

func (s *striking) Kill(restart bool, wait time.Duration) {
	w := s.w
	until := scheduler.Never
	if restart {
		until = w.until(wait)
	}
	s.record(s.p.id, until)
	siblings := w.siblings(s.p)
	for i := range siblings {
		if p := &siblings[i]; p.pc != stepDone {
			w.kill(p, restart)
		}
	}
	for i := 0; w.system != nil && i < len(siblings); i++ {
		w.hangUp(&siblings[i]) // once all are dead, so that none of them is the next holder
	}
	if restart {
		w.After(wait, &s.at, scheduler.Event{Kind: evRestart, Actor: int32(s.p.id)})
	}
	s.stopped = true
}

func (w *World) kill(p *worker, restart bool) {
	w.disconnect(p)
	w.stopUserCode(p)
	w.note(history.Died, p)
	p.epoch++
	// For all it knows, a commit is in flight. Only what its ledger says survives.
	p.memory = memory{uncertain: p.assigned, ledgerOpen: p.ledgerOpen, undoing: p.undoing && p.ledgerOpen}
	p.waiting = false
	p.resends = 0
	p.dead = true
	p.dirty = true
	if !restart {
		w.retire(p)
	}
}

// disconnect ends what lasts only as long as a worker's connection.
func (w *World) disconnect(p *worker) {
	w.abortTransaction(p)
	w.leavePartition(p)
	if w.clients != nil {
		w.clients[p.id] = client{}
	}
}

func (w *World) restart(first *worker) {
	siblings := w.siblings(first)
	for i := range siblings {
		if p := &siblings[i]; p.dead && p.pc != stepDone {
			p.dead = false
			p.pc = stepRetry
			if !p.assigned {
				p.pc = stepNextTask
			}
			w.note(history.Restarted, p)
			w.At(w.Now(), scheduler.Event{Kind: evWake, Actor: int32(p.id), Arg: p.epoch})
		}
	}
}

func (s *striking) Cut(links faults.Links, wait time.Duration) {
	peer := s.p.id
	switch {
	case links&(faults.ToTarget|faults.FromTarget) == 0:
		peer = s.w.plan.coordinator
	case links&(faults.ToCoordinator|faults.FromCoordinator) == 0:
		peer = s.w.plan.Setup.Targets[0].Actor
	}
	s.record(peer, s.w.until(wait))
	s.w.Cut(s.w.cutOf(s.p, links))
	s.w.watchConnection(s.p)
	s.w.After(wait, &s.at, scheduler.Event{Kind: evRepair, Actor: int32(s.p.id), Arg: uint32(links)})
}

func (s *striking) Jump(coordinator bool, by time.Duration) {
	clock, owner := s.clock(coordinator)
	s.record(owner, s.w.Now())
	if s.w.ignoresJump(coordinator) {
		if !coordinator {
			s.jumpWallClock(by)
		}
		return
	}
	clock.Jump(s.w.Now(), by)
	s.skewed(coordinator, max(-by, 0))
}

func (s *striking) Drift(coordinator bool, rate int64, spell time.Duration) {
	clock, owner := s.clock(coordinator)
	s.record(owner, s.w.until(spell))
	clock.Run(s.w.Now(), rate, spell)
	s.skewed(coordinator, spell)
}

func (s *striking) clock(coordinator bool) (*scheduler.Clock, history.Actor) {
	if s.node != 0 {
		return &s.w.quorum.nodes[s.node-1].clock, s.w.plan.nodeActor(s.node)
	}
	if coordinator {
		return s.w.coordinatorClock(), s.w.plan.coordinator
	}
	return s.w.clockOf(s.p), s.p.id
}

// skewed follows a change to a clock that can put its deadlines off by up to lag.
func (s *striking) skewed(coordinator bool, lag time.Duration) {
	w := s.w
	clock, owner := s.clock(coordinator)
	w.showClock(owner, clock)
	if coordinator || w.plan.traits.ChallengerTimes || w.wallAhead != nil {
		w.retimeLeases(lag)
	}
}

// retimeLeases follows a change to a clock that times leases, which can put their deadlines off by up to lag.
func (w *World) retimeLeases(lag time.Duration) {
	w.WaitUntil(w.until(lag))
	w.setBack = scheduler.Add(w.setBack, lag)
	for key := range w.usedKeys() {
		w.setLeaseTimer(key)
	}
}

func (s *striking) Replace(outage time.Duration) {
	if failing := s.w.user.declarations.failing; int(s.variant) < len(failing) {
		s.record(failing[s.variant].id, s.w.until(outage))
		failing[s.variant].failOver(outage)
		return
	}
	s.record(s.w.plan.coordinator, s.w.until(outage))
	s.w.TakeDown(s.w.plan.coordinatorNode(), s.w.until(outage))
	s.w.plan.coordination.failOver(s.w)
}

func (s *striking) Rename(alias int) {
	w := s.w
	p := s.p
	key := s.aliases[alias]
	p.resource = w.plan.resourceOf(key)
	p.key = fence.Key(p.resource)
	if w.plan.Scenario.Coordinator.Keys == spec.AsGiven {
		p.key = key
	}
	e := w.event(history.Struck, p)
	e.Key = key
	w.recordStrike(e, history.Alias, history.AtStart, p.id, 0)
}

// cutOf is a partition of a worker's process.
func (w *World) cutOf(p *worker, links faults.Links) kernel.Cut {
	return faultplan.Cut(p.process, w.plan.coordinatorNode(), links)
}

// failBeforeReply fails a server over that has applied a request and not yet answered it. It reports false, and does
// nothing, if the answer names another server.
func (w *World) failBeforeReply(m *message, a scheduler.Answer) bool {
	if m.node != 0 {
		return w.restartBeforeReply(m, a)
	}
	until := w.until(a.Wait)
	if failing := w.user.declarations.failing; int(a.Variant) < len(failing) {
		if m.site != history.UserRequest || failing[a.Variant].id != w.user.peer {
			return false
		}
		failing[a.Variant].failOver(a.Wait)
	} else {
		if m.site == history.UserRequest && w.plan.sideOf(w.user.peer) != history.Coordinator {
			return false
		}
		w.TakeDown(w.plan.coordinatorNode(), until)
		w.At(w.Now(), scheduler.Event{Kind: evFailOver}) // the coordinator's code is still at work on the request
	}
	e := w.eventOf(history.Struck, m)
	e.Flags = history.Reply
	w.recordStrike(e, history.Failover, m.site, w.plan.coordinator, until)
	return true
}
