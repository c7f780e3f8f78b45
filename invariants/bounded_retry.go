package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// BoundedRetry requires that a refused worker reads again before it commits again, and stays within
// its budget. A restarted worker starts a new budget, having no memory.
const BoundedRetry Name = "bounded-retry"

var boundedRetry = Checker{
	Name:       string(BoundedRetry),
	OnEntering: []history.State{history.Proposed, history.Committing},
	Check: func(f *monitor.Facts, e *history.Event) string {
		in := &f.Intents[e.Intent]
		budget := int32(f.Setup.RetryBudget)
		switch {
		case e.State == history.Committing && in.Unread&(1<<e.Target) != 0:
			return fmt.Sprintf("%s was refused, and committed to %s again without reading it again.",
				f.Name(e.Actor), f.Place(e))
		case budget == 0:
		case e.State == history.Proposed && in.Attempts >= budget,
			e.State == history.Committing && in.Refusals >= budget && f.Setup.Actors[e.Actor].Steps <= 1:
			return fmt.Sprintf("%s went past its budget of %s.", f.Name(e.Actor), text.Count(budget, "attempt"))
		}
		return ""
	},
}
