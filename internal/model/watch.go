package model

import (
	"sync"

	"github.com/fencesim/fencesim/scheduler"
)

// Watch knows which runs of users' code are under way, so that one that never
// comes back can be named.
type Watch struct {
	// Exited receives the first run in which the code called runtime.Goexit.
	Exited chan Watched

	mu   sync.Mutex
	runs map[*World]Watched
}

// Watched is a run under way.
type Watched struct {
	// Seed drives the run, if Seeded. Otherwise it is a story.
	Seed     uint64
	Strategy scheduler.Strategy
	Seeded   bool
	// Setup is set for the call of Setup that finds out its names, which is in no run.
	Setup bool
	// Ticks counts the calls of Tick since it began.
	Ticks int
}

// NewWatch returns a watch that knows of no run.
func NewWatch() *Watch { return &Watch{Exited: make(chan Watched, 1), runs: map[*World]Watched{}} }

// Tick ages every run, and returns the oldest.
func (watch *Watch) Tick() (oldest Watched) {
	watch.mu.Lock()
	defer watch.mu.Unlock()
	for w, run := range watch.runs {
		run.Ticks++
		if watch.runs[w] = run; run.Ticks > oldest.Ticks {
			oldest = run
		}
	}
	return oldest
}

func (watch *Watch) begin(w *World) {
	if watch == nil {
		return
	}
	var run Watched
	if source, ok := w.source.(*scheduler.Seeded); ok {
		run.Seed, run.Strategy = source.Seed()
		run.Seeded = true
	}
	watch.add(w, run)
}

func (watch *Watch) add(w *World, run Watched) {
	if watch == nil {
		return
	}
	watch.mu.Lock()
	defer watch.mu.Unlock()
	watch.runs[w] = run
}

func (watch *Watch) end(w *World, returned bool) {
	if watch == nil {
		return
	}
	watch.mu.Lock()
	defer watch.mu.Unlock()
	if !returned {
		select {
		case watch.Exited <- watch.runs[w]:
		default:
		}
	}
	delete(watch.runs, w)
}
