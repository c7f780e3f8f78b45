package model

import (
	"slices"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// This file answers the engine's questions during a move: it takes choices from
// the path, and parks whatever must be a move of its own.

var park = scheduler.Answer{Yes: true, Wait: scheduler.Parked}

// askedFaults has a bit for each fault that the engine asks about. Lease
// expiries, partitions and reorders have moves of their own instead.
func (b *Bounds) askedFaults() uint32 {
	var asked uint32
	for f, n := range b.asked {
		if n > 0 {
			asked |= 1 << f
		}
	}
	return asked &^ (1<<history.Partition | 1<<history.Reorder)
}

// askedSites is where the engine asks about them; see Bounds.asked.
func (p *Plan) askedSites() *placement {
	sites := p.strikes.listed
	if slices.Contains(p.Faults, history.Partition) {
		for site := range sites {
			for direction, possible := range p.strikes.possible[site] {
				sites[site][direction] |= possible & (1<<history.Delay | 1<<history.ResponseLoss)
			}
		}
	}
	if p.hasQuorum() {
		clear(sites[history.ClaimRequest][:])
		clear(sites[history.ReleaseRequest][:])
	}
	return &sites
}

// Choose implements [scheduler.Source].
func (x *Explorer) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	a := x.decide(at, q)
	if x.writer != nil && a != q.UsualAnswer() {
		x.writer.add(at, q, a)
	}
	return a
}

func (x *Explorer) decide(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	switch q.Form {
	case scheduler.Hold:
		if x.mustHold(at) {
			x.w.workers[at.Actor].dirty = false
			return park
		}
	case scheduler.HowLong:
		if story.Verb(at.Verb) == story.Travel && !at.Reply {
			x.offerRepair(at)
		}
		if x.mustPark(at) {
			return park
		}
	case scheduler.Which:
		return scheduler.Answer{Variant: int32(x.path.Decide(len(q.Variants)))}
	case scheduler.Whether:
		certain := q.Chance == scheduler.Chance(1)
		return scheduler.Answer{Yes: certain || q.Chance > 0 && x.path.Decide(2) == 1}
	case scheduler.Strike:
		if !x.totalSpent() && !x.isResentClaim(at) { // which can arrive at any time as it is
			return x.decideStrike(at, q)
		}
	}
	return q.UsualAnswer()
}

// supposes is a choice of something that the scenario's timings may allow, and that a story has no step for.
func (x *Explorer) supposes() bool {
	if x.path.Decide(2) == 0 {
		return false
	}
	x.leaveUntold()
	return true
}

// mustHold skips a boundary that follows another with no request in between, since
// the others could do no more there, unless a move can be made only at this one.
func (x *Explorer) mustHold(at scheduler.Label) bool {
	return x.w.workers[at.Actor].dirty || x.w.plan.strikes.listed.at(history.Site(at.Site), false)&x.bounds.confined != 0
}

// mustPark reports whether the end of a wait is a move of its own.
func (x *Explorer) mustPark(at scheduler.Label) bool {
	switch story.Verb(at.Verb) {
	case story.Apply:
		return true
	case story.Work:
		return x.bounds.holdWork
	case story.Travel:
		return x.racesLateCommit(at) || x.isResentClaim(at) || x.isResentCommit(at)
	}
	return false
}

// racesLateCommit reports whether a message races a late commit of the same worker,
// with no boundary in between. One such is the answer to a commit whose copy may be
// answered differently, and the other is a rollback.
func (x *Explorer) racesLateCommit(at scheduler.Label) bool {
	site := history.Site(at.Site)
	return slices.ContainsFunc(x.w.Parked, func(late kernel.ParkedEvent) bool {
		if late.Event.Kind != evRequest || late.At.Actor != at.Actor ||
			history.Site(late.At.Site) != history.CommitRequest {
			return false
		}
		if at.Reply {
			return site == history.CommitRequest && late.At.Task == at.Task && late.At.Nth == at.Nth
		}
		return site == history.RollbackRequest
	})
}

func (x *Explorer) decideStrike(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	fault := story.Verb(at.Verb).Fault()
	ways := 1 // the first is not to strike
	if x.canStrike(fault, history.Site(at.Site), at.Reply) {
		ways += max(len(q.Variants), 1)
		if fault == history.Failover && x.bounds.holdAfterFailover && !at.Reply && !x.w.workers[at.Actor].dirty {
			ways++ // the last also holds the worker, so that others can take the key before it goes on
		}
	}
	chosen := x.path.Decide(ways)
	if chosen == 0 {
		return scheduler.Answer{}
	}
	a := scheduler.Answer{Yes: true, Variant: int32(chosen - 1)}
	switch {
	case fault == history.Delay && at.Reply && x.answersResend(at):
		a.Wait = scheduler.Parked
	case fault == history.Delay && at.Reply:
		a.Wait = x.w.plan.Scenario.Network.Timeout // one that still comes in time is only a hold
		if x.bounds.untimed {
			a.Wait = x.w.timeout(&x.w.workers[at.Actor]) // which is longer for a resend
		}
		x.loseLateAnswer(at)
	case fault == history.Failover && a.Variant > 0:
		a.Variant = 0
		x.w.workers[at.Actor].dirty = true
	case fault == history.Delay, fault == history.Reorder, fault == history.Duplicate:
		a.Wait = scheduler.Parked
	}
	return a
}
