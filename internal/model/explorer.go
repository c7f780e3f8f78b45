package model

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

// Explorer is a world as a [scheduler.Space]. It is the same engine under
// another source, which holds each worker after every request and parks every
// late message. A move lets one of them go, or lets a lease lapse, and runs the
// world until all is held again.
type Explorer struct {
	// Events counts the events of every move, and Ends the moves that ended a run.
	Events, Ends int64
	// Sum adds up the fingerprint of every state that was reached.
	Sum uint64
	// Found keeps the shortest few paths to each broken invariant.
	Found map[invariants.Name][]Counterexample

	w       *World
	bounds  *Bounds
	path    *scheduler.Path
	started bool
	saved   []snapshot
	// pollEvery is the period of the polls that the search leaves out, for Story.
	pollEvery time.Duration
	// writer is set while Story writes a path down.
	writer *storyWriter

	// moves and holders are kept only to reuse their memory.
	moves   []move
	holders []holder
}

// Counterexample is a path to a violation.
type Counterexample struct {
	Invariant invariants.Name
	Why       string
	Path      []int32
}

// move is one thing that can happen next.
type move struct {
	kind moveKind
	// parked indexes World.parked, and key is that of the grant that ends.
	parked int
	key    fence.Key
}

type moveKind uint8

// A path names a move by its place in the list, which is in this order. So a
// new kind goes at the end, where it leaves the printed seeds as they are.
const (
	// moveResume lets a parked event go.
	moveResume moveKind = iota
	moveLapse
	// These let a held worker go: with the news that its lease has ended, cut off
	// from the targets one way, or with a reorder that can make its requests time out.
	moveRefuseRenewal
	moveCutRequests
	moveCutReplies
	moveReorder
	// These end grants at a named coordinator: a connection is closed, or a failover comes with a heartbeat.
	moveDisconnect
	moveFailOver
)

// NewExplorer returns the plan's world before anything has happened.
func NewExplorer(p *Plan, b *Bounds, collector *stats.Collector) *Explorer {
	x := &Explorer{bounds: b, pollEvery: p.traits.PollEvery, Found: map[invariants.Name][]Counterexample{}}
	if b.untimed {
		p = p.untimed()
	}
	x.w = New(p)
	asked := p.strikes.faults
	for f := range asked {
		asked[f].Budget = b.asked[f]
	}
	x.w.reset()
	x.w.Deal(&asked, x, b.askedFaults(), false)
	x.w.explorer = x
	x.w.collector = collector
	x.w.sites = p.askedSites()
	for r := range p.Setup.Resources {
		x.w.use(fence.Resource(r))
	}
	return x
}

// Moves implements [scheduler.Space].
func (x *Explorer) Moves() int {
	if !x.started {
		return 1
	}
	return len(x.listMoves())
}

func (x *Explorer) listMoves() []move {
	w := x.w
	x.moves = x.moves[:0]
	for i := range w.Parked {
		if !x.isIdleRenewal(&w.Parked[i]) {
			x.moves = append(x.moves, move{kind: moveResume, parked: i})
		}
	}
	canResume := len(x.moves) > 0
	for key := range w.keys {
		if x.lapseCause(fence.Key(key)) != cannotLapse && !x.lacksChallenger(fence.Key(key)) {
			x.moves = append(x.moves, move{kind: moveLapse, key: fence.Key(key)})
		}
	}
	for i := range w.Parked {
		held := &w.Parked[i]
		if held.Event.Kind != evWake {
			continue
		}
		if x.canRefuseRenewal(held) {
			x.moves = append(x.moves, move{kind: moveRefuseRenewal, parked: i})
		}
		if x.canCut(held) {
			x.moves = append(x.moves, move{kind: moveCutRequests, parked: i}, move{kind: moveCutReplies, parked: i})
		}
		if x.hasBudget(history.Reorder) && !x.totalSpent() {
			x.moves = append(x.moves, move{kind: moveReorder, parked: i})
		}
	}
	if w.system != nil && canResume {
		x.listSystemMoves()
	}
	return x.moves
}

// Move implements [scheduler.Space].
func (x *Explorer) Move(index int, path *scheduler.Path) {
	w := x.w
	x.path = path
	if x.started {
		x.keepGrantsLive()
		x.begin(x.listMoves()[index])
	} else {
		x.started = true
		w.start()
	}
	x.runUntilHeld()
	w.Armed &^= 1 << history.Reorder
	if x.hasEnded() {
		x.Ends++
		w.settle()
	}
	if w.collector != nil {
		w.collector.EndRun(w.Now()) // moves come in no order, so nothing can be timed across them
	}
	if len(w.monitor.Findings) > 0 {
		x.keepFindings()
	}
}

func (x *Explorer) hasEnded() bool {
	for i := range x.w.Parked {
		if !x.isIdleRenewal(&x.w.Parked[i]) {
			return false
		}
	}
	return x.Moves() == 0
}

// begin queues the first event of a move.
func (x *Explorer) begin(m move) {
	switch m.kind {
	case moveLapse:
		x.lapse(m.key)
		return
	case moveDisconnect:
		x.disconnect(m.key)
		return
	case moveFailOver:
		x.failOver(m.key)
		return
	case moveRefuseRenewal:
		x.refuseRenewal(&x.w.Parked[m.parked])
	case moveCutRequests:
		x.cut(&x.w.Parked[m.parked], cutRequests)
	case moveCutReplies:
		x.cut(&x.w.Parked[m.parked], cutReplies)
	case moveReorder:
		x.w.Armed |= 1 << history.Reorder
	}
	if x.writer != nil {
		x.writer.endWait(&x.w.Parked[m.parked])
	}
	x.keepInTime(x.w.Parked[m.parked].Event)
	x.w.Unpark(m.parked)
}

func (x *Explorer) runUntilHeld() {
	if x.bounds.untimed {
		x.runUntimed()
		return
	}
	for {
		if _, ok := x.w.Next(); !ok {
			return
		}
		x.Events++
		x.w.dispatch(x.w.Pop())
	}
}

// keepInTime keeps the time that other moves took from counting against a request that is still awaited.
func (x *Explorer) keepInTime(e scheduler.Event) {
	if e.Kind != evApply && e.Kind != evRequest {
		return
	}
	p := &x.w.workers[e.Actor]
	if p.waiting && p.call == x.w.messages[e.Arg].call {
		p.deadline = x.w.until(x.w.timeout(p))
	}
}

// keepFindings moves what the checkers have found to x.Found, so that they can find it again.
func (x *Explorer) keepFindings() {
	const keep = 8
	for _, v := range x.w.violations() {
		path := x.path.Decisions()
		found := x.Found[v.Invariant]
		place := slices.IndexFunc(found, func(c Counterexample) bool { return len(c.Path) > len(path) })
		if place < 0 {
			place = len(found)
		}
		found = slices.Insert(found, place, Counterexample{Invariant: v.Invariant, Why: v.Why, Path: path})
		x.Found[v.Invariant] = found[:min(len(found), keep)]
	}
	x.w.monitor.ClearFindings()
	x.w.broken = x.w.broken[:0]
}

func (x *Explorer) hasBudget(f history.Fault) bool { return x.w.Struck[f] < x.bounds.budget[f] }

// canStrike reports whether the bounds leave room for a fault at a site.
func (x *Explorer) canStrike(f history.Fault, site history.Site, reply bool) bool {
	return x.hasBudget(f) && x.w.plan.strikes.listed.at(site, reply)&(1<<f) != 0
}

// totalSpent reports whether the run has had all its faults, lease expiries aside.
func (x *Explorer) totalSpent() bool {
	var struck int32
	for _, n := range x.w.Struck[:lastFaultOfVersion1+1] { // no later fault is explored
		struck += n
	}
	return struck-x.w.Struck[history.LeaseExpiry] >= x.bounds.total
}
