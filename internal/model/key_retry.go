package model

import (
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installRetry is for retry.blind and retry.when_stale.
func installRetry(plan *Plan) {
	if plan.Scenario.Retry.Blind {
		plan.program.wrap(stepJudgeCommit, resubmitBlindly)
	}
	if plan.Scenario.Retry.WhenStale {
		plan.program.wrap(stepJudgeAttempt, claimAgainWhenStale)
	}
}

// resubmitBlindly answers a conflict with the old plan, and the version that the refusal showed.
func resubmitBlindly(w *World, p *worker, old code) step {
	if p.answer.ok || p.answer.refusal != fence.VersionConflict || int(p.attempt) >= w.plan.Scenario.Retry.Attempts {
		return old(w, p)
	}
	p.attempt++
	p.seen[p.target].Version = p.answer.record.Version
	return stepCommitNext
}

func claimAgainWhenStale(w *World, p *worker, old code) step {
	next := old(w, p)
	if next == stepConclude && p.outcome == history.OutcomeStaleOwner {
		return stepTryAgain
	}
	return next
}

// installOutcome is for the values of outcome that guess what became of a commit that timed out.
func installOutcome(plan *Plan) {
	switch plan.Scenario.Outcome {
	case spec.AssumeCommitted:
		plan.program.wrap(stepJudgeCommit, func(w *World, p *worker, old code) step {
			if p.timedOut {
				return p.committedTarget()
			}
			return old(w, p)
		})
	case spec.AssumeFailed:
		plan.program[stepConclude] = goTo(stepAck)
	}
}
