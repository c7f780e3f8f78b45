package systems

import (
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

const postgresChecked = "PostgreSQL 15.18"

var postgresCoordinator = coordinator{
	System: System{
		Name:           "postgres",
		About:          "a lease row with a counter, or an advisory lock under contract: lock",
		CheckedAgainst: postgresChecked,
	},
	tokens:  []token{{source: "counter"}, {source: spec.NoToken}},
	noToken: "neither a lease row nor an advisory lock counts its holders unless it is given a counter",
	hosts:   true,

	ttl:    30 * time.Second,
	locks:  true,
	sweeps: true,

	traits: Traits{PollEvery: time.Second, NoResend: true},
	lock:   &Traits{EndsWithConnection: true},

	conditions: postgresConditions,
}

func postgresConditions(s *spec.Scenario) (conditions []string) {
	if s.Coordinator.Failover == spec.Durable {
		conditions = append(conditions, "A failover of PostgreSQL keeps every row only with synchronous replication, "+
			"which is not its default. Otherwise set coordinator.failover: lossy.")
	}
	if s.Contract == spec.Leased {
		return append(conditions, "The model times a lease with clock_timestamp(). With now(), a takeover that has "+
			"waited for the row can get a lease that has already expired.")
	}
	conditions = append(conditions, "The model frees a dead holder's advisory lock at once. If its host dies, "+
		"PostgreSQL's default keepalives keep the lock for over two hours.")
	if s.Lease.Owner == spec.OwnerTask {
		conditions = append(conditions, "The model gives each lock a connection of its own, closed after the unlock. "+
			"Advisory locks on one connection stack (lease.owner: process).")
	}
	return conditions
}

var postgresTarget = target{
	System: System{
		Name:           "postgres",
		About:          "a conditional UPDATE, under Read Committed or Serializable",
		CheckedAgainst: postgresChecked,
	},
	hosts:      true,
	isolations: spec.Serializable.Values(),
	sql:        true,
	refused:    "UPDATE 0",
	codes:      map[fence.Refusal]string{fence.SerializationFailure: "SQLSTATE 40001"},
}
