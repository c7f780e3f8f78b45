package faults

import (
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
)

// failover replaces the coordinator, which answers nothing meanwhile. What the
// new one remembers is the design's affair.
var failover = Kind{
	Fault:    history.Failover,
	Sentence: "with {worker} {site}, the coordinator fails over and is away for {time}",
	Rate:     0.015,
	At:       atBoundary,
	Sizes: func(s Scale) []dist.Dist {
		return []dist.Dist{dist.Constant(0), dist.Uniform(0, times(s.Latency, 4)), dist.Uniform(0, times(s.Timeout, 2))}
	},
	Needs:    func(f Features) string { return unless(f.Coordinator, "a contract with a coordinator") },
	OnWorker: func(s Stage, a scheduler.Answer) { s.Replace(a.Wait) },
}
