// Package watchdog notices, in real time, that users' code has stopped giving control back, and finds where it stands.
package watchdog

import (
	"context"
	"sync"
	"time"
)

// Ticks is how many ticks make up the patience. It is counted in ticks, so that a
// process that is suspended loses only one.
const Ticks = 10

// Start begins the ticks. With a patience that is not above zero, none ever comes.
func Start(patience time.Duration) (ticks <-chan time.Time, stop func()) {
	if patience <= 0 {
		return nil, func() {}
	}
	ticker := time.NewTicker(max(patience/Ticks, time.Millisecond))
	return ticker.C, ticker.Stop
}

// Job is one call of the user's code.
type Job struct {
	// Goroutine is the one that made the call.
	Goroutine string
	// Seed replays it. It is empty for the run of a story.
	Seed string
	// InSetup is set for the call that finds out the names in a world, which is in no run.
	InSetup bool
}

// Stuck is a job that never returned.
type Stuck struct {
	Job
	// Exited is set if it called [runtime.Goexit]. Otherwise it ran out of patience, and Stack shows where.
	Exited bool
	Stack  string
}

// Watch knows which jobs are under way. A nil Watch watches nothing.
type Watch struct {
	// exited receives the first job that called runtime.Goexit.
	exited chan Job

	mu sync.Mutex
	// ages counts the ticks since each job began.
	ages map[*Job]int
}

// Do calls code, which is the job.
func (w *Watch) Do(job Job, code func()) {
	if w == nil {
		code()
		return
	}
	w.mu.Lock()
	w.ages[&job] = 0
	w.mu.Unlock()
	returned := false
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.ages, &job)
		if !returned && len(w.exited) == 0 {
			w.exited <- job
		}
	}()
	code()
	returned = true
}

// tick ages every job, and returns the oldest if it has run out of patience.
func (w *Watch) tick() (overdue *Job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	oldest := Ticks
	for job := range w.ages {
		w.ages[job]++
		if w.ages[job] > oldest {
			overdue = job
			oldest = w.ages[job]
		}
	}
	return overdue
}

// Run calls work on a goroutine of its own, and abandons it if one of its jobs is stuck. It returns nil otherwise.
func Run(ctx context.Context, patience time.Duration, work func(context.Context, *Watch)) *Stuck {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w := &Watch{exited: make(chan Job, 1), ages: map[*Job]int{}}
	done := make(chan struct{})
	returned := false
	var repanic func()
	go func() {
		defer close(done)
		defer func() {
			if value := recover(); value != nil {
				repanic = func() { panic(value) }
			}
		}()
		work(ctx, w)
		returned = true
	}()

	ticks, stop := Start(patience)
	defer stop()
	var stuck *Stuck
	for {
		select {
		case job := <-w.exited:
			cancel() // the other jobs are waited for, since they may call t.Fatal too
			if stuck == nil {
				stuck = &Stuck{Job: job, Exited: true}
			}
		case <-ticks:
			if job := w.tick(); job != nil {
				return &Stuck{Job: *job, Stack: stackOfJob(job.Goroutine)}
			}
		case <-done:
			switch {
			case repanic != nil:
				repanic()
			case len(w.exited) > 0:
				continue
			case stuck == nil && !returned:
				return &Stuck{Exited: true}
			}
			return stuck
		}
	}
}
