package model

import (
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installTargets is for the keys of each target.
func installTargets(plan *Plan) {
	for i := range plan.targets {
		t := &plan.targets[i]
		if t.Guard != spec.Atomic {
			t.serveCommit = checkThenAct
			t.apply = commitUnchecked
		}
		if t.Guard == spec.Adapter {
			installAdapter(t)
		}
		if t.IdempotencyKeys {
			t.serveCommit = deduplicate(t.serveCommit)
		}
		if t.AppendOnly {
			t.prepare = appendEntry(t.prepare)
		}
		if t.Replicas > 1 {
			t.afterCommit = append(t.afterCommit, startReplicating)
		}
	}
}

// checkThenAct makes the checks now, and lands the write after the target's gap.
func checkThenAct(w *World, id messageID) (answered bool) {
	m := &w.messages[id]
	if refusal := w.builtin(m.target).Check(m.envelope); refusal != 0 {
		w.refuse(m, refusal)
		w.reply(id)
		return true
	}
	if w.explorer == nil { // which parks the write only to order it, so its answer is still in time
		w.await(m)
	}
	w.applyAfter(id, &w.plan.targets[m.target].gap)
	return false
}

func commitUnchecked(w *World, id messageID) {
	w.commit(id, false)
	w.reply(id)
}

// installAdapter puts a single writer, which makes the checks, in front of an API that makes none.
func installAdapter(t *targetPlan) {
	bypasses := func(w *World, id messageID) bool { return w.plan.roles[w.messages[id].worker].bypass }
	t.receive = func(w *World, id messageID) {
		if bypasses(w, id) {
			serve(w, id)
			return
		}
		if w.explorer == nil { // whose bounds keep the wait within the timeout
			w.await(&w.messages[id])
		}
		w.enqueue(id)
	}
	t.serveQueued = serve
	t.serveCommit = func(w *World, id messageID) bool {
		if bypasses(w, id) {
			commitUnchecked(w, id)
			return true
		}
		return checkThenAct(w, id)
	}
	t.apply = thenServeNext(commitUnchecked)
}

// deduplicate answers a commit whose intent the target has applied already, and does nothing.
func deduplicate(old func(*World, messageID) bool) func(*World, messageID) bool {
	return func(w *World, id messageID) bool {
		m := &w.messages[id]
		w.findIntent(m)
		if !m.undone && (m.compensating || !m.found) {
			return old(w, id)
		}
		m.record = w.peek(m)
		m.ok = true
		show(w.eventOf(history.Deduplicated, m), m.record)
		w.emit()
		w.endTransaction(m)
		w.reply(id)
		return true
	}
}

// appendEntry keeps every write. The value of a record that is incremented counts its entries.
func appendEntry(old prepare) prepare {
	return func(w *World, m *message) write {
		prepared := old(w, m)
		prepared.kind = history.Added
		if m.mode != add && (m.mode == increment || m.compensating) {
			prepared.value += w.peek(m).Value.Data - m.record.Value.Data
		}
		return prepared
	}
}

func startReplicating(w *World, id messageID) {
	copied := w.clone(id)
	m := &w.messages[copied]
	arrival := scheduler.Event{Kind: evReplicate, Actor: int32(m.worker), Arg: uint32(copied)}
	w.later(m, story.Replicate, &w.plan.targets[m.target].lag, arrival)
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
