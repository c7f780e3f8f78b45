package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// ResourceRule requires that a resource's own rule is true after every commit.
const ResourceRule Name = "resource-rule"

var resourceRule = Checker{
	Name: string(ResourceRule),
	On:   onCommit(),
	Check: func(f *monitor.Facts, e *history.Event) string {
		r := &f.Setup.Resources[e.Resource]
		switch {
		case r.HasMin && e.Value < r.Min:
			return fmt.Sprintf("%s's write took %s to %d, below its minimum of %d.",
				f.Name(e.Actor), f.Place(e), e.Value, r.Min)
		case r.HasMax && e.Value > r.Max:
			return fmt.Sprintf("%s's write took %s to %d, above its maximum of %d.",
				f.Name(e.Actor), f.Place(e), e.Value, r.Max)
		}
		return ""
	},
}
