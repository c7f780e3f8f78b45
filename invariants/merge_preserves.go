package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// MergePreserves requires that a merge keeps every accepted change. Each field of a merged value holds
// the stamp of the proposal that last changed it, so a proposal may put its own stamp in a field, and
// only over a change that its author had read.
const MergePreserves Name = "merge-preserves"

var mergePreserves = Checker{
	Name: string(MergePreserves),
	On:   []history.Kind{history.Merged},
	Check: func(f *monitor.Facts, e *history.Event) string {
		for field := range history.Fields {
			before := history.Field(f.Record(e.Resource, e.Target).Value, field)
			after := history.Field(e.Value, field)
			if before != after && (after != e.Stamp || before > e.Basis) {
				return fmt.Sprintf(
					"Merging %s's proposal into %s dropped an accepted change to field %d, with no manual merge.",
					f.Name(e.Actor),
					f.Place(e),
					field+1,
				)
			}
		}
		return ""
	},
}
