// Package model is the built-in worker and its servers: a coordinator and targets that talk by messages, on the kernel.
//
// A design is a few tables of functions; see [Plan]. A contract or a scenario key replaces entries in them, and has a
// file whose name begins with contract_ or key_. The files that begin with user_ run the user's own Go code, and those
// that begin with explorer make the model an untimed state space.
//
// There is one engine. A seed, a story and an exhaustive search differ only in the source that answers its questions.
// The state of a run is in flat slices, so that it can be reused, copied and fingerprinted.
package model

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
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
	// system and models are set where the scenario names systems.
	system *systems.Coordinator
	models [maxTargets][]*systems.Target

	coroutines []*Coroutine
	user       userState
	commands   Commands
	// evaluations counts those of each of the user's invariants.
	evaluations []int64
	// timedGuards counts the calls of Guarded that took time. It is nil until one has ended.
	timedGuards *int64

	// player or explorer is set if it is the source. Only they may hold a worker for no reason.
	player   *story.Player
	explorer *Explorer
	// sites is where faults may strike in this run.
	sites    *placement
	striking striking

	recorder
}

// state is everything that changes during a run, outside the fencing core and the monitor.
type state struct {
	kernel.Kernel
	workers []worker
	// pauses has, for each frozen process, how its pause ends.
	pauses   []pause
	sessions []session
	keys     []keyState
	inboxes  []inbox
	ledger   []ledgerEntry
	messages []message
	free     []messageID
	// used lists the resources that this run has touched, and inUse marks them.
	used  []fence.Resource
	inUse []bool

	// The rest are empty unless a key needs them.
	clients []client
	members []member
	quorum  quorum
	// wallAhead is how far each process's wall clock is ahead of the one that its timers use.
	wallAhead []time.Duration

	counters
}

type counters struct {
	// firstSweep is the phase of the reaper.
	firstSweep time.Duration
	// setBack adds up how far faults may have put off the deadlines of leases.
	setBack time.Duration
	// healsAt is the end of the last fault so far that has one.
	healsAt time.Duration
	// running counts the workers that have more to do.
	running int32
	grants  fence.GrantID
	stamps  uint32
	// polls counts the looks of claimants that have no queue to wait in.
	polls int64
	// sent numbers the requests, and arrived has the latest that each kind of server has seen.
	sent    uint32
	arrived [2]uint32
}

// New returns a world for the plan.
func New(p *Plan) *World {
	w := &World{plan: p, leases: fence.NewLeases(len(p.Setup.Keys))}
	w.coordinator = w.leases
	w.striking.w = w
	w.monitor = monitor.New(&p.Setup, p.checkers)
	resources := len(p.Setup.Resources)
	var generations fence.Coordinator = w.leases
	if p.parts.Coordinator != nil {
		generations = currentCoordinator{w.leases, w}
	}
	for t := range p.targets {
		for range p.targets[t].Replicas {
			store := fence.NewStore(resources, p.targets[t].checks, w.seenBy(&p.targets[t], generations))
			w.stores[t] = append(w.stores[t], store)
			w.targets[t] = append(w.targets[t], store)
		}
	}
	w.installSystems()
	w.Nodes = make([]kernel.Node, p.nodes())
	w.workers = make([]worker, len(p.roles))
	w.pauses = make([]pause, p.processes)
	w.sessions = make([]session, len(p.roles))
	w.keys = make([]keyState, len(p.Setup.Keys))
	w.ledger = make([]ledgerEntry, p.ledgerSize())
	w.evaluations = make([]int64, len(p.userInvariants))
	w.inUse = make([]bool, resources)
	w.quorum = newQuorum(p)
	w.members = make([]member, p.Scenario.Coordinator.Members)
	if p.keepsClients {
		w.clients = make([]client, len(p.roles))
	}
	if p.Scenario.Lease.JudgedBy == spec.JudgedByClaimant {
		w.wallAhead = make([]time.Duration, p.processes)
	}
	if slices.ContainsFunc(p.targets, func(t targetPlan) bool { return t.serveQueued != nil }) {
		w.inboxes = make([]inbox, resources*len(p.targets))
	}
	return w
}

func (w *World) reset() {
	w.Reset()
	*w.coordinatorClock() = scheduler.NewClock(w.plan.clockRate())
	for _, r := range w.used {
		w.inUse[r] = false
	}
	w.used = w.used[:0]
	clear(w.sessions)
	clear(w.ledger)
	clear(w.clients)
	clear(w.members)
	w.quorum.reset(w.plan.clockRate())
	w.messages = append(w.messages[:0], message{})
	w.free = w.free[:0]
	w.counters = counters{running: int32(len(w.workers))}
	w.recorder.reset()
	w.user.texts = append(w.user.texts[:0], "")
	clear(w.user.text)
	clear(w.workers)
	for i := range w.workers {
		p := &w.workers[i]
		p.id = history.Actor(i)
		p.process = w.plan.roles[i].process
		p.pc = stepNextTask
		p.dirty = true
	}
}

// start sets every worker going.
func (w *World) start() {
	w.use(0) // events that concern no resource carry this one's number
	w.installParts()
	if w.plan.Scenario.Lease.ReapEvery > 0 {
		at := scheduler.Label{Site: uint8(history.AtStart), Verb: uint8(story.Sweep)}
		w.firstSweep = w.Source.Choose(at, &w.plan.ask.sweep).Wait
	}
	if w.plan.clockRate() != scheduler.TrueRate {
		w.showClock(w.plan.coordinator, w.coordinatorClock())
	}
	w.offsetWallClocks()
	for i := range w.workers {
		if p := &w.workers[i]; !p.dead { // a task in the same process may have crashed already
			w.advance(p)
		}
	}
}

func (w *World) clockOf(p *worker) *scheduler.Clock { return &w.Nodes[p.process].Clock }

func (w *World) coordinatorClock() *scheduler.Clock { return &w.Nodes[w.plan.coordinatorNode()].Clock }

// coordinatorTime is what the coordinator's clock shows.
func (w *World) coordinatorTime() time.Duration { return w.coordinatorClock().Read(w.Now()) }

// outageEnd is when the coordinator's latest outage ends, or ended.
func (w *World) outageEnd() time.Duration { return w.Nodes[w.plan.coordinatorNode()].DownUntil }

func (w *World) coordinatorIsDown() bool { return w.IsDown(w.plan.coordinatorNode()) }
