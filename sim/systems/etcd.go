package systems

import (
	"time"

	"github.com/fencesim/fencesim/sim/spec"
)

const etcdChecked = "etcd 3.4.23"

var etcdCoordinator = coordinator{
	System: System{
		Name:           "etcd",
		About:          "a lock key on a lease; the token is its create_revision",
		CheckedAgainst: etcdChecked,
	},
	tokens: []token{{source: "create-revision"}},
	hosts:  true,

	ttl:   time.Minute,
	lease: renewing(3),
	granted: func(asked time.Duration) time.Duration {
		whole := asked.Truncate(time.Second)
		if whole < asked {
			whole += time.Second
		}
		return max(whole, 2*time.Second)
	},
	limits: "a lease is whole seconds, and at least 2s",
	maxTTL: 9_000_000_000 * time.Second,

	// The client looks at its deadlines once a second.
	overrun:    func(time.Duration) time.Duration { return time.Second },
	conditions: etcdConditions,

	traits:         Traits{Monotonic: true, CountsFromReply: true},
	leaseFromClaim: true,
	failoverRenews: true,
	failoverGrace:  time.Second, // the election timeout
}

func etcdConditions(s *spec.Scenario) (conditions []string) {
	if s.Lease.Owner == spec.OwnerTask {
		conditions = append(conditions, "The model gives each lock a Session of its own, closed after Unlock. "+
			"Two Mutexes on one Session both lock (lease.owner: process), "+
			"and after a failed Unlock an open Session keeps the lock.")
	}
	switch {
	case !timesRenewals(s):
	case s.Lease.Margin == 0:
		conditions = append(conditions, "The holder stops at Session.Done(), which comes up to 1s after a ttl has "+
			"passed since the last reply.")
	default:
		conditions = append(conditions, "A margin needs a timer of your own, counted from each keep-alive's reply: "+
			"Session.Done() comes up to 1s after the whole ttl.")
	}
	return conditions
}

var etcdTarget = target{
	System: System{
		Name:           "etcd",
		About:          "a transaction that compares revisions or a stored token",
		CheckedAgainst: etcdChecked,
	},
	hosts:                true,
	optionalPrecondition: true,
	isolations:           []spec.Isolation{spec.Serializable},
	refused:              "succeeded: false",
	conditions: func(_ *spec.Scenario, t *spec.Target) []string {
		if !t.Has(spec.CheckHighestToken) {
			return nil
		}
		return []string{
			"etcd compares a stored token as bytes, so pad it to a fixed width, or a stale 9 passes against 10.",
		}
	},
}
