package model

import (
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// targetPlan is the code of one target. The keys of a target replace parts of it; see key_target.go.
type targetPlan struct {
	spec.Target
	checks   fence.Checks
	gap, lag scheduler.Question

	// receive takes a request as it arrives.
	receive handler
	// serveRead fills in the answer to a read or a reread.
	serveRead func(w *World, m *message)
	// serveCommit deals with a commit whose turn has come. It reports false if the write is still to land.
	serveCommit func(w *World, id messageID) (answered bool)
	// apply lands such a write, once its wait is over.
	apply handler
	// serveQueued is set if the target has a queue. It is serveCommit for any request at the head of that.
	serveQueued func(w *World, id messageID) (answered bool)
	prepare     prepare
	// afterCommit follows each write that lands.
	afterCommit []handler
}

// write is what a commit would do to its record.
type write struct {
	kind  history.Kind
	value int64
	// refusal is set if it cannot be made, whatever the target's checks say.
	refusal fence.Refusal
}

// prepare works out a commit's write. The message's record is what its author had read.
type prepare func(w *World, m *message) write

// newTargetPlan is a target that checks and writes in one step.
func newTargetPlan(t spec.Target, checks fence.Checks) targetPlan {
	return targetPlan{
		Target:      t,
		checks:      checks,
		gap:         story.HowLong(t.Gap),
		lag:         story.HowLong(t.ReplicationLag),
		receive:     func(w *World, id messageID) { serve(w, id) },
		serveRead:   (*World).read,
		serveCommit: commitAtOnce,
		prepare:     replaceOrAdd,
	}
}

// ledgerEntry is what the targets know of an intent, as masks with a bit for
// each. It is how a read shows which intents were applied, whatever has been
// written over them since.
type ledgerEntry struct {
	applied, undone uint8
	// stamps has that of its latest write to each target.
	stamps [maxTargets]uint32
	// effected is set once the outside service has acted on it.
	effected bool
	// effectCall is the latest call on which that has acted, where effects are keyed by attempt.
	effectCall uint32
}

func (w *World) replica(m *message) int {
	if n := len(w.targets[m.target]); n > 1 {
		return int(w.plan.roles[m.worker].process) % n
	}
	return 0
}

func (w *World) targetOf(m *message) fence.Target { return w.targets[m.target][w.replica(m)] }

// peek reads a record without leaving a trace.
func (w *World) peek(m *message) fence.Record {
	record, _ := w.targetOf(m).Read(fence.Envelope{Resource: m.envelope.Resource, Key: m.envelope.Key})
	return record
}

func serveTarget(w *World, id messageID) { w.plan.targets[w.messages[id].target].receive(w, id) }

// serve answers a request, and reports false if its write is still to land.
func serve(w *World, id messageID) (answered bool) {
	m := &w.messages[id]
	if m.site == history.CommitRequest {
		return w.plan.targets[m.target].serveCommit(w, id)
	}
	w.plan.targets[m.target].serveRead(w, m)
	w.reply(id)
	return true
}

func commitAtOnce(w *World, id messageID) (answered bool) {
	w.commit(id, true)
	w.reply(id)
	return true
}

// applyAfter lands a write, whose checks have passed, after a wait.
func (w *World) applyAfter(id messageID, q *scheduler.Question) {
	m := &w.messages[id]
	w.later(m, story.Apply, q, scheduler.Event{Kind: evApply, Actor: int32(m.worker), Arg: uint32(id)})
}

// later queues a server's own work on a message. A copy has no choices of its own.
func (w *World) later(m *message, verb story.Verb, q *scheduler.Question, e scheduler.Event) {
	var at scheduler.Label
	m.setLabel(&at, verb, false)
	wait := q.Usual
	if !m.copy {
		wait = w.howLong(&at, q)
	}
	w.After(wait, &at, e)
}

func (w *World) read(m *message) {
	record, refusal := w.targetOf(m).Read(m.envelope)
	if refusal != 0 {
		w.refuse(m, refusal)
		return
	}
	w.served(m, record)
}

// served answers a read with a record, and puts that in the history.
func (w *World) served(m *message, record fence.Record) {
	m.record = record
	m.ok = true
	w.findIntent(m)
	e := w.eventOf(history.Read, m)
	e.Grant = m.grant.ID
	e.Token = m.envelope.Token
	if m.site == history.RereadRequest {
		e.Flags = history.Verifying
	}
	show(e, record)
	w.emit()
}

func (w *World) findIntent(m *message) {
	entry := w.ledger[m.envelope.Intent]
	bit := uint8(1) << m.target
	m.found = entry.applied&bit != 0
	m.undone = entry.undone&bit != 0
	if w.plan.targets[m.target].ForgetsIntents && entry.stamps[m.target] != m.record.Value.Stamp {
		m.found = false
		m.undone = false
	}
}

func show(e *history.Event, r fence.Record) {
	e.Version = r.Version
	e.Stamp = r.Value.Stamp
	e.Value = r.Value.Data
}

func replaceOrAdd(w *World, m *message) write {
	if m.mode == add {
		return write{kind: history.Added, value: w.peek(m).Value.Data + m.operand}
	}
	return write{kind: history.Wrote, value: m.operand}
}

// nextStamp is the stamp that the next write to land will have.
func (w *World) nextStamp() uint32 { return w.stamps + 1 }

// commit lands a write, through the target's checks if guarded.
func (w *World) commit(id messageID, guarded bool) {
	m := &w.messages[id]
	prepared := w.plan.targets[m.target].prepare(w, m)
	value := fence.Value{Data: prepared.value, Stamp: w.nextStamp()}
	refusal := prepared.refusal
	switch {
	case refusal != 0:
	case guarded:
		m.record, refusal = w.targetOf(m).Commit(m.envelope, value)
	default:
		refusal = w.recheck(m)
		if refusal == 0 {
			m.record = w.builtin(m.target).Apply(m.envelope, value)
		}
	}
	if refusal != 0 {
		w.refuse(m, refusal)
		w.endTransaction(m)
		return
	}
	// The history records what was to be written, so a target that loses it is caught.
	m.record.Value = value
	w.accepted(id, prepared.kind)
}

func (w *World) accepted(id messageID, kind history.Kind) {
	m := &w.messages[id]
	w.stamps++
	m.ok = true
	entry := &w.ledger[m.envelope.Intent]
	bit := uint8(1) << m.target
	if m.compensating {
		entry.applied = entry.applied &^ bit
		entry.undone |= bit
	} else {
		entry.applied |= bit
	}
	entry.stamps[m.target] = w.stamps
	w.commitEvent(kind, m)
	w.emit()
	w.endTransaction(m)
	for _, follow := range w.plan.targets[m.target].afterCommit {
		follow(w, id)
	}
}

// refuse records the state that the target is really left in, not what it says.
func (w *World) refuse(m *message, refusal fence.Refusal) {
	m.record = w.peek(m)
	m.refusal = refusal
	e := w.commitEvent(history.Refused, m)
	e.Refusal = refusal
	e.Site = m.site
	w.emit()
}

func (w *World) commitEvent(kind history.Kind, m *message) *history.Event {
	e := w.eventOf(kind, m)
	e.Key = m.envelope.Key
	e.Grant = m.grant.ID
	e.Token = m.envelope.Token
	e.Expected = m.envelope.Expected
	e.Basis = m.basis
	if m.envelope.HasExpected {
		e.Flags |= history.HasExpected
	}
	if m.compensating {
		e.Flags |= history.Compensating
	}
	show(e, m.record)
	return e
}
