package systems

import (
	"cmp"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

// Traits is what whoever stands in front of a [Coordinator] must honour.
type Traits struct {
	// NoToken: its grants carry no token.
	NoToken bool
	// PollEvery, if set, means that it keeps no queue: a claimant asks again that often.
	PollEvery time.Duration
	// ChallengerTimes: it never ends a lease itself. See [Coordinator.Challenge].
	ChallengerTimes bool
	// EndsWithConnection: a grant ends when its holder's connection does. See [Coordinator.Disconnect].
	EndsWithConnection bool
	// Monotonic: whoever times a lease does so on a clock that can run fast or
	// slow, but that setting the time of day does not move.
	Monotonic bool
	// NoResend: it cannot tell a resent claim from a new one. Otherwise a resent
	// claim finds the grant that its session has, for as long as that is live.
	NoResend bool
	// RenewsInRounds: a holder sleeps for one period after a renewal's reply, and
	// only then starts the deadline by which the next must succeed.
	RenewsInRounds bool
	// CountsFromReply: a holder counts its lease from a heartbeat's reply. See [Coordinator.Overrun].
	CountsFromReply bool
	// MaxRenewEvery, if set, is the longest period that a heartbeat has.
	MaxRenewEvery time.Duration
	// MaxHold, if set, is how long a grant can last, however often it is renewed.
	MaxHold time.Duration
}

// Claimant is who makes a claim.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Claimant struct {
	// Name, from 0, stays the same when its process is restarted.
	Name int
	// Clock is what its own clock reads.
	Clock time.Duration
	// Waited is how long the claim has been queued, on the coordinator's clock.
	Waited time.Duration
	// Patience, if set, is how long it waits for a change before it takes over, in place of the holder's TTL.
	Patience time.Duration
}

// Coordinator is the model of a named coordinator. Like [fence.Leases] it is pure.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Coordinator struct {
	system    *coordinator
	token     token
	traits    Traits
	lossy     bool
	keptAlive bool
	hasMargin bool
	lockDelay time.Duration
	keys      []lock
	// seen has, for each claimant's name, what it last saw of a held key.
	seen []sighting
}

type lock struct {
	// grant has a zero ID while the key is free.
	grant fence.Grant
	// holder is the claimant's name, or nobody after a release.
	holder int
	// count is the latest token, and floor the one that it started from.
	count, floor fence.Token
	// changes counts the writes to the lock.
	changes uint64
	// free is when the latest grant ended, and open when the next may be made.
	free, open time.Duration
	// limit is the latest that a renewal can put the deadline.
	limit time.Duration
}

const (
	nobody = -1
	// longAgo is before any reading of a clock, even one that has jumped back.
	longAgo = -fence.Forever
)

type sighting struct {
	key     fence.Key
	changes uint64
	at      time.Duration
}

// NewCoordinator returns the coordinator of a valid scenario, with that many keys, all free.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func NewCoordinator(s *spec.Scenario, keys int) *Coordinator {
	system := find(coordinators, s.Coordinator.System)
	c := &Coordinator{
		system:    system,
		token:     system.token(s.Coordinator.Token),
		traits:    system.traits,
		lossy:     s.Coordinator.Failover == spec.Lossy,
		keptAlive: s.Lease.RenewEvery != 0,
		hasMargin: s.Lease.Margin != 0,
		lockDelay: s.Coordinator.LockDelay,
		keys:      make([]lock, keys),
	}
	if !timesRenewals(s) {
		c.traits.RenewsInRounds = false
		c.traits.CountsFromReply = false
	}
	if s.Contract == spec.Lock && system.lock != nil {
		c.traits = *system.lock
	}
	if system.pollsAtHeartbeat && c.keptAlive {
		c.traits.PollEvery = s.Lease.RenewEvery
	}
	// Where a target compares the lock's owner, a number that never repeats stands for the owner's name.
	c.traits.NoToken = c.token.source == spec.NoToken && !anyTargetHas(s, spec.CheckGeneration) &&
		!anyTargetHas(s, spec.CheckOwner)
	for key := range c.keys {
		c.Reset(fence.Key(key), 0)
	}
	return c
}

// timesRenewals reports whether holders renew their leases, and stop when their own clocks say so.
func timesRenewals(s *spec.Scenario) bool {
	return s.Contract == spec.Leased && s.Lease.RenewEvery != 0 && s.Lease.TrustClock
}

// Overrun is how long after the end of its lease a client tells the holder so,
// where [Traits.CountsFromReply] is set. A holder with a margin has a timer of its own.
func (c *Coordinator) Overrun(ttl time.Duration) time.Duration {
	if c.system.overrun == nil || c.hasMargin {
		return 0
	}
	return c.system.overrun(ttl)
}

// Traits says how the coordinator must be driven.
func (c *Coordinator) Traits() Traits { return c.traits }

// TTL is the lease that it grants to a claim that asks for ttl.
func (c *Coordinator) TTL(ttl time.Duration) time.Duration { return c.system.ttlFor(ttl) }

func (c *coordinator) ttlFor(asked time.Duration) time.Duration {
	if c.granted == nil || asked == fence.Forever {
		return asked
	}
	return c.granted(asked)
}

// Reset frees a key and sets its latest token. Claimants forget what they have seen.
func (c *Coordinator) Reset(key fence.Key, generation fence.Token) {
	c.keys[key] = lock{holder: nobody, count: generation, floor: generation, free: longAgo, open: longAgo}
	c.seen = c.seen[:0]
}

// Claim implements [fence.Coordinator], for a claimant that has no name and has not waited.
func (c *Coordinator) Claim(now time.Duration, claim fence.Claim) (fence.Grant, bool) {
	return c.ClaimAs(now, claim, Claimant{Name: nobody})
}

// ClaimAs grants a key that is free and past its lock-delay. The grant's TTL may
// not be the one asked for.
func (c *Coordinator) ClaimAs(now time.Duration, claim fence.Claim, who Claimant) (fence.Grant, bool) {
	k := &c.keys[claim.Key]
	if k.grant.ID != 0 || now < k.open {
		return fence.Grant{}, false
	}
	// A claim that was waiting kept the parent node from being empty.
	if c.token.restarts && now > k.free && who.Waited == 0 {
		k.count = k.floor
	}
	if !c.token.perName || who.Name == nobody || who.Name != k.holder {
		k.count++
	}
	g := fence.Grant{Key: claim.Key, ID: claim.ID, Token: k.count, TTL: c.TTL(claim.TTL)}
	if c.traits.NoToken {
		g.Token = 0
	}
	// A claimant whose lease lapsed in the queue is told so, and starts again with a new one.
	if c.system.leaseFromClaim && !c.keptAlive && who.Waited < g.TTL {
		now -= max(who.Waited, 0)
	}
	g.Deadline = later(now, g.TTL)
	k.grant = g
	k.holder = who.Name
	k.open = longAgo
	k.limit = later(now, cmp.Or(c.traits.MaxHold, fence.Forever))
	k.changes++
	return g, true
}

// Challenge is a claimant's look at a held key, where [Traits.ChallengerTimes] is
// set. It ends the grant, and reports true, once the claimant has seen the lock
// unchanged for a whole TTL on its own clock. Its claim must follow at once.
func (c *Coordinator) Challenge(now time.Duration, key fence.Key, who Claimant) bool {
	k := &c.keys[key]
	if !c.traits.ChallengerTimes || k.grant.ID == 0 {
		return false
	}
	for len(c.seen) <= who.Name {
		c.seen = append(c.seen, sighting{})
	}
	seen := &c.seen[who.Name]
	if seen.key != key || seen.changes != k.changes {
		*seen = sighting{key, k.changes, who.Clock}
	}
	if ownName := c.token.perName && who.Name == k.holder; !ownName && who.Clock < c.ChallengeAt(key, who) {
		return false
	}
	k.end(now)
	return true
}

// ChallengeAt is what a claimant's clock will read when its next [Coordinator.Challenge]
// of a key can succeed, if nothing changes after the one that has just failed.
func (c *Coordinator) ChallengeAt(key fence.Key, who Claimant) time.Duration {
	return later(c.seen[who.Name].at, cmp.Or(who.Patience, c.keys[key].grant.TTL))
}

// Restart makes a claimant forget what it has seen, as a new process has.
func (c *Coordinator) Restart(name int) {
	if name < len(c.seen) {
		c.seen[name] = sighting{}
	}
}

// Renew implements [fence.Coordinator]. Where [Traits.MaxHold] cuts the renewal
// short, the TTL that it returns is what is left.
func (c *Coordinator) Renew(now time.Duration, g fence.Grant) (fence.Grant, bool) {
	k := &c.keys[g.Key]
	if !k.heldBy(g) {
		return fence.Grant{}, false
	}
	k.grant.Deadline = later(now, k.grant.TTL)
	k.changes++
	if k.grant.Deadline <= k.limit {
		return k.grant, true
	}
	k.grant.Deadline = k.limit
	short := k.grant
	short.TTL = max(k.limit-now, 0)
	return short, true
}

// Release implements [fence.Coordinator]. No lock-delay follows it.
func (c *Coordinator) Release(now time.Duration, g fence.Grant) bool {
	k := &c.keys[g.Key]
	if !k.heldBy(g) {
		return false
	}
	k.end(now)
	k.holder = nobody
	return true
}

// Reclaim implements [fence.Coordinator]. Where [Traits.ChallengerTimes] is set it ends nothing.
func (c *Coordinator) Reclaim(now time.Duration, key fence.Key) bool {
	k := &c.keys[key]
	if c.traits.ChallengerTimes || k.grant.ID == 0 || k.grant.Deadline == fence.Forever || now < k.grant.Deadline {
		return false
	}
	k.end(now)
	if c.lockDelay > 0 {
		k.open = later(now, c.lockDelay)
	}
	return true
}

// OpensAt is when the lock-delay of a free key ends. It may be long past.
func (c *Coordinator) OpensAt(key fence.Key) time.Duration { return c.keys[key].open }

// Disconnect says that the connection over which g was made has ended, and
// reports whether g ended with it.
func (c *Coordinator) Disconnect(now time.Duration, g fence.Grant) bool {
	return c.traits.EndsWithConnection && c.Release(now, g)
}

// Failover hands a key to a new leader, which takes office at now. It returns
// the key's grant as that leader knows it, or false if it knows of none.
func (c *Coordinator) Failover(now time.Duration, key fence.Key) (fence.Grant, bool) {
	k := &c.keys[key]
	if c.lossy && c.token.source != spec.NoToken && k.count > k.floor {
		k.count--
	}
	if c.lossy || c.traits.EndsWithConnection {
		k.end(now)
		k.holder = nobody
	}
	if k.grant.ID != 0 && c.system.failoverRenews {
		k.grant.Deadline = later(later(now, k.grant.TTL), c.system.failoverGrace)
	}
	return k.grant, k.grant.ID != 0
}

// Generation implements [fence.Coordinator]. It is the token of the live grant,
// and zero for a free key: a real lock that has ended leaves nothing to compare with.
func (c *Coordinator) Generation(key fence.Key) fence.Token { return c.keys[key].grant.Token }

func (k *lock) heldBy(g fence.Grant) bool { return g.ID != 0 && k.grant.ID == g.ID }

func (k *lock) end(now time.Duration) {
	k.grant = fence.Grant{}
	k.free = now
}

func later(now, d time.Duration) time.Duration {
	if d == fence.Forever || now > fence.Forever-d {
		return fence.Forever
	}
	return now + d
}
