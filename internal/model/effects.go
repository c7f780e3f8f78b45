package model

import (
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// serveEffect is the service outside the commit boundary. It checks no grant and
// no version, and nothing can take back what it does.
func serveEffect(w *World, id messageID) {
	m := &w.messages[id]
	if entry := &w.ledger[m.envelope.Intent]; !entry.effected || !w.plan.Scenario.Effects.IdempotencyKeys {
		entry.effected = true
		w.eventOf(history.Effect, m).Peer = w.plan.outside
		w.emit()
	}
	m.ok = true
	if !m.relayed || m.copy {
		w.reply(id)
		return
	}
	// An outbox sends again unless the acknowledgement comes back in time.
	timeout := w.plan.Scenario.Network.Timeout
	if t, _ := w.fate(m, true); t.Lost || t.Wait == scheduler.Parked || t.Wait > timeout {
		m.nth++
		w.at(w.until(timeout), scheduler.Event{Kind: evRelay, Actor: int32(m.worker), Arg: uint32(id)})
		return
	}
	w.discard(id)
}

// post puts a commit's effect in the target's outbox, in the same step as the commit.
func (w *World) post(commit messageID) {
	id := w.clone(commit)
	m := &w.messages[id]
	m.site, m.nth, m.call, m.relayed, m.reordered = history.EffectRequest, m.nth*relaysInCommit, 0, true, false
	w.relay(id)
}

// relaysInCommit keeps the labels of one commit's relays apart from the next one's.
const relaysInCommit = 1000

func (w *World) relay(id messageID) { w.send(id) }
