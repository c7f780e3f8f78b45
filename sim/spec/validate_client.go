package spec

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/history"
)

const (
	// maxNodes limits the nodes of a quorum, and the members of a coordinator.
	maxNodes       = 9
	maxClockOffset = 365 * 24 * time.Hour
)

func (v *validation) client() {
	c := &v.Client
	emptyOrOneOf(v, "client.on_claim_timeout", c.OnClaimTimeout)
	emptyOrOneOf(v, "client.on_renewal_timeout", c.OnRenewalTimeout)
	emptyOrOneOf(v, "client.on_commit_timeout", c.OnCommitTimeout)
	emptyOrOneOf(v, "client.on_release_timeout", c.OnReleaseTimeout)
	emptyOrOneOf(v, "client.on_failed_renewal", c.OnFailedRenewal)
	emptyOrOneOf(v, "client.on_lapse_in_queue", c.OnLapseInQueue)
	emptyOrOneOf(v, "client.renews", c.Renews)
	emptyOrOneOf(v, "client.counts_from", c.CountsFrom)
	emptyOrOneOf(v, "client.clock", c.Clock)
	emptyOrOneOf(v, "cancel.renewals", v.Cancel.Renewals)
	plain := v.Contract != Queued && v.Contract != Merging && v.Contract != Transactional
	v.require(plain || c.OnCommitTimeout == "" || c.OnCommitTimeout == Reread, "client.on_commit_timeout",
		fmt.Sprintf("contract: %s has its own way of writing; remove this", v.Contract))
}

// expiry checks the keys that say how a lease ends.
func (v *validation) expiry() {
	l := &v.Lease
	emptyOrOneOf(v, "lease.renew_from", l.RenewFrom)
	emptyOrOneOf(v, "lease.set_ttl", l.SetTTL)
	emptyOrOneOf(v, "lease.judged_by", l.JudgedBy)
	emptyOrOneOf(v, "lease.ttl_from", l.TTLFrom)
	if l.JudgedBy == JudgedByClaimant {
		const own = "under judged_by: claimant the coordinator times nothing; remove this"
		v.require(l.ReapEvery == 0, "lease.reap_every", own)
		v.require(v.Coordinator.ClockRate == 1, "coordinator.clock_rate", own)
		v.require(l.RenewFrom != FromDeadline, "lease.renew_from", own)
		v.require(l.SetTTL != TTLAfterClaim, "lease.set_ttl", own)
	}
	v.require(l.SetTTL != TTLAfterClaim || l.RenewFrom != FromDeadline, "lease.renew_from",
		"under set_ttl: after-claim a key may have no deadline to add to; remove one of them")
	for i, g := range v.Groups {
		v.require(g.ClockOffset.Abs() <= maxClockOffset, item("groups", i)+".clock_offset", "use at most a year either way")
	}
}

func (v *validation) cluster() {
	c := &v.Coordinator
	v.between("coordinator.nodes", c.Nodes, 0, maxNodes)
	v.between("coordinator.members", c.Members, 0, maxNodes)
	v.notNegative("coordinator.restart_delay", c.RestartDelay)
	emptyOrOneOf(v, "coordinator.reads", c.Reads)
	emptyOrOneOf(v, "coordinator.generations", c.Generations)
	if c.Nodes <= 1 {
		return
	}
	v.require(v.Contract == Leased, "coordinator.nodes", "every key of Redlock expires; use contract: lease")
	for i, t := range v.Targets {
		v.require(t.Placement == Remote, v.targetKey(i)+".placement",
			"no write can be made conditional on a majority of nodes; use placement: remote")
	}
	redlockDecides := func(differs bool, key string) {
		v.require(!differs, key, "Redlock has its own way of doing this; remove it, or remove coordinator.nodes")
	}
	client := &v.Client
	redlockDecides(client.OnClaimTimeout == Reread || client.OnClaimTimeout == GiveUp, "client.on_claim_timeout")
	redlockDecides(client.OnReleaseTimeout == GiveUp || client.OnReleaseTimeout == KeepRenewing, "client.on_release_timeout")
	redlockDecides(client.OnRenewalTimeout == Reread, "client.on_renewal_timeout")
	redlockDecides(client.OnFailedRenewal == Reread, "client.on_failed_renewal")
	redlockDecides(v.Lease.Owner == OwnerProcess, "lease.owner")
	redlockDecides(v.Lease.RenewFrom == FromDeadline, "lease.renew_from")
	redlockDecides(v.Lease.SetTTL == TTLAfterClaim, "lease.set_ttl")
	redlockDecides(v.Lease.JudgedBy == JudgedByClaimant, "lease.judged_by")
}

// confinedSkew checks the keys of a fault that only clock-skew has.
func (v *validation) confinedSkew(key string, f Fault) {
	only := func(given bool, key string) {
		v.require(!given || f.Name == history.ClockSkew, key, "only clock-skew has this; remove it")
		v.require(!given || len(v.Programs) == 0, key, "only a design's clock-skew can be confined so; remove this")
	}
	only(f.Who != "", key+".who")
	only(len(f.Shapes) > 0, key+".shapes")
	for j, shape := range f.Shapes {
		oneOf(v, item(key+".shapes", j), shape, shape.Values())
	}
	v.require(f.Who != TheCoordinator || !slices.Contains(f.Shapes, Suspend), key+".shapes",
		"only a worker's host is suspended; the coordinator's outage is the fault failover")
	if f.Who != "" && f.Who != AnyWorker && f.Who != TheCoordinator && v.first == nil {
		v.require(v.workerNames(1)[f.Who], key+".who", v.noSuchWorker(f.Who, 1)+"; or use workers or coordinator")
	}
}
