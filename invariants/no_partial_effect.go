package invariants

import (
	"cmp"
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// NoPartialEffect requires that a refused commit changes nothing, inside or outside the target, and a
// half-done workflow is on record as half done.
const NoPartialEffect Name = "no-partial-effect"

var noPartialEffect = Checker{
	Name: string(NoPartialEffect),
	On:   []history.Kind{history.Refused, history.Finished, history.Settled},
	Check: func(f *monitor.Facts, e *history.Event) string {
		switch e.Kind {
		case history.Refused:
			r := f.Record(e.Resource, e.Target)
			if (e.Version != r.Version || e.Value != r.Value || e.Stamp != r.Stamp) &&
				!f.Setup.Targets[e.Target].Replicated {
				return fmt.Sprintf("%s's %s was refused, yet it changed %s.", f.Name(e.Actor), e.Site, f.Place(e))
			}
		case history.Finished:
			return unrecordedHalf(f, &f.Intents[e.Intent])
		case history.Settled:
			for i := 1; i < len(f.Intents); i++ {
				why := cmp.Or(unrecordedHalf(f, &f.Intents[i]), unmatchedEffect(f, &f.Intents[i]))
				if why != "" {
					return why
				}
			}
		}
		return ""
	},
}

func unrecordedHalf(f *monitor.Facts, in *monitor.Intent) string {
	if in.InEffect == 0 || in.InEffect == f.Whole(in.Actor) || in.LedgerOpen {
		return ""
	}
	return fmt.Sprintf("%s's workflow on %s reached only some of its targets, and nothing records it as half done.",
		f.Name(in.Actor), f.Setup.Resources[in.Resource].Name)
}

func unmatchedEffect(f *monitor.Facts, in *monitor.Intent) string {
	switch {
	case f.Setup.SharedJobs: // a job that is not done is on record as such, for any worker to take
		if in.InEffect != 0 && !f.Resources[in.Resource].HadEffect && f.Setup.Actors[in.Actor].Effects {
			return fmt.Sprintf("%s marked the job %s done, but its outside effect never happened.",
				f.Name(in.Actor), f.Setup.Resources[in.Resource].Name)
		}
	case in.HadEffect && in.InEffect == 0:
		return fmt.Sprintf("%s's task had its outside effect, but its commit to %s never landed.",
			f.Name(in.Actor), f.Setup.Resources[in.Resource].Name)
	case !in.HadEffect && in.InEffect == f.Whole(in.Actor) && f.Setup.Actors[in.Actor].Effects:
		return fmt.Sprintf("%s's commit to %s landed, but its outside effect never happened.",
			f.Name(in.Actor), f.Setup.Resources[in.Resource].Name)
	}
	return ""
}
