package model

import (
	"slices"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
)

// A single writer, which is an adapter or that of contract: queue, ends each write in a move of its own.

func (p *Plan) hasInbox() bool {
	return slices.ContainsFunc(p.targets, func(t targetPlan) bool { return t.serveQueued != nil })
}

// untimeQueue lets any task that has had to wait expire, or not.
func (p *Plan) untimeQueue() {
	expiry := p.Scenario.Queue.Expiry
	if expiry == 0 {
		return
	}
	serve := p.targets[0].serveQueued
	p.targets[0].serveQueued = func(w *World, id messageID) bool {
		m := &w.messages[id]
		waited := m.since < w.Now()
		m.since = w.Now()
		if waited && w.explorer.path.Decide(2) == 1 {
			m.since -= expiry + 1
		}
		return serve(w, id)
	}
}

// addInboxes adds each request that waits for a single writer to what its worker has pending. It returns a hash of
// the writers.
func (x *Explorer) addInboxes(pending *[maxExploredWorkers]uint64) uint64 {
	w := x.w
	var h hash
	for i := range w.inboxes {
		in := &w.inboxes[i]
		h.addFlags(in.busy)
		if w.plan.Scenario.Queue.Order == spec.Fair {
			h.add(uint64(in.turn))
		}
		var place uint64
		for id := in.first; id != 0; id = w.messages[id].next {
			place++
			m := &w.messages[id]
			pending[m.worker] += scheduler.Mix(x.hashMessage(m, evRequest), place)
		}
	}
	return uint64(h)
}

// addSubmission covers what the writer of a queue remembers of a worker's latest task.
func (x *Explorer) addSubmission(h *hash, p *worker) {
	s := &x.w.sessions[p.id].submission
	if s.intent == 0 {
		return
	}
	tasksAgo := int32(p.id)*x.w.plan.intentsEach() + p.task + 1 - int32(s.intent)
	h.add(uint64(tasksAgo)<<32 | uint64(s.refusal))
	h.addFlags(s.answered, s.wrote, s.call == p.call)
}
