package scenarios

import (
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/spec"
)

// promised lists the invariants that promises can turn on.
var promised = []invariants.Name{
	spec.HonestLock, spec.NoSilentGap, spec.NoNeedlessLoss, spec.NoOrphanGrant,
	spec.BoundedOverlap, spec.BoundedVacancy, spec.BoundedIdle, spec.BoundedPolling,
}

var promises = section(
	key("honest_lock", func(x *spec.Promises) *bool { return &x.HonestLock }, onOff,
		"`honest-lock`: a holder is told that it holds, has renewed or has lost a lock only if that is so."),
	key("no_silent_gap", func(x *spec.Promises) *bool { return &x.NoSilentGap }, onOff,
		"`no-silent-gap`: a holder hears of it when its grant has ended."),
	key("no_needless_loss", func(x *spec.Promises) *bool { return &x.NoNeedlessLoss }, onOff,
		"`no-needless-loss`: a holder keeps its lock for as long as it wants it, unless a fault is in the way."),
	key("max_orphan", func(x *spec.Promises) **time.Duration { return &x.MaxOrphan }, optional(duration),
		"`no-orphan-grant`: how long a grant may last that its holder does not believe in."),
	key("max_overlap", func(x *spec.Promises) **time.Duration { return &x.MaxOverlap }, optional(duration),
		"`bounded-overlap`: how long two running workers may both believe that they hold one lock."),
	key("max_vacancy", func(x *spec.Promises) **time.Duration { return &x.MaxVacancy }, optional(duration),
		"`bounded-vacancy`: how long a lock that is wanted may be without a holder."),
	key("max_idle", func(x *spec.Promises) **time.Duration { return &x.MaxIdle }, optional(duration),
		"`bounded-idle`: how long the workers may go without getting any work done."),
	key("max_waiter_requests", func(x *spec.Promises) **int { return &x.MaxWaiterRequests }, optional(count),
		"`bounded-polling`: how many requests a worker that holds nothing may send in one second."),
)

var says = section(
	key("holds", func(x *spec.Says) *[]string { return &x.Holds }, oneOrMore(label),
		"It has been told that it holds a lock. What the last `*` matches names the lock."),
	key("renewed", func(x *spec.Says) *[]string { return &x.Renewed }, oneOrMore(label),
		"It has been told that the lock is renewed."),
	key("lost", func(x *spec.Says) *[]string { return &x.Lost }, oneOrMore(label),
		"It has been told that the lock is lost."),
	key("done", func(x *spec.Says) *[]string { return &x.Done }, oneOrMore(label),
		"It has finished its work, and no longer relies on the lock."),
)
