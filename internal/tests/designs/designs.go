// Package designs draws valid scenarios from every key, for property tests. The
// same seed gives the same design until the tables of edits change.
package designs

import (
	"math/rand/v2"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// Safe varies a contract's default design in ways that must keep it safe. It has every
// fault, so under contract: lock a crash still stops progress.
func Safe(seed uint64) spec.Scenario {
	d := newDraft(seed)
	d.apply(safeEdits, 2)
	d.apply(safeTimedEdits, 2)
	return d.Scenario
}

// Any draws from every key of version 1, and may or may not be safe. Half of the designs have
// every fault, and the others up to two, each with a budget of one.
func Any(seed uint64) spec.Scenario {
	d := newDraft(seed)
	d.apply(systemEdits, 4)
	d.apply(safeEdits, 4)
	d.apply(safeTimedEdits, 6)
	d.apply(riskyEdits, 6)
	d.apply(riskyTimedEdits, 6)
	if d.oneIn(2) {
		d.listFaults()
	}
	return d.Scenario
}

// Small draws from every key too, and has two workers of one task each and up to two
// faults. An exhaustive search can cover most of these designs, in a moment.
func Small(seed uint64) spec.Scenario {
	d := newDraft(seed)
	d.Workers = 2
	d.Tasks = 1
	d.Retry.Attempts = min(d.Retry.Attempts, 2)
	d.apply(systemEdits, 16)
	d.apply(safeEdits, 5)
	d.apply(safeTimedEdits, 60)
	d.apply(riskyEdits, 6)
	d.apply(riskyTimedEdits, 60)
	d.listFaults()
	return d.Scenario
}

// File is a design as a scenario file, for the message of a test that fails.
func File(s spec.Scenario) string {
	file, err := scenarios.Marshal(s)
	if err != nil {
		return err.Error()
	}
	return string(file)
}

// draft is a scenario that is being drawn.
type draft struct {
	spec.Scenario
	random *rand.Rand
}

// edit changes one decision of a design. It need not leave the design valid.
type edit func(d *draft)

func newDraft(seed uint64) *draft {
	d := &draft{random: rand.New(rand.NewPCG(seed, 0))}
	contract := spec.Leased
	if d.oneIn(2) {
		contract = oneOf(d, contract.Values()...)
	}
	d.Scenario = spec.Default(contract, oneOf(d, spec.Colocated, spec.Remote))
	d.Workers = oneOf(d, 1, 2, 2, 3)
	d.Tasks = oneOf(d, 1, 2, 3)
	d.Retry.Attempts = oneOf(d, 1, 3, 5)
	return d
}

// apply tries each edit with a chance of one in n.
func (d *draft) apply(edits []edit, n int) {
	for _, change := range edits {
		if d.oneIn(n) {
			d.try(change)
		}
	}
}

// try keeps an edit only if it leaves the design valid.
func (d *draft) try(change edit) {
	before := d.Clone()
	change(d)
	if systems.Validate(&d.Scenario) != nil {
		d.Scenario = before
	}
}

func (d *draft) oneIn(n int) bool { return d.random.IntN(n) == 0 }

func oneOf[T any](d *draft, values ...T) T { return values[d.random.IntN(len(values))] }

// target is one of the design's targets.
func (d *draft) target() *spec.Target { return &d.Targets[d.random.IntN(len(d.Targets))] }
