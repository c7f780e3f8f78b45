package program

import (
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
)

// A slow link is a form of the fault delay. It adds a little to every message between one process and one server, for
// the rest of the run, which shows what a client does with errors that add up.
const (
	// slowLinksPerRun is what each way of a partition has too.
	slowLinksPerRun = 0.1
	// A slow link adds at most this part of a lease to a message, so that a renewal that is sent in time arrives in time.
	slowLinkShare = 50
)

// allowSlowLinks is for programs that make about so many requests in a run. A scenario that has its own settings for
// delay gets no slow link.
func (p *plan) allowSlowLinks(requests int) {
	delay := faultplan.Settings(p.scenario.Faults, history.Delay)
	isTuned := delay.Size != nil || delay.Rate != nil || delay.Budget != nil || len(delay.Calls) > 0
	if isTuned || delay.Name == 0 && !p.scenario.AllFaults {
		return
	}
	most := p.lease / slowLinkShare
	p.slowLink.Chance = scheduler.Chance(slowLinksPerRun / float64(max(requests, 1)))
	p.slowLink.Waits = []dist.Dist{dist.Uniform(most/2, most)}
	p.slowLink.Longest = most
}

// offerSlowLink asks whether the link of a request turns slow just before it. A search slows one link in a run.
func (r *run) offerSlowLink(c call) {
	isSearched := r.plan.slowLink.Chance > 0 && r.choices.Armed&(1<<history.Delay) != 0 && !r.hasSlowLink
	if !isSearched && r.choices.Player == nil {
		return
	}
	answer := r.Source.Choose(c.label(story.Slow, beforeCall), &r.plan.slowLink)
	if !answer.Yes {
		return
	}
	r.hasSlowLink = true
	lag := r.later(answer.Wait) - r.Now()
	c.node.lag[c.conn.service] = lag
	e := c.event(history.Struck, beforeCall)
	e.Fault = history.Delay
	e.Until = r.plan.scenario.Duration
	r.aftermath.begin(e.Until)
	r.judge.Tell(e, "Every message between %s and %s takes %s longer, from its %s on",
		c.node.name(), c.conn.service.spec.Name, text.About(lag), c.statement)
}
