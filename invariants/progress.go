package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// Progress requires that once the faults have healed, every living worker's task ends.
const Progress Name = "progress"

var progress = Checker{
	Name: string(Progress),
	On:   []history.Kind{history.Settled},
	Check: func(f *monitor.Facts, _ *history.Event) string {
		for i := range f.Intents {
			in := &f.Intents[i]
			if !stuck(f, in) {
				continue
			}
			why := fmt.Sprintf("Every fault had healed, and %s's task on %s still never ended",
				f.Name(in.Actor), f.Setup.Resources[in.Resource].Name)
			open := f.Resources[in.Resource].Open
			if open != 0 {
				return why + ": the grant made to " + f.Name(f.Grants[open].Actor) + " was never given up."
			}
			return why + "."
		}
		return ""
	},
}

func stuck(f *monitor.Facts, in *monitor.Intent) bool {
	return in.Assigned && !in.Finished && !f.Actors[in.Actor].Dead
}
