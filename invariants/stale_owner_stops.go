package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// StaleOwnerStops requires that a worker that has been told that its grant is dead commits nothing
// more under it, and brings its task to an end.
const StaleOwnerStops Name = "stale-owner-stops"

var staleOwnerStops = Checker{
	Name:       string(StaleOwnerStops),
	On:         []history.Kind{history.Settled},
	OnEntering: []history.State{history.Committing},
	Check: func(f *monitor.Facts, e *history.Event) string {
		if e.Kind == history.Entered {
			if e.Grant != 0 && f.Intents[e.Intent].StaleGrant == e.Grant {
				return fmt.Sprintf("%s was told that it is stale, and committed to %s again under the same grant.",
					f.Name(e.Actor), f.Place(e))
			}
			return ""
		}
		for i := range f.Intents {
			in := &f.Intents[i]
			if in.StaleGrant != 0 && stuck(f, in) {
				return fmt.Sprintf("%s was told that it is stale, and neither ended its task nor reconciled it.",
					f.Name(in.Actor))
			}
		}
		return ""
	},
}
