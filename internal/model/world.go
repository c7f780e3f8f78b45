// Package model puts a scenario together and runs it: workers, a coordinator
// and targets that talk by messages, on the kernel of package scheduler.
//
// There is one engine. A seed, a story and an exhaustive search differ only in
// the source that answers its questions. All the state of a run is in flat
// slices without pointers, so that it can be reused, copied and fingerprinted.
package model

import (
	"iter"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
	"github.com/fencesim/fencesim/sim/systems"
)

// World runs one plan, any number of times. It is not safe for concurrent use.
type World struct {
	// Cancelled, if set, is asked now and then during a long run.
	Cancelled func() bool

	plan *Plan
	state

	coordinator fence.Coordinator
	leases      *fence.Leases
	// targets has every replica of every target; stores are the built-in ones behind them.
	targets [maxTargets][]fence.Target
	stores  [maxTargets][]*fence.Store
	pilots  []*Pilot
	own     own
	guest   Guest
	// system and models are set where the scenario names systems.
	system *systems.Coordinator
	models [maxTargets][]*systems.Target

	source scheduler.Source
	// plain is the source, if it is seeded and the run is not traced.
	plain    *scheduler.Seeded
	player   *story.Player
	explorer *Explorer
	// sites is where faults may strike, and budget how often.
	sites  *[siteCount][2]uint32
	budget [faultCount]int32
	stage  stage

	recorder
}

// state is everything that changes during a run, outside the fencing core and the monitor.
type state struct {
	queue     scheduler.Queue
	workers   []worker
	processes []process
	sessions  []session
	keys      []keyState
	inboxes   []inbox
	ledger    []ledgerEntry
	messages  []message
	free      []messageID
	parked    []parked
	// deferred holds the events of frozen processes.
	deferred []scheduler.Event
	// used lists the resources that this run has touched, and inUse marks them.
	used  []fence.Resource
	inUse []bool

	counters
}

type counters struct {
	// clock is the coordinator's, which answers nothing before downUntil.
	clock     scheduler.Clock
	downUntil time.Duration
	// firstSweep is the phase of the reaper.
	firstSweep time.Duration
	// busyUntil is the last moment at which anything but a heartbeat or a lease timer is due.
	busyUntil time.Duration
	// setBack adds up how far faults may have put off the deadlines of leases.
	setBack time.Duration
	// running counts the workers that have more to do, and frozen the paused processes.
	running, frozen int32
	grants          fence.GrantID
	stamps          uint32
	// polls counts the looks of claimants that have no queue to wait in.
	polls int64
	// sent numbers the requests, and arrived has the latest that each kind of server has seen.
	sent    uint32
	arrived [2]uint32
	armed   uint32
	struck  [faultCount]int32
}

// parked is an event that waits for its source, not for a time.
type parked struct {
	at    scheduler.Label
	event scheduler.Event
	since time.Duration
}

// New returns a world for the plan. If collector is not nil, it sees every run.
func New(p *Plan, collector *stats.Collector) *World {
	w := &World{plan: p, leases: fence.NewLeases(len(p.Setup.Keys))}
	w.coordinator, w.stage.w = w.leases, w
	w.recorder = recorder{monitor: monitor.New(&p.Setup, p.checkers), collector: collector}
	var generations fence.Coordinator = w.leases
	if p.parts.Coordinator != nil {
		generations = currentCoordinator{w.leases, w}
	}
	for t := range p.targets {
		for range p.targets[t].Replicas {
			store := fence.NewStore(len(p.resources), p.targets[t].checks, generations)
			w.stores[t], w.targets[t] = append(w.stores[t], store), append(w.targets[t], store)
		}
	}
	w.installSystems()
	w.workers, w.sessions = make([]worker, len(p.roles)), make([]session, len(p.roles))
	w.processes, w.keys = make([]process, p.processes), make([]keyState, len(p.Setup.Keys))
	w.ledger, w.inUse = make([]ledgerEntry, len(p.roles)*int(p.intentsEach())+1), make([]bool, len(p.resources))
	if p.contract.queue || slices.ContainsFunc(p.targets, func(t targetPlan) bool { return t.adapter }) {
		w.inboxes = make([]inbox, len(p.resources)*len(p.targets))
	}
	return w
}

func (p *Plan) intentsEach() int32 {
	return int32((p.Scenario.Tasks + p.Scenario.TasksAtOnce - 1) / p.Scenario.TasksAtOnce)
}

func (w *World) reset(source scheduler.Source, armed uint32) {
	w.queue.Reset()
	for _, r := range w.used {
		w.inUse[r] = false
	}
	clear(w.processes)
	clear(w.sessions)
	clear(w.ledger)
	w.messages, w.free, w.parked, w.deferred, w.used = append(w.messages[:0], message{}), w.free[:0], w.parked[:0], w.deferred[:0], w.used[:0]
	w.counters = counters{clock: scheduler.NewClock(w.plan.clockRate()), running: int32(len(w.workers)), armed: armed}
	w.source, w.player, w.sites, w.budget = source, nil, &w.plan.strikes.listed, w.plan.strikes.budget
	w.plain = nil
	w.recorder.reset()
	for i := range w.workers {
		w.workers[i] = worker{id: history.Actor(i), process: w.plan.roles[i].process, pc: stepNextTask, dirty: true}
	}
}

// start sets every worker going.
func (w *World) start() {
	w.use(0) // events that concern no resource carry this one's number
	w.installParts()
	if w.plan.Scenario.Lease.ReapEvery > 0 {
		w.firstSweep = w.source.Choose(scheduler.Label{Site: uint8(history.AtStart), Verb: uint8(story.Sweep)}, &w.plan.ask.sweep).Wait
	}
	if w.plan.clockRate() != scheduler.TrueRate {
		w.showClock(w.plan.coordinator, &w.clock)
	}
	for i := range w.workers {
		if p := &w.workers[i]; !p.dead { // a task in the same process may have crashed already
			w.advance(p)
		}
	}
}

// use gives a resource its initial state when a run first touches it, so that
// a run costs nothing for the resources that it leaves alone.
func (w *World) use(r fence.Resource) {
	if w.inUse[r] {
		return
	}
	w.inUse[r], w.used = true, append(w.used, r)
	info := &w.plan.Setup.Resources[r]
	w.resetSystems(r, info)
	for key := range w.plan.keysOf(r) {
		w.keys[key] = keyState{}
		w.leases.Reset(key, info.Generation)
	}
	for t := range w.plan.targets {
		for _, store := range w.stores[t] {
			store.Reset(r, fence.Record{Value: fence.Value{Data: info.Value}, Version: info.Version}, info.HighestToken)
		}
		if w.inboxes != nil {
			*w.inbox(r, uint8(t)) = inbox{}
		}
	}
}

// keysOf yields every name of a resource.
func (p *Plan) keysOf(r fence.Resource) iter.Seq[fence.Key] {
	return func(yield func(fence.Key) bool) {
		more := yield(fence.Key(r))
		for _, key := range p.resources[r].aliases.keys {
			more = more && yield(key)
		}
	}
}

func (w *World) now() time.Duration { return w.queue.Now() }

// at queues an event that the run must wait for.
func (w *World) at(t time.Duration, e scheduler.Event) {
	w.queue.At(t, e)
	w.busyUntil = max(w.busyUntil, t)
}

// after queues an event, or parks it under the label of the answer that gave the wait.
func (w *World) after(wait time.Duration, label scheduler.Label, e scheduler.Event) {
	if wait == scheduler.Parked {
		w.parked = append(w.parked, parked{label, e, w.now()})
		return
	}
	w.at(scheduler.Add(w.now(), wait), e)
}

func (w *World) unpark(i int) {
	w.at(w.now(), w.parked[i].event)
	w.parked = slices.Delete(w.parked, i, i+1)
}
