package model

import (
	"slices"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installJobs is for jobs: shared. Each resource is a job, which its first write marks done.
func installJobs(plan *Plan) {
	if plan.Scenario.Jobs != spec.SharedJobs {
		return
	}
	plan.Setup.SharedJobs = true
	plan.Setup.Targets[0].KeepsOwner = true
	plan.program.wrap(stepJudgeRead, skipIfDone)
	if t := &plan.targets[0]; t.IdempotencyKeys {
		t.serveCommit = completeOnce(t.serveCommit)
		plan.program.wrap(stepJudgeCommit, skipIfCompleted)
	}
}

// completeOnce makes the job the idempotency key of its commit. The answer to a later task's has the row, and no verdict.
func completeOnce(old func(*World, messageID) bool) func(*World, messageID) bool {
	return func(w *World, id messageID) bool {
		m := &w.messages[id]
		row := w.peek(m)
		if row.Value.Stamp == 0 || w.ledger[m.envelope.Intent].applied != 0 {
			return old(w, id)
		}
		m.record = row
		show(w.eventOf(history.Deduplicated, m), row)
		w.emit()
		w.reply(id)
		return true
	}
}

func skipIfCompleted(w *World, p *worker, old code) step {
	if a := &p.answer; !a.ok && a.refusal == 0 && a.record.Value.Stamp != 0 {
		return p.giveUp(history.OutcomeSkipped, false)
	}
	return old(w, p)
}

func skipIfDone(w *World, p *worker, old code) step {
	next := old(w, p)
	if next == stepPlan && p.seen[0].Value.Stamp != 0 {
		return p.giveUp(history.OutcomeSkipped, false)
	}
	return next
}

// ledgerSize has room for each intent, and after those for each shared job.
func (p *Plan) ledgerSize() int {
	size := len(p.roles)*int(p.intentsEach()) + 1
	if p.Setup.SharedJobs {
		size += len(p.Setup.Resources)
	}
	return size
}

// jobEntry is the place of a shared job in the ledger.
func (w *World) jobEntry(r fence.Resource) int { return len(w.ledger) - 1 - int(r) }

func (p *Plan) checksOwner() bool {
	return slices.ContainsFunc(p.Scenario.Targets, func(t spec.Target) bool { return t.Has(spec.CheckOwner) })
}

// latestOwner is the coordinator as the check owner sees it: a lapse changes nothing until the next claim.
type latestOwner struct{ currentCoordinator }

func (c latestOwner) Generation(key fence.Key) fence.Token {
	if k := &c.w.keys[key]; k.reclaimed {
		return k.grant.Token
	}
	return c.currentCoordinator.Generation(key)
}

// seenBy is the coordinator whose generations a target checks.
func (w *World) seenBy(t *targetPlan, usual fence.Coordinator) fence.Coordinator {
	if t.Has(spec.CheckOwner) {
		return latestOwner{currentCoordinator{w.leases, w}}
	}
	return usual
}
