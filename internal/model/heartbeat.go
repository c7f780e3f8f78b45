package model

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// startHeartbeat sets the timers that run beside a holder's task. An exhaustive
// search has none: there a lease can simply lapse wherever it might.
func (w *World) startHeartbeat(p *worker) {
	lease := &w.plan.Scenario.Lease
	if w.explorer != nil || p.grant.TTL == fence.Forever {
		return
	}
	p.ownDeadline = scheduler.Add(w.ownTime(p), p.grant.TTL-lease.Margin)
	if lease.RenewEvery > 0 {
		w.nextHeartbeat(p)
	}
	if lease.TrustClock {
		w.watchDeadline(p, p.grant.ID)
	}
}

func (w *World) ownTime(p *worker) time.Duration { return w.process(p).clock.Read(w.now()) }

func (w *World) nextHeartbeat(p *worker) {
	due := w.process(p).clock.After(w.now(), w.plan.Scenario.Lease.RenewEvery)
	w.queue.At(due, scheduler.Event{Kind: evHeartbeat, Actor: int32(p.id), Arg: uint32(p.grant.ID)})
}

func (w *World) heartbeat(p *worker, grant fence.GrantID) {
	if !p.believes || p.grant.ID != grant {
		return
	}
	id, m := w.request(p, history.RenewRequest)
	m.since = w.ownTime(p)
	w.send(id)
	w.nextHeartbeat(p)
}

// renewed counts the new lease from when the heartbeat was sent, which is the safe end.
func (w *World) renewed(p *worker, m *message) {
	switch {
	case !p.believes || p.grant.ID != m.grant.ID:
	case m.ok:
		p.ownDeadline = max(p.ownDeadline, scheduler.Add(m.since, p.grant.TTL-w.plan.Scenario.Lease.Margin))
	default:
		w.loseLease(p)
	}
}

// watchDeadline is the timer of a worker that trusts its own clock.
func (w *World) watchDeadline(p *worker, grant fence.GrantID) {
	switch {
	case !p.believes || p.grant.ID != grant:
	case w.ownTime(p) >= p.ownDeadline:
		w.loseLease(p)
	default:
		w.queue.At(w.process(p).clock.When(w.now(), p.ownDeadline), scheduler.Event{Kind: evOwnDeadline, Actor: int32(p.id), Arg: uint32(grant)})
	}
}

// loseLease stops the heartbeat. A worker that watches its lease also breaks off its call.
func (w *World) loseLease(p *worker) {
	p.lost = true
	w.letGo(p)
	if p.working && w.plan.Scenario.Lease.TrustClock {
		w.advance(p)
	}
}

// leaseGone reports whether the worker knows, or thinks, that its lease has ended.
func (w *World) leaseGone(p *worker) bool {
	return p.lost || p.believes && w.plan.Scenario.Lease.TrustClock && w.ownTime(p) >= p.ownDeadline
}
