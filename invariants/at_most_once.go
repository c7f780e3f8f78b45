package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// AtMostOnce requires that one intent takes effect once at each target, and once outside.
const AtMostOnce Name = "at-most-once"

var atMostOnce = Checker{
	Name: string(AtMostOnce),
	On:   onCommit(history.Effect),
	Check: func(f *monitor.Facts, e *history.Event) string {
		in := &f.Intents[e.Intent]
		switch {
		case e.Intent == 0:
		case e.Kind == history.Effect:
			if in.HadEffect {
				return fmt.Sprintf("One of %s's tasks took effect twice at %s.", f.Name(e.Actor), f.Name(e.Peer))
			}
		case e.Flags&history.Compensating == 0 && in.Landed&(1<<e.Target) != 0:
			return fmt.Sprintf("One of %s's tasks wrote %s twice.", f.Name(e.Actor), f.Place(e))
		}
		return ""
	},
}
