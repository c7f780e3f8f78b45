package model

import (
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

var workerMutants = []mutant{
	{name: "value-and-version-read-in-two-steps", catcher: invariants.NoLostUpdate, on: contractOf(spec.CAS),
		bug: replace(stepJudgeRead, func(w *World, p *worker, sound code) step {
			first := &p.seen[1] // unused with one target, and erased with each attempt
			if p.haveRead != 0 && first.Version == 0 {
				*first, p.haveRead = fence.Record{Value: p.seen[0].Value, Version: 1}, 0
				return p.do(stepRead, stepJudgeRead)
			}
			p.seen[0].Value = first.Value
			return sound(w, p)
		})},
	{name: "timed-out-request-runs-later", catcher: invariants.HonestOutcome, on: contractOf(spec.CAS),
		bug: replace(stepJudgeReread, func(w *World, p *worker, sound code) step {
			if p.answer.ok {
				p.uncertain = false // it is not there now, so the worker takes it that it never will be
			}
			return sound(w, p)
		})},
	{name: "conflict-shown-as-success", catcher: invariants.HonestOutcome, on: contractOf(spec.CAS),
		bug: replace(stepJudgeCommit, func(w *World, p *worker, sound code) step {
			p.answer.ok = p.answer.ok || p.answer.refusal == fence.VersionConflict // "it must have been my own write"
			return sound(w, p)
		})},
	{name: "stale-owner-commits-again", catcher: invariants.StaleOwnerStops, on: leased,
		bug: replace(stepJudgeCommit, func(w *World, p *worker, sound code) step {
			if p.answer.refusal.Stale() && p.attempt == 1 {
				p.attempt, p.lost = 2, false
				return stepReadNext
			}
			return sound(w, p)
		})},
	{name: "stale-owner-waits-for-ever", catcher: invariants.StaleOwnerStops, on: leased,
		bug: replace(stepJudgeAttempt, func(w *World, p *worker, sound code) step {
			if p.outcome == history.OutcomeStaleOwner {
				return blocked
			}
			return sound(w, p)
		})},
	{name: "conflict-retried-without-reading", catcher: invariants.BoundedRetry, on: contractOf(spec.CAS),
		bug: replace(stepJudgeReread, func(w *World, p *worker, sound code) step {
			if p.outcome == history.OutcomeConflict && p.answer.ok && !p.answer.found && p.attempt == 1 {
				p.attempt, p.haveRead = 2, 1
				return stepCommitNext
			}
			return sound(w, p)
		})},
	{name: "budget-greater-for-greater-or-equal", catcher: invariants.BoundedRetry, on: leased,
		bug: replace(stepTryAgain, func(w *World, p *worker, sound code) step {
			p.attempt--
			defer func() { p.attempt++ }()
			return sound(w, p)
		})},
	{name: "retry-drops-token", catcher: invariants.Evidence, on: leased,
		bug: replace(stepSendCommit, func(w *World, p *worker, sound code) step {
			if p.attempt > 1 {
				p.grant.Token = 0
			}
			return sound(w, p)
		})},
	{name: "retry-overlooks-own-intent", catcher: invariants.AtMostOnce, on: leased,
		bug: replace(stepReadAnswered, func(w *World, p *worker, sound code) step {
			p.answer.found = false
			return sound(w, p)
		})},
	{name: "release-sent-only-once", catcher: invariants.Progress, on: locked,
		bug: replace(stepReleaseAnswered, func(w *World, p *worker, sound code) step {
			p.timedOut = false
			return sound(w, p)
		})},
	{
		name:    "conflict-leaves-transaction-open",
		catcher: invariants.BoundedHold,
		on:      with(contractOf(spec.Transactional), shortTransactions),
		bug:     replace(stepRollback, func(_ *World, p *worker, _ code) step { return p.ret }),
	},
	{name: "ledger-opened-after-first-write", catcher: invariants.NoPartialEffect, on: with(leased, twoTargets),
		bug: replace(stepCommitNext, func(w *World, p *worker, sound code) step {
			if p.applied == 0 && !p.ledgerOpen {
				p.ledgerOpen = true
				defer func() { p.ledgerOpen = false }()
			}
			return sound(w, p)
		})},
}

// replace puts other code in the place of one step of the worker.
func replace(s step, broken func(w *World, p *worker, sound code) step) variant {
	return variant{patch: func(plan *Plan) { plan.program.wrap(s, broken) }}
}

// shortTransactions leaves out the faults that keep even a sound transaction open.
func shortTransactions(s *spec.Scenario) {
	s.Transaction.MaxHold = 10 * time.Second
	s.AllFaults, s.Faults = false, []spec.Fault{{Name: history.Crash}, {Name: history.Duplicate}}
}

func twoTargets(s *spec.Scenario) {
	second := spec.DefaultTarget(s.Contract, spec.Remote)
	second.Name = "second"
	s.Targets = append(s.Targets, second)
}
