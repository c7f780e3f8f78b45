package model

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// The methods in this file are for a user's worker. Each starts one of the
// built-in worker's actions, and returns when that has ended.

// Reply is how a request fared.
type Reply struct {
	Record  fence.Record
	Refusal fence.Refusal
	// Applied is set if a read shows that the task's write is in effect.
	Applied, TimedOut bool
}

// tasks is the routine of a worker.
func (t *Pilot) tasks() {
	for more := true; more; more = t.yield(stepAck) {
		t.proposed = true
		outcome := t.w.plan.parts.Worker(t)
		if t.dead {
			return
		}
		if outcome > history.OutcomeCompensated {
			panic(fmt.Sprintf("the worker returned %d, which is no history.Outcome", outcome))
		}
		t.w.stopForks(t.p)
		t.w.own.ended, t.w.own.endedAt = t.w.own.ended+1, t.w.Now()
		if t.p.outcome = outcome; outcome == history.OutcomeCommitted {
			t.w.enter(t.p, history.Committed)
		}
		t.w.letGo(t.p)
	}
}

// intended is the operation that the worker's commit carries.
func (w *World) intended(p *worker) operation {
	if w.plan.parts.Worker != nil {
		return w.pilots[p.id].writing
	}
	return w.operation(p)
}

func (t *Pilot) do(action step) Reply {
	t.suspend(t.p.do(action, stepUser))
	return Reply{t.p.answer.record, t.p.answer.refusal, t.p.answer.found, t.p.timedOut}
}

// Claim waits for a grant. Every claim after a task's first begins a new attempt.
func (t *Pilot) Claim() fence.Grant {
	if t.running(); !t.w.role(t.p).claims {
		panic("Claim: this worker's contract is cas, which makes no grants")
	}
	if !t.proposed {
		t.w.propose(t.p)
	}
	t.proposed = false
	t.do(stepClaim)
	return t.p.grant
}

// Read reads a target under the worker's latest grant.
func (t *Pilot) Read(target int) Reply {
	t.aim(target)
	return t.do(stepRead)
}

// Reread reads a target under no grant.
func (t *Pilot) Reread(target int) Reply {
	t.aim(target)
	return t.do(stepReread)
}

// Commit writes a value under the worker's latest grant, against the version of its latest Read.
func (t *Pilot) Commit(target int, value int64) Reply {
	t.aim(target)
	t.writing = operation{set, value}
	return t.do(stepCommit)
}

func (t *Pilot) aim(target int) {
	if t.running(); target < 0 || target >= len(t.w.plan.targets) {
		panic(fmt.Sprintf("there is no target %d; the scenario has %d", target, len(t.w.plan.targets)))
	}
	t.p.target = uint8(target)
}

// Target finds a target by its name.
func (t *Pilot) Target(name string) int {
	i := slices.IndexFunc(t.w.plan.targets, func(target targetPlan) bool { return target.Name == name })
	if i < 0 {
		panic(fmt.Sprintf("the scenario has no target named %q", name))
	}
	return i
}

// Work makes the scenario's slow call, and reports whether there is something to write.
func (t *Pilot) Work() bool {
	t.running()
	if t.p.workFailed = false; t.w.plan.exclusive {
		t.w.guardedWork()
	}
	t.do(stepWork)
	return !t.p.workFailed && !t.p.stopping && !t.w.nothingToWrite(t.p)
}

// Release gives up the worker's grant.
func (t *Pilot) Release() {
	t.running()
	t.do(stepRelease)
}

// Ledger records that the task's workflow is under way, or that it is settled.
func (t *Pilot) Ledger(open bool) {
	t.running()
	kind := history.LedgerClosed
	if open {
		kind = history.LedgerOpened
	}
	t.w.note(kind, t.p)
}

// Lost reports whether the worker has reason to think that its lease has ended.
func (t *Pilot) Lost() bool { return t.w.leaseGone(t.p) }

// Names gives the worker's name, and that of its task's resource as the worker spells it.
func (t *Pilot) Names() (worker, resource string) { return t.Name(), t.w.plan.Setup.Keys[t.p.key] }

// Intent identifies the task, across retries and crashes.
func (t *Pilot) Intent() fence.Intent { return t.p.intent }
