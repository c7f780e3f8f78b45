package model

import (
	"slices"

	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// limitedKey is a key that does not go with every search, or with every kind of the user's own code.
type limitedKey struct {
	key    string
	given  bool
	limits limits
}

type limits uint8

const (
	// timed: it means nothing without time, so its exhaustive search is by replay.
	timed limits = 1 << iota
	// movesDeadlines: it changes when a lease ends or is given up, so a search of states lets that happen anywhere.
	movesDeadlines
	// The rest name the built-in parts whose steps it replaces. The user's own would not follow it.
	builtinWorker
	builtinCoordinator
	builtinTarget
	// builtinActors: it knows of no actors or services of the user's.
	builtinActors
)

// limitedKeys lists those that the scenario gives.
func (p *Plan) limitedKeys() []limitedKey {
	s := &p.Scenario
	c := &s.Client
	skew := p.faultSettings(history.ClockSkew)
	const both = builtinWorker | builtinCoordinator
	return slices.DeleteFunc([]limitedKey{
		{"target.fence", p.hasOwnFence(), builtinTarget},
		{"lease.release", unused.Departs(s.Lease.Release), builtinCoordinator},
		{"lease.renewal", unused.Departs(s.Lease.Renewal), movesDeadlines | builtinCoordinator},
		{"jobs", s.Jobs == spec.SharedJobs, builtinWorker},
		{"target.checks", p.checksOwner(), builtinCoordinator},
		{"lease.renew_from", unused.Departs(s.Lease.RenewFrom), movesDeadlines | builtinCoordinator},
		{"lease.set_ttl", unused.Departs(s.Lease.SetTTL), movesDeadlines | both},
		{"lease.judged_by", unused.Departs(s.Lease.JudgedBy), movesDeadlines | both},
		{"lease.ttl_from", unused.Departs(s.Lease.TTLFrom), movesDeadlines},
		{"coordinator.nodes", s.Coordinator.Nodes > 1, movesDeadlines | both | builtinActors},
		{"coordinator.members", s.Coordinator.Members > 1, movesDeadlines | both | builtinActors},
		{"coordinator.generations", unused.Departs(s.Coordinator.Generations), builtinCoordinator},
		{"client.on_claim_timeout", unused.Departs(c.OnClaimTimeout), builtinWorker},
		{"client.on_renewal_timeout", unused.Departs(c.OnRenewalTimeout), movesDeadlines | builtinWorker},
		{"client.on_commit_timeout", c.OnCommitTimeout == spec.Resend, builtinWorker},
		{"client.on_commit_timeout", c.OnCommitTimeout == spec.GiveUp, builtinWorker},
		{"client.on_release_timeout", unused.Departs(c.OnReleaseTimeout), builtinWorker},
		{"client.on_failed_renewal", unused.Departs(c.OnFailedRenewal), builtinWorker},
		{"client.on_lapse_in_queue", c.OnLapseInQueue != "", movesDeadlines | both},
		{"client.renews", unused.Departs(c.Renews), movesDeadlines},
		{"client.counts_from", c.CountsFrom != "", movesDeadlines},
		{"client.clock", c.Clock != "", movesDeadlines | builtinWorker | builtinActors},
		{"cancel.renewals", unused.Departs(s.Cancel.Renewals), movesDeadlines | builtinWorker},
		{"a clock-skew that is confined", skew.Who != "" || len(skew.Shapes) > 0, movesDeadlines},
		{"a lapse in the queue under lease.touch_on_reclaim", c.OnLapseInQueue == spec.WorkOn && s.Lease.TouchOnReclaim, timed},
		{"promises", s.Promises != spec.Promises{}, timed},
	}, func(k limitedKey) bool { return !k.given })
}

// keyWith names the first key of the scenario that has one of some limits, or is "".
func (p *Plan) keyWith(some limits) string {
	for _, k := range p.limitedKeys() {
		if k.limits&some != 0 {
			return k.key
		}
	}
	return ""
}

// checkKeysAgainstParts refuses a key that describes a part which the user's code has replaced.
func (p *Plan) checkKeysAgainstParts() error {
	for _, k := range p.limitedKeys() {
		var part string
		switch {
		case k.limits&builtinWorker != 0 && p.parts.Worker != nil:
			part = "worker"
		case k.limits&builtinCoordinator != 0 && p.parts.Coordinator != nil:
			part = "coordinator"
		case k.limits&builtinTarget != 0 && p.parts.Target != nil:
			part = "target"
		case k.limits&builtinActors != 0 && p.parts.Setup != nil:
			part = "actors"
		default:
			continue
		}
		return &spec.Error{Key: k.key, Cause: "this describes the built-in " + part + "; remove it, and model it in your own"}
	}
	return nil
}
