package promises

import (
	"cmp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// belief is a worker's belief that it holds a lock.
type belief struct {
	holder history.Actor
	since  time.Duration
	// grant is the one that it began with, or nil if there was none.
	grant *grant
}

func (l *lock) beliefOf(actor history.Actor) *belief {
	if i := slices.IndexFunc(l.beliefs, func(b *belief) bool { return b.holder == actor }); i >= 0 {
		return l.beliefs[i]
	}
	return nil
}

func (l *lock) drop(b *belief) {
	l.beliefs = slices.DeleteFunc(l.beliefs, func(other *belief) bool { return other == b })
}

func (c *Checker) lockName(l *lock) string { return cmp.Or(l.name, c.setup.Resources[l.resource].Name) }

// NameLock gives a lock a name of its own, where its resource may go by that of a record.
func (c *Checker) NameLock(resource fence.Resource, name string) { c.lockOf(resource).name = name }

// Holds says that a worker has been told that it holds a lock. That is honest if it has been granted it, however long
// the news took.
func (c *Checker) Holds(actor history.Actor, resource fence.Resource) {
	c.count(spec.HonestLock)
	c.count(spec.NoSilentGap)
	c.count(spec.NoNeedlessLoss)
	l := c.lockOf(resource)
	if slices.ContainsFunc(l.grants, func(g *grant) bool { return g.holder != actor }) {
		c.count(spec.BoundedOverlap)
	}
	l.drop(l.beliefOf(actor))
	g := l.grantOf(actor)
	if g == nil || g.told && !g.isLive(c.now) {
		c.find(Finding{Invariant: spec.HonestLock, At: c.now, Actor: actor},
			"%s was told that it holds %s, and had not been granted it.", c.name(actor), c.lockName(l))
		g = nil
	} else {
		g.told = true
	}
	l.beliefs = append(l.beliefs, &belief{holder: actor, since: c.now, grant: g})
}

// Renewed says that a worker has been told that its lock is renewed.
func (c *Checker) Renewed(actor history.Actor, resource fence.Resource) {
	c.count(spec.HonestLock)
	l := c.lockOf(resource)
	g := l.grantOf(actor)
	b := l.beliefOf(actor)
	f := Finding{Invariant: spec.HonestLock, At: c.now, Actor: actor}
	switch {
	case b != nil && b.grant != nil && g != b.grant:
		c.replaced(l, b)
	case g != nil && g.renewals > 0:
		g.renewals--
	case g == nil:
		c.find(f, "%s was told that it has renewed %s, and had not been granted it.", c.name(actor), c.lockName(l))
	case !g.isLive(c.now):
		f.Grant = g.id
		c.find(f, "%s was told that it has renewed %s, %s after its grant had ended.",
			c.name(actor), c.lockName(l), text.About(c.now-g.lapse()))
	}
}

// Lost says that a worker has been told that it has lost a lock. A client that cannot be sure does well to say so, as
// one is that has met a fault or is near its deadline.
func (c *Checker) Lost(actor history.Actor, resource fence.Resource) {
	l := c.lockOf(resource)
	b := l.beliefOf(actor)
	l.drop(b)
	g := l.grantOf(actor)
	if b != nil && g.isLive(c.now) && !c.workers[actor].crashed && c.isUnhindered(g, c.now) {
		c.find(Finding{Invariant: spec.NoNeedlessLoss, At: c.now, Actor: actor, Grant: g.id},
			"%s gave %s up for lost, and nothing had kept it from renewing.", c.name(actor), c.lockName(l))
	}
	if g.isLive(c.now) && g.told && g.deadline-c.now > g.lease/2 && c.wasCalmFor(l, g) {
		c.find(Finding{Invariant: spec.HonestLock, At: c.now, Actor: actor, Grant: g.id},
			"%s was told that it has lost %s, while its grant was live and nothing had gone wrong.",
			c.name(actor), c.lockName(l))
	}
}

// wasCalmFor reports whether no fault can have made a holder doubt its grant. A session is older than its grant, so a
// fault from before the grant counts too, for the length of a lease.
func (c *Checker) wasCalmFor(l *lock, g *grant) bool {
	return !c.skewed && (c.faultsEnd == 0 || c.faultsEnd < min(g.made, c.now-l.longestLease))
}

// Done says that a worker has stopped relying on a lock, and has not been told that it was lost.
func (c *Checker) Done(actor history.Actor, resource fence.Resource) {
	l := c.lockOf(resource)
	b := l.beliefOf(actor)
	if b == nil {
		return
	}
	// A renewal of the second grant shows that the client has had the time to hear how it came by that.
	if g := l.grantOf(actor); b.grant != nil && g != b.grant && g.renewed {
		c.replaced(l, b)
	}
	l.drop(b)
}

// replaced blames a belief that has gone on from one grant to another.
func (c *Checker) replaced(l *lock, b *belief) {
	c.find(Finding{Invariant: spec.NoSilentGap, At: c.now, Actor: b.holder, Grant: b.grant.id},
		"%s lost %s at %s and had it again at %s, and was never told of the gap.", c.name(b.holder), c.lockName(l),
		text.About(min(b.grant.lapse(), l.grantOf(b.holder).made)), text.About(l.grantOf(b.holder).made))
}

// believesIn reports whether the holder of a grant relies on it.
func (c *Checker) believesIn(l *lock, g *grant) bool {
	if w := &c.workers[g.holder]; w.isSilent {
		return !w.dead
	}
	return l.beliefOf(g.holder) != nil
}

// Sent says that a worker has sent a request.
func (c *Checker) Sent(actor history.Actor) {
	limit := c.promises.MaxWaiterRequests
	holds := func(l *lock) bool { return l.beliefOf(actor) != nil || l.grantOf(actor).isLive(c.now) }
	if limit == nil || slices.ContainsFunc(c.locks, holds) {
		return
	}
	c.count(spec.BoundedPolling)
	w := &c.workers[actor]
	for len(w.requests) > 0 && w.requests[0] <= c.now-time.Second {
		w.requests = w.requests[1:]
	}
	w.requests = append(w.requests, c.now)
	if len(w.requests) > *limit {
		c.find(Finding{Invariant: spec.BoundedPolling, At: c.now, Actor: actor},
			"%s held no lock, and sent %s in %s; at most %d a second are allowed.",
			c.name(actor), text.Count(len(w.requests), "request"), text.About(c.now-w.requests[0]), *limit)
	}
}
