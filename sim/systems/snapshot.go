package systems

import "github.com/fencesim/fencesim/sim/fence"

// An exhaustive search copies the models, and tells their states apart, with the methods in this file.

// CopyFrom makes c an independent copy of other.
func (c *Coordinator) CopyFrom(other *Coordinator) {
	keys := append(c.keys[:0], other.keys...)
	seen := append(c.seen[:0], other.seen...)
	*c = *other
	c.keys = keys
	c.seen = seen
}

// TokenBasis is what the later tokens of a key depend on: its counter, and the name of the claimant who would get the
// last token again, which is negative if there is none.
func (c *Coordinator) TokenBasis(key fence.Key) (count fence.Token, name int) {
	k := &c.keys[key]
	switch {
	case c.token.perName:
		return k.count, k.holder
	case c.token.restarts && k.grant.ID == 0 && !c.lossy: // with no outage to wait out, the next claim starts it again
		return k.floor, nobody
	}
	return k.count, nobody
}

// RepeatsTokens reports whether a token can come twice with no failover.
func (c *Coordinator) RepeatsTokens() bool { return c.token.restarts || c.token.perName }

// CopyFrom gives t an independent copy of the past contents of other. Its records are in its [Target.Store].
func (t *Target) CopyFrom(other *Target) {
	if t.pasts == nil {
		t.pasts = make([]past, len(other.pasts))
	}
	for r, p := range other.pasts {
		t.pasts[r] = past{p.first, append(t.pasts[r].contents[:0], p.contents...)}
	}
}

// Contents lists what a resource has held, in order. It is for a target whose tags are made from the content.
func (t *Target) Contents(r fence.Resource) []int64 { return t.pasts[r].contents }
