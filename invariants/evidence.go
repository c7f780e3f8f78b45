package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// Evidence requires that every accepted write can be traced to its intent, version, token, release and
// result, where its contract has them.
const Evidence Name = "evidence"

var evidence = Checker{
	Name: string(Evidence),
	On:   onCommit(),
	Check: func(f *monitor.Facts, e *history.Event) string {
		var lack string
		who := &f.Setup.Actors[e.Actor]
		switch {
		case e.Intent == 0:
			lack = "no intent"
		case who.Versions && e.Flags&history.HasExpected == 0:
			lack = "no expected version"
		case who.Tokens && e.Token == 0:
			lack = "no token"
		case who.Tokens && e.Grant != 0 && e.Token != f.Grants[e.Grant].Token && !f.Setup.Targets[e.Target].OwnFence:
			lack = fmt.Sprintf("token %d, which is not its grant's", e.Token)
		case who.Release == "":
			lack = "no release"
		case e.Version == 0:
			lack = "no resulting version"
		default:
			return ""
		}
		return fmt.Sprintf("%s's write to %s was accepted with %s.", f.Name(e.Actor), f.Place(e), lack)
	},
}
