package model

import (
	"slices"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// An exhaustive search has no lease timers and no heartbeats. The moves in this
// file stand for them.

// lapseCause is what lets a lease lapse.
type lapseCause uint8

const (
	cannotLapse lapseCause = iota
	// lapsesByItself: its holder has died, or is in a slow call.
	lapsesByItself
	// lapsesInPause: the hold that its holder is in stands for a lease-expiry.
	lapsesInPause
	// lapsesByTiming: the bounds allow it, and the path does not say which waits add up to it.
	lapsesByTiming
)

func (x *Explorer) lapseCause(key fence.Key) lapseCause {
	k := &x.w.keys[key]
	// Where a rival can take a key at any point, a lapse adds nothing.
	if !k.held || k.grant.TTL == fence.Forever || x.bounds.keysVanish {
		return cannotLapse
	}
	p := &x.w.workers[k.holder]
	if !p.holding || p.grant.ID != k.grant.ID {
		return lapsesByItself
	}
	if held := x.holdOf(p); held != nil {
		site := history.Site(held.At.Site)
		if site == history.InWork && x.bounds.lapseInWork {
			return lapsesByItself
		}
		if x.canStrike(history.LeaseExpiry, site, false) {
			return lapsesInPause
		}
	}
	// A slow call can also leave too little of the lease for the writes that follow it.
	if x.bounds.lapseAnywhere || x.bounds.lapseInWork && p.prepared {
		return lapsesByTiming
	}
	return cannotLapse
}

// holdOf is the parked event that will wake a worker, or nil if it waits for something else.
func (x *Explorer) holdOf(p *worker) *kernel.ParkedEvent {
	i := slices.IndexFunc(
		x.w.Parked,
		func(e kernel.ParkedEvent) bool { return e.Event.Kind == evWake && e.At.Actor == int32(p.id) },
	)
	if i < 0 {
		return nil
	}
	return &x.w.Parked[i]
}

func (x *Explorer) lapse(key fence.Key) {
	w := x.w
	switch x.lapseCause(key) {
	case lapsesInPause:
		x.pause(&w.workers[w.keys[key].holder])
	case lapsesByTiming:
		x.leaveUntold()
	}
	if w.plan.traits.ChallengerTimes {
		x.takeOver(key)
		return
	}
	w.At(w.reclaimTime(key), scheduler.Event{Kind: evLeaseTimer, Arg: uint32(key)})
}

// pause turns the hold that a worker is in into a lease-expiry.
func (x *Explorer) pause(p *worker) {
	w := x.w
	held := x.holdOf(p)
	if x.bounds.budget[history.LeaseExpiry] != unlimited { // a count would only tell equal states apart
		w.Struck[history.LeaseExpiry]++
	}
	w.recordStrike(w.event(history.Struck, p), history.LeaseExpiry, history.Site(held.At.Site), p.id, 0)
	if x.writer != nil {
		x.writer.pause(held, w.lapse(p))
	}
}

// canRefuseRenewal reports whether a held worker could hear from a heartbeat, or tell from its own clock,
// that its grant is gone, in time for that to change what it does.
func (x *Explorer) canRefuseRenewal(held *kernel.ParkedEvent) bool {
	p := &x.w.workers[held.At.Actor]
	lease := &x.w.plan.Scenario.Lease
	site := history.Site(held.At.Site)
	switch {
	case !p.believes || site == history.BeforeRelease:
		return false
	case !x.w.holdsLease(p):
		return lease.RenewEvery > 0 || lease.TrustClock
	case x.bounds.renewalsFail:
		return true
	}
	return lease.TrustClock && (x.bounds.lapseAnywhere || x.bounds.lapseInWork && (site == history.InWork || p.prepared))
}

func (x *Explorer) refuseRenewal(held *kernel.ParkedEvent) {
	p := &x.w.workers[held.At.Actor]
	if x.writer != nil {
		x.writer.incomplete = x.writer.incomplete || x.w.holdsLease(p)
		x.writer.awaitHeartbeat()
	}
	x.w.loseLease(p)
}

// keepGrantsLive keeps the time that moves take from ending a grant in the checkers' eyes. They
// go by its deadline once a failover has forgotten it, and here no heartbeat has put that off.
func (x *Explorer) keepGrantsLive() {
	if x.bounds.budget[history.Failover] == 0 && !x.bounds.untimed {
		return
	}
	for id := range x.w.monitor.Grants {
		x.w.monitor.Grants[id].Until = scheduler.Never
	}
}
