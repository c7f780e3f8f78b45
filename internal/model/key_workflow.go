package model

import (
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installWorkflow is for a task that writes several targets.
func installWorkflow(plan *Plan) {
	workflow := &plan.Scenario.Workflow
	switch workflow.OnPartial {
	case spec.Leave:
		plan.program[stepJudgePartial] = goTo(stepConclude)
	case spec.Compensate:
		plan.program[stepJudgePartial] = compensate
	}
	if workflow.Ledger && len(plan.targets) > 1 {
		plan.program.wrap(stepCommitNext, openLedger)
		plan.program.wrap(stepConclude, closeLedger)
	}
}

func compensate(_ *World, p *worker) step {
	p.undoing = true
	return stepTryAgain
}

// openLedger records the workflow before its first write.
func openLedger(w *World, p *worker, old code) step {
	next := old(w, p)
	if next == stepCommit && !p.ledgerOpen {
		p.ledgerOpen = true
		w.note(history.LedgerOpened, p)
	}
	return next
}

// closeLedger leaves the entry open, and the outcome unknown, unless the workflow is wholly done or surely undone.
func closeLedger(w *World, p *worker, old code) step {
	switch {
	case p.halfDone():
		p.outcome = history.OutcomeUnknown
	case p.ledgerOpen && (p.outcome == history.OutcomeCommitted || !p.uncertain):
		w.note(history.LedgerClosed, p)
	}
	return old(w, p)
}
