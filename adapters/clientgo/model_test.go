package clientgo_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

const model = `
version: 2
workers: 2
tasks: 1
coordinator: {system: kubernetes}
lease: {ttl: %s, margin: %s, renew_every: %s}
work: {duration: %s}
network: {latency: "uniform(1ms, 20ms)"}
faults: [{name: partition, budget: 1}]
invariants: {also: [exclusive-work]}
`

// The model of "system: kubernetes" and the real elector must agree on which settings a partition gives two leaders.
func TestTheModelAgreesWithClientGo(t *testing.T) {
	const s = time.Second
	verdicts := map[bool]int{}
	for _, set := range []timings{
		{15 * s, 10 * s, 2 * s}, {15 * s, 8 * s, 5 * s}, {15 * s, 12 * s, 2 * s}, {30 * s, 20 * s, 5 * s},
		{15 * s, 14 * s, 2 * s}, {15 * s, 12 * s, 5 * s}, {10 * s, 9 * s, 4 * s}, {30 * s, 28 * s, 10 * s},
	} {
		design := simtest.Scenario(t, fmt.Sprintf(model, set.lease, set.lease-set.deadline, set.retry, 4*set.lease))
		modelled, err := sim.Run(t.Context(), design, sim.Options{NoRemedies: true})
		if err != nil {
			t.Fatal(err)
		}
		overlaps := slices.ContainsFunc(
			modelled.Broken,
			func(f sim.Failure) bool { return f.Invariant == invariants.ExclusiveWork },
		)

		config := bubble.Config{TTL: set.lease, Timeout: set.deadline, Runs: 1500, Faults: bubble.Faults(history.Partition)}
		config.Faults[0].Budget = new(1)
		elected := bubble.Search(t, config, electionWith(set, false))
		if elected.Broke(invariants.ExclusiveWork) != overlaps {
			t.Errorf("with %v the model has two leaders: %t; but client-go gives\n%s", set, overlaps, elected)
		}
		verdicts[overlaps]++
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("every setting gave one verdict: %v", verdicts)
	}
}
