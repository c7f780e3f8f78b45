package model

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// boundSystems finds what named systems and single writers add to a search, and says it.
func (p *Plan) boundSystems(b *Bounds) {
	s := &p.Scenario
	b.untimed = p.readsClocks() || s.Version >= 2
	for t := range p.targets {
		if systems.ETag(p.targets[t].Target) == spec.ContentETag {
			b.contentTagged = append(b.contentTagged, t)
		}
	}
	if s.Contract == spec.Queued && s.Queue.Expiry > 0 {
		b.say("a task that waits in the queue can expire, or not")
	}
	if !p.hasNamedCoordinator() || p.hasQuorum() {
		return
	}
	if p.traits.PollEvery > 0 {
		b.say("any claimant that polls can be the next holder")
	}
	if s.Coordinator.LockDelay > 0 {
		b.say("no help from the lock-delay")
	}
	b.disconnects = p.traits.EndsWithConnection && p.longestFault(history.Partition) >= s.Network.Timeout
	if b.disconnects {
		b.say("a partition can close a holder's connection at any point")
	}
	if b.budget[history.Partition] > 0 || p.traits.NoResend && slices.Contains(b.Subsumed, history.Delay) {
		b.say("one fault makes a claimant miss at most one answer")
	}
}

// grantedTTL is the lease that the coordinator gives to a claim that asks for ttl.
func (p *Plan) grantedTTL(ttl time.Duration) time.Duration {
	if !p.hasNamedCoordinator() {
		return ttl
	}
	return systems.NewCoordinator(&p.Scenario, 0).TTL(ttl)
}

// systemLapsesAnywhere reports whether a named coordinator can end a lease at any point, in a way that the generic one
// cannot.
func (p *Plan) systemLapsesAnywhere(b *Bounds) bool {
	s := &p.Scenario
	longestHold := scheduler.Add(p.longestMessaging(), repeated(s.Work.Duration.At(story.Rarest), s.Work.Batch))
	longestHold = scheduler.Add(longestHold, scheduler.Add(p.lostToWaits(b, false), p.lostToTimeouts(b)))
	switch {
	case !p.hasNamedCoordinator():
		return false
	case p.traits.ChallengerTimes && b.budget[history.LeaseExpiry] > 0:
		return true // a takeover can come long after the pause has ended
	case p.traits.MaxHold > 0 && longestHold >= p.onFastClock(p.traits.MaxHold):
		return true
	}
	return len(p.roles) > 1 && p.leaseRunsInQueue()
}

// leaseRunsInQueue reports whether the time that a claim waits is taken from its lease.
func (p *Plan) leaseRunsInQueue() bool {
	claim := fence.Claim{ID: 1, TTL: p.Scenario.Lease.TTL}
	g, _ := systems.NewCoordinator(&p.Scenario, 1).ClaimAs(0, claim, systems.Claimant{Waited: 1})
	return g.Deadline < g.TTL
}

// tokensRepeat reports whether one key can have the same token twice.
func (p *Plan) tokensRepeat(b *Bounds) bool {
	c := &p.Scenario.Coordinator
	if p.hasNamedCoordinator() && systems.NewCoordinator(&p.Scenario, 0).RepeatsTokens() {
		return true
	}
	return c.Failover == spec.Lossy && b.budget[history.Failover] > 0 && c.Token != spec.NoToken
}

// longestQueueing is the most that a request waits for an adapter. Ahead of it can be one request of each other
// worker, and one that each fault has made late or copied.
func (p *Plan) longestQueueing() time.Duration {
	var gap time.Duration
	for i := range p.targets {
		if t := &p.targets[i]; t.Guard == spec.Adapter {
			gap = max(gap, t.Gap.At(story.Rarest))
		}
	}
	ahead := len(p.roles) - 1
	for _, f := range []history.Fault{history.Delay, history.Reorder, history.Duplicate} {
		if p.canInject(f) {
			ahead += int(p.exploredBudget(f))
		}
	}
	return repeated(gap, ahead)
}
