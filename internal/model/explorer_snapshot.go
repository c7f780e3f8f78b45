package model

import (
	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/fence"
)

// snapshot is a copy of a world between two moves.
type snapshot struct {
	state   state
	facts   monitor.Facts
	leases  fence.Leases
	stores  [maxTargets]fence.Store
	models  modelsSnapshot
	started bool
}

// Save implements [scheduler.Space].
func (x *Explorer) Save(slot int) {
	if slot == len(x.saved) {
		x.saved = append(x.saved, snapshot{})
	}
	s := &x.saved[slot]
	s.state.copyFrom(&x.w.state)
	s.facts.CopyFrom(&x.w.monitor.Facts)
	s.leases.CopyFrom(x.w.leases)
	for t := range x.w.plan.targets {
		s.stores[t].CopyFrom(x.w.stores[t][0])
	}
	x.saveModels(&s.models)
	s.started = x.started
}

// Restore implements [scheduler.Space].
func (x *Explorer) Restore(slot int) {
	s := &x.saved[slot]
	x.w.copyFrom(&s.state)
	x.w.monitor.CopyFrom(&s.facts)
	x.w.leases.CopyFrom(&s.leases)
	for t := range x.w.plan.targets {
		x.w.stores[t][0].CopyFrom(&s.stores[t])
	}
	x.restoreModels(&s.models)
	x.started = s.started
}

// copyFrom leaves out what an exhaustive search never changes: the pauses, the members, the clocks of a
// quorum, and which resources are in use.
func (s *state) copyFrom(o *state) {
	s.CopyFrom(&o.Kernel)
	s.workers = append(s.workers[:0], o.workers...)
	s.sessions = append(s.sessions[:0], o.sessions...)
	s.keys = append(s.keys[:0], o.keys...)
	s.inboxes = append(s.inboxes[:0], o.inboxes...)
	s.ledger = append(s.ledger[:0], o.ledger...)
	s.messages = append(s.messages[:0], o.messages...)
	s.free = append(s.free[:0], o.free...)
	s.clients = append(s.clients[:0], o.clients...)
	s.quorum.locks = append(s.quorum.locks[:0], o.quorum.locks...)
	s.counters = o.counters
}
