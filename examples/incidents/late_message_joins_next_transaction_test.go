package incidents

import (
	"testing"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// Apache Kafka KIP-890. A producer keeps one epoch for all its transactions, so
// the broker takes a late request from one for a part of the next.
func TestLateMessageJoinsNextTransaction(t *testing.T) {
	const delays = `
version: 1
workers: 1
tasks: 3
faults: [{name: delay, size: "uniform(5s, 15s)", rate: 0.15}]
`
	t.Run("broken", breaks(delays, broker{}.design, race{
		"aborted-stays-aborted": {
			"produce",
			"is delayed",
			"aborting transaction",
			"a write of transaction",
			"commits with",
		},
		"ends-only-its-own":      {"is delayed", "ends transaction"},
		"no-hanging-transaction": {"produce", "is delayed", "aborting transaction", "a write of transaction"},
	}))
	t.Run("fixed", holds(delays, broker{bumpsEpoch: true}.design))
}

type broker struct{ bumpsEpoch bool }

func (b broker) design(w *sim.World) {
	staysAborted, endsOwn := w.Invariant("aborted-stays-aborted"), w.Invariant("ends-only-its-own")
	noneHangs := w.Invariant("no-hanging-transaction")
	kafka := w.Service("broker", history.Target)
	var (
		epoch int
		// open has the number of the transaction that sent each undecided write.
		// Only the invariants look at those numbers: the real broker has none.
		open    []int
		aborted = map[int]bool{}
	)
	w.Finally(func() { noneHangs.Require(len(open) == 0, "a transaction is left open for ever, and blocks readers") })

	var producerEpoch, transactions int
	w.Worker(func(t *sim.Task) history.Outcome {
		transactions++
		txn, sent := transactions, producerEpoch
		commit, _ := sim.Call(t, kafka, "produce", func(s *sim.Server) bool {
			if sent != epoch {
				return false
			}
			s.Note("appended a write of transaction %d", txn)
			open = append(open, txn)
			return true
		})
		t.Work()
		if aborted[txn] = !commit; !commit {
			t.Note("aborting transaction %d", txn)
		}

		for answered := false; !answered; {
			producerEpoch, answered = sim.Call(t, kafka, "end", func(*sim.Server) int {
				if sent != epoch {
					return epoch
				}
				for _, from := range open {
					endsOwn.Require(from <= txn, "a late request of transaction %d ends transaction %d", txn, from)
					staysAborted.Require(
						!commit || !aborted[from] || from > txn,
						"the aborted write of transaction %d commits with transaction %d",
						from,
						txn,
					)
				}
				if open = nil; b.bumpsEpoch {
					epoch++
				}
				return epoch
			})
		}
		return history.OutcomeSkipped
	})
}
