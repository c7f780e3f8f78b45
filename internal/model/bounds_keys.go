package model

import (
	"slices"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// boundClient finds what the keys of a client add to a search, and says it.
func (p *Plan) boundClient(b *Bounds) {
	s := &p.Scenario
	c := &s.Client
	b.renewalsFail = s.Lease.RenewEvery > 0 && (unused.Departs(c.OnRenewalTimeout) || p.hasQuorum())
	if b.renewalsFail {
		b.say("a renewal can fail at any point")
	}
	if p.losesRequests() && (c.OnClaimTimeout == spec.GiveUp || unused.Departs(c.OnReleaseTimeout)) {
		b.say("any claim or release that is not resent can be lost")
	}
	if c.OnCommitTimeout == spec.Resend && b.budget[history.Partition] > 0 {
		b.say("a partition ends before a commit is resent")
	}
	if c.OnFailedRenewal == spec.ClaimAgain {
		b.say("a holder claims again at most once in an attempt")
	}
	if s.Lease.SetTTL == spec.TTLAfterClaim {
		b.say("any grant can be left with no expiry")
	}
	switch {
	case p.hasQuorum():
	case s.Lease.Renewal == spec.RenewalBlind:
		b.say("a renewal can arrive at any later point")
	case s.Lease.Renewal == spec.RenewalRecreates:
		b.say("one renewal of each grant can arrive at any point before its worker's next")
	}
}

// boundQuorum finds what can take a key from a node before its holder's time is up, and says it.
func (p *Plan) boundQuorum(b *Bounds) {
	if !p.hasQuorum() {
		return
	}
	s := &p.Scenario
	b.say("any holder can be on a bare majority of the " + text.Count(s.Coordinator.Nodes, "node"))
	fastNodes := slices.ContainsFunc(p.roles, func(r role) bool { return p.onFastClock(r.ttl) < r.ttl-s.Lease.Margin })
	// A client that misjudges its time, or that takes another's key for its own, does no more than such a node.
	b.keysVanish = fastNodes || p.canInject(history.ClockSkew) || s.Client.CountsFrom == spec.FromReply ||
		unused.Departs(s.Lease.Release) || p.renewsAnyGrant()
	// A node that stays away until its keys would have expired refuses as much as one that has kept them.
	forgets := s.Coordinator.Failover == spec.Lossy && s.Coordinator.RestartDelay < p.longestTTL()
	switch {
	case b.keysVanish:
		b.say("a node can lose a key at any point")
		b.Subsumed = append(b.Subsumed, history.LeaseExpiry)
	case b.budget[history.Failover] == 0:
	case forgets:
		b.say("a node can restart at any point, and forget its keys")
	default:
		b.say("a node that restarts refuses claims until its keys would have expired")
		b.budget[history.Failover] = 0
	}
	b.asked[history.Failover] = 0
	b.Subsumed = append(b.Subsumed, history.Failover, history.Delay, history.Duplicate, history.ResponseLoss)
}

// triesTooSlowly reports whether a try for a quorum can use up its lease with no fault.
func (p *Plan) triesTooSlowly() bool {
	return p.hasQuorum() && slices.ContainsFunc(p.roles, func(r role) bool {
		return r.claims && repeated(p.longestLatency(), 2) >= r.ttl-p.Scenario.Lease.Margin
	})
}
