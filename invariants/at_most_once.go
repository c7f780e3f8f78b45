package invariants

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// AtMostOnce requires that one intent takes effect once at each target, and once outside. Where jobs
// are shared, all the tasks on one resource count as one intent.
const AtMostOnce Name = "at-most-once"

var atMostOnce = Checker{
	Name: string(AtMostOnce),
	On:   onCommit(history.Effect),
	Check: func(f *monitor.Facts, e *history.Event) string {
		in := &f.Intents[e.Intent]
		switch {
		case e.Intent == 0:
		case f.Setup.SharedJobs:
			return jobDoneTwice(f, e)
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

func jobDoneTwice(f *monitor.Facts, e *history.Event) string {
	job := f.Setup.Resources[e.Resource].Name
	if e.Kind == history.Effect && f.Resources[e.Resource].HadEffect {
		return fmt.Sprintf("The job %s took effect at %s a second time, through %s.", job, f.Name(e.Peer), f.Name(e.Actor))
	}
	if r := f.Record(e.Resource, e.Target); e.Kind != history.Effect && r.Stamp != 0 {
		return fmt.Sprintf("%s completed the job %s, which %s had already completed.", f.Name(e.Actor), job, f.Name(r.Author))
	}
	return ""
}
