package systems

import (
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

var dynamodbCoordinator = coordinator{
	System:        System{Name: "dynamodb", About: "the lock client, which waits out a lease on its own clock; no token"},
	tokens:        []token{{source: spec.NoToken}},
	noToken:       "the lock client's record version is a UUID, which has no order",
	comparesOwner: true,
	hosts:         true,

	ttl:   20 * time.Second,
	lease: renewing(4),

	refuses: func(lease spec.Lease) (key, cause string) {
		if lease.RenewEvery > lease.TTL/2 {
			return "renew_every", "the DynamoDB lock client refuses a heartbeat period of over half the lease"
		}
		return "", ""
	},
	conditions: func(s *spec.Scenario) []string {
		if !anyTargetHas(s, spec.CheckGeneration) {
			return nil
		}
		return []string{"The owner's name that a write checks must be new for each acquisition. " +
			"The lock client has one ownerName for life, so make a new client each time."}
	},

	traits: Traits{PollEvery: time.Second, ChallengerTimes: true, Monotonic: true, NoResend: true},
}

const transactionCanceled = "TransactionCanceledException"

var dynamodbTarget = target{
	System: System{
		Name:  "dynamodb",
		About: "conditional writes, transactions, and global tables as replicas",
	},
	hosts:                true,
	optionalPrecondition: true,
	isolations:           []spec.Isolation{spec.Serializable},
	replicas:             true,
	refused:              "ConditionalCheckFailedException",
	codes: map[fence.Refusal]string{
		// Only a transaction can put a condition on another item, such as the lock's.
		fence.StaleReadGeneration:  transactionCanceled,
		fence.SerializationFailure: transactionCanceled,
	},
	cancelled:  transactionCanceled,
	conditions: dynamodbConditions,
}

func dynamodbConditions(s *spec.Scenario, t *spec.Target) []string {
	conditions := []string{"Every read of DynamoDB must set ConsistentRead: by default GetItem can return an old item."}
	if inTransaction(s, t) && t.Replicas == 1 {
		conditions = append(conditions, "Each write is a transaction, so the table must be in one Region: "+
			"strongly consistent global tables have no transactions.")
	}
	return conditions
}
