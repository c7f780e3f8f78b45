package promises

import (
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// CheckDesign judges the history of a design's run, which must have its details, and adds a note to it for each promise
// that is broken. It returns the run's other violations with those of the promises, and [Checker.Judged].
func CheckDesign(
	p *spec.Promises,
	h *history.History,
	others []invariants.Violation,
) ([]invariants.Violation, map[invariants.Name]int64) {
	c := newChecker(p, &h.Setup, scheduler.Never)
	// places has, for each finding, the event that its note comes before.
	var places []int
	place := func(event int) {
		for len(places) < len(c.Findings) {
			places = append(places, event)
		}
	}
	grantees := map[fence.GrantID]history.Actor{}
	for i := range h.Events {
		e := &h.Events[i]
		c.Advance(e.At)
		if e.Kind == history.Settled {
			c.Finish()
			place(i)
			break
		}
		place(i)
		if e.Kind == history.Renewed {
			c.checkRenewal(e)
		}
		if e.Kind == history.Granted {
			grantees[e.Grant] = e.Actor
		}
		c.Observe(e)
		c.observeWorker(e, grantees)
		place(i + 1)
	}
	broken := slices.Clone(others)
	for i, f := range c.Findings {
		at := places[i] + i
		for j := range broken {
			if broken[j].Event >= at {
				broken[j].Event++
			}
		}
		if len(h.Setup.Texts) == 0 { // the first is that of events with no text
			h.Setup.Texts = []string{""}
		}
		h.Setup.Texts = append(slices.Clip(h.Setup.Texts), narrate.Ours+strings.TrimSuffix(f.Why, "."))
		note := history.Event{Kind: history.Noted, At: f.At, Actor: f.Actor, Text: int32(len(h.Setup.Texts) - 1)}
		h.Events = slices.Insert(h.Events, at, note)
		broken = append(broken, invariants.Violation{Invariant: f.Invariant, Event: at, Why: f.Why})
	}
	return broken, c.Judged
}

// checkRenewal blames one that succeeds while another holds the lock. A design's worker is told what its coordinator did.
func (c *Checker) checkRenewal(e *history.Event) {
	l := c.lockOf(e.Resource)
	i := slices.IndexFunc(l.grants, func(g *grant) bool { return g.holder != e.Actor && g.isLive(c.now) })
	if g := c.grantOf(e); g != nil && g.over && i >= 0 && l.beliefOf(e.Actor) != nil {
		c.find(Finding{Invariant: spec.HonestLock, At: c.now, Actor: e.Actor, Grant: g.id},
			"%s was told that it has renewed %s, which %s held.", c.name(e.Actor), c.lockName(l), c.name(l.grants[i].holder))
	}
}

// shares is Holds for a task that is let in under the grant of another in its process. That is honest, since under
// lease.owner: process the grant is the process's.
func (c *Checker) shares(actor history.Actor, resource fence.Resource) {
	c.count(spec.HonestLock)
	c.count(spec.BoundedOverlap)
	l := c.lockOf(resource)
	l.drop(l.beliefOf(actor))
	l.beliefs = append(l.beliefs, &belief{holder: actor, since: c.now})
}

func (c *Checker) observeWorker(e *history.Event, grantees map[fence.GrantID]history.Actor) {
	if e.Kind < history.Assigned || e.Actor < 0 || int(e.Actor) >= len(c.workers) {
		return
	}
	w := &c.workers[e.Actor]
	if e.Kind < history.Struck {
		w.parked = false
	}
	switch {
	case e.Kind == history.Assigned:
		w.hasWork = true
		w.resource = e.Resource
		c.lockOf(e.Resource)
	case e.Kind == history.Entered && e.State == history.Claimed:
		w.waits = false
		if grantee, ok := grantees[e.Grant]; ok && grantee != e.Actor {
			c.shares(e.Actor, e.Resource)
		} else {
			c.Holds(e.Actor, e.Resource)
		}
	case e.Kind == history.Entered && e.State == history.StaleOwner:
		c.Lost(e.Actor, e.Resource)
	case e.Kind == history.Entered && e.State == history.Committed:
		w.hasWork = false
	case e.Kind == history.Entered && e.State == history.Proposed:
		w.hasWork = true
		w.waits = true
	case e.Kind == history.Held: // which is a pause like any other
		c.struck(&history.Event{Actor: e.Actor, Fault: history.Stall, Until: e.Until})
	case e.Kind == history.LetGo:
		c.Done(e.Actor, e.Resource)
	case e.Kind == history.Finished:
		w.hasWork = false
		c.Done(e.Actor, e.Resource)
		if e.Outcome == history.OutcomeSkipped {
			c.Worked()
		}
	case e.Kind == history.Died:
		c.Died(e.Actor)
	case e.Kind == history.Restarted:
		c.Restarted(e.Actor)
	case e.Kind == history.Sent && e.Flags&(history.Reply|history.Copy) == 0:
		c.Sent(e.Actor)
	}
}
