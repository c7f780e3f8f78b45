package model

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

// Bounds is what an exhaustive search covers.
type Bounds struct {
	// budget is how often each fault may strike, and total how often all but lease-expiry may.
	budget [faultCount]int32
	total  int32
	// pauses is set if lease-expiry is listed. anywhere is set if something else can
	// outlast a lease at any point, and inWork if the slow call can.
	pauses, anywhere, inWork bool
	// holdWork makes the end of the slow call a move of its own.
	holdWork bool
	// exact keeps counters as numbers in fingerprints, and ranked the order of dead grants.
	exact, ranked bool
	// Subsumed lists the faults that have no moves of their own, because in an
	// untimed model other moves already do whatever they can.
	Subsumed []history.Fault
	// Phrases say all this in words.
	Phrases []string
}

// Counterexample is a path to a violation.
type Counterexample struct {
	Invariant invariants.Name
	Why       string
	Path      []int32
}

// Explorer is a world as a [scheduler.Space]. It is the same engine under
// another source, which holds each worker after every request and parks every
// late message. A move lets one of them go, or lets a lease lapse, and runs the
// world until all is held again.
type Explorer struct {
	w        *World
	bounds   *Bounds
	path     *scheduler.Path
	started  bool
	saved    []snapshot
	lapsable []fence.Key
	holders  []holder

	// Events counts the events of every move, and Ends the moves that ended a run.
	Events, Ends int64
	// Sum adds up the fingerprint of every state that was reached.
	Sum uint64
	// Found keeps the shortest few paths to each broken invariant.
	Found map[invariants.Name][]Counterexample

	// steps is the path as a story, while Story makes one.
	steps   []story.Step
	telling bool
	// loose is set if the path has a lapse that no step of the story causes.
	loose bool
}

type snapshot struct {
	state   state
	facts   monitor.Facts
	leases  fence.Leases
	stores  [maxTargets]fence.Store
	started bool
}

// NewExplorer returns the plan's world before anything has happened.
func NewExplorer(p *Plan, b *Bounds, collector *stats.Collector) *Explorer {
	x := &Explorer{w: New(p, collector), bounds: b, Found: map[invariants.Name][]Counterexample{}}
	var armed uint32
	sites := p.strikes.listed
	for f, budget := range b.budget {
		if budget == 0 || history.Fault(f) == history.LeaseExpiry {
			continue
		}
		armed |= 1 << f
		if slices.Contains(p.Faults, history.Partition) && (history.Fault(f) == history.Delay || history.Fault(f) == history.ResponseLoss) {
			for site := range sites {
				sites[site][0] |= p.strikes.possible[site][0] & (1 << f)
				sites[site][1] |= p.strikes.possible[site][1] & (1 << f)
			}
		}
	}
	x.w.reset(x, armed)
	x.w.explorer, x.w.budget, x.w.sites = x, b.budget, &sites
	for r := range p.resources {
		x.w.use(fence.Resource(r))
	}
	return x
}

// Choose implements [scheduler.Source].
func (x *Explorer) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	a := x.decide(at, q)
	if x.telling && a != q.UsualAnswer() {
		step := story.StepAt(at, x.w.plan.Setup.Actors)
		if step.Wait = a.Wait; len(q.Variants) > 0 {
			step.Variant = q.Variants[a.Variant]
		}
		x.steps = append(x.steps, step)
	}
	return a
}

func (x *Explorer) decide(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	parked, verb := scheduler.Answer{Yes: true, Wait: scheduler.Parked}, story.Verb(at.Verb)
	switch q.Form {
	case scheduler.Hold:
		if p := &x.w.workers[at.Actor]; p.dirty {
			p.dirty = false
			return parked
		}
	case scheduler.HowLong:
		if verb == story.Apply || verb == story.Work && x.bounds.holdWork || verb == story.Travel && x.races(at) {
			return parked
		}
	case scheduler.Which:
		return scheduler.Answer{Variant: int32(x.path.Decide(len(q.Variants)))}
	case scheduler.Whether:
		return scheduler.Answer{Yes: q.Chance == scheduler.Chance(1) || q.Chance > 0 && x.path.Decide(2) == 1}
	case scheduler.Strike:
		if x.spent() >= x.bounds.total {
			break
		}
		variant := x.path.Decide(1+max(len(q.Variants), 1)) - 1
		a := scheduler.Answer{Yes: variant >= 0, Variant: int32(max(variant, 0))}
		switch fault := verb.Fault(); {
		case !a.Yes:
		case fault == history.Delay && at.Reply:
			a.Wait = x.w.plan.Scenario.Network.Timeout // one that still comes in time is only a hold
		case fault == history.Delay, fault == history.Duplicate:
			a.Wait = scheduler.Parked
		}
		return a
	}
	return q.UsualAnswer()
}

// races reports whether a message must be a move of its own, because it races a
// late commit of the same worker with no boundary in between. One such is the answer
// to a commit whose copy may be answered differently, and the other is a rollback.
func (x *Explorer) races(at scheduler.Label) bool {
	site := history.Site(at.Site)
	return slices.ContainsFunc(x.w.parked, func(e parked) bool {
		if e.event.Kind != evRequest || e.at.Actor != at.Actor || history.Site(e.at.Site) != history.CommitRequest {
			return false
		}
		if at.Reply {
			return site == history.CommitRequest && e.at.Task == at.Task && e.at.Nth == at.Nth
		}
		return site == history.RollbackRequest
	})
}

func (x *Explorer) spent() (n int32) {
	for f, struck := range x.w.struck {
		if history.Fault(f) != history.LeaseExpiry {
			n += struck
		}
	}
	return n
}

// Moves implements [scheduler.Space].
func (x *Explorer) Moves() int {
	if !x.started {
		return 1
	}
	x.lapsable = x.lapsable[:0]
	for key := range x.w.keys {
		if k := &x.w.keys[key]; k.held && k.grant.TTL != fence.Forever {
			if _, cause := x.lapseCause(k); cause != nothing {
				x.lapsable = append(x.lapsable, fence.Key(key))
			}
		}
	}
	return len(x.w.parked) + len(x.lapsable)
}

// cause is what lets a lease lapse.
type cause uint8

const (
	nothing cause = iota
	// natural: its holder has died, or is in a slow call.
	natural
	// paused: the hold that its holder is in stands for a lease-expiry.
	paused
	// somehow: a fault that has no move of its own.
	somehow
)

// lapseCause says why a lease can lapse now, and where in parked its holder is.
func (x *Explorer) lapseCause(k *keyState) (int, cause) {
	w, b := x.w, x.bounds
	p := &w.workers[k.holder]
	if !p.holding || p.grant.ID != k.grant.ID {
		return 0, natural
	}
	i := slices.IndexFunc(w.parked, func(e parked) bool { return e.event.Kind == evWake && e.at.Actor == int32(p.id) })
	switch {
	case i >= 0 && b.inWork && history.Site(w.parked[i].at.Site) == history.InWork:
		return i, natural
	case i >= 0 && w.struck[history.LeaseExpiry] < b.budget[history.LeaseExpiry] && w.sites[w.parked[i].at.Site][0]&(1<<history.LeaseExpiry) != 0:
		return i, paused
	case b.anywhere, b.inWork && p.prepared: // a call can also leave too little of the lease for its writes
		return i, somehow
	}
	return i, nothing
}

// Move implements [scheduler.Space].
func (x *Explorer) Move(move int, path *scheduler.Path) {
	w := x.w
	x.path = path
	switch {
	case !x.started:
		x.started = true
		w.start()
	case move < len(w.parked):
		x.timeStep(&w.parked[move])
		x.keepInTime(w.parked[move].event)
		w.unpark(move)
	default:
		x.Moves()
		x.lapse(x.lapsable[move-len(w.parked)])
	}
	for _, more := w.queue.Next(); more; _, more = w.queue.Next() {
		x.Events++
		w.dispatch(w.queue.Pop())
	}
	if len(w.parked) == 0 && x.Moves() == 0 {
		x.Ends++
		w.settle()
	}
	if w.collector != nil {
		w.collector.EndRun(w.now()) // moves come in no order, so nothing can be timed across them
	}
	if len(w.monitor.Findings) > 0 {
		x.keepFindings()
	}
}

// keepInTime keeps the time that other moves took from counting against a request that is still awaited.
func (x *Explorer) keepInTime(e scheduler.Event) {
	if p := &x.w.workers[e.Actor]; (e.Kind == evApply || e.Kind == evRequest) && p.waiting && p.call == x.w.messages[e.Arg].call {
		p.deadline = x.w.until(x.w.timeout(p))
	}
}

func (x *Explorer) lapse(key fence.Key) {
	w := x.w
	i, cause := x.lapseCause(&w.keys[key])
	x.loose = x.loose || cause == somehow
	if cause == paused {
		held := &w.parked[i]
		p := &w.workers[held.at.Actor]
		if x.bounds.budget[history.LeaseExpiry] < math.MaxInt32 {
			w.struck[history.LeaseExpiry]++
		}
		w.recordStrike(w.event(history.Struck, p), history.LeaseExpiry, history.Site(held.at.Site), p.id, 0)
		if step := x.stepAt(held.at); step != nil {
			step.Verb = story.Verb(history.LeaseExpiry)
			held.at.Verb, held.since = uint8(step.Verb), w.lapse(p)
		}
	}
	w.at(w.reclaimTime(key), scheduler.Event{Kind: evLeaseTimer, Arg: uint32(key)})
}

func (x *Explorer) keepFindings() {
	const keep = 8
	for _, v := range x.w.violations() {
		found := x.Found[v.Invariant]
		path := x.path.Decisions()
		i, _ := slices.BinarySearchFunc(found, len(path)+1, func(c Counterexample, n int) int { return len(c.Path) - n })
		if i < keep {
			found = slices.Insert(found, i, Counterexample{v.Invariant, v.Why, path})
			x.Found[v.Invariant] = found[:min(len(found), keep)]
		}
	}
	x.w.monitor.ClearFindings()
	x.w.broken = x.w.broken[:0]
}

// Save implements [scheduler.Space].
func (x *Explorer) Save(slot int) {
	if slot == len(x.saved) {
		x.saved = append(x.saved, snapshot{})
	}
	s, w := &x.saved[slot], x.w
	s.state.copyFrom(&w.state)
	s.facts.CopyFrom(&w.monitor.Facts)
	s.leases.CopyFrom(w.leases)
	for t := range w.plan.targets {
		s.stores[t].CopyFrom(w.stores[t][0])
	}
	s.started = x.started
}

// Restore implements [scheduler.Space].
func (x *Explorer) Restore(slot int) {
	s, w := &x.saved[slot], x.w
	w.copyFrom(&s.state)
	w.monitor.CopyFrom(&s.facts)
	w.leases.CopyFrom(&s.leases)
	for t := range w.plan.targets {
		w.stores[t][0].CopyFrom(&s.stores[t])
	}
	x.started = s.started
}

// copyFrom leaves out what an exhaustive search never changes: the processes'
// clocks and links, the inboxes, and which resources are in use.
func (s *state) copyFrom(o *state) {
	s.queue.CopyFrom(&o.queue)
	s.workers = append(s.workers[:0], o.workers...)
	s.sessions = append(s.sessions[:0], o.sessions...)
	s.keys = append(s.keys[:0], o.keys...)
	s.ledger = append(s.ledger[:0], o.ledger...)
	s.messages = append(s.messages[:0], o.messages...)
	s.free = append(s.free[:0], o.free...)
	s.parked = append(s.parked[:0], o.parked...)
	s.counters = o.counters
}

// Story follows a path and writes it down as a timed story, in which each wait
// is as long as the path made it. Whether the scenario's real timers allow that
// story is for a replay to show. It reports false if the path rests on a fault
// that the search only approximates.
func (x *Explorer) Story(decisions []int32) ([]story.Step, bool) {
	x.telling = true
	for path := scheduler.NewPath(decisions); !path.Done() && x.Moves() > 0; {
		x.Move(path.Decide(x.Moves()), path)
		// Moves that take no time would tie in a replay.
		x.w.at(x.w.until(time.Millisecond), scheduler.Event{Kind: evWake, Arg: math.MaxUint32})
		x.w.queue.Pop()
	}
	for i := range x.w.parked {
		x.w.parked[i].since -= time.Second
		x.timeStep(&x.w.parked[i])
	}
	return x.steps, !x.loose && !slices.ContainsFunc(x.steps, func(s story.Step) bool { return !x.w.plan.Allows(s) })
}

// timeStep fills in the wait of the step whose event is about to be let go.
func (x *Explorer) timeStep(e *parked) {
	if step := x.stepAt(e.at); step != nil {
		step.Wait = max(x.w.now()-e.since, 0)
		if f := step.Verb.Fault(); f == history.Delay || f == history.Duplicate {
			step.Wait = max(step.Wait-x.w.plan.ask.travel.Usual, 0) // its usual travel comes on top
		}
		if step.Verb == story.Travel {
			step.Wait = min(step.Wait, x.w.plan.Scenario.Network.Latency.At(rarest))
		}
	}
}

func (x *Explorer) stepAt(at scheduler.Label) *story.Step {
	if !x.telling {
		return nil
	}
	place := story.StepAt(at, x.w.plan.Setup.Actors)
	return &x.steps[slices.IndexFunc(x.steps, func(s story.Step) bool { return s.Place() == place })]
}
