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

// runTasks is the coroutine of a worker.
func (t *Coroutine) runTasks() {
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
		t.w.user.lastTaskEnd = t.w.Now()
		t.w.user.tasksEnded++
		t.p.outcome = outcome
		if outcome == history.OutcomeCommitted {
			t.w.enter(t.p, history.Committed)
		}
		t.w.letGo(t.p)
	}
}

// intended is the operation that the worker's commit carries.
func (w *World) intended(p *worker) operation {
	if w.plan.parts.Worker != nil {
		return w.coroutines[p.id].writing
	}
	return w.operation(p)
}

func (t *Coroutine) do(action step) Reply {
	t.suspend(t.p.do(action, stepUser))
	return Reply{t.p.answer.record, t.p.answer.refusal, t.p.answer.found, t.p.timedOut}
}

// Claim waits for a grant. Every claim after a task's first begins a new attempt.
func (t *Coroutine) Claim() fence.Grant {
	t.mustBeRunning()
	if !t.w.role(t.p).claims {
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
func (t *Coroutine) Read(target int) Reply {
	t.selectTarget(target)
	return t.do(stepRead)
}

// Reread reads a target under no grant.
func (t *Coroutine) Reread(target int) Reply {
	t.selectTarget(target)
	return t.do(stepReread)
}

// Commit writes a value under the worker's latest grant, against the version of its latest Read.
func (t *Coroutine) Commit(target int, value int64) Reply {
	t.selectTarget(target)
	t.writing = operation{set, value}
	return t.do(stepCommit)
}

func (t *Coroutine) selectTarget(target int) {
	t.mustBeRunning()
	if target < 0 || target >= len(t.w.plan.targets) {
		panic(fmt.Sprintf("there is no target %d; the scenario has %d", target, len(t.w.plan.targets)))
	}
	t.p.target = uint8(target)
}

// Target finds a target by its name.
func (t *Coroutine) Target(name string) int {
	i := slices.IndexFunc(t.w.plan.targets, func(target targetPlan) bool { return target.Name == name })
	if i < 0 {
		panic(fmt.Sprintf("the scenario has no target named %q", name))
	}
	return i
}

// Work makes the scenario's slow call, and reports whether there is something to write.
func (t *Coroutine) Work() bool {
	t.mustBeRunning()
	t.p.workFailed = false
	if t.w.plan.exclusive {
		t.w.countGuardedWork()
	}
	t.do(stepWork)
	return !t.p.workFailed && !t.p.stopping && !t.w.nothingToWrite(t.p)
}

// Release gives up the worker's grant.
func (t *Coroutine) Release() {
	t.mustBeRunning()
	t.do(stepRelease)
}

// Ledger records that the task's workflow is under way, or that it is settled.
func (t *Coroutine) Ledger(open bool) {
	t.mustBeRunning()
	kind := history.LedgerClosed
	if open {
		kind = history.LedgerOpened
	}
	t.w.note(kind, t.p)
}

// Lost reports whether the worker has reason to think that its lease has ended.
func (t *Coroutine) Lost() bool { return t.w.leaseGone(t.p) }

// Names gives the worker's name, and that of its task's resource as the worker spells it.
func (t *Coroutine) Names() (worker, resource string) { return t.Name(), t.w.plan.Setup.Keys[t.p.key] }

// Intent identifies the task, across retries and crashes.
func (t *Coroutine) Intent() fence.Intent { return t.p.intent }
