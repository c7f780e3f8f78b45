package promises

import (
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// CheckDesign judges the history of a design's run, which must have its details. It also returns [Checker.Judged].
func CheckDesign(p *spec.Promises, h *history.History) ([]invariants.Violation, map[invariants.Name]int64) {
	c := newChecker(p, &h.Setup, scheduler.Never)
	var broken []invariants.Violation
	blame := func(event int) {
		for _, f := range c.Findings[len(broken):] {
			broken = append(broken, invariants.Violation{Invariant: f.Invariant, Event: event, Why: f.Why})
		}
	}
	for i := range h.Events {
		e := &h.Events[i]
		c.Advance(e.At)
		c.Observe(e)
		c.observeWorker(e)
		if e.Kind == history.Settled {
			c.Finish()
		}
		if !e.Kind.Detail() { // which a story cannot tell
			blame(i)
		}
	}
	return broken, c.Judged
}

func (c *Checker) observeWorker(e *history.Event) {
	if e.Kind < history.Assigned || e.Actor < 0 || int(e.Actor) >= len(c.workers) {
		return
	}
	w := &c.workers[e.Actor]
	if e.Kind < history.Struck {
		w.parked = false
	}
	switch {
	case e.Kind == history.Assigned:
		w.wants = true
		w.resource = e.Resource
		c.lockOf(e.Resource)
	case e.Kind == history.Entered && e.State == history.Claimed:
		c.Holds(e.Actor, e.Resource)
	case e.Kind == history.Entered && e.State == history.StaleOwner:
		c.Lost(e.Actor, e.Resource)
	case e.Kind == history.LetGo:
		c.Done(e.Actor, e.Resource)
	case e.Kind == history.Finished:
		w.wants = false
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
