package systems

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/spec"
)

var kubernetes = coordinator{
	System: System{
		Name:           "kubernetes",
		About:          "a Lease, which each candidate times on its own clock",
		CheckedAgainst: "kube-apiserver 1.34.3",
	},
	tokens: []token{
		{source: "resource-version"},
		{
			source:  "lease-transitions",
			perName: true,
			flaw:    "leaseTransitions stays the same when a restarted holder takes over under its old name",
		},
	},

	ttl: 15 * time.Second,
	// The ttl less the margin is client-go's RenewDeadline: 10s for a lease of 15s.
	lease: func(ttl time.Duration) spec.Lease {
		return spec.Lease{RenewEvery: share(ttl, 2, 15), TrustClock: true, Margin: share(ttl, 1, 3)}
	},
	granted: func(asked time.Duration) time.Duration { return max(asked.Truncate(time.Second), time.Second) },
	limits:  "leaseDurationSeconds is whole seconds, and at least 1",
	maxTTL:  math.MaxInt32 * time.Second,

	refuses:    kubernetesRefuses,
	conditions: kubernetesConditions,

	traits: Traits{
		PollEvery: 2 * time.Second, ChallengerTimes: true, Monotonic: true, NoResend: true, RenewsInRounds: true,
	},
	pollsAtHeartbeat: true,
}

// jitterFactor is the constant of that name in client-go.
const jitterFactor = 1.2

func kubernetesRefuses(lease spec.Lease) (key, cause string) {
	renewDeadline := lease.TTL - lease.Margin
	switch {
	case lease.TTL < time.Second:
		return "ttl", "a Lease of under 1s is sent as 0 seconds, which the API server refuses"
	case !lease.TrustClock || lease.RenewEvery == 0: // the holder is not client-go's elector
		return "", ""
	case lease.Margin == 0:
		return "margin", "client-go needs its RenewDeadline, which is ttl less margin, to be below the ttl; set a margin"
	case renewDeadline <= time.Duration(jitterFactor*float64(lease.RenewEvery)):
		return "renew_every", fmt.Sprintf("client-go needs its RenewDeadline, which is ttl less margin (%s), "+
			"to be above 1.2 times renew_every (%s)", text.Duration(renewDeadline), text.Duration(lease.RenewEvery))
	}
	return "", ""
}

func kubernetesConditions(s *spec.Scenario) (conditions []string) {
	if !timesRenewals(s) {
		conditions = append(conditions, "The holder is not client-go's elector, which needs trust_clock and renew_every.")
	} else if slices.Contains(s.Checked(), invariants.ExclusiveWork) {
		stepsDown := later(s.Lease.TTL-s.Lease.Margin, s.Lease.RenewEvery)
		conditions = append(conditions, fmt.Sprintf("client-go steps down %s after a renewal's reply (RetryPeriod, then "+
			"RenewDeadline). Its work is taken to stop then, and ReleaseOnCancel to be off.", text.Duration(stepsDown)))
	}
	if checksTokens(s) && s.Coordinator.Token != "lease-transitions" {
		conditions = append(conditions, "The token is the resourceVersion of the write that took the Lease. client-go "+
			"does not expose it, and Kubernetes promises its order only from 1.35.")
	}
	return conditions
}
