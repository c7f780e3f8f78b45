package model

import (
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// ledgerEntry is what the targets know of an intent, as masks with a bit for
// each. It is how a read shows which intents were applied, whatever has been
// written over them since.
type ledgerEntry struct {
	applied, undone uint8
	// stamps has that of its latest write to each target.
	stamps [maxTargets]uint32
	// effected is set once the outside service has acted on it.
	effected bool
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

func serveTarget(w *World, id messageID) {
	m := &w.messages[id]
	switch t := &w.plan.targets[m.target]; {
	case w.plan.contract.queue && m.site == history.CommitRequest:
		w.submit(id)
	case t.adapter && !w.plan.roles[m.worker].bypass:
		w.await(m)
		w.enqueue(id)
	default:
		w.serve(id)
	}
}

// serve answers a request, and reports false if its write is still to land.
func (w *World) serve(id messageID) bool {
	m := &w.messages[id]
	t := &w.plan.targets[m.target]
	switch {
	case m.site != history.CommitRequest:
		w.read(m)
	case t.IdempotencyKeys && w.deduplicate(m):
	case t.atomic:
		w.commit(id, true)
	case t.adapter && w.plan.roles[m.worker].bypass:
		w.commit(id, false)
	default:
		if refusal := w.builtin(m.target).Check(m.envelope); refusal != 0 {
			w.refuse(m, refusal)
			break
		}
		if w.explorer == nil { // which parks the write only to order it, so its answer is still in time
			w.await(m)
		}
		w.applyAfter(id, &t.gap)
		return false
	}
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
	at, wait := m.label(verb, false), q.Usual
	if !m.copy {
		wait = w.source.Choose(at, q).Wait
	}
	w.after(wait, at, e)
}

func (w *World) applyLater(id messageID) {
	m := &w.messages[id]
	resource, target := m.envelope.Resource, m.target
	if w.plan.contract.queue {
		w.write(id)
	} else {
		w.commit(id, false)
		w.reply(id)
	}
	if w.plan.contract.queue || w.plan.targets[target].adapter {
		w.inbox(resource, target).busy = false
		w.drain(resource, target)
	}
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
	m.record, m.ok = record, true
	w.findIntent(m)
	e := w.eventOf(history.Read, m)
	e.Grant, e.Token = m.grant.ID, m.envelope.Token
	if m.site == history.RereadRequest {
		e.Flags = history.Verifying
	}
	show(e, record)
	w.emit()
}

func (w *World) findIntent(m *message) {
	entry, bit := w.ledger[m.envelope.Intent], uint8(1)<<m.target
	m.found, m.undone = entry.applied&bit != 0, entry.undone&bit != 0
	if w.plan.targets[m.target].ForgetsIntents && entry.stamps[m.target] != m.record.Value.Stamp {
		m.found, m.undone = false, false
	}
}

func show(e *history.Event, r fence.Record) {
	e.Version, e.Value, e.Stamp = r.Version, r.Value.Data, r.Value.Stamp
}

func (w *World) deduplicate(m *message) bool {
	if w.findIntent(m); !m.undone && (m.compensating || !m.found) {
		return false
	}
	m.record, m.ok = w.peek(m), true
	show(w.eventOf(history.Deduplicated, m), m.record)
	w.emit()
	w.endTransaction(m)
	return true
}

// commit lands a write, through the target's checks if guarded.
func (w *World) commit(id messageID, guarded bool) {
	m := &w.messages[id]
	value := fence.Value{Data: m.operand, Stamp: w.stamps + 1}
	kind, refusal := history.Wrote, fence.Refusal(0)
	switch {
	case m.mode == edit:
		kind = history.Merged
		value.Data, refusal = w.merge(m, value.Stamp)
	case m.mode == add:
		kind, value.Data = history.Added, w.peek(m).Value.Data+m.operand
	case w.plan.targets[m.target].AppendOnly:
		if kind = history.Added; m.mode == increment || m.compensating {
			// The value counts the entries, whatever their authors had read.
			value.Data += w.peek(m).Value.Data - m.record.Value.Data
		}
	}
	if w.plan.contract.transaction {
		refusal = w.serialize(m)
	}
	switch {
	case refusal != 0:
	case guarded:
		m.record, refusal = w.targetOf(m).Commit(m.envelope, value)
	default:
		if refusal = w.recheck(m); refusal == 0 {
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
	w.accepted(id, kind)
}

func (w *World) accepted(id messageID, kind history.Kind) {
	m := &w.messages[id]
	w.stamps++
	m.ok = true
	entry, bit := &w.ledger[m.envelope.Intent], uint8(1)<<m.target
	if m.compensating {
		entry.applied, entry.undone = entry.applied&^bit, entry.undone|bit
	} else {
		entry.applied |= bit
	}
	entry.stamps[m.target] = w.stamps
	w.commitEvent(kind, m)
	w.emit()
	w.endTransaction(m)
	if len(w.targets[m.target]) > 1 {
		twin := w.clone(id)
		m = &w.messages[twin]
		w.later(m, story.Replicate, &w.plan.targets[m.target].lag, scheduler.Event{Kind: evReplicate, Actor: int32(m.worker), Arg: uint32(twin)})
	}
	if w.plan.contract.outbox && !m.compensating && int(m.target) == len(w.plan.targets)-1 {
		w.post(id)
	}
}

// refuse records the state that the target is really left in, not what it says.
func (w *World) refuse(m *message, refusal fence.Refusal) {
	m.record, m.refusal = w.peek(m), refusal
	e := w.commitEvent(history.Refused, m)
	e.Refusal, e.Site = refusal, m.site
	w.emit()
}

func (w *World) commitEvent(kind history.Kind, m *message) *history.Event {
	e := w.eventOf(kind, m)
	e.Key, e.Grant, e.Token, e.Expected, e.Basis = m.envelope.Key, m.grant.ID, m.envelope.Token, m.envelope.Expected, m.basis
	if m.envelope.HasExpected {
		e.Flags |= history.HasExpected
	}
	if m.compensating {
		e.Flags |= history.Compensating
	}
	show(e, m.record)
	return e
}

// replicate brings a write to the other replicas, where the last writer wins.
func (w *World) replicate(id messageID) {
	m := &w.messages[id]
	for _, store := range w.stores[m.target] {
		r := m.envelope.Resource
		if have, _ := store.Read(fence.Envelope{Resource: r}); have.Value.Stamp < m.record.Value.Stamp {
			store.Reset(r, m.record, m.envelope.Token)
		}
	}
	w.discard(id)
}

// merge folds a proposal into the record. m.record is what its author read.
func (w *World) merge(m *message, stamp uint32) (int64, fence.Refusal) {
	field, base, into := int(m.operand), m.record.Value.Data, w.peek(m).Value.Data
	if w.plan.Scenario.Merge.Strategy == spec.BySummary {
		into = base
	}
	if history.Field(into, field) != history.Field(base, field) {
		return 0, fence.MergeConflict
	}
	shift := 16 * field
	return into&^(0xffff<<shift) | int64(stamp&0xffff)<<shift, 0
}
