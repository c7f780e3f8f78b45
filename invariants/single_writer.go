package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// SingleWriter requires that two grants on one real resource are never live at once. What
// workers believe does not count. Renewing a grant that has ended counts as making it again.
const SingleWriter Name = "single-writer"

var singleWriter = Checker{
	Name: string(SingleWriter),
	On:   []history.Kind{history.Granted, history.Renewed},
	Check: func(f *monitor.Facts, e *history.Event) string {
		verb := "was granted"
		if e.Kind == history.Renewed {
			if !f.Ended(e.Grant) {
				return ""
			}
			verb = "had its ended grant renewed on"
		}
		for id := f.Resources[e.Resource].Open; id != 0; id = f.Grants[id].Next {
			if !f.Live(id, e.At) {
				continue
			}
			other := &f.Grants[id]
			how := "was still live"
			switch {
			case other.Status == history.Forgotten && other.LostAt == history.ReleaseRequest:
				how = "was still live, though the release of another grant had deleted it"
			case other.Status == history.Forgotten && other.LostAt == history.ClaimRequest:
				how = "was still live, though its key was on too few nodes"
			case other.Status == history.Forgotten:
				how = "was still live, though the coordinator had forgotten it"
			case other.Key != e.Key:
				how = "was still live under the name " + f.Setup.Keys[other.Key]
			}
			return fmt.Sprintf(
				"%s %s %s while %s's grant %s.",
				f.Name(e.Actor),
				verb,
				f.Setup.Keys[e.Key],
				f.Name(other.Actor),
				how,
			)
		}
		return ""
	},
}
