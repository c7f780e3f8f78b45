package catalogue

import (
	"slices"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/results"
)

func TestASkewThatNoClockFeelsCannotStrike(t *testing.T) {
	const jumps = "shapes: [jump-ahead, jump-back]"
	for _, c := range []struct {
		design, skew string
		felt         bool
	}{
		{"coordinator: {system: etcd}", "who: coordinator, " + jumps, false},
		{"coordinator: {system: zookeeper}", "who: coordinator, " + jumps, false},
		{"coordinator: {system: kubernetes}", jumps, false},
		{"coordinator: {system: dynamodb}", "who: coordinator", false},
		{"lease: {judged_by: claimant}", "who: coordinator", false},
		{"contract: lock", "who: coordinator", false},
		{"coordinator: {system: etcd}", "who: coordinator, shapes: [jump-ahead, fast]", true},
		{"coordinator: {system: etcd}", jumps, true},
		{"coordinator: {system: redis}", "who: coordinator, " + jumps, true},
		{"coordinator: {system: kubernetes}", "who: workers, shapes: [fast]", true},
	} {
		r := search(t, parse(t, c.design+"\nfaults: [{name: clock-skew, "+c.skew+"}]"), 20)
		doubted := slices.ContainsFunc(r.Doubts, func(d results.Doubt) bool { return d.Cause == results.CannotStrike })
		if doubted == c.felt {
			t.Errorf("%s under {%s} is %s: %v", c.design, c.skew, r.Verdict, r.Reasons)
		}
	}
}

func TestADeadlineInAnyStoreCanBeJudgedByAWallClock(t *testing.T) {
	for _, store := range []string{"dynamodb", "etcd"} {
		design := "lease: {judged_by: claimant}\nclient: {clock: wall}\ntarget: {system: " + store + "}\n" +
			"faults: [{name: clock-skew, who: workers, shapes: [jump-ahead]}]\n" + exclusive
		failure(t, search(t, parse(t, design), 500), invariants.ExclusiveWork)
	}
}
