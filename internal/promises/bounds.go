package promises

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Advance moves time on, and judges the stretch that has passed. Nothing happened in it, but grants may have lapsed.
func (c *Checker) Advance(now time.Duration) {
	if now <= c.now {
		return
	}
	if slices.ContainsFunc(c.workers, func(w worker) bool { return w.parked }) {
		c.faultsEnd = max(c.faultsEnd, now)
		c.hindrancesEnd = max(c.hindrancesEnd, now)
	}
	known := len(c.Findings)
	until := min(now, c.end)
	for _, l := range c.locks {
		c.timeGaps(l, until)
		c.timeExpiries(l, until)
		c.timeOrphans(l, until)
		c.timeOverlap(l, until)
		c.timeVacancy(l, until)
	}
	c.timeIdleness(until)
	slices.SortStableFunc(c.Findings[known:], func(a, b Finding) int { return cmp.Compare(a.At, b.At) })
	c.now = now
}

// Finish says that nothing more will happen. Whatever is wrong now stays so for ever, unless the run was cut short.
func (c *Checker) Finish() {
	now, known := c.now, len(c.Findings)
	if now >= c.end {
		return
	}
	c.end = scheduler.Never
	c.Advance(scheduler.Never)
	for i := range c.Findings[known:] {
		c.Findings[known+i].At = now
	}
}

// exceeded finds when a bound runs out that counts from since or, if that is later, from the end of the last fault.
func (c *Checker) exceeded(bound *time.Duration, since, until time.Duration) (at time.Duration, ok bool) {
	if bound == nil {
		return 0, false
	}
	at = scheduler.Add(max(since, c.faultsEnd), *bound)
	return max(at, c.now), max(at, c.now) < until
}

// afterFaults words the start of a bound.
func (c *Checker) afterFaults(since time.Duration) string {
	if c.faultsEnd > since {
		return " after the last fault had ended"
	}
	return ""
}

// timeGaps blames a belief that outlasts its grant by a whole lease, in which any client would have tried to renew.
func (c *Checker) timeGaps(l *lock, until time.Duration) {
	for _, b := range l.beliefs {
		if b.grant == nil {
			continue
		}
		lease := b.grant.lease
		if lease > scheduler.Never/2 { // it has no deadline, and so no period that its client must keep
			lease = noticeWithoutLease
		}
		since := max(b.since, b.grant.lapse())
		if at, ok := c.exceeded(&lease, since, until); ok {
			c.find(Finding{Invariant: spec.NoSilentGap, At: at, Actor: b.holder, Grant: b.grant.id},
				"%s's grant of %s ended at %s, and it had still not been told %s later%s.", c.name(b.holder),
				c.lockName(l), text.About(b.grant.lapse()), text.About(at-b.grant.lapse()), c.withNoFault(since, lease))
		}
	}
}

// noticeWithoutLease is how long a client has to notice the end of a grant that had no deadline.
const noticeWithoutLease = time.Minute

func (c *Checker) withNoFault(since, last time.Duration) string {
	if c.faultsEnd > since {
		return ", with no fault for the last " + text.About(last)
	}
	return ""
}

// timeExpiries blames a grant that runs out under a holder which nothing has kept from renewing it.
func (c *Checker) timeExpiries(l *lock, until time.Duration) {
	for _, b := range l.beliefs {
		g := b.grant
		if g.isLive(c.now) && g.deadline <= until && g.deadline != fence.Forever && c.isUnhindered(g, g.deadline) {
			c.find(Finding{Invariant: spec.NoNeedlessLoss, At: g.deadline, Actor: b.holder, Grant: g.id},
				"%s's grant of %s expired while it relied on it, and nothing had kept it from renewing.",
				c.name(b.holder), c.lockName(l))
		}
	}
}

// isUnhindered reports whether two leases have passed without a hindrance: one to recover in, and one to renew in.
func (c *Checker) isUnhindered(g *grant, at time.Duration) bool {
	return !c.skewed && (c.hindrancesEnd < 0 || (at-c.hindrancesEnd)/2 > g.lease)
}

func (c *Checker) timeOrphans(l *lock, until time.Duration) {
	for _, g := range l.grants {
		if l.beliefOf(g.holder) != nil {
			g.believedUntil = until
			continue
		}
		// Only its deadline can clean up after a crash, or after a claim that has come too late.
		w := &c.workers[g.holder]
		isLeftToExpire := g.abandoned || g.late && !g.told || w.crashed || w.isSilent
		if isLeftToExpire && g.deadline != fence.Forever || w.isSilent && !w.dead {
			g.believedUntil = until
			continue
		}
		at, ok := c.exceeded(c.promises.MaxOrphan, g.believedUntil, min(until, g.lapse()))
		if !ok {
			continue
		}
		c.find(Finding{Invariant: spec.NoOrphanGrant, At: at, Actor: g.holder, Grant: g.id},
			"%s's grant of %s stands %s, and nobody has believed in it since %s; at most %s is allowed.",
			c.name(g.holder), c.lockName(l), g.lasts(), text.About(g.believedUntil), text.About(*c.promises.MaxOrphan))
	}
}

// timeOverlap leaves out the time in which either worker is frozen or has a skewed clock, since no lease survives that.
func (c *Checker) timeOverlap(l *lock, until time.Duration) {
	if len(l.beliefs) < 2 {
		l.overlap = 0
	}
	if len(l.beliefs) < 2 || c.promises.MaxOverlap == nil {
		return
	}
	runsFrom := func(b *belief) time.Duration {
		w := &c.workers[b.holder]
		switch {
		case w.parked:
			return until
		case w.skewed: // a clock that has lost time makes it late until the end of the lease that it was counting
			return max(w.frozenUntil, scheduler.Add(w.skewedUntil, l.longestLease), c.now)
		}
		return max(w.frozenUntil, c.now)
	}
	running := slices.SortedStableFunc(slices.Values(l.beliefs), func(a, b *belief) int {
		return cmp.Compare(runsFrom(a), runsFrom(b))
	})
	older, newer := running[0], running[1]
	from := runsFrom(newer)
	if from >= until {
		return
	}
	at := scheduler.Add(from, max(*c.promises.MaxOverlap-l.overlap, 0))
	l.overlap += until - from
	if at >= until {
		return
	}
	if newer.since < older.since {
		older, newer = newer, older
	}
	f := Finding{Invariant: spec.BoundedOverlap, At: at, Actor: older.holder}
	if older.grant != nil {
		f.Grant = older.grant.id
	}
	c.find(f, "%s, since %s, and %s, since %s, both believed that they held %s, for over %s in which both were running.",
		c.name(older.holder), text.About(older.since), c.name(newer.holder), text.About(newer.since), c.lockName(l),
		text.About(*c.promises.MaxOverlap))
}

// wanting is a living worker that wants a resource's lock or, if that is nil, has any work. It is -1 if there is none.
func (c *Checker) wanting(resource *fence.Resource) history.Actor {
	return history.Actor(slices.IndexFunc(c.workers, func(w worker) bool {
		return w.hasWork && !w.dead && (resource == nil || w.wantsAny || w.waits && w.resource == *resource)
	}))
}

func (c *Checker) timeVacancy(l *lock, until time.Duration) {
	if c.promises.MaxVacancy == nil {
		return
	}
	waiter := c.wanting(&l.resource)
	if waiter < 0 {
		l.vacantSince = until
		return
	}
	f := Finding{Invariant: spec.BoundedVacancy, Actor: waiter}
	for _, g := range l.grants {
		f.Grant = g.id
		if g.isLive(c.now) && c.believesIn(l, g) {
			l.vacantSince = max(l.vacantSince, min(until, g.lapse()))
		}
	}
	var ok bool
	if f.At, ok = c.exceeded(c.promises.MaxVacancy, l.vacantSince, until); ok {
		c.find(f, "%s had no holder from %s on, for over %s%s%s.", c.lockName(l), text.About(l.vacantSince),
			text.About(*c.promises.MaxVacancy), c.afterFaults(l.vacantSince), c.inTheWay(l, f.At))
	}
}

// inTheWay words the grant that keeps a lock vacant, if there is one.
func (c *Checker) inTheWay(l *lock, at time.Duration) string {
	i := slices.IndexFunc(l.grants, func(g *grant) bool { return g.isLive(at) })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf("; %s's grant stands %s", c.name(l.grants[i].holder), l.grants[i].lasts())
}

func (g *grant) lasts() string {
	if g.deadline == fence.Forever {
		return "and never expires"
	}
	return "until " + text.About(g.deadline)
}

func (c *Checker) timeIdleness(until time.Duration) {
	if c.promises.MaxIdle == nil {
		return
	}
	waiter := c.wanting(nil)
	if waiter < 0 {
		c.idleSince = until
		return
	}
	if at, ok := c.exceeded(c.promises.MaxIdle, c.idleSince, until); ok {
		c.find(Finding{Invariant: spec.BoundedIdle, At: at, Actor: waiter}, "No work was done from %s on, for over %s%s.",
			text.About(c.idleSince), text.About(*c.promises.MaxIdle), c.afterFaults(c.idleSince))
	}
}
