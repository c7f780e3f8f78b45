package model

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// renewer is how a holder keeps its lease, and decides when it has lost it. The
// client of a named system replaces some of its steps; see clients.go.
type renewer struct {
	// start follows a grant, due follows its timer, and answered follows the reply to a renewal.
	start, due func(w *World, p *worker)
	answered   func(w *World, p *worker, m *message)
	// send asks for one renewal.
	send func(w *World, p *worker)
	// watch is called once the holder has a deadline, and overdue reports whether it thinks that that has passed.
	watch   func(w *World, p *worker)
	overdue func(w *World, p *worker) bool
	// lost follows its learning that the lease has ended.
	lost func(w *World, p *worker)
	// every is the period of the heartbeat. Zero means none.
	every time.Duration
}

// builtinRenewer sends a heartbeat at a fixed period.
func builtinRenewer(every time.Duration) renewer {
	return renewer{
		start:    startBeating,
		due:      beat,
		send:     (*World).sendRenewal,
		answered: countFromRequest,
		watch:    func(*World, *worker) {},
		overdue:  func(*World, *worker) bool { return false },
		lost:     func(*World, *worker) {},
		every:    every,
	}
}

// startHeartbeat sets the timers that run beside a holder's task. An exhaustive
// search has none: there a lease can simply lapse wherever it might.
func (w *World) startHeartbeat(p *worker) {
	if w.explorer == nil && p.grant.TTL != fence.Forever {
		w.plan.renewer.start(w, p)
	}
}

func (w *World) heartbeat(p *worker, grant fence.GrantID) {
	if p.believes && p.grant.ID == grant {
		w.plan.renewer.due(w, p)
	}
}

func (w *World) renewed(p *worker, m *message) {
	if p.believes && p.grant.ID == m.grant.ID {
		w.plan.renewer.answered(w, p, m)
	}
}

func (w *World) ownTime(p *worker) time.Duration { return w.clockOf(p).Read(w.Now()) }

func startBeating(w *World, p *worker) {
	w.beatUntil(p, scheduler.Add(w.ownTime(p), p.grant.TTL-w.plan.Scenario.Lease.Margin))
}

// beatUntil starts the heartbeat of a lease that ends at a deadline on the holder's clock.
func (w *World) beatUntil(p *worker, deadline time.Duration) {
	p.ownDeadline = deadline
	if w.plan.renewer.every > 0 {
		w.nextHeartbeat(p, w.plan.renewer.every)
	}
	w.plan.renewer.watch(w, p)
}

// nextHeartbeat sets the renewer's timer, for a wait on the holder's clock.
func (w *World) nextHeartbeat(p *worker, wait time.Duration) {
	p.heartbeatAt = w.clockOf(p).After(w.Now(), wait)
	w.Background(p.heartbeatAt, scheduler.Event{Kind: evHeartbeat, Actor: int32(p.id), Arg: uint32(p.grant.ID)})
}

func beat(w *World, p *worker) {
	w.plan.renewer.send(w, p)
	w.nextHeartbeat(p, w.plan.renewer.every)
}

func (w *World) sendRenewal(p *worker) {
	id, m := w.request(p, history.RenewRequest)
	m.since = w.ownTime(p)
	w.send(id)
}

// countFromRequest counts the new lease from when the heartbeat was sent, which is the safe end.
func countFromRequest(w *World, p *worker, m *message) {
	if !m.ok {
		w.loseLease(p)
		return
	}
	p.ownDeadline = max(p.ownDeadline, scheduler.Add(m.since, m.grant.TTL-w.plan.Scenario.Lease.Margin))
}

// watchDeadline is the timer of a worker that trusts its own clock.
func (w *World) watchDeadline(p *worker, grant fence.GrantID) {
	switch {
	case !p.believes || p.grant.ID != grant:
	case w.ownTime(p) >= p.ownDeadline:
		w.loseLease(p)
	default:
		w.Background(
			w.clockOf(p).When(w.Now(), p.ownDeadline),
			scheduler.Event{Kind: evOwnDeadline, Actor: int32(p.id), Arg: uint32(grant)},
		)
	}
}

// loseLease stops the heartbeat.
func (w *World) loseLease(p *worker) {
	p.lost = true
	w.letGo(p)
	w.plan.renewer.lost(w, p)
}

// leaseGone reports whether the worker knows, or thinks, that its lease has ended.
func (w *World) leaseGone(p *worker) bool {
	return p.lost || p.believes && w.plan.renewer.overdue(w, p)
}
