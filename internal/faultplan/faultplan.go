// Package faultplan turns a fault, and a user's settings for it, into the kernel's terms.
package faultplan

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// DefaultBudget is how often a fault may strike in a small run. A finite budget is what lets every run heal.
const DefaultBudget = 4

// Settings finds a fault's entry in a list. It is the zero value if there is none.
func Settings(list []spec.Fault, f history.Fault) spec.Fault {
	if i := slices.IndexFunc(list, func(entry spec.Fault) bool { return entry.Name == f }); i >= 0 {
		return list[i]
	}
	return spec.Fault{}
}

// Typical is the length that nine in ten draws stay under, which is what faults are sized by.
func Typical(d *dist.Dist) time.Duration { return d.At(story.NinthDecile) }

// canOutlastLease lists the faults that an aimed run may stretch past a takeover, unless the user has sized them.
var canOutlastLease = []history.Fault{
	history.Delay, history.Duplicate, history.ClockSkew, history.Failover, history.Partition, history.Stall,
}

// Fault says how a fault is dealt. An aimed run may stretch it to twice longestWait, which is the longest that anyone
// waits for anything, such as for a lease to pass to another holder.
func Fault(k *faults.Kind, settings spec.Fault, scale faults.Scale, longestWait time.Duration) kernel.Fault {
	f := kernel.Fault{
		Question:   scheduler.Question{Form: scheduler.Strike, Lever: uint8(k.Fault), Variants: k.Variants},
		Budget:     DefaultBudget,
		Operations: settings.Calls,
	}
	if settings.Budget != nil {
		f.Budget = int32(min(*settings.Budget, math.MaxInt32))
	}
	switch {
	case settings.Size != nil:
		f.Question.Waits = []dist.Dist{*settings.Size}
	case k.Sizes != nil:
		f.Question.Waits = k.Sizes(scale)
		if slices.Contains(canOutlastLease, k.Fault) {
			f.Question.Longest = scheduler.Add(longestWait, longestWait)
		}
	}
	return f
}

// Lever is how a seed pulls a fault: with the given chance at each opening, unless the user has set a rate.
func Lever(f history.Fault, settings spec.Fault, openings int, chance uint64) scheduler.Lever {
	lever := scheduler.Lever{ID: uint8(f), Openings: openings, Chance: chance}
	if settings.Rate != nil {
		lever.Chance = scheduler.Chance(*settings.Rate)
		lever.Fixed = true
	}
	return lever
}

// onlyTakeTime lists the faults that do nothing but last for their size.
var onlyTakeTime = []history.Fault{history.Delay, history.Reorder, history.ClockSkew, history.Stall}

// SizedToNothing reports whether a user's size leaves a fault with nothing to do.
func SizedToNothing(settings spec.Fault) bool {
	return settings.Size != nil && settings.Size.At(math.MaxUint64) == 0 && slices.Contains(onlyTakeTime, settings.Name)
}

// Cut is a partition of a process. The server plays the coordinator of the fault's links, and all others the target.
func Cut(process, server kernel.NodeID, links faults.Links) kernel.Cut {
	directions := func(to, from faults.Links) (set kernel.Directions) {
		if links&to != 0 {
			set |= kernel.Outbound
		}
		if links&from != 0 {
			set |= kernel.Inbound
		}
		return set
	}
	return kernel.Cut{
		Process:  process,
		Server:   server,
		ToServer: directions(faults.ToCoordinator, faults.FromCoordinator),
		ToOthers: directions(faults.ToTarget, faults.FromTarget),
	}
}

// Direction is that of a request, or of its reply.
func Direction(reply bool) kernel.Directions {
	if reply {
		return kernel.Inbound
	}
	return kernel.Outbound
}
