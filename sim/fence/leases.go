package fence

import "time"

// Leases is the built-in [Coordinator].
type Leases struct {
	keys []lease
}

type lease struct {
	generation Token
	// granted is the token of the latest grant. It is below generation after a
	// reclaim, which has already raised it for the grant that follows.
	granted  Token
	floor    Token // the initial generation, which no failover goes below
	holder   GrantID
	deadline time.Duration
}

// NewLeases returns a coordinator for that many keys, all free and at generation zero.
func NewLeases(keys int) *Leases { return &Leases{keys: make([]lease, keys)} }

// Reset frees a key and sets its generation.
func (l *Leases) Reset(key Key, generation Token) {
	l.keys[key] = lease{generation: generation, granted: generation, floor: generation}
}

// CopyFrom makes l an independent copy of other.
func (l *Leases) CopyFrom(other *Leases) { l.keys = append(l.keys[:0], other.keys...) }

// Claim implements [Coordinator]. A reclaim and the grant that follows it are
// one transfer of ownership, and raise the generation once.
func (l *Leases) Claim(now time.Duration, c Claim) (Grant, bool) {
	k := &l.keys[c.Key]
	if k.holder != 0 {
		return Grant{}, false
	}
	if k.generation == k.granted {
		k.generation++
	}
	k.deadline = deadline(now, c.TTL)
	k.granted = k.generation
	k.holder = c.ID
	return Grant{Key: c.Key, ID: c.ID, Token: k.generation, TTL: c.TTL, Deadline: k.deadline}, true
}

// Renew implements [Coordinator]. A lease past its deadline can still be
// renewed until it is reclaimed, since nobody else has been promised it.
func (l *Leases) Renew(now time.Duration, g Grant) (Grant, bool) {
	k := &l.keys[g.Key]
	if k.holder == 0 || k.holder != g.ID {
		return Grant{}, false
	}
	k.deadline = max(k.deadline, deadline(now, g.TTL))
	g.Deadline = k.deadline
	return g, true
}

// Release implements [Coordinator]. It leaves the generation alone.
func (l *Leases) Release(_ time.Duration, g Grant) bool {
	k := &l.keys[g.Key]
	if k.holder == 0 || k.holder != g.ID {
		return false
	}
	k.holder = 0
	return true
}

// Reclaim implements [Coordinator]. It raises the generation at once, so the
// old holder is fenced even if nobody else wants the key.
func (l *Leases) Reclaim(now time.Duration, key Key) bool {
	k := &l.keys[key]
	if k.holder == 0 || k.deadline == Forever || now < k.deadline {
		return false
	}
	k.holder = 0
	k.generation++
	return true
}

// Generation implements [Coordinator].
func (l *Leases) Generation(key Key) Token { return l.keys[key].generation }

// Forget undoes the key's latest grant, as a failover to a replica that never
// heard of it would. The next grant repeats its token.
func (l *Leases) Forget(key Key) {
	k := &l.keys[key]
	if k.granted > k.floor {
		k.granted--
	}
	k.generation = k.granted
	k.holder = 0
}

func deadline(now, ttl time.Duration) time.Duration {
	if ttl == Forever || now > Forever-ttl {
		return Forever
	}
	return now + ttl
}
