package model

import (
	"fmt"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

var targetMutants = []mutant{
	{name: "peer-read-rearms-zombie", catcher: invariants.NoStaleApply, on: leased, bug: wrapStore(func(s *store) {
		var readUnder fence.Token // kept for the record, where it should be for each reader
		s.read = func(e fence.Envelope) (fence.Record, fence.Refusal) {
			readUnder = max(readUnder, e.Token)
			return s.Store.Read(e)
		}
		s.commit = func(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
			e.Token = readUnder
			return s.Store.Commit(e, v)
		}
	})},
	{
		name:    "generation-checked-only-on-conflict",
		catcher: invariants.NoStaleApply,
		on:      leased,
		bug: wrapStore(func(s *store) {
			s.commit = func(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
				if s.Check(e)&fence.VersionConflict == 0 {
					return s.Apply(e, v), 0
				}
				return s.Store.Commit(e, v)
			}
		}),
	},
	{
		name:    "refusal-leaves-residue",
		catcher: invariants.NoPartialEffect,
		on:      leased,
		bug: onRefusal(func(s *store, e fence.Envelope, r fence.Refusal) fence.Refusal {
			s.Touch(e.Resource)
			return r
		}),
	},
	{name: "every-refusal-is-a-version-conflict", catcher: invariants.HonestOutcome, on: leased,
		bug: onRefusal(func(*store, fence.Envelope, fence.Refusal) fence.Refusal { return fence.VersionConflict })},
	{
		name:    "token-greater-for-greater-or-equal",
		catcher: invariants.HonestOutcome,
		on:      remote,
		bug: wrapStore(func(s *store) {
			s.commit = func(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
				if e.Token > s.HighestToken(e.Resource) {
					return s.Store.Commit(e, v)
				}
				return s.peek(e), fence.StaleToken
			}
		}),
	},
	{
		name:    "read-does-not-raise-highest-token",
		catcher: invariants.NoStaleApply,
		on:      remote,
		bug: wrapStore(func(s *store) {
			s.read = func(e fence.Envelope) (fence.Record, fence.Refusal) {
				if e.Token >= s.HighestToken(e.Resource) {
					e.Token = 0
				}
				return s.Store.Read(e)
			}
		}),
	},
	{name: "late-read-lowers-highest-token", catcher: invariants.TokenOrder, on: remote, bug: wrapStore(func(s *store) {
		s.read = func(e fence.Envelope) (fence.Record, fence.Refusal) {
			if e.Token != 0 {
				s.Reset(e.Resource, s.peek(e), e.Token)
			}
			return s.Store.Read(e)
		}
	})},
	{name: "tokens-compared-as-text", catcher: invariants.NoStaleApply, on: remote, bug: wrapStore(func(s *store) {
		s.commit = func(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
			if s.Check(e) == fence.StaleToken && fmt.Sprint(e.Token) >= fmt.Sprint(s.HighestToken(e.Resource)) {
				return s.Apply(e, v), 0 // "9" comes after "10"
			}
			return s.Store.Commit(e, v)
		}
	})},
	{name: "version-one-behind-passes", catcher: invariants.OneCommitPerVersion, on: leased, bug: wrapStore(func(s *store) {
		s.commit = func(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
			if e.Expected+1 == s.peek(e).Version {
				e.Expected++
			}
			return s.Store.Commit(e, v)
		}
	})},
	{name: "refusal-rolls-back-last-write", catcher: invariants.NoLostUpdate, on: leased, bug: wrapStore(func(s *store) {
		var undo fence.Record
		s.commit = func(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
			was := s.peek(e)
			record, refusal := s.Store.Commit(e, v)
			if refusal == 0 {
				undo = was
			} else {
				s.Reset(e.Resource, undo, s.HighestToken(e.Resource))
			}
			return record, refusal
		}
	})},
	{
		name:    "adapter-makes-calls-side-by-side",
		catcher: invariants.NoStaleApply,
		on:      with(remote, func(s *spec.Scenario) { s.Targets[0].Guard = spec.Adapter }),
		bug: variant{
			patch: func(p *Plan) { p.handlers[history.CommitRequest] = func(w *World, id messageID) { serve(w, id) } },
		},
	},
	{
		name:    "serializable-checks-no-snapshot",
		catcher: invariants.ResourceRule,
		on:      with(contractOf(spec.Transactional), balance),
		bug: before(
			history.CommitRequest,
			func(w *World, m *message) { w.sessions[m.worker].transaction.version = w.peek(m).Version },
		),
	},
	{name: "merge-sees-no-clash", catcher: invariants.MergePreserves, on: contractOf(spec.Merging),
		bug: before(history.CommitRequest, func(w *World, m *message) { m.record = w.peek(m) })},
	{
		name:    "relay-makes-new-idempotency-key",
		catcher: invariants.AtMostOnce,
		on:      with(leased, func(s *spec.Scenario) { s.Effects.Send = spec.Outbox }),
		bug: before(history.EffectRequest, func(w *World, m *message) {
			if !m.copy {
				w.ledger[m.envelope.Intent].effected = false
			}
		}),
	},
}

// store is the built-in target with some of its methods replaced.
type store struct {
	*fence.Store
	read   func(fence.Envelope) (fence.Record, fence.Refusal)
	commit func(fence.Envelope, fence.Value) (fence.Record, fence.Refusal)
}

func (s *store) Read(e fence.Envelope) (fence.Record, fence.Refusal) { return s.read(e) }

func (s *store) Commit(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
	return s.commit(e, v)
}

func (s *store) peek(e fence.Envelope) fence.Record {
	record, _ := s.Store.Read(fence.Envelope{Resource: e.Resource})
	return record
}

// wrapStore calls replace at the start of each run.
func wrapStore(replace func(*store)) variant {
	return variant{parts: Parts{Target: func(_ int, builtin fence.Target, _ fence.Coordinator) fence.Target {
		b := builtin.(*fence.Store)
		s := &store{b, b.Read, b.Commit}
		replace(s)
		return s
	}}}
}

func onRefusal(then func(*store, fence.Envelope, fence.Refusal) fence.Refusal) variant {
	return wrapStore(func(s *store) {
		s.commit = func(e fence.Envelope, v fence.Value) (fence.Record, fence.Refusal) {
			record, refusal := s.Store.Commit(e, v)
			if refusal != 0 {
				refusal = then(s, e, refusal)
			}
			return record, refusal
		}
	})
}

func balance(s *spec.Scenario) {
	s.Resources = []spec.Resource{
		{Name: "accounts/9", Value: 100, Min: new(int64), Operations: []spec.Operation{"add -60", "add 30"}},
	}
}
