package model

import (
	"math/bits"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// The steps in this file are the built-in worker's decisions, in the order in
// which a task meets them: claim, read, plan, commit, release, acknowledge.

func acquire(w *World, p *worker) step {
	switch {
	case w.role(p).claims:
		return p.do(stepClaim, stepReadNext)
	case w.plan.contract.queue:
		return w.hold(p, history.AfterPlan, stepJudgePlan) // the single writer reads and works
	case w.plan.contract.partition:
		w.joinPartition(p)
	}
	return stepReadNext
}

func readNext(w *World, p *worker) step {
	if w.plan.contract.transaction && w.plan.Scenario.Transaction.WorkInside {
		return p.do(stepBegin, stepJudgeRead)
	}
	return p.do(stepRead, stepJudgeRead)
}

func judgeRead(w *World, p *worker) step {
	if p.haveRead&(1<<p.target) == 0 {
		return p.giveUp(outcomeOf(p.answer.refusal), !p.answer.refusal.Stale())
	}
	if p.target++; int(p.target) < len(w.plan.targets) {
		return stepReadNext
	}
	p.target = 0
	switch {
	case p.undoing:
		return stepCommitNext
	case p.applied == w.plan.allTargets():
		return stepCommitted // an earlier attempt's commit has landed
	}
	return stepPlan
}

func (p *Plan) allTargets() uint8 { return 1<<len(p.targets) - 1 }

// outcomeOf is what a refusal shows, and for no refusal what a timeout shows.
func outcomeOf(r fence.Refusal) history.Outcome {
	switch {
	case r == 0:
		return history.OutcomeFailed
	case r.Stale():
		return history.OutcomeStaleOwner
	case r&fence.MergeConflict != 0:
		return history.OutcomeManualMerge
	case r&(fence.QueueFull|fence.QueueExpired|fence.MissingPrecondition) != 0:
		return history.OutcomeRejected
	}
	return history.OutcomeConflict
}

// giveUp ends the attempt. again says whether another could do better.
func (p *worker) giveUp(outcome history.Outcome, again bool) step {
	p.outcome, p.again = outcome, again
	return stepEndAttempt
}

func (w *World) giveUpStale(p *worker) step {
	w.goStale(p)
	return p.giveUp(history.OutcomeStaleOwner, false)
}

func plan(w *World, p *worker) step {
	if w.leaseGone(p) {
		return w.giveUpStale(p)
	}
	return p.do(stepWork, stepJudgePlan)
}

func judgePlan(w *World, p *worker) step {
	switch {
	case w.leaseGone(p):
		return w.giveUpStale(p)
	case p.workFailed:
		return p.giveUp(history.OutcomeFailed, false)
	case p.stopping:
		return p.giveUp(history.OutcomeCancelled, false)
	case p.applied == 0 && w.nothingToWrite(p):
		return p.giveUp(history.OutcomeSkipped, false)
	case w.plan.contract.sendBefore:
		return p.do(stepEffect, stepOpenTransaction)
	}
	return stepOpenTransaction
}

func (w *World) nothingToWrite(p *worker) bool {
	if w.wouldBreakRule(p, p.haveRead) {
		return true
	}
	if w.plan.ask.skip.Chance == 0 && w.player == nil {
		return false
	}
	return w.source.Choose(p.label(story.Skip, history.AfterPlan, max(p.visits[history.AfterPlan], 1)-1), &w.plan.ask.skip).Yes
}

// wouldBreakRule reports whether, by what the worker has read, its write or the
// undoing of it would break the resource's rule at one of the targets in a mask.
func (w *World) wouldBreakRule(p *worker, targets uint8) bool {
	if info := &w.plan.Setup.Resources[p.resource]; !info.HasMin && !info.HasMax {
		return false
	}
	for targets &= p.haveRead; targets != 0; targets &= targets - 1 {
		value, op := p.seen[bits.TrailingZeros8(targets)].Value.Data, w.operation(p)
		if p.undoing {
			op = op.undo(value)
		}
		if !w.plan.keepsRule(p.resource, op.result(value)) {
			return true
		}
	}
	return false
}

// openTransaction comes after a plan that was made on a snapshot. The second
// slot of seen keeps that snapshot, since a transaction has one target.
func openTransaction(w *World, p *worker) step {
	if !w.plan.contract.transaction || p.transaction != 0 {
		return stepCommitNext
	}
	p.seen[1], p.haveRead = p.seen[0], 0
	return p.do(stepBegin, stepCheckSnapshot)
}

func checkSnapshot(w *World, p *worker) step {
	switch {
	case p.haveRead == 0:
		return p.giveUp(history.OutcomeFailed, true)
	case p.applied != 0:
		return stepCommitted
	case p.seen[0].Version != p.seen[1].Version:
		w.enter(p, history.Conflicted)
		return p.giveUp(history.OutcomeConflict, true)
	}
	return stepCommitNext
}

// commitNext writes the next target that lacks the task's write or, while the
// task is being undone, the next that has it.
func commitNext(w *World, p *worker) step {
	todo := w.plan.allTargets() &^ p.applied
	if p.undoing {
		todo = p.applied
	}
	switch {
	case todo == 0 && p.undoing:
		return p.giveUp(history.OutcomeCompensated, false)
	case todo == 0:
		return stepCommitted
	case p.lost:
		return w.giveUpStale(p)
	case w.wouldBreakRule(p, todo):
		return p.giveUp(history.OutcomeFailed, false) // others have moved on since its first write
	}
	if w.plan.contract.ledger && !p.ledgerOpen {
		p.ledgerOpen = true
		w.note(history.LedgerOpened, p)
	}
	p.target = uint8(bits.TrailingZeros8(todo))
	return p.do(stepCommit, stepJudgeCommit)
}

func judgeCommit(w *World, p *worker) step {
	a := &p.answer
	switch {
	case w.plan.contract.queue && a.refusal != 0:
		return p.giveUp(history.OutcomeRejected, false)
	case w.plan.contract.queue && !a.found:
		return p.giveUp(history.OutcomeSkipped, false)
	case a.ok, p.timedOut && w.plan.Scenario.Outcome == spec.AssumeCommitted:
		p.applied ^= 1 << p.target
		p.haveRead &^= 1 << p.target
		return stepCommitNext
	case !p.timedOut && a.refusal == 0:
		return w.giveUpStale(p) // it was never sent
	case w.plan.Scenario.Retry.Blind && a.refusal == fence.VersionConflict && int(p.attempt) < w.plan.Scenario.Retry.Attempts:
		p.attempt++
		p.seen[p.target].Version = a.record.Version
		return stepCommitNext
	}
	// Even a refusal may be the answer to a copy of a commit that was accepted.
	p.outcome, p.haveRead = outcomeOf(a.refusal), p.haveRead&^(1<<p.target)
	return p.do(stepReread, stepJudgeReread)
}

func judgeReread(w *World, p *worker) step {
	switch {
	case !p.answer.ok && !p.uncertain:
		p.uncertain = true
		w.enter(p, history.ReconciliationRequired)
	case p.answer.ok && p.answer.found != p.undoing:
		return stepCommitNext
	}
	return p.giveUp(p.outcome, p.outcome == history.OutcomeConflict || p.outcome == history.OutcomeFailed)
}

func committed(w *World, p *worker) step {
	w.enter(p, history.Committed)
	p.outcome, p.again = history.OutcomeCommitted, false
	if w.plan.contract.sendAfter {
		return p.do(stepEffect, stepEndAttempt)
	}
	return stepEndAttempt
}

func endAttempt(w *World, p *worker) step {
	p.haveRead = 0
	switch {
	case p.transaction != 0:
		return p.do(stepRollback, stepJudgeAttempt)
	case p.owns:
		w.leavePartition(p)
	}
	return p.do(stepRelease, stepJudgeAttempt)
}

func judgeAttempt(w *World, p *worker) step {
	s := &w.plan.Scenario
	done := p.outcome == history.OutcomeCommitted
	partial := !done && p.applied != 0
	again := p.again || p.outcome == history.OutcomeStaleOwner && s.Retry.WhenStale
	if partial {
		w.enter(p, history.ReconciliationRequired)
		// A last write that may yet land would post an effect, which nothing can undo.
		pastReturn := w.plan.contract.outbox && p.uncertain
		again, p.undoing = s.Workflow.OnPartial != spec.Leave, p.undoing || s.Workflow.OnPartial == spec.Compensate && !pastReturn
	}
	if again && int(p.attempt) < s.Retry.Attempts {
		return w.pause(p, s.Retry.Backoff, stepRetry)
	}
	if p.ledgerOpen && (done || !partial && !p.uncertain) {
		w.note(history.LedgerClosed, p)
	}
	if !done && (partial && w.plan.contract.ledger || p.uncertain && s.Outcome != spec.AssumeFailed) {
		p.outcome = history.OutcomeUnknown
	}
	return stepAck
}
