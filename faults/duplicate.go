package faults

import (
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// duplicate delivers a copy of a request at any later point.
var duplicate = Kind{
	Fault:    history.Duplicate,
	Sentence: "duplicate {message} {after}",
	Rate:     0.04,
	At:       func(site history.Site, reply bool) bool { return site.Request() && !reply },
	Sizes:    Scale.outage,
	Needs:    needsNothing,
	OnMessage: func(t *Transit, a scheduler.Answer) {
		t.Copied = true
		t.CopyAfter = a.Wait
	},
}
