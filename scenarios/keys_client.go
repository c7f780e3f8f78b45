package scenarios

import "github.com/fencesim/fencesim/sim/spec"

var client = section(
	key("on_claim_timeout", func(x *spec.Client) *spec.OnTimeout { return &x.OnClaimTimeout },
		firstIfEmpty[spec.OnTimeout](),
		"It sends the claim again, looks whether the key is already its own, or fails its task."),
	key("on_renewal_timeout", func(x *spec.Client) *spec.OnTimeout { return &x.OnRenewalTimeout },
		firstIfEmpty[spec.OnTimeout](),
		"It leaves it to the next heartbeat, asks whether the key is still its own, or takes the renewal to have failed."),
	key("on_commit_timeout", func(x *spec.Client) *spec.OnCommitTimeout { return &x.OnCommitTimeout },
		firstIfEmpty[spec.OnCommitTimeout](),
		"It looks for its write and then retries, sends the same write until it is answered, or ends its task."),
	key("on_release_timeout", func(x *spec.Client) *spec.OnReleaseTimeout { return &x.OnReleaseTimeout },
		firstIfEmpty[spec.OnReleaseTimeout](),
		"It sends the release again, leaves the grant, or leaves it to a session that goes on renewing it."),
	key("on_failed_renewal", func(x *spec.Client) *spec.OnFailedRenewal { return &x.OnFailedRenewal },
		firstIfEmpty[spec.OnFailedRenewal](),
		"It lets its call end and writes nothing, breaks the call off, takes no notice, asks whether the key is still its "+
			"own, or takes a new grant and writes what it had planned."),
	key("on_lapse_in_queue", func(x *spec.Client) *spec.OnLapseInQueue { return &x.OnLapseInQueue },
		choice[spec.OnLapseInQueue](),
		"If this is given, a waiting claim has a lease too, which a partition can end. The claimant then starts again, "+
			"or does not notice and takes its turn."),
	key("renews", func(x *spec.Client) *spec.Renews { return &x.Renews }, firstIfEmpty[spec.Renews](),
		"Whether `lease.renew_every` runs from one renewal to the next, or from its answer."),
	key("counts_from", func(x *spec.Client) *spec.CountsFrom { return &x.CountsFrom }, choice[spec.CountsFrom](),
		"When it takes a lease to have begun. The default is [its system's](systems.md#when-a-holder-stops)."),
	key("clock", func(x *spec.Client) *spec.Clock { return &x.Clock }, choice[spec.Clock](),
		"What it times a lease on. Only `wall` jumps, and only `monotonic` stops while the host is suspended. "+
			"If this is given, `clock-skew` also suspends hosts."),
)
