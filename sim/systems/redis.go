package systems

import (
	"time"

	"github.com/fencesim/fencesim/sim/spec"
)

var redis = coordinator{
	System: System{
		Name:           "redis",
		About:          "SET NX PX on a primary with an asynchronous replica; no token",
		CheckedAgainst: "Redis 7.0.15",
	},
	tokens:        []token{{source: spec.NoToken}, {source: "incr"}},
	noToken:       "a Redis lock holds a random value, which has no order",
	comparesOwner: true,
	hosts:         true,

	ttl:   30 * time.Second,
	lossy: "Redis replicates asynchronously, so a failover can forget a lock",
	locks: true,

	// Redis has no client of its own to set this. Usual ones retry sooner, which only costs more events.
	traits: Traits{PollEvery: time.Second, NoResend: true},

	conditions: redisConditions,
}

// driftAllowance is what Redlock's usual clients take off a lease for the drift of clocks.
func driftAllowance(ttl time.Duration) time.Duration { return min(ttl/100+2*time.Millisecond, ttl/2) }

func redisConditions(s *spec.Scenario) (conditions []string) {
	if s.Coordinator.Nodes > 1 {
		conditions = append(conditions, "The nodes of Redlock must be independent primaries, with no replicas to promote. "+
			"Only the model of one node has been checked against a server.")
	}
	if s.Coordinator.Token == "incr" {
		conditions = append(conditions, "INCR gives a token only if one script makes both the SET and the INCR.")
	}
	if s.Coordinator.Failover == spec.Durable {
		conditions = append(
			conditions,
			"Redis forgets no lock only if it has appendfsync always, and no replica is ever promoted.",
		)
	}
	return conditions
}
