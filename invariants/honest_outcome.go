package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// HonestOutcome requires that what a task shows, and the reason that a refusal gives, agree with what
// the target did. "Unknown" is always honest.
const HonestOutcome Name = "honest-outcome"

var honestOutcome = Checker{
	Name: string(HonestOutcome),
	On:   onCommit(history.Finished, history.Refused),
	Check: func(f *monitor.Facts, e *history.Event) string {
		in := &f.Intents[e.Intent]
		switch e.Kind {
		case history.Finished:
			return dishonestEnd(f, e, in)
		case history.Refused:
			return dishonestRefusal(f, e)
		}
		if in.Finished && denies(in.Outcome) && e.Flags&history.Compensating == 0 {
			return fmt.Sprintf("%s's task had shown %s, and then its write landed on %s.",
				f.Name(e.Actor), in.Outcome, f.Place(e))
		}
		return ""
	},
}

// denies reports whether an outcome promises that the write is not in effect.
func denies(o history.Outcome) bool {
	return o != history.OutcomeCommitted && o != history.OutcomeUnknown && o != history.OutcomeWaiting
}

func dishonestEnd(f *monitor.Facts, e *history.Event, in *monitor.Intent) string {
	var but string
	switch {
	case e.Outcome == history.OutcomeCommitted && in.InEffect != f.Whole(e.Actor):
		but = "its write had not landed"
	case denies(e.Outcome) && in.InEffect != 0:
		but = "its write had landed"
	case e.Outcome == history.OutcomeConflict && in.Told.Stale():
		but = "it had been refused as a stale owner"
	case e.Outcome == history.OutcomeWaiting:
		but = "it had ended"
	default:
		return ""
	}
	return fmt.Sprintf("%s's task on %s showed %s, but %s.",
		f.Name(e.Actor), f.Setup.Resources[e.Resource].Name, e.Outcome, but)
}

func dishonestRefusal(f *monitor.Facts, e *history.Event) string {
	var but string
	g := &f.Grants[e.Grant]
	switch {
	case e.Refusal&fence.VersionConflict != 0 && e.Flags&history.HasExpected != 0 && e.Expected == e.Version:
		but = "the version was the one that it expected"
	case e.Refusal&fence.StaleToken != 0 && e.Token >= f.Record(e.Resource, e.Target).Seen:
		but = "no higher token had been accepted"
	case e.Refusal&fence.StaleReadGeneration != 0 && e.Grant != 0 && g.Status == history.Granted && g.Token == e.Token:
		but = "its grant was live"
	default:
		return ""
	}
	return fmt.Sprintf("%s's %s of %s was refused with %s, but %s.", f.Name(e.Actor), e.Site, f.Place(e), e.Refusal, but)
}
