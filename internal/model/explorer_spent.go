package model

import (
	"slices"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// dropSpentMessages removes the late messages that can no longer break anything. Each would double the states that
// follow.
func (x *Explorer) dropSpentMessages() {
	w := x.w
	for i := len(w.Parked) - 1; i >= 0; i-- {
		late := &w.Parked[i]
		if !x.isSpent(late.Event) {
			continue
		}
		if x.writer != nil {
			x.writer.endWait(late)
		}
		w.discard(messageID(late.Event.Arg))
		w.Parked = slices.Delete(w.Parked, i, i+1)
	}
}

func (x *Explorer) isSpent(e scheduler.Event) bool {
	if e.Kind != evRequest && e.Kind != evReply {
		return false
	}
	w := x.w
	s := &w.plan.Scenario
	m := &w.messages[e.Arg]
	if sender := &w.workers[m.worker]; sender.waiting && sender.call == m.call {
		return false
	}
	switch {
	case e.Kind == evReply, m.site == history.RereadRequest:
		return true
	case m.site == history.ClaimRequest:
		return m.call <= w.sessions[m.worker].claim
	case m.site == history.ReadRequest:
		return x.leavesNoTrace(m)
	case m.site == history.RenewRequest:
		return x.isSpentRenewal(m)
	case m.site == history.ReleaseRequest:
		return w.monitor.Ended(m.grant.ID) && !w.plan.releasesAnyGrant() && s.Lease.Renewal != spec.RenewalRecreates
	}
	return false
}

// isSpentRenewal keeps, of those that recreate, the renewal of each worker's latest grant. A blind one can do harm only
// once its grant has been reclaimed, and then one for a key does as much as several.
func (x *Explorer) isSpentRenewal(m *message) bool {
	w := x.w
	if w.plan.Scenario.Lease.Renewal == spec.RenewalRecreates {
		return w.sessions[m.worker].grant.ID != m.grant.ID || x.onlyBlocks(&m.grant)
	}
	if status := w.monitor.Grants[m.grant.ID].Status; status == history.Released || status == history.Forgotten {
		return true
	}
	return slices.ContainsFunc(w.messages, func(other message) bool {
		return other.live && other.site == history.RenewRequest && other.grant.Key == m.grant.Key &&
			other.grant.ID < m.grant.ID && w.monitor.Grants[other.grant.ID].Status == history.Reclaimed
	})
}

// onlyBlocks reports whether to make a grant again could do no more than keep others waiting.
func (x *Explorer) onlyBlocks(g *fence.Grant) bool {
	w := x.w
	if w.plan.forgetsGrants() || w.plan.Scenario.Lease.TouchOnReclaim || x.bounds.exact {
		return false
	}
	holder := &w.workers[w.monitor.Grants[g.ID].Actor]
	if holder.holding && holder.grant.ID == g.ID {
		return false
	}
	for i := range w.messages {
		if m := &w.messages[i]; m.live && m.site == history.CommitRequest && m.grant.ID == g.ID {
			return false
		}
	}
	return true
}

// leavesNoTrace reports whether a read could tell its target nothing new that a write is checked or judged by.
func (x *Explorer) leavesNoTrace(read *message) bool {
	w := x.w
	t := &w.plan.targets[read.target]
	r := read.envelope.Resource
	raisesFence := t.checks.FencedReads && read.envelope.Token > w.stores[read.target][0].HighestToken(r)
	visits := t.Placement == spec.Remote && read.grant.ID > w.monitor.Record(r, read.target).Visitor
	return t.Fence != spec.OwnFence && !raisesFence && !visits
}
