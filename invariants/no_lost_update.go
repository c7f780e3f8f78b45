package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// NoLostUpdate requires that a write never replaces another intent's write that its author had not
// read, and an accepted write never disappears. It compares the writes themselves, not version
// numbers, which an empty write also raises.
const NoLostUpdate Name = "no-lost-update"

var noLostUpdate = Checker{
	Name: string(NoLostUpdate),
	On:   []history.Kind{history.Wrote, history.Read},
	Check: func(f *monitor.Facts, e *history.Event) string {
		r := f.Record(e.Resource, e.Target)
		switch {
		case r.Stamp == 0:
		case e.Kind == history.Wrote && e.Basis != r.Stamp && e.Intent != r.Intent:
			if r.Author == e.Actor {
				return fmt.Sprintf("%s's write to %s replaced the write of another of its tasks, which it had not read.",
					f.Name(e.Actor), f.Place(e))
			}
			return fmt.Sprintf("%s's write to %s replaced a write by %s that it had not read.",
				f.Name(e.Actor), f.Place(e), f.Name(r.Author))
		case e.Kind == history.Read && (e.Stamp != r.Stamp || e.Value != r.Value) && !f.Setup.Targets[e.Target].Replicated:
			return fmt.Sprintf("%s's accepted write to %s had disappeared when %s read it.",
				f.Name(r.Author), f.Place(e), f.Name(e.Actor))
		}
		return ""
	},
}
