package model

import (
	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// A partition from the targets is a move, and loses any number of messages in a row. One
// from the coordinator needs no move: claims and releases are resent until they are
// answered, so it does only what a hold and a lapse do.

// cutLink is a way to cut a worker off. A cut in both directions does no more than
// cutRequests, since a request that is lost has no reply.
type cutLink struct {
	link faults.Links
	// variant is how a story says it.
	variant string
}

var (
	cutRequests = cutLink{faults.ToTarget, "on the way to the target"}
	cutReplies  = cutLink{faults.FromTarget, "on the way back from the target"}
)

// cutLinks is the link of a worker that is down, or zero.
func (x *Explorer) cutLinks(p *worker) faults.Links {
	switch x.w.Broken(p.process, x.w.plan.targetNode()) {
	case kernel.Outbound:
		return faults.ToTarget
	case kernel.Inbound:
		return faults.FromTarget
	}
	return 0
}

func (x *Explorer) canCut(held *kernel.ParkedEvent) bool {
	p := &x.w.workers[held.At.Actor]
	if !x.hasBudget(history.Partition) || x.totalSpent() || x.cutLinks(p) != 0 {
		return false
	}
	// A worker is not held where it crashes or in a queue, so a cut that began there is made at its next hold.
	restarted := p.assigned && p.attempt == 0 && history.Site(held.At.Site) == history.AtStart
	queued := history.Site(held.At.Site) == history.AfterClaim && x.canStrike(history.Partition, history.InQueue, false)
	return restarted || queued || x.canStrike(history.Partition, history.Site(held.At.Site), false)
}

func (x *Explorer) cut(held *kernel.ParkedEvent, how cutLink) {
	w := x.w
	p := &w.workers[held.At.Actor]
	w.Struck[history.Partition]++
	w.recordStrike(
		w.event(history.Struck, p),
		history.Partition,
		history.Site(held.At.Site),
		w.plan.Setup.Targets[0].Actor,
		0,
	)
	w.Cut(w.cutOf(p, how.link))
	if x.writer != nil {
		x.writer.cut(held.At, how.variant)
	}
}

// offerRepair lets a partition end as its worker sends a request, if the last one timed out.
// Ending at any other moment comes to the same. It must end for a request that would
// otherwise be resent for ever.
func (x *Explorer) offerRepair(at scheduler.Label) {
	p := &x.w.workers[at.Actor]
	if !p.timedOut || x.cutLinks(p) == 0 {
		return
	}
	site := history.Site(at.Site)
	resentToTarget := p.resends > 0 && site != history.ClaimRequest && site != history.ReleaseRequest
	if !resentToTarget && x.path.Decide(2) == 1 {
		return
	}
	x.w.Repair(x.w.cutOf(p, x.cutLinks(p)))
	if x.writer != nil {
		x.writer.repair(at.Actor)
	}
}
