package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// BoundedHold requires that no transaction stays open past the scenario's max_hold.
const BoundedHold Name = "bounded-hold"

var boundedHold = Checker{
	Name: string(BoundedHold),
	On:   []history.Kind{history.Ended, history.Settled},
	Check: func(f *monitor.Facts, e *history.Event) string {
		if e.Kind == history.Ended {
			return heldTooLong(f, e.Actor, e)
		}
		for a := range f.Actors {
			why := heldTooLong(f, history.Actor(a), e)
			if why != "" {
				return why
			}
		}
		return ""
	},
}

func heldTooLong(f *monitor.Facts, a history.Actor, e *history.Event) string {
	held := e.At - f.Actors[a].Began
	if !f.Actors[a].InTransaction || f.Setup.MaxHold == 0 || held <= f.Setup.MaxHold {
		return ""
	}
	return fmt.Sprintf("%s kept a transaction open for %s, and the limit is %s.",
		f.Name(a), text.Duration(held), text.Duration(f.Setup.MaxHold))
}
