package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// NoStaleApply requires that no write lands under a dead grant. A remote target cannot know that a
// grant is dead until a newer one has visited it, so it answers only for that. Where the target has a fence of its
// own, an old holder may still read and then write, so only a visit after that read counts. Where it keeps its
// owner, as a job's row does, a grant is dead only once a newer one has been made.
const NoStaleApply Name = "no-stale-apply"

var noStaleApply = Checker{
	Name: string(NoStaleApply),
	On:   onCommit(),
	Check: func(f *monitor.Facts, e *history.Event) string {
		if e.Grant == 0 {
			return ""
		}
		var after string
		latest := f.Resources[e.Resource].Latest
		switch {
		case f.Setup.Targets[e.Target].OwnFence:
			visitor := f.VisitorSinceRead(e)
			if visitor <= e.Grant {
				return ""
			}
			after = f.Name(f.Grants[visitor].Actor) + " had been there under a newer grant, since its read"
		case f.Setup.Targets[e.Target].Remote:
			visitor := f.Record(e.Resource, e.Target).Visitor
			if visitor <= e.Grant {
				return ""
			}
			after = f.Name(f.Grants[visitor].Actor) + " had been there under a newer grant"
		case f.Grants[e.Grant].Status == history.Reclaimed && !f.Setup.Targets[e.Target].KeepsOwner:
			after = "its grant had been reclaimed"
			if latest > e.Grant {
				after += " and a newer one made to " + f.Name(f.Grants[latest].Actor)
			}
		case latest > e.Grant:
			after = "a newer grant had been made to " + f.Name(f.Grants[latest].Actor)
		default:
			return ""
		}
		return fmt.Sprintf("%s's write landed on %s after %s.", f.Name(e.Actor), f.Place(e), after)
	},
}
