package systems

import (
	"time"

	"github.com/fencesim/fencesim/sim/spec"
)

// sqsLimit counts from the receipt of a message, however often its timeout is extended.
const sqsLimit = 12 * time.Hour

var sqs = coordinator{
	System:  System{Name: "sqs", About: "the visibility timeout as a lease that nothing enforces; no token"},
	tokens:  []token{{source: spec.NoToken}},
	noToken: "a receipt handle has no order, and only SQS can read it",

	// Long polling hands a message to a waiting consumer at once, as a queue of claims does.
	ttl:    30 * time.Second,
	maxTTL: sqsLimit,
	lossy:  "a standard queue delivers at least once, so a second consumer can get a message that should be invisible",

	refuses: func(lease spec.Lease) (key, cause string) {
		if lease.TTL%time.Second != 0 {
			return "ttl", "SQS takes a visibility timeout only in whole seconds"
		}
		return "", ""
	},
	conditions: func(s *spec.Scenario) []string {
		if s.Lease.RenewEvery == 0 {
			return nil
		}
		return []string{"SQS ends a receipt after 12h, however often it is extended, and the consumer works on."}
	},

	traits: Traits{NoResend: true, MaxHold: sqsLimit},
}
