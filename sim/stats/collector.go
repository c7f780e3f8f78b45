package stats

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Collector counts events as they happen, over any number of runs with one setup.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Collector struct {
	setup *history.Setup
	// rows has, for each class of resource that has been seen, a slice for each workflow.
	rows      [][]Slice
	workflows []string
	// column gives each actor's workflow.
	column []int32

	strikes  [scheduler.MaxLevers][maxSites]int64
	states   [history.ReconciliationRequired + 1]int64
	outcomes [history.OutcomeCompensated + 1]int64
	reasons  [16]int64
	// staleWrites counts the commits among the stale rejections.
	staleWrites int64
	ownCalls    int64
	guarded     int64
	// meetings counts the runs that had one, and met is set if this run has.
	meetings int64
	met      bool

	actors    []watch
	resources []resourceWatch
	// unknown lists the tasks of this run that ended in need of reconciliation.
	unknown []pending
}

// watch is what must be remembered about a worker to time things.
type watch struct {
	proposed, enqueued      time.Duration
	doubt                   pending
	resource                fence.Resource
	believes, notSerialized bool
	// task is the resource of its task, if assigned.
	task     fence.Resource
	assigned bool
}

type pending struct {
	since time.Duration
	slice *Slice
}

// resourceWatch is what must be remembered about a resource.
type resourceWatch struct {
	// count is how many workers believe that they hold it, and since when two have.
	since time.Duration
	count int32
	// tasks counts those that are under way on it.
	tasks int32
	// row is one more than the index of its class, or zero until it is first seen.
	row int32
}

// maxSites leaves room for sites to be added.
const maxSites = 32

// NewCollector returns a collector that has seen nothing.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func NewCollector(setup *history.Setup) *Collector {
	c := &Collector{
		setup:     setup,
		actors:    make([]watch, len(setup.Actors)),
		resources: make([]resourceWatch, len(setup.Resources)),
	}
	for _, a := range setup.Actors {
		if !slices.Contains(c.workflows, a.Workflow) {
			c.workflows = append(c.workflows, a.Workflow)
		}
		c.column = append(c.column, int32(slices.Index(c.workflows, a.Workflow)))
	}
	return c
}

func (c *Collector) slice(e *history.Event) *Slice { return c.sliceOf(e.Resource, e.Actor) }

func (c *Collector) sliceOf(resource fence.Resource, actor history.Actor) *Slice {
	r := &c.resources[resource]
	if r.row == 0 {
		r.row = c.rowOf(c.setup.Resources[resource].Class) + 1
	}
	return &c.rows[r.row-1][c.column[actor]]
}

func (c *Collector) rowOf(class string) int32 {
	i := slices.IndexFunc(c.rows, func(row []Slice) bool { return row[0].Class == class })
	if i >= 0 {
		return int32(i)
	}
	var row []Slice
	for _, workflow := range c.workflows {
		row = append(row, Slice{Class: class, Workflow: workflow})
	}
	c.rows = append(c.rows, row)
	return int32(len(c.rows) - 1)
}

func (c *Collector) assigned(e *history.Event) {
	c.slice(e).Tasks++
	a := &c.actors[e.Actor]
	c.unassign(a)
	a.task = e.Resource
	a.assigned = true
	r := &c.resources[e.Resource]
	r.tasks++
	c.met = c.met || r.tasks > 1
}

func (c *Collector) unassign(a *watch) {
	if a.assigned {
		a.assigned = false
		c.resources[a.task].tasks--
	}
}

// Observe takes the next event of a run.
func (c *Collector) Observe(e *history.Event) {
	switch e.Kind {
	case history.Entered:
		c.states[e.State]++
		if e.State <= history.Claimed || e.State == history.ReconciliationRequired {
			c.entered(e)
		}
	case history.Assigned:
		c.assigned(e)
	case history.Granted:
		s := c.slice(e)
		s.Grants++
		s.LockWait.record(e.At - c.actors[e.Actor].proposed)
	case history.Reclaimed:
		c.slice(e).Reclaims++
	case history.Struck:
		c.strikes[e.Fault][e.Site]++
	case history.Wrote, history.Added, history.Merged:
		c.accepted(e, c.slice(e))
	case history.Refused:
		c.refused(e, c.slice(e))
	case history.Enqueued:
		c.actors[e.Actor].enqueued = e.At
	case history.Dequeued:
		c.slice(e).QueueAge.record(e.At - c.actors[e.Actor].enqueued)
	case history.Told:
		c.actors[e.Actor].notSerialized = e.Refusal&fence.SerializationFailure != 0
	case history.LetGo, history.Died:
		c.disbelieve(e.Actor, e.At)
	case history.Finished:
		c.finished(e)
	}
}

func (c *Collector) accepted(e *history.Event, s *Slice) {
	s.Accepted++
	if e.Token != 0 && c.setup.Targets[e.Target].Fenced {
		s.Fenced++
	}
	if e.Token == 0 && e.Flags&history.HasExpected == 0 && e.Kind != history.Merged {
		s.Unconditional++
	}
}

func (c *Collector) refused(e *history.Event, s *Slice) {
	for i := range c.reasons {
		c.reasons[i] += int64(e.Refusal >> i & 1)
	}
	if e.Refusal.Stale() {
		s.StaleRejections++
	}
	if e.Site != history.CommitRequest {
		return
	}
	s.Refused++
	if e.Refusal.Stale() {
		c.staleWrites++
	}
	if e.Refusal&(fence.VersionConflict|fence.SerializationFailure) != 0 {
		s.Conflicts++
	}
	if e.Refusal&fence.VersionConflict != 0 && e.Basis == e.Stamp {
		s.NeedlessConflicts++
	}
}

func (c *Collector) finished(e *history.Event) {
	c.outcomes[e.Outcome]++
	if e.Outcome == history.OutcomeManualMerge {
		c.slice(e).ManualMerges++
	}
	c.disbelieve(e.Actor, e.At)
	a := &c.actors[e.Actor]
	c.unassign(a)
	if a.doubt.slice != nil && e.Outcome == history.OutcomeUnknown {
		c.unknown = append(c.unknown, a.doubt)
	} else if a.doubt.slice != nil {
		a.doubt.slice.ReconciliationAge.record(e.At - a.doubt.since)
	}
	a.doubt = pending{}
	a.notSerialized = false
}

func (c *Collector) entered(e *history.Event) {
	switch a := &c.actors[e.Actor]; e.State {
	case history.Proposed:
		if a.notSerialized {
			c.slice(e).SerializationRetries++
		}
		a.proposed = e.At
		a.notSerialized = false
	case history.Claimed:
		c.disbelieve(e.Actor, e.At)
		a.believes = true
		a.resource = e.Resource
		r := &c.resources[e.Resource]
		r.count++
		if r.count == 2 {
			r.since = e.At
		}
	case history.ReconciliationRequired:
		if a.doubt.slice == nil {
			a.doubt = pending{e.At, c.slice(e)}
		}
	}
}

func (c *Collector) disbelieve(actor history.Actor, now time.Duration) {
	a := &c.actors[actor]
	if !a.believes {
		return
	}
	a.believes = false
	r := &c.resources[a.resource]
	r.count--
	if r.count == 1 {
		c.sliceOf(a.resource, actor).TwoBelievers.record(now - r.since)
	}
}

// OwnCall counts one for [Coverage.OwnCalls], which no event shows.
func (c *Collector) OwnCall() { c.ownCalls++ }

// Guarded counts one for [Coverage.Guarded].
func (c *Collector) Guarded() { c.guarded++ }

// EndRun closes whatever a run left open at its last moment, now.
func (c *Collector) EndRun(now time.Duration) {
	for i := range c.actors {
		c.disbelieve(history.Actor(i), now)
		c.unassign(&c.actors[i])
		if doubt := c.actors[i].doubt; doubt.slice != nil {
			c.unknown = append(c.unknown, doubt)
		}
	}
	for _, p := range c.unknown {
		p.slice.ReconciliationAge.record(now - p.since)
	}
	if c.met {
		c.meetings++
	}
	c.met = false
	clear(c.actors)
	c.unknown = c.unknown[:0]
}

// Take returns everything counted so far, and starts again from nothing.
func (c *Collector) Take() (Coverage, []Slice) {
	var cover Coverage
	for f := range c.strikes {
		for site, n := range c.strikes[f] {
			cover.strike(history.Fault(f), history.Site(site), n)
		}
	}
	for state, n := range c.states {
		cover.see(spec.Sight(history.State(state).String()), n)
	}
	for outcome, n := range c.outcomes {
		cover.see(spec.Sight(history.Outcome(outcome).String()), n)
	}
	for i, name := range (^fence.Refusal(0)).Reasons() {
		cover.see(spec.Sight(name), c.reasons[i])
	}
	cover.see(spec.StaleWriteRefused, c.staleWrites)
	var used []Slice
	for _, row := range c.rows {
		for i, s := range row {
			cover.Commits += s.Accepted + s.Refused
			cover.Accepted += s.Accepted
			cover.see(spec.LeaseReclaimed, s.Reclaims)
			cover.see(spec.NeedlessConflict, s.NeedlessConflicts)
			cover.see(spec.TwoBelievers, s.TwoBelievers.Count)
			row[i] = Slice{Class: s.Class, Workflow: s.Workflow}
			if s != row[i] {
				used = append(used, s)
			}
		}
	}
	cover.Meetings = c.meetings
	c.meetings = 0
	clear(c.strikes[:])
	clear(c.states[:])
	clear(c.outcomes[:])
	clear(c.reasons[:])
	cover.OwnCalls = c.ownCalls
	c.ownCalls = 0
	c.staleWrites = 0
	cover.Guarded = c.guarded
	c.guarded = 0
	return cover, Sum(used)
}
