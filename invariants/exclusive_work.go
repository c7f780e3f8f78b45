package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// ExclusiveWork requires that two workers are never inside guarded work on one resource. No lease can
// promise this under long pauses, so a scenario must ask for it.
const ExclusiveWork Name = "exclusive-work"

var exclusiveWork = Checker{
	Name: string(ExclusiveWork),
	On:   []history.Kind{history.WorkBegan},
	Check: func(f *monitor.Facts, e *history.Event) string {
		if f.Resources[e.Resource].Working == 0 {
			return ""
		}
		for i := range f.Actors {
			a := &f.Actors[i]
			other := history.Actor(i)
			if a.Working && a.WorkingOn == e.Resource && other != e.Actor {
				return fmt.Sprintf("%s began guarded work on %s while %s was still inside its own.",
					f.Name(e.Actor), f.Setup.Resources[e.Resource].Name, f.Name(other))
			}
		}
		return ""
	},
}
