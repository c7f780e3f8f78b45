package bubble

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// striking is the [faults.Stage] of a fault that strikes at a call.
type striking struct {
	w     *World
	c     *call
	fault history.Fault
}

// lasts records the fault, and returns when it ends.
func (s *striking) lasts(wait time.Duration) time.Duration {
	until := s.w.now() + wait
	s.w.struck(s.c, s.fault, 0, until)
	return until
}

func (s *striking) Hang(wait time.Duration) {
	p := s.c.from
	p.heldUntil = max(p.heldUntil, s.lasts(wait)+nudge(p.name, "hold", s.c.nth))
}

func (s *striking) Freeze(wait time.Duration) {
	s.Hang(s.w.plan.TTL + wait)
	s.c.from.frozenUntil = s.c.from.heldUntil
}

func (s *striking) Cut(links faults.Links, wait time.Duration) {
	cut := faultplan.Cut(kernel.NodeID(s.c.from.actor), kernel.NodeID(s.c.to.actor), links)
	s.w.kernel.Cut(cut)
	s.w.at(s.lasts(wait), func() { s.w.kernel.Repair(cut) })
}

func (s *striking) Jump(_ bool, by time.Duration) {
	s.skew(0, func(clock *scheduler.Clock) { clock.Jump(s.w.now(), by) })
	s.w.kernel.WaitUntil(s.w.now() - by)
}

func (s *striking) Drift(_ bool, rate int64, spell time.Duration) {
	s.skew(spell, func(clock *scheduler.Clock) { clock.Run(s.w.now(), rate, spell) })
}

// skew changes the clock of the call's service, which matters only if something then reads it.
func (s *striking) skew(spell time.Duration, change func(*scheduler.Clock)) {
	service := s.c.to
	now := s.w.now()
	s.lasts(spell)
	*service.unreadSkews = append(*service.unreadSkews, s.w.harmlessSoFar())
	clock := &s.w.kernel.Nodes[service.actor].Clock
	change(clock)
	rate, _ := clock.Rate(now)
	s.w.emit(history.Event{Kind: history.ClockSet, Actor: service.actor, Until: clock.Read(now), Value: rate})
}

// Replace always fails the call at which it strikes, however short the outage.
func (s *striking) Replace(outage time.Duration) {
	s.w.kernel.TakeDown(kernel.NodeID(s.c.to.actor), s.lasts(outage))
	s.c.serve = func() answer { return answer{err: ErrUnavailable} }
}

// Kill and Rename are never asked for: Go cannot stop a goroutine, and the code
// under test chooses its own names.
func (s *striking) Kill(bool, time.Duration) { panic("bubble: a process cannot be crashed") }
func (s *striking) Rename(int)               { panic("bubble: a resource cannot be renamed") }
