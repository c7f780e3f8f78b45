package model

import (
	"cmp"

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
//     each compares with the current ones and not the numbers, unless the Bounds say otherwise.
//   - Each worker is described without its name, with its messages, and the
//     descriptions are added up. Workers of one class are thus interchangeable.
//
// A field added to the state of a run must be added here, with a design that uses it in explorer_test.go.
// A search's digest is the sum of its fingerprints, so add a new field only in the states in which it is in use.

// hash is a fingerprint in the making.
type hash uint64

func (h *hash) add(x uint64) {
	y := (uint64(*h) ^ x) * 0x9fb21c651e98df25
	*h = hash(y ^ y>>29 + 0x9e3779b97f4a7c15)
}

func (h *hash) addFlags(flags ...bool) {
	var x uint64
	for _, flag := range flags {
		x = x<<1 | bit(flag)
	}
	h.add(x)
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// order packs a comparison into two bits.
func order[T cmp.Ordered](a, b T) uint64 { return uint64(cmp.Compare(a, b) + 1) }

// These keep apart the hashes of different things.
const (
	unstartedFingerprint = 1
	stateSalt            = 0
	messageSalt          = 1
	renewalSalt          = 2
	letGoSalt            = 3
	holdSalt             = 7
)

// Fingerprint implements [scheduler.Space].
func (x *Explorer) Fingerprint() uint64 {
	if !x.started {
		return unstartedFingerprint
	}
	if x.bounds.ranked {
		x.findHolders()
	}
	var pending [maxExploredWorkers]uint64
	x.addQueuedClaims(&pending)
	x.addParkedEvents(&pending)
	sum := x.hashShared()
	if x.bounds.untimed || x.bounds.contentTagged != nil {
		sum = scheduler.Mix(sum, x.hashModels(&pending))
	}
	for i := range x.w.workers {
		sum += scheduler.Mix(x.hashWorker(&x.w.workers[i]), pending[i])
	}
	x.Sum += sum
	return scheduler.Mix(sum, stateSalt)
}

// holder is a worker or a message that can still present a grant.
type holder struct {
	resource fence.Resource
	grant    fence.GrantID
}

func (x *Explorer) findHolders() {
	x.holders = x.holders[:0]
	for i := range x.w.workers {
		if p := &x.w.workers[i]; p.holding {
			x.holders = append(x.holders, holder{p.resource, p.grant.ID})
		}
	}
	for i := range x.w.messages {
		if m := &x.w.messages[i]; m.live && m.grant.ID != 0 && !x.isBlindRenewal(m) {
			x.holders = append(x.holders, holder{m.envelope.Resource, m.grant.ID})
		}
	}
}

// addQueuedClaims adds each claim that waits at the coordinator to what its worker has pending.
func (x *Explorer) addQueuedClaims(pending *[maxExploredWorkers]uint64) {
	w := x.w
	for key := range w.keys {
		var place uint64
		for id := w.keys[key].first; id != 0; id = w.messages[id].next {
			place++
			m := &w.messages[id]
			claim := uint64(key)<<8 | place<<1 | bit(m.copy)
			pending[m.worker] += scheduler.Mix(claim, order(m.call, w.workers[m.worker].call))
		}
	}
}

// addParkedEvents does the same for each hold and each late message.
func (x *Explorer) addParkedEvents(pending *[maxExploredWorkers]uint64) {
	for i := range x.w.Parked {
		e := &x.w.Parked[i]
		if e.Event.Kind == evWake {
			pending[e.At.Actor] += scheduler.Mix(uint64(e.At.Site), holdSalt)
		} else {
			pending[e.At.Actor] += x.hashMessage(&x.w.messages[e.Event.Arg], e.Event.Kind)
		}
	}
}

// hashShared covers the budgets, the servers and what finished tasks have left behind.
func (x *Explorer) hashShared() uint64 {
	w := x.w
	var h hash
	h.add(x.hashStrikes())
	for key := range w.keys {
		k := &w.keys[key]
		h.addFlags(k.held, x.bounds.exactTokens && k.reclaimed && w.system == nil)
		if x.bounds.exactTokens {
			h.add(uint64(w.leases.Generation(fence.Key(key))))
		}
	}
	for r := range w.plan.Setup.Resources {
		x.addOpenGrants(&h, fence.Resource(r))
		x.addKeysOfResource(&h, fence.Resource(r))
		for t := range w.plan.targets {
			x.addRecord(&h, fence.Resource(r), uint8(t))
		}
	}
	if len(w.plan.targets) > 1 || w.plan.Scenario.Effects.Send != spec.NoEffects {
		x.addFinishedTasks(&h)
	}
	return uint64(h)
}

// hashStrikes covers the budgets that are left. Once a run has had all its faults, it hardly matters which they were.
func (x *Explorer) hashStrikes() (struck uint64) {
	counted := ^uint32(0)
	if x.bounds.untimed && x.totalSpent() {
		counted = x.bounds.lasting
		struck = 1
	}
	for f, n := range x.w.Struck[:lastFaultOfVersion1+1] { // no later fault is explored
		struck = struck*31 + uint64(n)*uint64(counted>>f&1)
	}
	return struck
}

// addOpenGrants covers the grants that single-writer counts as live.
func (x *Explorer) addOpenGrants(h *hash, r fence.Resource) {
	facts := &x.w.monitor.Facts
	for id := facts.Resources[r].Open; id != 0; id = facts.Grants[id].Next {
		g := &facts.Grants[id]
		if g.Status == history.Granted || !g.LetGo {
			h.add((uint64(g.Status)<<32 | uint64(g.Key)) + 1)
		}
		if x.bounds.untimed && g.Status == history.Granted && g.LetGo && x.w.plan.forgetsGrants() {
			h.add(letGoSalt)
		}
	}
}

func (x *Explorer) addRecord(h *hash, r fence.Resource, target uint8) {
	facts := &x.w.monitor.Facts
	record := facts.Record(r, target)
	_, versionTaken := facts.CommittedAgainst(record, record.Version)
	h.addFlags(record.Stamp == 0, versionTaken)
	if x.bounds.exactValues {
		h.add(uint64(record.Version))
		h.add(uint64(record.Value))
		h.add(uint64(record.Stamp))
	}
	if !x.bounds.exactTokens {
		return
	}
	h.add(uint64(record.Accepted))
	h.add(uint64(record.Seen))
	if x.bounds.exact {
		h.add(uint64(record.Visitor))
		h.add(uint64(facts.Resources[r].Latest))
	}
	h.add(uint64(x.w.stores[target][0].HighestToken(r)))
}

// addFinishedTasks covers what no-partial-effect judges only once the run has settled.
// It keeps the set of conditions that some task is in, and not which task.
func (x *Explorer) addFinishedTasks(h *hash) {
	facts := &x.w.monitor.Facts
	var conditions uint64
	for i := range facts.Intents {
		in := &facts.Intents[i]
		if !in.Finished || facts.Setup.SharedJobs { // a shared job is judged by its resource
			continue
		}
		whole := in.InEffect == x.w.plan.allTargets()
		unrecordedHalf := in.InEffect != 0 && !whole && !in.LedgerOpen
		effectWithoutCommit := in.HadEffect && in.InEffect == 0
		commitWithoutEffect := !in.HadEffect && whole && facts.Setup.Actors[in.Actor].Effects
		var condition hash
		condition.addFlags(unrecordedHalf, effectWithoutCommit, commitWithoutEffect)
		conditions |= 1 << (condition % 61)
	}
	h.add(conditions)
}

func (x *Explorer) hashWorker(p *worker) uint64 {
	w := x.w
	var h hash
	h.add(uint64(w.role(p).class)<<32 | uint64(p.task)<<16 | uint64(p.pc)<<8 | bit(p.dead))
	if cut := x.cutLinks(p); cut != 0 && p.pc != stepDone {
		h.add(uint64(cut)<<1 | bit(p.timedOut))
	}
	x.addKeysOfWorker(&h, p)
	if !p.assigned {
		return uint64(h)
	}

	h.add(uint64(p.ret)<<56 | uint64(p.target)<<48 | uint64(p.applied)<<40 | uint64(p.haveRead)<<32 |
		uint64(p.outcome)<<24 | uint64(p.attempt))
	h.add(uint64(p.key)<<32 | uint64(p.resource)<<16 | uint64(p.operation))
	// The answer to the last request still matters while the worker is held before acting on it.
	answerPending := p.pc == stepReturn
	h.addFlags(p.holding, p.believes, p.lost, p.owns, p.working, p.uncertain, p.undoing, p.ledgerOpen,
		p.again, p.prepared, p.waiting, p.dirty, p.transaction != 0, answerPending && p.timedOut)
	if answerPending && p.ret == stepJudgeCommit {
		h.addFlags(p.answer.ok, p.answer.found)
	}

	x.addIntent(&h, p.intent, p.resource, p.grant.ID)
	if p.holding {
		x.addGrant(&h, &p.grant, p.resource)
	}
	for t := range uint8(len(w.plan.targets)) {
		if p.haveRead&(1<<t) != 0 {
			x.addReading(&h, p.resource, t, p.seen[t].Version, p.seen[t].Value)
		}
	}
	if p.ret == stepCheckSnapshot {
		h.addFlags(p.seen[0].Version == p.seen[1].Version)
	}
	if t := &w.sessions[p.id].transaction; t.open {
		h.addFlags(t.id == p.transaction, t.version == w.monitor.Record(t.resource, 0).Version)
	}
	return uint64(h)
}

// hashMessage covers a message that is parked as an event of the given kind.
func (x *Explorer) hashMessage(m *message, kind uint8) uint64 {
	if x.isBlindRenewal(m) {
		return scheduler.Mix(uint64(m.envelope.Key)<<8|uint64(x.w.monitor.Grants[m.grant.ID].Status), renewalSalt)
	}
	sender := &x.w.workers[m.worker]
	session := &x.w.sessions[m.worker]
	r := m.envelope.Resource

	var h hash
	tasksAgo := sender.task - m.task
	h.add(uint64(kind)<<56 | uint64(m.site)<<48 | uint64(m.target)<<40 | uint64(m.mode)<<32 |
		uint64(tasksAgo)<<16 | uint64(m.envelope.Key))
	underCurrentGrant := sender.holding && m.grant.ID == sender.grant.ID
	awaited := sender.waiting && m.call == sender.call
	newClaim := m.site == history.ClaimRequest && m.call > session.claim
	newBegin := m.site == history.BeginRequest && m.call > session.transaction.id
	// These do the same whatever has become of a task that no longer waits for them.
	aboutGrant := m.site == history.ReadRequest || m.site == history.RenewRequest || m.site == history.ReleaseRequest
	aboutTask := !x.bounds.untimed || awaited || !aboutGrant
	h.addFlags(m.copy && (aboutTask || !x.totalSpent()), m.compensating, m.envelope.HasExpected, m.envelope.Token != 0,
		underCurrentGrant, awaited, newClaim, newBegin)
	if m.transaction != 0 {
		h.add(order(m.transaction, session.transaction.id))
	}

	if aboutTask {
		x.addIntent(&h, m.envelope.Intent, r, m.grant.ID)
	}
	if m.grant.ID != 0 {
		x.addGrant(&h, &m.grant, r)
	}
	if kind == evReply {
		current := x.w.monitor.Record(r, m.target).Version
		h.add(uint64(m.refusal)<<8 | order(m.record.Version, current)<<1 | bit(m.ok))
	}
	if m.site == history.CommitRequest {
		x.addReading(&h, r, m.target, m.envelope.Expected, fence.Value{Data: m.record.Value.Data, Stamp: m.basis})
		if x.bounds.exactValues {
			h.add(uint64(m.operand))
		}
	}
	x.addKeysOfMessage(&h, m)
	return scheduler.Mix(uint64(h), messageSalt)
}

// addIntent covers what the targets and the checkers know of a task that acts under a grant.
func (x *Explorer) addIntent(h *hash, id fence.Intent, r fence.Resource, grant fence.GrantID) {
	in := x.w.monitor.Intents[id]
	if x.bounds.untimed && (in.Finished || x.w.workers[in.Actor].pc == stepFinish) {
		// It will make no more attempts, unless a crash has first erased all this.
		in.Attempts = 0
		in.Refusals = 0
		in.Unread = 0
		if in.Finished {
			in.Told = 0
			in.StaleGrant = 0
		}
	}
	var wroteLast uint64
	for t := range uint8(len(x.w.plan.targets)) {
		wroteLast = wroteLast<<1 | bit(x.w.monitor.Record(r, t).Intent == id)
	}
	writes := wroteLast<<56 | uint64(in.InEffect)<<48 | uint64(in.Landed)<<40 | uint64(in.Unread)<<32 |
		uint64(in.Outcome)<<24 | uint64(x.w.ledger[id].undone)<<16
	h.add((writes | uint64(in.Attempts)<<8) ^ uint64(in.Refusals))
	toldStale := in.StaleGrant != 0
	h.addFlags(in.Finished, in.LedgerOpen, in.HadEffect, in.Told.Stale(), toldStale, toldStale && in.StaleGrant == grant)
}

// addGrant covers how a grant compares with everything that it will be checked against.
func (x *Explorer) addGrant(h *hash, g *fence.Grant, r fence.Resource) {
	w := x.w
	facts := &w.monitor.Facts
	relations := uint64(facts.Grants[g.ID].Status)<<8 |
		order(g.Token, w.coordinator.Generation(g.Key))<<4 |
		order(g.ID, facts.Resources[r].Latest)<<2 |
		bit(w.keys[g.Key].grant.ID == g.ID)
	for t := range uint8(len(w.plan.targets)) {
		record := facts.Record(r, t)
		if w.plan.targets[t].Fence == spec.OwnFence { // which never sees the grant's token
			relations = relations<<2 | order(g.ID, record.Visitor)
			continue
		}
		relations = relations<<2 | order(g.Token, record.Accepted)
		if x.bounds.ranked {
			relations = relations<<2 | order(g.Token, record.Seen)
			relations = relations<<2 | order(g.ID, record.Visitor)
			relations = relations<<2 | order(g.Token, w.stores[t][0].HighestToken(r))
		}
	}
	h.add(relations)
	if x.bounds.ranked {
		h.add(x.countNewerHolders(g.ID, r))
	}
	if x.bounds.exactTokens {
		h.add(uint64(g.Token))
	}
	if x.bounds.exact {
		h.add(uint64(g.ID))
	}
}

func (x *Explorer) countNewerHolders(grant fence.GrantID, r fence.Resource) uint64 {
	var newer uint64
	for _, other := range x.holders {
		if other.resource == r && other.grant > grant {
			newer++
		}
	}
	return newer
}

// addReading covers what a writer has read. Once a commit has been accepted against
// an old version, it no longer matters how old that is.
func (x *Explorer) addReading(h *hash, r fence.Resource, target uint8, version fence.Version, value fence.Value) {
	record := x.w.monitor.Record(r, target)
	age := uint64(record.Version - version)
	_, taken := x.w.monitor.CommittedAgainst(record, version)
	if taken && !x.bounds.exactValues {
		age = min(age, 1)
	}
	h.add(age<<2 | bit(taken)<<1 | bit(value.Stamp == record.Stamp))
	if x.bounds.exactValues {
		h.add(uint64(value.Data))
	}
}
