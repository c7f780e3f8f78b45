package model

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// hold brings a worker to a place where it can be held. Faults may strike it
// there, and its source may keep it there; then it goes on to next.
func (w *World) hold(p *worker, site history.Site, next step) step {
	nth := p.visit(site)
	if w.sites.at(site, false)&w.Armed != 0 && w.strikeWorker(p, site, nth, next) {
		return blocked
	}
	if w.player == nil && w.explorer == nil {
		return next
	}
	return w.askToHold(p, site, nth, &w.plan.ask.hold, next)
}

// holdThenReturn is hold at the end of an action.
func (w *World) holdThenReturn(p *worker, site history.Site) step {
	if w.hold(p, site, stepReturn) == blocked {
		return blocked
	}
	return p.ret
}

// holdAtStart is hold before an attempt, where no fault strikes and a seed may make the worker late.
func (w *World) holdAtStart(p *worker, next step) step {
	return w.askToHold(p, history.AtStart, p.visit(history.AtStart), &w.plan.ask.stagger, next)
}

func (w *World) askToHold(p *worker, site history.Site, nth uint32, q *scheduler.Question, next step) step {
	at := p.label(story.Hold, site, nth)
	w.nameCall(&at)
	a := w.Source.Choose(at, q)
	if !a.Yes {
		return next
	}
	if w.trace {
		e := w.event(history.Held, p)
		e.Site = site
		e.Until = w.until(a.Wait)
		w.emit()
	}
	return w.sleep(p, a.Wait, &at, next)
}

// strikeWorker reports whether a fault has stopped the worker.
func (w *World) strikeWorker(p *worker, site history.Site, nth uint32, next step) bool {
	for asked := w.plan.strikes.asked[site][0]; ; {
		allowed := w.sites.at(site, false) & w.Armed &^ (1 << history.Alias) // which strikeName deals
		if site != history.BeforeCall && !w.holdsLease(p) {
			allowed &^= 1 << history.LeaseExpiry
		}
		if w.plan.skewed != nil && *w.plan.skewed != p.process && w.player == nil {
			allowed &^= 1 << history.ClockSkew
		}
		var i int
		var a scheduler.Answer
		if w.Seeded != nil && site != history.BeforeCall {
			i, a = w.NextSeededStrike(asked, allowed, int32(p.id))
		} else {
			at := p.label(0, site, nth)
			w.nameCall(&at)
			i, a = w.NextStrike(asked, allowed, &at)
		}
		if i < 0 {
			return false
		}
		at := p.label(story.Verb(asked[i].Lever), site, nth)
		w.nameCall(&at)
		if w.applyFault(p, &at, a, next) {
			return true
		}
		asked = asked[i+1:]
	}
}

// applyFault lets the fault of a label act on a worker, and reports whether that has stopped it.
func (w *World) applyFault(p *worker, at *scheduler.Label, a scheduler.Answer, next step) bool {
	s := &w.striking
	s.p = p
	s.at = *at
	s.next = next
	s.variant = a.Variant
	s.stopped = false
	s.node = 0
	if variants := w.plan.strikes.variants[at.Verb]; variants != nil {
		variants[a.Variant].strike(s, a.Wait)
	} else {
		w.plan.strikes.kinds[at.Verb].OnWorker(s, a)
	}
	return s.stopped
}

// transit asks how long a message travels and which faults strike it. The label is that of the choice that parked it,
// if one did.
func (w *World) transit(m *message, reply bool, at *scheduler.Label) *faults.Transit {
	t := &w.striking.transit
	if m.copy {
		*t = faults.Transit{Wait: w.plan.ask.travel.Usual}
		return t
	}
	m.setLabel(at, story.Travel, reply)
	w.nameCall(at)
	*t = faults.Transit{Wait: w.howLong(at, &w.plan.ask.travel)}
	return w.strikeInTransit(m, w.plan.strikes.asked[m.site][way(reply)], at)
}

// strikeInTransit lets some faults strike the message that is being sent.
func (w *World) strikeInTransit(m *message, asked []*scheduler.Question, at *scheduler.Label) *faults.Transit {
	t := &w.striking.transit
	allowed := w.sites.at(m.site, at.Reply)
	parkedBy := at.Verb
	for {
		i, a := w.NextStrike(asked, allowed, at)
		if i < 0 {
			at.Verb = parkedBy
			return t
		}
		wasParked := t.Wait == scheduler.Parked
		w.strikeMessage(m, at, a)
		if !wasParked && t.Wait == scheduler.Parked {
			parkedBy = at.Verb
		}
		asked = asked[i+1:]
	}
}

// howLong asks for a wait.
func (w *World) howLong(at *scheduler.Label, q *scheduler.Question) time.Duration {
	if w.Seeded != nil {
		return w.Seeded.Wait(at.Actor, q)
	}
	return w.Source.Choose(*at, q).Wait
}

func (w *World) strikeMessage(m *message, at *scheduler.Label, a scheduler.Answer) {
	t := &w.striking.transit
	k := &w.plan.strikes.kinds[at.Verb]
	if k.Fault == history.Failover {
		t.Lost = w.failBeforeReply(m, a) || t.Lost
		return
	}
	k.OnMessage(t, a)
	until := w.until(t.Wait)
	switch k.Fault {
	case history.Reorder:
		m.reordered = true // it has struck only once another request really overtakes this one
		return
	case history.Duplicate:
		until = w.until(copyWait(t))
	}
	e := w.eventOf(history.Struck, m)
	if at.Reply {
		e.Flags = history.Reply
	}
	w.recordStrike(e, k.Fault, m.site, w.peer(m), until)
}

// aliasesOfResource is the usual Plan.aliasesFor.
func aliasesOfResource(w *World, p *worker, keys []fence.Key) []fence.Key {
	first, end := w.plan.entryOf(p.resource).aliasKeys(p.resource)
	for key := first; key < end; key++ {
		keys = append(keys, key)
	}
	return keys
}

// strikeName asks whether a new task names its resource by an alias.
func (w *World) strikeName(p *worker) {
	allowed := w.sites.at(history.AtStart, false)
	if allowed&w.Armed&(1<<history.Alias) == 0 {
		return
	}
	s := &w.striking
	s.aliases = w.plan.aliasesFor(w, p, s.aliases[:0])
	if len(s.aliases) == 0 {
		return
	}
	names := s.aliasQuestion.Variants[:0]
	for _, key := range s.aliases {
		w.plan.name(w.plan.resourceOf(key))
		names = append(names, w.plan.Setup.Keys[key])
	}
	s.aliasQuestion = scheduler.Question{Form: scheduler.Strike, Lever: uint8(history.Alias), Variants: names}
	at := p.label(0, history.AtStart, 0)
	if i, a := w.NextStrike([]*scheduler.Question{&s.aliasQuestion}, allowed, &at); i >= 0 {
		w.applyFault(p, &at, a, blocked)
	}
}

func (w *World) recordStrike(
	e *history.Event,
	f history.Fault,
	site history.Site,
	peer history.Actor,
	until time.Duration,
) {
	e.Fault = f
	e.Site = site
	e.Peer = peer
	e.Until = until
	if until != scheduler.Never {
		w.healsAt = max(w.healsAt, until)
	}
	switch site {
	case history.UserRequest:
		e.Text = w.user.call
		e.Peer = w.user.peer
	case history.BeforeCall:
		e.Text = w.user.call
	}
	w.emit()
}
