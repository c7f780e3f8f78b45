package model

import (
	"cmp"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// A fingerprint covers what can change the future of a run or of its verdicts,
// and as little else as is sound:
//
//   - No time is in it, and no count that only labels choices.
//   - Tokens, grants, versions and stamps are only ever compared, so it holds how
//     each compares with the current ones and not the numbers, unless Bounds.exact.
//   - Each worker is described without its name, with its messages, and the
//     descriptions are added up. Workers of one class are thus interchangeable.
//
// A field added to the state of a run must be added here, or to unexplorable.
// TestReductionsKeepEveryVerdict compares this with a search that reduces nothing.

// hash is a fingerprint in the making.
type hash uint64

func (h *hash) add(x uint64) {
	y := (uint64(*h) ^ x) * 0x9fb21c651e98df25
	*h = hash(y ^ y>>29 + 0x9e3779b97f4a7c15)
}

func (h *hash) flags(set ...bool) {
	var x uint64
	for _, b := range set {
		if x <<= 1; b {
			x |= 1
		}
	}
	h.add(x)
}

// order packs a comparison into two bits.
func order[T cmp.Ordered](a, b T) uint64 { return uint64(cmp.Compare(a, b) + 1) }

// holder is something that can still present a grant.
type holder struct {
	resource fence.Resource
	grant    fence.GrantID
}

// Fingerprint implements [scheduler.Space].
func (x *Explorer) Fingerprint() uint64 {
	if !x.started {
		return 1
	}
	w := x.w
	if x.bounds.ranked {
		x.findHolders()
	}
	var mail [16]uint64
	for key := range w.keys {
		place := uint64(0)
		for id := w.keys[key].first; id != 0; id = w.messages[id].next {
			place++
			m := &w.messages[id]
			mail[m.worker] += scheduler.Mix(uint64(key)<<8|place<<1|uint64(way(m.copy)), order(m.call, w.workers[m.worker].call))
		}
	}
	for i := range w.parked {
		e := &w.parked[i]
		if e.event.Kind == evWake {
			mail[e.at.Actor] += scheduler.Mix(uint64(e.at.Site), 7)
		} else {
			mail[e.at.Actor] += x.message(&w.messages[e.event.Arg], e.event.Kind)
		}
	}
	sum := uint64(x.shared())
	for i := range w.workers {
		sum += scheduler.Mix(uint64(x.worker(&w.workers[i])), mail[i])
	}
	x.Sum += sum
	return scheduler.Mix(sum, 0)
}

func (x *Explorer) findHolders() {
	x.holders = x.holders[:0]
	for i := range x.w.workers {
		if p := &x.w.workers[i]; p.holding {
			x.holders = append(x.holders, holder{p.resource, p.grant.ID})
		}
	}
	for i := range x.w.messages {
		if m := &x.w.messages[i]; m.live && m.grant.ID != 0 {
			x.holders = append(x.holders, holder{m.envelope.Resource, m.grant.ID})
		}
	}
}

// shared covers the servers, the budgets and what finished tasks have left behind.
func (x *Explorer) shared() (h hash) {
	w, f := x.w, &x.w.monitor.Facts
	var struck uint64
	for _, n := range w.struck {
		struck = struck*31 + uint64(n)
	}
	h.add(struck)
	for key := range w.keys {
		k := &w.keys[key]
		h.flags(k.held, x.bounds.exact && k.reclaimed)
		if x.bounds.exact {
			h.add(uint64(w.leases.Generation(fence.Key(key))))
		}
	}
	for r := range w.plan.resources {
		for id := f.Resources[r].Open; id != 0; id = f.Grants[id].Next {
			if g := &f.Grants[id]; g.Status == history.Granted || !g.LetGo {
				h.add(uint64(g.Status)<<32 | uint64(g.Key) + 1)
			}
		}
		for t := range w.plan.targets {
			record := x.record(fence.Resource(r), uint8(t))
			_, taken := f.CommittedAgainst(record, record.Version)
			h.flags(record.Stamp == 0, taken)
			if x.bounds.exact {
				for _, n := range [...]uint64{
					uint64(record.Version), uint64(record.Value), uint64(record.Stamp), uint64(record.Accepted), uint64(record.Seen),
					uint64(record.Visitor), uint64(f.Resources[r].Latest), uint64(w.stores[t][0].HighestToken(fence.Resource(r))),
				} {
					h.add(n)
				}
			}
		}
	}
	if len(w.plan.targets) > 1 || w.plan.Scenario.Effects.Send != spec.NoEffects {
		// These are judged only when the run has settled.
		var loose uint64
		for i := range f.Intents {
			if in := &f.Intents[i]; in.Finished {
				whole := in.InEffect == w.plan.allTargets()
				var one hash
				one.flags(in.InEffect != 0 && !whole && !in.LedgerOpen, in.HadEffect && in.InEffect == 0, !in.HadEffect && whole && f.Setup.Actors[in.Actor].Effects)
				loose |= 1 << (one % 61)
			}
		}
		h.add(loose)
	}
	return h
}

func (x *Explorer) record(r fence.Resource, target uint8) *monitor.Record {
	return x.w.monitor.Record(r, target)
}

func (x *Explorer) worker(p *worker) (h hash) {
	w := x.w
	h.add(uint64(w.role(p).class)<<32 | uint64(p.task)<<16 | uint64(p.pc)<<8 | uint64(way(p.dead)))
	if !p.assigned {
		return h
	}
	h.add(uint64(p.ret)<<56 | uint64(p.target)<<48 | uint64(p.applied)<<40 | uint64(p.haveRead)<<32 | uint64(p.outcome)<<24 | uint64(p.attempt))
	h.add(uint64(p.key)<<32 | uint64(p.resource)<<16 | uint64(p.operation))
	h.flags(p.holding, p.believes, p.lost, p.owns, p.working, p.uncertain, p.undoing, p.ledgerOpen, p.again, p.prepared,
		p.waiting, p.dirty, p.transaction != 0, p.timedOut && p.pc == stepReturn)
	if p.pc == stepReturn && p.ret == stepJudgeCommit {
		h.flags(p.answer.ok, p.answer.found)
	}
	x.intent(&h, p.intent, p.resource, p.grant.ID)
	if p.holding {
		x.grant(&h, &p.grant, p.resource)
	}
	for t := range uint8(len(w.plan.targets)) {
		if p.haveRead&(1<<t) != 0 {
			x.reading(&h, p.resource, t, p.seen[t].Version, p.seen[t].Value)
		}
	}
	if p.ret == stepCheckSnapshot {
		h.flags(p.seen[0].Version == p.seen[1].Version)
	}
	if t := &w.sessions[p.id].transaction; t.open {
		h.flags(t.id == p.transaction, t.version == x.record(t.resource, 0).Version)
	}
	return h
}

func (x *Explorer) message(m *message, kind uint8) uint64 {
	var h hash
	p, s, r := &x.w.workers[m.worker], &x.w.sessions[m.worker], m.envelope.Resource
	h.add(uint64(kind)<<56 | uint64(m.site)<<48 | uint64(m.target)<<40 | uint64(m.mode)<<32 | uint64(p.task-m.task)<<16 | uint64(m.envelope.Key))
	h.flags(m.copy, m.compensating, m.envelope.HasExpected, m.envelope.Token != 0, p.holding && m.grant.ID == p.grant.ID, p.waiting && m.call == p.call,
		m.site == history.ClaimRequest && m.call > s.claim, m.site == history.BeginRequest && m.call > s.transaction.id)
	if m.transaction != 0 {
		h.add(order(m.transaction, s.transaction.id))
	}
	x.intent(&h, m.envelope.Intent, r, m.grant.ID)
	if m.grant.ID != 0 {
		x.grant(&h, &m.grant, r)
	}
	if kind == evReply {
		h.add(uint64(m.refusal)<<8 | order(m.record.Version, x.record(r, m.target).Version)<<1 | uint64(way(m.ok)))
	}
	if m.site == history.CommitRequest {
		x.reading(&h, r, m.target, m.envelope.Expected, fence.Value{Data: m.record.Value.Data, Stamp: m.basis})
		if x.bounds.exact {
			h.add(uint64(m.operand))
		}
	}
	return scheduler.Mix(uint64(h), 1)
}

func (x *Explorer) intent(h *hash, id fence.Intent, r fence.Resource, grant fence.GrantID) {
	in, entry := &x.w.monitor.Intents[id], x.w.ledger[id]
	var wroteLast uint64
	for t := range uint8(len(x.w.plan.targets)) {
		wroteLast = wroteLast<<1 | uint64(way(x.record(r, t).Intent == id))
	}
	h.add(wroteLast<<56 | uint64(in.InEffect)<<48 | uint64(in.Landed)<<40 | uint64(in.Unread)<<32 | uint64(in.Outcome)<<24 | uint64(entry.undone)<<16 | uint64(in.Attempts)<<8 ^ uint64(in.Refusals))
	h.flags(in.Finished, in.LedgerOpen, in.HadEffect, in.Told.Stale(), in.StaleGrant != 0, in.StaleGrant != 0 && in.StaleGrant == grant)
}

func (x *Explorer) grant(h *hash, g *fence.Grant, r fence.Resource) {
	w, f := x.w, &x.w.monitor.Facts
	relations := uint64(f.Grants[g.ID].Status)<<8 | order(g.Token, w.leases.Generation(g.Key))<<4 | order(g.ID, f.Resources[r].Latest)<<2 | uint64(way(w.keys[g.Key].grant.ID == g.ID))
	for t := range uint8(len(w.plan.targets)) {
		record := x.record(r, t)
		relations = relations<<2 | order(g.Token, record.Accepted)
		if x.bounds.ranked {
			relations = relations<<6 | order(g.Token, record.Seen)<<4 | order(g.ID, record.Visitor)<<2 | order(g.Token, w.stores[t][0].HighestToken(r))
		}
	}
	h.add(relations)
	if x.bounds.ranked {
		var newer uint64
		for _, other := range x.holders {
			newer += uint64(way(other.resource == r && other.grant > g.ID))
		}
		h.add(newer)
	}
	if x.bounds.exact {
		h.add(uint64(g.Token))
		h.add(uint64(g.ID))
	}
}

// reading covers what a writer has read. Once a commit has been accepted against
// an old version, it no longer matters how old that is.
func (x *Explorer) reading(h *hash, r fence.Resource, target uint8, version fence.Version, value fence.Value) {
	record := x.record(r, target)
	age := uint64(record.Version - version)
	_, taken := x.w.monitor.CommittedAgainst(record, version)
	if taken && !x.bounds.exact {
		age = min(age, 1)
	}
	h.add(age<<2 | uint64(way(taken))<<1 | uint64(way(value.Stamp == record.Stamp)))
	if x.bounds.exact {
		h.add(uint64(value.Data))
	}
}
