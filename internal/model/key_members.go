package model

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// member is one of a replicated coordinator's. It is up to date unless it is cut off from the others.
type member struct {
	// cuts counts the partitions that have not healed, and since is when the first of them began.
	cuts  int32
	since time.Duration
}

// installMembers is for coordinator.members and coordinator.reads.
func installMembers(plan *Plan) {
	c := &plan.Scenario.Coordinator
	if c.Members <= 1 || plan.handlers[history.ClaimRequest] == nil {
		return
	}
	for _, request := range []history.Site{history.ClaimRequest, history.RenewRequest, history.ReleaseRequest} {
		plan.handlers.wrap(request, serveAtMember)
	}
}

// memberOf deals the processes out to the members in turn.
func (w *World) memberOf(worker history.Actor) *member {
	return &w.members[int(w.plan.roles[worker].process)%len(w.members)]
}

// hasMajority reports whether a member can reach a majority, itself included.
func (w *World) hasMajority(at *member) bool {
	together := 0
	for i := range w.members {
		if w.members[i].cuts == 0 {
			together++
		}
	}
	return at.cuts == 0 && 2*together > len(w.members)
}

func serveAtMember(w *World, id messageID, old handler) {
	m := &w.messages[id]
	at := w.memberOf(m.worker)
	local := m.asksOwner && w.plan.Scenario.Coordinator.Reads == spec.LocalReads
	switch {
	case local && at.cuts > 0:
		g := &w.monitor.Grants[m.grant.ID]
		m.ok = g.Status == history.Granted || g.Since > at.since
		if m.ok && g.Status != history.Granted {
			w.explain(m.worker, "%s's member answers from its own copy, which is out of date", w.name(m.worker))
		}
		w.reply(id)
	case local || w.hasMajority(at):
		old(w, id)
	default:
		w.await(m)
		w.discard(id)
	}
}

// memberVariants adds a cut between members to the partitions of a worker.
func (p *Plan) memberVariants(k *faults.Kind) (variants []faultVariant) {
	if p.Scenario.Coordinator.Members <= 1 {
		return nil
	}
	for i := range k.Variants {
		variants = append(variants, ownVariant(k, i))
	}
	return append(variants, faultVariant{story.MemberCut, (*striking).cutMember})
}

func (s *striking) cutMember(wait time.Duration) {
	w := s.w
	s.record(w.plan.coordinator, w.until(wait))
	w.explain(s.p.id, "The cut is between %s's member and the others, so it can still reach that member", w.name(s.p.id))
	at := w.memberOf(s.p.id)
	if at.cuts == 0 {
		at.since = w.Now()
	}
	at.cuts++
	w.After(wait, &s.at, scheduler.Event{Kind: evMemberRepair, Actor: int32(s.p.id)})
}
