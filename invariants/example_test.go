package invariants_test

import (
	"fmt"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

func ExampleCheck() {
	h := &history.History{
		Setup: history.Setup{
			Actors:    []history.ActorInfo{{Name: "A"}, {Name: "B"}},
			Resources: []history.ResourceInfo{{Name: "orders/4412"}},
			Targets:   []history.TargetInfo{{Name: "db"}},
		},
		Events: []history.Event{
			{Kind: history.Wrote, Actor: 1, Token: 34},
			{Kind: history.Wrote, Actor: 0, Token: 33},
		},
	}
	for _, v := range invariants.Check(h, []invariants.Name{invariants.TokenOrder}) {
		fmt.Println(v.Why)
	}
	// Output: A wrote orders/4412 with token 33 after token 34 had been accepted there.
}

// A checker says which events can break its invariant.
func ExampleCheckers() {
	for _, checker := range invariants.Checkers([]invariants.Name{invariants.SingleWriter, invariants.NoLostUpdate}) {
		fmt.Printf("%s %v\n", checker.Name, checker.On)
	}
	// Output:
	// single-writer [granted renewed]
	// no-lost-update [wrote read]
}
