package bubble

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// World is one run. Its methods may be called only from the setup function, which
// must build the same world each time, and keep nothing from one run to the next.
type World struct {
	plan *plan
	// progress moves whenever the scheduler does; the watchdog reads it.
	progress atomic.Int64
	// poke wakes the scheduler when it is waiting for time to pass.
	poke  chan struct{}
	epoch time.Time

	// mu guards all the rest, and the processes, services and resources too. The
	// scheduler lets go of it only to wait, or to run the user's code.
	mu        sync.Mutex
	processes []*Process
	services  []*Service
	resources []*Resource
	store     *Service
	declared  []invariants.Name

	// kernel has a node for each process and service. Time itself is the bubble's. Its BusyUntil is when the processes
	// have been told to stop and every fault has healed.
	kernel   kernel.Kernel
	recorder *story.Recorder
	// failsBeforeReply lets a service fail over between applying a request and answering it.
	failsBeforeReply bool
	// actions has the code of each queued event.
	actions []func()
	// fresh has the calls that the scheduler has yet to see, and inFlight those
	// that it has sent and not answered.
	fresh, inFlight             []*call
	serving                     *call
	arrivals                    int
	started, stopped, abandoned bool

	record
}

// Process is one program under test, with all its goroutines. Its methods are
// safe for any of them to call.
type Process struct {
	w      *World
	name   string
	actor  history.Actor
	main   func(context.Context, *Process)
	cancel context.CancelFunc
	// visits counts its calls on each route.
	visits map[route]uint32
	// lastServed is the arrival of the latest call that a service has answered it without an error.
	lastServed int
	// Its messages wait until heldUntil, and its deadlines until frozenUntil.
	heldUntil, frozenUntil time.Duration
	// refused counts the calls with a dead context that it made at refusedAt.
	refused   int
	refusedAt time.Duration
	// working counts its spells of guarded work under way, all on workingOn.
	working   int
	workingOn *Resource
	returned  bool
}

// Process adds a process that runs main. Its context is cancelled when
// [Config.Duration] has passed, and main must then return.
func (w *World) Process(name string, main func(ctx context.Context, p *Process)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	actor := w.addActor(history.ActorInfo{Name: name, Role: history.Worker, Workflow: narrate.Unmodified})
	w.processes = append(w.processes, &Process{w: w, name: name, actor: actor, main: main, visits: map[route]uint32{}})
}

// Name is the name that the process was given.
func (p *Process) Name() string { return p.name }

// Note adds a sentence to the story of the run. Keep random values out of it.
func (p *Process) Note(format string, args ...any) { p.w.note(p.actor, fmt.Sprintf(format, args...)) }

func (w *World) note(by history.Actor, sentence string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.emit(history.Event{Kind: history.Noted, Actor: by, Text: w.text(sentence)})
}

// Service is a simulated server. It has a clock and can fail; its state and its
// behaviour are in the functions that are given to [Call].
type Service struct {
	w     *World
	name  string
	actor history.Actor
	// latestArrival is the highest serial among the calls that have reached it.
	latestArrival int
	// unreadSkews has the keys in record.harmless of the changes to its clock since that was last read.
	// It is a pointer so that a Service stays comparable.
	unreadSkews *[]int
}

// Service adds a service.
func (w *World) Service(name string) *Service {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.addService(name, history.Service)
}

func (w *World) addService(name string, role history.Role) *Service {
	s := &Service{w: w, unreadSkews: new([]int), name: name, actor: w.addActor(history.ActorInfo{Name: name, Role: role})}
	w.services = append(w.services, s)
	return s
}

// Now reads the service's own clock, which the clock-skew fault moves. Judge expiry by it.
func (s *Service) Now() time.Time {
	s.w.mu.Lock()
	defer s.w.mu.Unlock()
	for _, skew := range *s.unreadSkews {
		delete(s.w.harmless, skew)
	}
	*s.unreadSkews = nil
	return s.w.epoch.Add(s.w.kernel.Nodes[s.actor].Clock.Read(s.w.now()))
}

// Note adds a sentence to the story of the run.
func (s *Service) Note(format string, args ...any) { s.w.note(s.actor, fmt.Sprintf(format, args...)) }

// Rule is an invariant of your own.
type Rule struct{ name invariants.Name }

// Invariant adds an invariant that your code judges as it goes.
func (w *World) Invariant(name invariants.Name) *Rule {
	w.mu.Lock()
	defer w.mu.Unlock()
	if name == "" || slices.Contains(invariants.Names(), name) || slices.Contains(alwaysChecked, name) {
		w.misuse("%q cannot name an invariant of your own; choose a name that no built-in one has", name)
	}
	if !slices.Contains(w.declared, name) {
		w.declared = append(w.declared, name)
		w.evaluated[name] = 0
	}
	return &Rule{name}
}

// Require records that p breaks the invariant, here and now, unless ok. The rest says what is wrong.
// Call it also where the invariant holds: a search in which it is never called is inconclusive.
func (r *Rule) Require(p *Process, ok bool, format string, args ...any) {
	var why string
	if !ok {
		why = fmt.Sprintf(format, args...)
	}
	p.w.mu.Lock()
	defer p.w.mu.Unlock()
	p.w.evaluated[r.name]++
	if !ok {
		p.w.violate(r.name, p.actor, why)
	}
}

func (w *World) addActor(info history.ActorInfo) history.Actor {
	switch {
	case w.started:
		w.misuse("%q is added after the run has begun; add it in the setup function itself", info.Name)
	case !story.IsName(info.Name):
		w.misuse(`a story cannot name %q; use letters, digits, "_", "." and "-"`, info.Name)
	case slices.ContainsFunc(w.setup.Actors, func(a history.ActorInfo) bool { return a.Name == info.Name }):
		w.misuse("two processes or services are called %q (the resources' service is %q); rename one", info.Name, storeName)
	}
	w.setup.Actors = append(w.setup.Actors, info)
	w.kernel.Nodes = append(w.kernel.Nodes, kernel.Node{})
	return history.Actor(len(w.setup.Actors) - 1)
}

// misuse notes a mistake in the test itself, which ends the search with an error.
func (w *World) misuse(format string, args ...any) {
	if w.err == nil {
		w.err = fmt.Errorf(format, args...)
	}
}

func (w *World) now() time.Duration { return time.Since(w.epoch) }
