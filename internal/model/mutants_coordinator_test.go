package model

import (
	"cmp"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

var coordinatorMutants = []mutant{
	{name: "release-keeps-generation", catcher: invariants.NoStaleApply, on: leased, bug: wrapLeases(func(l *leases) {
		released := map[fence.Key]bool{}
		l.release = func(now time.Duration, g fence.Grant) bool {
			ok := l.Leases.Release(now, g)
			released[g.Key] = released[g.Key] || ok
			return ok
		}
		l.claim = func(now time.Duration, c fence.Claim) (fence.Grant, bool) {
			if released[c.Key] {
				released[c.Key] = false
				freeWithoutRaising(l.Leases, c.Key)
			}
			return l.Leases.Claim(now, c)
		}
	})},
	{name: "preemption-keeps-generation", catcher: invariants.NoStaleApply, on: leased,
		bug: evictOnClaim(heldForLong, freeWithoutRaising), control: evictOnClaim(heldForLong, reclaimNow)},
	{name: "second-eviction-path-keeps-generation", catcher: invariants.NoStaleApply, on: leased,
		bug: evictOnClaim(disconnected, freeWithoutRaising), control: evictOnClaim(disconnected, reclaimNow)},
	{
		name:    "reclaim-waits-to-raise-generation",
		catcher: invariants.NoStaleApply,
		on:      leased,
		bug: wrapLeases(func(l *leases) {
			l.reclaim = func(now time.Duration, key fence.Key) bool {
				ok := l.Leases.Reclaim(now, key)
				if ok {
					freeWithoutRaising(l.Leases, key)
				}
				return ok
			}
		}),
	},
	{name: "late-revoke-ends-newer-grant", catcher: invariants.SingleWriter, on: leased, bug: wrapLeases(func(l *leases) {
		l.release = func(now time.Duration, g fence.Grant) bool { return l.Leases.Release(now, l.latest[g.Key]) }
	})},
	{
		name:    "late-renewal-takes-key-back",
		catcher: invariants.SingleWriter,
		on:      with(leased, renewing),
		bug: wrapLeases(func(l *leases) {
			l.renew = func(now time.Duration, g fence.Grant) (fence.Grant, bool) {
				l.Reset(g.Key, g.Token-1)
				return l.Leases.Claim(now, fence.Claim{Key: g.Key, ID: g.ID, TTL: g.TTL})
			}
		}),
	},
	{name: "sweep-reclaims-renewed-lease", catcher: invariants.ExclusiveWork, on: with(leased, renewingLate),
		bug: sweepInTwoSteps(false), control: sweepInTwoSteps(true)},
	{name: "deadlines-mix-two-clocks", catcher: invariants.Progress, on: leased, bug: wrapLeases(func(l *leases) {
		const wallClock = 55 * 365 * 24 * time.Hour // what it reads when the monotonic clock reads zero
		l.reclaim = func(now time.Duration, key fence.Key) bool { return l.Leases.Reclaim(now-wallClock, key) }
	})},
	{
		name:    "lease-counted-from-start-of-wait",
		catcher: invariants.ExclusiveWork,
		on:      with(leased, ampleLease),
		bug: wrapLeases(func(l *leases) {
			var waitingSince time.Duration
			l.claim = func(now time.Duration, c fence.Claim) (fence.Grant, bool) {
				waitingSince = cmp.Or(waitingSince, now)
				g, ok := l.Leases.Claim(waitingSince, c)
				if ok {
					waitingSince = 0
				}
				return g, ok
			}
		}),
	},
	{name: "generation-restarts-after-delete", catcher: invariants.TokenOrder, on: leased, bug: wrapLeases(func(l *leases) {
		l.release = func(now time.Duration, g fence.Grant) bool {
			ok := l.Leases.Release(now, g)
			if ok {
				l.Reset(g.Key, 0) // a release deletes the row, and the counter with it
			}
			return ok
		}
	})},
	{name: "retry-blocked-by-own-grant", catcher: invariants.Progress, on: locked,
		bug: before(history.ClaimRequest, func(w *World, m *message) {
			if s := &w.sessions[m.worker]; m.call == s.claim && !s.queued && !m.copy {
				s.claim-- // so the resent claim counts as a new one
			}
		})},
}

// leases is the built-in coordinator with some of its methods replaced.
type leases struct {
	*fence.Leases
	latest  map[fence.Key]fence.Grant
	claim   func(time.Duration, fence.Claim) (fence.Grant, bool)
	renew   func(time.Duration, fence.Grant) (fence.Grant, bool)
	release func(time.Duration, fence.Grant) bool
	reclaim func(time.Duration, fence.Key) bool
}

func (l *leases) Claim(now time.Duration, c fence.Claim) (fence.Grant, bool) {
	g, ok := l.claim(now, c)
	if ok {
		l.latest[c.Key] = g
	}
	return g, ok
}

func (l *leases) Renew(now time.Duration, g fence.Grant) (fence.Grant, bool) { return l.renew(now, g) }
func (l *leases) Release(now time.Duration, g fence.Grant) bool              { return l.release(now, g) }
func (l *leases) Reclaim(now time.Duration, key fence.Key) bool              { return l.reclaim(now, key) }

// wrapLeases calls replace at the start of each run.
func wrapLeases(replace func(*leases)) variant {
	return variant{parts: Parts{Coordinator: func(builtin fence.Coordinator) fence.Coordinator {
		b := builtin.(*fence.Leases)
		l := &leases{b, map[fence.Key]fence.Grant{}, b.Claim, b.Renew, b.Release, b.Reclaim}
		replace(l)
		return l
	}}}
}

// freeWithoutRaising frees a key so that its next grant has the generation that it has now.
func freeWithoutRaising(l *fence.Leases, key fence.Key) { l.Reset(key, l.Generation(key)-1) }

func reclaimNow(l *fence.Leases, key fence.Key) { l.Reclaim(fence.Forever, key) }

// evictOnClaim gives the coordinator another way to end a grant: when a new claim finds it due.
func evictOnClaim(due func(*World, *keyState) bool, evict func(*fence.Leases, fence.Key)) variant {
	return before(history.ClaimRequest, func(w *World, m *message) {
		key := m.envelope.Key
		if k := &w.keys[key]; m.call > w.sessions[m.worker].claim && k.held && due(w, k) {
			evict(w.leases, key)
			w.reclaimed(key)
		}
	})
}

func heldForLong(w *World, k *keyState) bool {
	return k.grant.Deadline-w.coordinatorTime() < k.grant.TTL*3/4
}

func disconnected(w *World, k *keyState) bool {
	return w.Broken(w.workers[k.holder].process, w.plan.coordinatorNode())&kernel.Outbound != 0
}

// sweepInTwoSteps lists the lapsed leases in one pass, and reclaims them in the next.
func sweepInTwoSteps(looksAgain bool) variant {
	return wrapLeases(func(l *leases) {
		listed := map[fence.GrantID]bool{}
		l.reclaim = func(_ time.Duration, key fence.Key) bool {
			id := l.latest[key].ID
			listed[id] = !listed[id]
			return !listed[id] && l.Leases.Reclaim(fence.Forever, key)
		}
		l.renew = func(now time.Duration, g fence.Grant) (fence.Grant, bool) {
			renewed, ok := l.Leases.Renew(now, g)
			if listed[g.ID] = listed[g.ID] && !looksAgain; listed[g.ID] {
				return g, ok // the holder hears yes, and the sweep still comes
			}
			return renewed, ok
		}
	})
}

func renewing(s *spec.Scenario) { s.Lease.RenewEvery = 10 * time.Second }

// renewingLate has heartbeats that can miss the deadline, but never by as much
// as the time between a sweep's two passes.
func renewingLate(s *spec.Scenario) {
	s.Lease.TTL, s.Lease.RenewEvery = 10*time.Second, 9*time.Second
	s.Work.Duration = dist.Uniform(time.Second, 25*time.Second)
	s.AllFaults, s.Faults = false, []spec.Fault{
		{Name: history.Delay, Size: new(dist.Uniform(0, 1500*time.Millisecond)), Budget: new(1)},
	}
	s.Invariants.Also = []invariants.Name{invariants.ExclusiveWork}
}

// ampleLease is twice as long as the longest call, and no fault strikes: only
// unlucky timing can show a bug.
func ampleLease(s *spec.Scenario) {
	s.Lease.TTL, s.AllFaults = 14*time.Second, false
	s.Invariants.Also = []invariants.Name{invariants.ExclusiveWork}
}
