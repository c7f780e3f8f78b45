package systems

import (
	"slices"

	"github.com/fencesim/fencesim/sim/spec"
)

// decisions refuses the keys of version 2 that a coordinator leaves no room for.
func (v *validation) decisions() {
	given := &v.Coordinator
	c := find(coordinators, given.System)
	only := func(used bool, key, why string, systems ...spec.System) {
		v.refuse(used && !slices.Contains(systems, c.Name), key, "%s; remove this, or use coordinator.system: %s",
			why, either(systems))
	}
	only(given.Nodes > 1, "coordinator.nodes", "only Redlock takes a lock on independent nodes", redis.Name)
	only(given.Members > 1, "coordinator.members", "the model of "+string(c.Name)+" has no members",
		spec.Generic, etcdCoordinator.Name, zookeeper.Name)
	only(given.Generations == spec.GenerationsReset, "coordinator.generations", string(c.Name)+" has its own tokens",
		spec.Generic)
	v.refuse(given.Nodes > 1 && given.Token == "incr", "coordinator.token",
		"each node would count on its own; remove this, and give the target a fence of its own with fence: own")

	lease := &v.Lease
	timesItself := string(c.Name) + " has its own way of timing a lease"
	only(lease.SetTTL == spec.TTLAfterClaim, "lease.set_ttl", timesItself, spec.Generic, redis.Name)
	only(lease.RenewFrom == spec.FromDeadline, "lease.renew_from", timesItself,
		spec.Generic, redis.Name, postgresCoordinator.Name)
	only(lease.JudgedBy == spec.JudgedByClaimant, "lease.judged_by", timesItself,
		spec.Generic, redis.Name, postgresCoordinator.Name)
	only(lease.TTLFrom == spec.ClaimantsTTL, "lease.ttl_from", "no claimant of "+string(c.Name)+" times the holder's lease",
		kubernetes.Name, dynamodbCoordinator.Name)

	client := &v.Client
	only(client.OnLapseInQueue != "", "client.on_lapse_in_queue", "no claimant of "+string(c.Name)+" waits under a lease",
		spec.Generic, etcdCoordinator.Name, zookeeper.Name)
	v.refuse(client.Clock == spec.WallClock && c.traits.ChallengerTimes, "client.clock",
		"a claimant of %s is modelled on a monotonic clock; for a wall clock, use coordinator.system: generic "+
			"with lease.judged_by: claimant", c.Name)
	ownRenewals := c.traits.RenewsInRounds && timesRenewals(v.Scenario) || c.traits.MaxHold != 0
	for _, choice := range []struct {
		key     string
		departs bool
	}{
		{"client.on_renewal_timeout", client.OnRenewalTimeout != "" && client.OnRenewalTimeout != spec.Resend},
		{"client.on_failed_renewal", client.OnFailedRenewal != "" && client.OnFailedRenewal != spec.SkipWrite},
		{"client.renews", client.Renews == spec.AfterReply},
		{"client.counts_from", client.CountsFrom != ""},
	} {
		v.refuse(choice.departs && ownRenewals, choice.key,
			"the client of %s has its own way of renewing; remove this, or use coordinator.system: generic", c.Name)
	}
}
