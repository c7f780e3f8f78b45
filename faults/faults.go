// Package faults holds the things that go wrong, a file each, and the network
// that they act on. It knows nothing of any one protocol: a fault changes a
// message in [Transit], or asks a [Stage] to do something to an actor.
package faults

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
)

// kinds is in the order in which faults are asked about at one site.
var kinds = []*Kind{
	&delay, &reorder, &duplicate, &responseLoss,
	&alias, &clockSkew, &failover, &partition, &crash, &leaseExpiry, &stall,
}

// Kinds lists every fault.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func Kinds() []Kind {
	list := make([]Kind, len(kinds))
	for i, k := range kinds {
		list[i] = *k
	}
	return list
}

// Kind defines a fault. It has OnMessage or OnWorker, not both.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Kind struct {
	Fault history.Fault
	// Sentence is how a story says it. Its blanks are {worker}, {site},
	// {message}, {variant}, and a wait under the word that leads it: {for},
	// {by}, {after}, {and} or the bare {time}.
	Sentence string
	Variants []string
	// Rate is the usual chance that it strikes, each time that it could.
	Rate float64
	// At reports whether it can strike at a site, or on the reply to a request.
	At func(site history.Site, reply bool) bool
	// Sizes gives the distributions of its wait. It is nil if it has no wait.
	Sizes func(Scale) []dist.Dist
	// Needs says what a world lacks for the fault to apply, or "" if nothing.
	Needs func(Features) string

	OnMessage func(t *Transit, a scheduler.Answer)
	OnWorker  func(s Stage, a scheduler.Answer)
}

// Features is what a world has for faults to act on.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Features struct {
	Coordinator, Leases, Aliases bool
	// Senders is how many actors can have a message in flight at once.
	Senders int
}

// Scale holds the lengths of time that matter in a world. A fault's size is
// drawn on each of these scales equally often, since a race can hide on any.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Scale struct {
	Latency, Timeout, Work, TTL time.Duration
}

// spread covers the time of a few messages, of a task, and of a few tasks.
func (s Scale) spread() []dist.Dist {
	task := scheduler.Add(s.Work, times(s.Latency, 8))
	return []dist.Dist{
		dist.Uniform(0, times(s.Latency, 8)),
		dist.Uniform(0, times(task, 2)),
		dist.Uniform(0, times(task, 6)),
	}
}

// outage adds the times that outlast a timeout, and then a lease.
func (s Scale) outage() []dist.Dist {
	sizes := append(s.spread(), dist.Uniform(s.Timeout, times(s.Timeout, 3)))
	if s.TTL > 0 {
		sizes = append(
			sizes,
			dist.Uniform(s.TTL/2, times(s.TTL, 2)),
			dist.Uniform(s.TTL, scheduler.Add(s.TTL, times(s.Work, 3))),
		)
	}
	return sizes
}

func times(d, n time.Duration) time.Duration { return min(d, scheduler.Never/n) * n }

// Stage is the world, as a fault sees it from the worker at whose site it
// strikes. A wait may be [scheduler.Parked].
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Stage interface {
	// Hang keeps the worker where it is, while its timers go on.
	Hang(wait time.Duration)
	// Freeze stops the worker's whole process until wait after its lease has lapsed.
	Freeze(wait time.Duration)
	// Kill erases the worker's process, and starts a new one after wait if restart is set.
	Kill(restart bool, wait time.Duration)
	// Cut breaks some of the worker's links, and repairs them after wait.
	Cut(links Links, wait time.Duration)
	// Jump moves the worker's clock, or the coordinator's, and Drift runs it at
	// another rate for a spell.
	Jump(coordinator bool, by time.Duration)
	Drift(coordinator bool, rate int64, spell time.Duration)
	// Replace puts another coordinator in the place of this one, after an outage.
	Replace(outage time.Duration)
	// Rename makes the worker use the alias with the given index.
	Rename(alias int)
}

// midTask is true wherever a worker can be held once its task is under way.
func midTask(site history.Site, _ bool) bool {
	return site.Boundary() || site == history.BeforeReread || site == history.BeforeRelease || site == history.BeforeCall
}

func atBoundary(site history.Site, _ bool) bool { return site.Boundary() || site == history.BeforeCall }

func anyMessage(site history.Site, _ bool) bool { return site.Request() }

func needsNothing(Features) string { return "" }

func unless(has bool, lack string) string {
	if has {
		return ""
	}
	return lack
}
