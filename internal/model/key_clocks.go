package model

import (
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// A process has one clock in the kernel, on which its timers run. Its wall clock differs from that by World.wallAhead,
// and matters only where claimants judge leases by it.

// wordOfShape is the word by which the variants of each shape of clock-skew are known.
var wordOfShape = map[spec.Skew]string{
	spec.JumpAhead: "ahead", spec.JumpBack: "back", spec.RunFast: "fast", spec.RunSlow: "slow", spec.Freeze: "freezes",
	spec.Suspend: "suspended",
}

// skewVariants is for the keys who and shapes of clock-skew, for client.clock, and for the clocks of a quorum.
func (p *Plan) skewVariants(k *faults.Kind, settings spec.Fault) (variants []faultVariant) {
	s := &p.Scenario
	if settings.Who == "" && len(settings.Shapes) == 0 && s.Client.Clock == "" && s.Coordinator.Nodes <= 1 {
		return nil
	}
	for process := range s.Workers {
		if settings.Who == story.WorkerName(process, 1) {
			p.skewed = new(kernel.NodeID(process))
		}
	}
	// The fault has each way for a worker's clock, and then each again for the coordinator's.
	ways := len(k.Variants) / 2
	if settings.Who != spec.TheCoordinator {
		for i := range ways {
			variants = append(variants, ownVariant(k, i))
		}
		if s.Client.Clock != "" || slices.Contains(settings.Shapes, spec.Suspend) {
			variants = append(variants, faultVariant{story.Suspended, (*striking).suspend})
		}
	}
	if settings.Who == spec.TheCoordinator || settings.Who == "" {
		for i := range ways {
			variants = append(variants, p.onEachNode(ownVariant(k, ways+i), strings.TrimPrefix(k.Variants[i], story.OwnClock))...)
		}
	}
	return slices.DeleteFunc(variants, func(v faultVariant) bool {
		words := strings.Fields(strings.ReplaceAll(v.words, "half speed", "slow"))
		has := func(shape spec.Skew) bool { return slices.Contains(words, wordOfShape[shape]) }
		return len(settings.Shapes) > 0 && !slices.ContainsFunc(settings.Shapes, has)
	})
}

// whySkewIsUnfelt says what a clock-skew lacks if it is confined to clocks that time nothing, or to jumps that the
// system's clocks do not make. Otherwise it is "". A client.clock that ignores jumps is a design's own defence, and
// a search of that shows something.
func (p *Plan) whySkewIsUnfelt(settings spec.Fault) string {
	s := &p.Scenario
	isNoJump := func(shape spec.Skew) bool { return shape != spec.JumpAhead && shape != spec.JumpBack }
	onlyJumps := len(settings.Shapes) > 0 && !slices.ContainsFunc(settings.Shapes, isNoJump)
	onlyCoordinator := settings.Who == spec.TheCoordinator
	timesLeases := p.features().Leases && !p.traits.ChallengerTimes && s.Lease.JudgedBy != spec.JudgedByClaimant
	switch {
	case onlyCoordinator && !timesLeases && s.Coordinator.LockDelay == 0:
		return "a coordinator that times leases on its own clock; use who: workers"
	case onlyJumps && p.traits.Monotonic && (onlyCoordinator || p.traits.ChallengerTimes && s.Client.Clock == ""):
		return "a clock that can jump, and the leases of " + string(s.Coordinator.System) +
			" are timed on a monotonic one; add a shape that changes its rate"
	}
	return ""
}

// suspend stops a worker's process, and the clocks that do not count such a time.
func (s *striking) suspend(wait time.Duration) {
	w := s.w
	p := s.p
	s.record(p.id, w.until(wait))
	if w.ignoresJump(false) && w.plan.Scenario.Client.Clock != spec.BootClock {
		w.explain(p.id, "%s's host is suspended for %s, and its monotonic clock stops", w.name(p.id), lazyDuration(wait))
		w.clockOf(p).Run(w.Now(), 0, wait)
		w.showClock(p.id, w.clockOf(p))
		if w.wallAhead != nil {
			w.wallAhead[p.process] += min(wait, maxWallShift)
		}
	} else {
		w.explain(p.id, "%s's host is suspended for %s", w.name(p.id), lazyDuration(wait))
	}
	w.Freeze(p.process)
	p.pc = s.next
	w.After(wait, &s.at, scheduler.Event{Kind: evThaw, Actor: int32(p.id)})
	s.stopped = true
}

// maxWallShift keeps the sum of the shifts of a wall clock far from overflow.
const maxWallShift = 365 * 24 * time.Hour

// jumpWallClock is a jump that a worker's timers do not follow.
func (s *striking) jumpWallClock(by time.Duration) {
	w := s.w
	if w.wallAhead == nil {
		return
	}
	w.wallAhead[s.p.process] += min(max(by, -maxWallShift), maxWallShift)
	w.showWallClock(s.p)
	w.retimeLeases(by.Abs())
}

// offsetWallClocks is for groups[].clock_offset.
func (w *World) offsetWallClocks() {
	for process := range w.wallAhead {
		p := &w.workers[process*w.plan.Scenario.TasksAtOnce]
		w.wallAhead[process] = w.role(p).clockOffset
		if w.wallAhead[process] != 0 {
			w.showWallClock(p)
		}
	}
}

func (w *World) showWallClock(p *worker) {
	ahead := w.wallTime(p) - w.Now()
	side := "ahead"
	if ahead < 0 {
		side = "behind"
	}
	w.explain(p.id, "%s's wall clock is %s %s", w.name(p.id), lazyDuration(ahead.Abs()), side)
}

func (w *World) wallTime(p *worker) time.Duration { return w.ownTime(p) + w.wallAhead[p.process] }

// installJudge is for lease.judged_by: claimant, where the coordinator is only a store for the holder's deadline.
func installJudge(plan *Plan) {
	if plan.Scenario.Lease.JudgedBy != spec.JudgedByClaimant {
		return
	}
	var ahead, behind time.Duration
	for _, r := range plan.roles {
		ahead = max(ahead, r.clockOffset)
		behind = max(behind, -r.clockOffset)
	}
	plan.takeover = scheduler.Add(plan.takeover, ahead+behind)

	c := &plan.coordination
	join := c.join
	c.join = func(w *World, id messageID) {
		key := w.messages[id].envelope.Key
		join(w, id)
		w.setLeaseTimer(key)
	}
	granted := c.granted
	c.granted = func(w *World, m *message, until time.Duration) {
		w.storeExpiry(m)
		granted(w, m, until)
	}
	c.due = func(w *World, key fence.Key) time.Duration {
		due, _ := w.firstToSeeExpiry(key)
		return max(due, w.outageEnd())
	}
	c.lapse = lapseForClaimant
	plan.handlers.wrap(history.RenewRequest, func(w *World, id messageID, old handler) {
		m := w.messages[id]
		old(w, id)
		k := &w.keys[m.envelope.Key]
		if !m.asksOwner && k.held && (k.grant.ID == m.grant.ID || w.plan.Scenario.Lease.Renewal == spec.RenewalBlind) {
			w.storeExpiry(&m)
			w.setLeaseTimer(m.envelope.Key)
		}
	})
}

func (w *World) storeExpiry(m *message) {
	k := &w.keys[m.envelope.Key]
	k.expiry = scheduler.Add(w.wallTime(&w.workers[m.worker]), k.grant.TTL)
}

// firstToSeeExpiry finds the waiting claimant whose clock first reaches a key's deadline. With none, the lease lasts
// until every worker's clock has.
func (w *World) firstToSeeExpiry(key fence.Key) (due time.Duration, claimant *worker) {
	due = scheduler.Never
	var forAll time.Duration
	for i := range w.workers {
		p := &w.workers[i]
		if w.role(p).background {
			continue
		}
		at := w.clockOf(p).When(w.Now(), w.keys[key].expiry-w.wallAhead[p.process])
		forAll = max(forAll, at)
		if p.waiting && p.key == key && w.sessions[i].queued && at < due {
			due = at
			claimant = p
		}
	}
	return min(due, forAll), claimant
}

func lapseForClaimant(w *World, key fence.Key) bool {
	k := &w.keys[key]
	if _, p := w.firstToSeeExpiry(key); p != nil {
		w.explain(p.id, "By %s's wall clock, the deadline that %s stored has passed", w.name(p.id), w.name(k.holder))
	}
	w.coordinator.Reclaim(fence.Forever, key)
	w.reclaimed(key)
	return true
}
