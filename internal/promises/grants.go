package promises

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// lock is the grants of one resource, and what the workers believe of it.
type lock struct {
	resource fence.Resource
	name     string
	// grants has the latest of each worker that has had one.
	grants []*grant
	// beliefs are in the order in which they began.
	beliefs []*belief
	// vacantSince is when it last had a holder, or was not wanted.
	vacantSince time.Duration
	// overlap is for how long two running workers have believed in it, since the last time that only one did.
	overlap time.Duration
	// longestLease is the most that a grant with a deadline has had left. A session's grant begins with only a part.
	longestLease time.Duration
}

type grant struct {
	id     fence.GrantID
	holder history.Actor
	// It was made at made, and lease is the time that its claim or latest renewal gave it.
	made, lease, deadline time.Duration
	// over is set once it has been released, reclaimed or lost, which was at endedAt.
	over    bool
	endedAt time.Duration
	// told is set once its holder has said that it holds it. renewals counts those that it has yet to speak of.
	told     bool
	renewals int
	renewed  bool
	// believedUntil is the last moment at which its holder believed in it, and abandoned is set if that died doing so.
	believedUntil time.Duration
	abandoned     bool
	// late is set if a fault held its claim back, which its sender may have given up on by then.
	late bool
}

// lapse is when a grant ended or, if nothing changes, will end.
func (g *grant) lapse() time.Duration {
	if g.over {
		return min(g.endedAt, g.deadline)
	}
	return g.deadline
}

func (g *grant) isLive(now time.Duration) bool { return g != nil && now < g.lapse() }

func (c *Checker) lockOf(resource fence.Resource) *lock {
	if i := slices.IndexFunc(c.locks, func(l *lock) bool { return l.resource == resource }); i >= 0 {
		return c.locks[i]
	}
	l := &lock{resource: resource, vacantSince: c.now}
	c.locks = append(c.locks, l)
	return l
}

func (l *lock) grantOf(actor history.Actor) *grant {
	if i := slices.IndexFunc(l.grants, func(g *grant) bool { return g.holder == actor }); i >= 0 {
		return l.grants[i]
	}
	return nil
}

func (l *lock) abandon(actor history.Actor) {
	if g := l.grantOf(actor); g != nil {
		g.abandoned = true
	}
}

func (c *Checker) granted(e *history.Event) {
	if e.Until <= c.now { // a claim that had lapsed before its turn came
		return
	}
	c.count(spec.NoOrphanGrant)
	c.count(spec.BoundedVacancy)
	l := c.lockOf(e.Resource)
	l.grants = slices.DeleteFunc(l.grants, func(g *grant) bool { return g.holder == e.Actor })
	held := c.workers[e.Actor].heldUntil
	l.grants = append(l.grants, &grant{
		id: e.Grant, holder: e.Actor, made: c.now, lease: e.Until - c.now, deadline: e.Until, believedUntil: c.now,
		late: held > 0 && held <= c.now && c.now < held+time.Second,
	})
	c.noteLease(e)
}

func (c *Checker) noteLease(e *history.Event) {
	if l := c.lockOf(e.Resource); e.Until != fence.Forever {
		l.longestLease = max(l.longestLease, e.Until-c.now)
	}
}

// grantOf finds the grant that an event is about, unless its holder has had a later one.
func (c *Checker) grantOf(e *history.Event) *grant {
	for _, l := range c.locks {
		if i := slices.IndexFunc(l.grants, func(g *grant) bool { return g.id == e.Grant }); i >= 0 {
			return l.grants[i]
		}
	}
	return nil
}

func (c *Checker) renewed(e *history.Event) {
	g := c.grantOf(e)
	if g == nil {
		return
	}
	if g.over { // the renewal has brought it back, so it is a new one in all but its number
		c.granted(&history.Event{Actor: g.holder, Resource: e.Resource, Grant: g.id, Until: e.Until})
		return
	}
	g.deadline = e.Until
	g.lease = e.Until - c.now
	c.noteLease(e)
	g.renewals++
	g.renewed = true
}

func (c *Checker) ended(e *history.Event) {
	if g := c.grantOf(e); g != nil && !g.over {
		g.over = true
		g.endedAt = c.now
	}
}
