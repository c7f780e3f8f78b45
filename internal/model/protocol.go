package model

import (
	"math/bits"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// The steps in this file are the built-in worker's decisions, in the order in which a task meets them: read, plan,
// commit, and try again or conclude.

func judgeRead(w *World, p *worker) step {
	if p.haveRead&(1<<p.target) == 0 {
		return p.giveUp(outcomeOf(p.answer.refusal), !p.answer.refusal.Stale())
	}
	p.target++
	if int(p.target) < len(w.plan.targets) {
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
	p.outcome = outcome
	p.again = again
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
	return w.Source.Choose(
		p.label(story.Skip, history.AfterPlan, max(p.visits[history.AfterPlan], 1)-1),
		&w.plan.ask.skip,
	).Yes
}

// wouldBreakRule reports whether, by what the worker has read, its write or the
// undoing of it would break the resource's rule at one of the targets in a mask.
func (w *World) wouldBreakRule(p *worker, targets uint8) bool {
	if info := &w.plan.Setup.Resources[p.resource]; !info.HasMin && !info.HasMax {
		return false
	}
	for targets &= p.haveRead; targets != 0; targets &= targets - 1 {
		value := p.seen[bits.TrailingZeros8(targets)].Value.Data
		op := w.operation(p)
		if p.undoing {
			op = op.undo(value)
		}
		if !w.plan.keepsRule(p.resource, op.result(value)) {
			return true
		}
	}
	return false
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
	p.target = uint8(bits.TrailingZeros8(todo))
	return p.do(stepCommit, stepJudgeCommit)
}

func judgeCommit(w *World, p *worker) step {
	switch {
	case p.answer.ok:
		return p.committedTarget()
	case !p.timedOut && p.answer.refusal == 0:
		return w.giveUpStale(p) // it was never sent
	}
	// Even a refusal may be the answer to a copy of a commit that was accepted.
	p.outcome = outcomeOf(p.answer.refusal)
	p.haveRead &^= 1 << p.target
	return p.do(stepReread, stepJudgeReread)
}

// committedTarget goes on from a target that has taken the task's write, or the undoing of it.
func (p *worker) committedTarget() step {
	p.applied ^= 1 << p.target
	p.haveRead &^= 1 << p.target
	return stepCommitNext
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
	p.outcome = history.OutcomeCommitted
	p.again = false
	return stepEndAttempt
}

func endAttempt(w *World, p *worker) step {
	p.haveRead = 0
	return p.do(stepRelease, stepJudgeAttempt)
}

func judgeAttempt(w *World, p *worker) step {
	switch {
	case p.halfDone():
		w.enter(p, history.ReconciliationRequired)
		return stepJudgePartial
	case p.again:
		return stepTryAgain
	}
	return stepConclude
}

// halfDone reports whether the task has written some of its targets, and not all.
func (p *worker) halfDone() bool { return p.outcome != history.OutcomeCommitted && p.applied != 0 }

func tryAgain(w *World, p *worker) step {
	retry := &w.plan.Scenario.Retry
	if int(p.attempt) >= retry.Attempts {
		return stepConclude
	}
	return w.pause(p, retry.Backoff, stepRetry)
}

// conclude settles the status that the task shows.
func conclude(_ *World, p *worker) step {
	if p.uncertain && p.outcome != history.OutcomeCommitted {
		p.outcome = history.OutcomeUnknown
	}
	return stepAck
}
