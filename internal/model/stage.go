package model

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// process is what the tasks that one worker runs side by side have in common.
type process struct {
	clock   scheduler.Clock
	network faults.Network
	// thawWait and thawAt are the answer and the label of the pause, if frozen.
	thawWait time.Duration
	thawAt   scheduler.Label
	frozen   bool
}

func (w *World) process(p *worker) *process { return &w.processes[p.process] }

// siblings are the workers in p's process, p among them.
func (w *World) siblings(p *worker) []worker {
	if w.role(p).background {
		return w.workers[p.id:][:1]
	}
	n := w.plan.Scenario.TasksAtOnce
	return w.workers[int(w.role(p).process)*n:][:n]
}

// stage is the [faults.Stage] of the fault that is striking now.
type stage struct {
	w       *World
	p       *worker
	at      scheduler.Label
	next    step
	names   *aliases
	transit faults.Transit
	variant int32
	stopped bool
}

func (s *stage) record(peer history.Actor, until time.Duration) {
	e := s.w.event(history.Struck, s.p)
	e.Grant = s.p.grant.ID
	s.w.recordStrike(e, story.Verb(s.at.Verb).Fault(), history.Site(s.at.Site), peer, until)
}

func (s *stage) Hang(wait time.Duration) {
	s.record(s.p.id, s.w.until(wait))
	s.w.sleep(s.p, wait, s.at, s.next)
	s.stopped = true
}

func (s *stage) Freeze(wait time.Duration) {
	w, proc := s.w, s.w.process(s.p)
	until := time.Duration(0)
	if wait != scheduler.Parked {
		until = scheduler.Add(w.lapse(s.p), wait)
	}
	s.record(s.p.id, until)
	proc.frozen, proc.thawWait, proc.thawAt = true, wait, s.at
	w.frozen++
	s.p.pc = s.next
	if w.holdsLease(s.p) {
		w.awaitLapse(s.p)
	} else {
		w.at(w.lapse(s.p), scheduler.Event{Kind: evLapse, Actor: int32(s.p.id)})
	}
	s.stopped = true
}

// lapse is the first moment after the reclaim of a worker's lease. One of
// the user's own making is taken to last a whole lease.ttl from now.
func (w *World) lapse(p *worker) time.Duration {
	if !w.holdsLease(p) {
		return scheduler.Add(w.now(), w.plan.Scenario.Lease.TTL)
	}
	return scheduler.Add(w.reclaimTime(p.grant.Key), time.Millisecond)
}

// awaitLapse looks again when the lease is due, since a renewal that was already
// on its way, or a change to the coordinator's clock, can put that off.
func (w *World) awaitLapse(p *worker) {
	if w.holdsLease(p) && w.reclaimTime(p.grant.Key) > w.now() {
		w.at(w.lapse(p), scheduler.Event{Kind: evLapse, Actor: int32(p.id)})
		return
	}
	proc := w.process(p)
	w.after(proc.thawWait, proc.thawAt, scheduler.Event{Kind: evThaw, Actor: int32(p.id)})
}

// thaw resumes the worker before its overdue timers fire: it does not know that it was paused.
func (w *World) thaw(p *worker) {
	w.process(p).frozen = false
	w.frozen--
	w.advance(p)
	for _, e := range w.deferred {
		w.at(w.now(), e) // those of other frozen processes come straight back
	}
	w.deferred = w.deferred[:0]
}

func (s *stage) Kill(restart bool, wait time.Duration) {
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
		w.after(wait, s.at, scheduler.Event{Kind: evRestart, Actor: int32(s.p.id)})
	}
	s.stopped = true
}

func (w *World) kill(p *worker, restart bool) {
	w.disconnect(p)
	w.stopPilot(p)
	w.note(history.Died, p)
	p.epoch++
	// For all it knows, a commit is in flight. Only what its ledger says survives.
	p.memory = memory{uncertain: p.assigned, ledgerOpen: p.ledgerOpen, undoing: p.undoing && p.ledgerOpen}
	p.waiting, p.resends, p.dead, p.dirty = false, 0, true, true
	if !restart {
		w.retire(p)
	}
}

// disconnect ends what lasts only as long as a worker's connection.
func (w *World) disconnect(p *worker) {
	w.abortTransaction(p)
	if p.owns {
		w.leavePartition(p)
	}
}

func (w *World) restart(first *worker) {
	siblings := w.siblings(first)
	for i := range siblings {
		if p := &siblings[i]; p.dead && p.pc != stepDone {
			p.dead, p.pc = false, stepRetry
			if !p.assigned {
				p.pc = stepNextTask
			}
			w.note(history.Restarted, p)
			w.at(w.now(), scheduler.Event{Kind: evWake, Actor: int32(p.id), Arg: p.epoch})
		}
	}
}

func (s *stage) Cut(links faults.Links, wait time.Duration) {
	peer := s.p.id
	switch {
	case links&(faults.ToTarget|faults.FromTarget) == 0:
		peer = s.w.plan.coordinator
	case links&(faults.ToCoordinator|faults.FromCoordinator) == 0:
		peer = s.w.plan.Setup.Targets[0].Actor
	}
	s.record(peer, s.w.until(wait))
	s.w.process(s.p).network.Cut(links)
	s.w.watchConnection(s.p)
	s.w.after(wait, s.at, scheduler.Event{Kind: evRepair, Actor: int32(s.p.id), Arg: uint32(links)})
}

func (s *stage) Jump(coordinator bool, by time.Duration) {
	clock, owner := s.clock(coordinator)
	s.record(owner, s.w.now())
	if s.w.ignoresJump(coordinator) {
		return
	}
	clock.Jump(s.w.now(), by)
	s.skewed(coordinator, max(-by, 0))
}

func (s *stage) Drift(coordinator bool, rate int64, spell time.Duration) {
	clock, owner := s.clock(coordinator)
	s.record(owner, s.w.until(spell))
	clock.Run(s.w.now(), rate, spell)
	s.skewed(coordinator, spell)
}

func (s *stage) clock(coordinator bool) (*scheduler.Clock, history.Actor) {
	if coordinator {
		return &s.w.clock, s.w.plan.coordinator
	}
	return &s.w.process(s.p).clock, s.p.id
}

// skewed follows a change to a clock that can put its deadlines off by up to lag.
func (s *stage) skewed(coordinator bool, lag time.Duration) {
	w := s.w
	clock, owner := s.clock(coordinator)
	w.showClock(owner, clock)
	if !coordinator && !w.plan.traits.ChallengerTimes {
		return
	}
	w.busyUntil, w.setBack = max(w.busyUntil, w.until(lag)), scheduler.Add(w.setBack, lag)
	for key := range w.usedKeys() {
		w.setLeaseTimer(key)
	}
}

func (s *stage) Replace(outage time.Duration) {
	if failing := s.w.own.cast.failing; int(s.variant) < len(failing) {
		s.record(failing[s.variant].id, s.w.until(outage))
		failing[s.variant].failOver(outage)
		return
	}
	s.record(s.w.plan.coordinator, s.w.until(outage))
	s.w.failOver(outage)
}

func (s *stage) Rename(alias int) {
	w, p, key := s.w, s.p, s.names.keys[alias]
	p.resource = w.plan.resourceOf[key]
	if p.key = fence.Key(p.resource); w.plan.contract.asGiven {
		p.key = key
	}
	e := w.event(history.Struck, p)
	e.Key = key
	w.recordStrike(e, history.Alias, history.AtStart, p.id, 0)
}
