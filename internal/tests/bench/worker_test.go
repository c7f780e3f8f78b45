package bench

import (
	"testing"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// straightLine does what the floor's workers do, as a user would write it.
func straightLine(t *sim.Task) history.Outcome {
	t.Claim()
	defer t.Release()
	read := t.Read()
	t.Work()
	if !t.Commit(read.Value + 1).OK() {
		return history.OutcomeStaleOwner
	}
	return history.OutcomeCommitted
}

func BenchmarkOwnWorker(b *testing.B) { againstFloor(b, workload(), sim.Parts{Worker: straightLine}) }
