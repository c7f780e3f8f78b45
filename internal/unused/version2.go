package unused

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/sim/spec"
)

// Departs reports whether a choice has another value than its first, which is also what an empty one means.
func Departs[T interface {
	~string
	Values() []T
}](choice T) bool {
	return choice != "" && choice != choice.Values()[0]
}

// keysOfVersion2 tells needs what each key of a lease, a coordinator and a client that version 2 added depends on.
func keysOfVersion2(s *spec.Scenario, needs func(given, used bool, key, what string)) {
	const aGrant, aLease, aHeartbeat = "contract: lease or contract: lock", "contract: lease", "lease.renew_every"
	leased := s.Contract == spec.Leased
	grants := leased || s.Contract == spec.Lock
	renews := s.Lease.RenewEvery != 0
	quorum := s.Coordinator.Nodes > 1

	lease := &s.Lease
	needs(Departs(lease.Renewal), renews, "lease.renewal", aHeartbeat)
	needs(Departs(lease.RenewFrom), renews, "lease.renew_from", aHeartbeat)
	needs(Departs(lease.SetTTL), leased, "lease.set_ttl", aLease)
	needs(Departs(lease.JudgedBy), leased, "lease.judged_by", aLease)
	ttlsDiffer := slices.ContainsFunc(s.Groups, func(g spec.Group) bool { return g.TTL != 0 && g.TTL != lease.TTL })
	needs(Departs(lease.TTLFrom), ttlsDiffer, "lease.ttl_from", "a group that has another ttl")
	for i, g := range s.Groups {
		key := fmt.Sprintf("groups[%d].clock_offset", i)
		needs(g.ClockOffset != 0, Departs(lease.JudgedBy), key, "lease.judged_by: claimant")
	}

	client := &s.Client
	coordinator := &s.Coordinator
	rereads := client.OnRenewalTimeout == spec.Reread || client.OnFailedRenewal == spec.Reread
	needs(coordinator.RestartDelay != 0, quorum, "coordinator.restart_delay", "coordinator.nodes above 1")
	needs(coordinator.Members > 1, grants, "coordinator.members", aGrant)
	needs(Departs(coordinator.Reads), coordinator.Members > 1, "coordinator.reads", "coordinator.members above 1")
	needs(Departs(coordinator.Reads), rereads, "coordinator.reads", "a client that rereads after a renewal")
	needs(Departs(coordinator.Generations), grants, "coordinator.generations", aGrant)

	needs(Departs(client.OnClaimTimeout), grants, "client.on_claim_timeout", aGrant)
	needs(Departs(client.OnRenewalTimeout), renews, "client.on_renewal_timeout", aHeartbeat)
	needs(Departs(client.OnCommitTimeout), s.Outcome != spec.AssumeCommitted, "client.on_commit_timeout",
		"an outcome other than assume-committed")
	needs(Departs(client.OnReleaseTimeout), grants, "client.on_release_timeout", aGrant)
	needs(client.OnReleaseTimeout == spec.KeepRenewing, renews, "client.on_release_timeout", aHeartbeat)
	needs(Departs(client.OnFailedRenewal), renews, "client.on_failed_renewal", aHeartbeat)
	needs(client.OnLapseInQueue != "", renews, "client.on_lapse_in_queue", aHeartbeat)
	needs(Departs(client.Renews), renews, "client.renews", aHeartbeat)
	needs(client.CountsFrom != "", lease.TrustClock || quorum, "client.counts_from", "lease.trust_clock")
	needs(client.Clock != "", leased, "client.clock", aLease)

	stopsRenewing := Departs(s.Cancel.Renewals)
	needs(stopsRenewing, s.Cancel.Rate > 0 || s.Script != nil, "cancel.renewals", "cancel.rate")
	needs(stopsRenewing, renews, "cancel.renewals", aHeartbeat)
	needs(stopsRenewing, s.Cancel.Release == spec.AfterStop, "cancel.renewals", "cancel.release: after-stop")
}
