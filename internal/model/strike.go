package model

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// hold brings a worker to a place where it can be held. Faults may strike it
// there, and its source may keep it there; then it goes on to next.
func (w *World) hold(p *worker, site history.Site, next step) step {
	nth := p.visit(site)
	directed := w.player != nil || w.explorer != nil
	if !directed && w.sites[site][0]&w.armed == 0 && site != history.AtStart {
		return next
	}
	if site != history.AtStart && w.strikeWorker(p, site, nth, next) {
		return blocked
	}
	q := &w.plan.ask.hold
	if site == history.AtStart {
		q = &w.plan.ask.stagger
	} else if !directed {
		return next
	}
	at := p.label(story.Hold, site, nth)
	a := w.source.Choose(at, q)
	if !a.Yes {
		return next
	}
	if w.trace {
		e := w.event(history.Held, p)
		e.Site, e.Until = site, w.until(a.Wait)
		w.emit()
	}
	return w.sleep(p, a.Wait, at, next)
}

// strikeWorker reports whether a fault has stopped the worker.
func (w *World) strikeWorker(p *worker, site history.Site, nth uint32, next step) bool {
	if w.sites[site][0]&w.armed == 0 {
		return false
	}
	for i := range w.plan.strikes.kinds {
		k := &w.plan.strikes.kinds[i]
		if w.sites[site][0]&w.armed&(1<<k.Fault) == 0 || k.Fault == history.LeaseExpiry && !w.holdsLease(p) && site != history.BeforeCall {
			continue
		}
		if site == history.BeforeCall && w.spares(k.Fault) {
			continue
		}
		at := p.label(story.Verb(k.Fault), site, nth)
		a := w.source.Choose(at, &w.plan.strikes.ask[k.Fault])
		if !a.Yes {
			continue
		}
		w.spend(k.Fault)
		w.stage = stage{w: w, p: p, at: at, next: next, variant: a.Variant}
		k.OnWorker(&w.stage, a)
		if w.stage.stopped {
			return true
		}
	}
	return false
}

func (w *World) strikeMessage(m *message, reply bool, transit faults.Transit) (faults.Transit, story.Verb) {
	t, parkedBy := &w.stage.transit, story.Travel
	*t = transit
	for i := range w.plan.strikes.kinds {
		k := &w.plan.strikes.kinds[i]
		if w.sites[m.site][way(reply)]&w.armed&(1<<k.Fault) == 0 || m.site == history.UserRequest && w.spares(k.Fault) {
			continue
		}
		a := w.source.Choose(m.label(story.Verb(k.Fault), reply), &w.plan.strikes.ask[k.Fault])
		if !a.Yes {
			continue
		}
		w.spend(k.Fault)
		wasParked := t.Wait == scheduler.Parked
		if k.OnMessage(t, a); !wasParked && t.Wait == scheduler.Parked {
			parkedBy = story.Verb(k.Fault)
		}
		if k.Fault == history.Reorder {
			m.reordered = true // it has struck only once another request really overtakes this one
			continue
		}
		e := w.eventOf(history.Struck, m)
		if reply {
			e.Flags = history.Reply
		}
		until := w.until(t.Wait)
		if k.Fault == history.Duplicate {
			if until = w.until(a.Wait); until != 0 {
				until = scheduler.Add(until, max(t.Wait, 0))
			}
		}
		w.recordStrike(e, k.Fault, m.site, w.peer(m), until)
	}
	return *t, parkedBy
}

// spares reports whether a fault is confined to other calls than the one at hand.
// That binds a story too, or shrinking could slide a step onto another call.
func (w *World) spares(f history.Fault) bool {
	calls := w.plan.strikes.calls[f]
	return len(calls) > 0 && !slices.Contains(calls, w.own.callName)
}

// strikeName asks whether a new task names its resource by an alias.
func (w *World) strikeName(p *worker) {
	names := &w.plan.resources[p.resource].aliases
	if w.plan.contract.partition && w.plan.contract.asGiven {
		names = &w.role(p).pool.strays
	}
	if w.sites[history.AtStart][0]&w.armed&(1<<history.Alias) == 0 || len(names.keys) == 0 {
		return
	}
	at := p.label(story.Verb(history.Alias), history.AtStart, 0)
	if a := w.source.Choose(at, &names.ask); a.Yes {
		w.spend(history.Alias)
		w.stage = stage{w: w, p: p, at: at, names: names}
		w.plan.strikes.kind(history.Alias).OnWorker(&w.stage, a)
	}
}

func (s *strikes) kind(f history.Fault) *faults.Kind {
	return &s.kinds[slices.IndexFunc(s.kinds, func(k faults.Kind) bool { return k.Fault == f })]
}

func (w *World) spend(f history.Fault) {
	if w.struck[f]++; w.struck[f] >= w.budget[f] {
		w.armed &^= 1 << f
	}
}

func (w *World) recordStrike(e *history.Event, f history.Fault, site history.Site, peer history.Actor, until time.Duration) {
	e.Fault, e.Site, e.Peer, e.Until = f, site, peer, until
	switch site {
	case history.UserRequest:
		e.Text, e.Peer = w.own.call, w.own.peer
	case history.BeforeCall:
		e.Text = w.own.call
	}
	w.emit()
}
