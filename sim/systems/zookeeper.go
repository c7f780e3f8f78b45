package systems

import (
	"time"

	"github.com/fencesim/fencesim/sim/spec"
)

// zookeeperTick is tickTime in the configuration that ZooKeeper ships.
const zookeeperTick = 2 * time.Second

var zookeeper = coordinator{
	System: System{
		Name:           "zookeeper",
		About:          "an ephemeral sequential node; the token is its czxid",
		CheckedAgainst: "ZooKeeper 3.8.0",
	},
	tokens: []token{
		{source: "czxid"},
		{
			source:   "sequence",
			restarts: true,
			flaw: "the sequence suffix starts again when the empty parent node is removed " +
				"and made anew; under a persistent parent, as in Apache's recipe, it rises as czxid does",
		},
	},
	hosts: true,

	ttl:     20 * zookeeperTick,
	lease:   renewing(3),
	granted: func(asked time.Duration) time.Duration { return min(max(asked, 2*zookeeperTick), 20*zookeeperTick) },
	limits:  "a session lasts 2 to 20 ticks of 2s",

	overrun:    func(ttl time.Duration) time.Duration { return ttl / 3 },
	conditions: zookeeperConditions,

	traits:         Traits{Monotonic: true, CountsFromReply: true, MaxRenewEvery: 10 * time.Second},
	failoverRenews: true,
}

func zookeeperConditions(s *spec.Scenario) []string {
	switch {
	case !timesRenewals(s):
		return nil
	case s.Lease.Margin == 0:
		return []string{"The holder stops when ZooKeeper's client says Expired, 4/3 of the ttl after its last reply. " +
			"To stop at Disconnected, set a margin of a third of the ttl."}
	}
	return []string{"The holder stops a margin early, counted from its last reply. ZooKeeper's client says " +
		"Disconnected at 2/3 of the ttl, and Expired only at 4/3."}
}
