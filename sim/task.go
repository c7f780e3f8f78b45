package sim

import (
	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Task is your own worker's handle on the world, for one task. Its methods block
// in virtual time, and pass the boundaries at which faults strike. If the worker
// crashes, the call does not return; after a restart the task runs again from the top.
type Task struct{ Actor }

func pilotOf(worker func(*Task) history.Outcome) func(*model.Coroutine) history.Outcome {
	return func(p *model.Coroutine) history.Outcome { return worker(&Task{Actor{p}}) }
}

// Reply is how a read or a commit fared.
type Reply struct {
	// Value and Version are the record's, as the target showed it.
	Value   int64
	Version fence.Version
	// Refusal is not zero if the target refused the request.
	Refusal fence.Refusal
	// TimedOut is set if no answer came. A commit may still land.
	TimedOut bool
	// Applied is set if a read shows that this task's write is already in effect.
	Applied bool

	stamp uint32
}

// OK reports whether the request was answered and accepted.
func (r Reply) OK() bool { return !r.TimedOut && r.Refusal == 0 }

func reply(r model.Reply) Reply {
	return Reply{r.Record.Value.Data, r.Record.Version, r.Refusal, r.TimedOut, r.Applied, r.Record.Value.Stamp}
}

// Claim waits for a grant on the task's resource, which is renewed in the
// background if the scenario says so. Each further claim begins a new attempt.
func (t *Task) Claim() fence.Grant { return t.runs.Claim() }

// Read reads the resource under the latest grant.
func (t *Task) Read() Reply { return reply(t.runs.Read(0)) }

// Work makes the scenario's slow call, and reports whether there is something to write.
func (t *Task) Work() bool { return t.runs.Work() }

// Commit writes a value with the token of the latest grant and the version of the latest Read.
func (t *Task) Commit(value int64) Reply { return reply(t.runs.Commit(0, value)) }

// Reread reads under no grant, to learn whether a commit that timed out or was refused has landed.
func (t *Task) Reread() Reply { return reply(t.runs.Reread(0)) }

// Release gives up the grant.
func (t *Task) Release() { t.runs.Release() }

// Lost reports whether the worker has been told that its grant has ended or,
// under lease.trust_clock, its own clock says so.
func (t *Task) Lost() bool { return t.runs.Lost() }

// Resource is the name under which the task claims its resource.
func (t *Task) Resource() string {
	_, name := t.runs.Names()
	return name
}

// Intent identifies the task, across retries and crashes.
func (t *Task) Intent() fence.Intent { return t.runs.Intent() }

// Target is one of the scenario's targets. The task's own Read, Commit and Reread use the first.
func (t *Task) Target(name string) TaskTarget { return TaskTarget{t.runs, t.runs.Target(name)} }

// OpenLedger durably records that the task is writing several targets, so that
// no-partial-effect allows it to be left half done.
func (t *Task) OpenLedger() { t.runs.Ledger(true) }

// CloseLedger records that the task is wholly done.
func (t *Task) CloseLedger() { t.runs.Ledger(false) }

// TaskTarget is a task's handle on one target.
type TaskTarget struct {
	runs  *model.Coroutine
	index int
}

// Read is [Task.Read] at this target.
func (t TaskTarget) Read() Reply { return reply(t.runs.Read(t.index)) }

// Commit is [Task.Commit] at this target.
func (t TaskTarget) Commit(value int64) Reply { return reply(t.runs.Commit(t.index, value)) }

// Reread is [Task.Reread] at this target.
func (t TaskTarget) Reread() Reply { return reply(t.runs.Reread(t.index)) }
