package model

import (
	"github.com/fencesim/fencesim/faults"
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
	network := &x.w.process(p).network
	switch {
	case network.Down(faults.ToTarget):
		return faults.ToTarget
	case network.Down(faults.FromTarget):
		return faults.FromTarget
	}
	return 0
}

func (x *Explorer) canCut(held *parked) bool {
	p := &x.w.workers[held.at.Actor]
	if !x.hasBudget(history.Partition) || x.totalSpent() || x.cutLinks(p) != 0 {
		return false
	}
	// A worker is not held where it crashes, so a cut that began there is made as it restarts.
	restarted := p.assigned && p.attempt == 0 && history.Site(held.at.Site) == history.AtStart
	return restarted || x.canStrike(history.Partition, history.Site(held.at.Site), false)
}

func (x *Explorer) cut(held *parked, how cutLink) {
	w := x.w
	p := &w.workers[held.at.Actor]
	w.struck[history.Partition]++
	w.recordStrike(w.event(history.Struck, p), history.Partition, history.Site(held.at.Site), w.plan.Setup.Targets[0].Actor, 0)
	w.process(p).network.Cut(how.link)
	if x.writer != nil {
		x.writer.cut(held.at, how.variant)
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
	x.w.process(p).network.Repair(x.cutLinks(p))
	if x.writer != nil {
		x.writer.repair(at.Actor)
	}
}
