package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// work is the slow call: a batch of calls, each tried until one beats its timeout.
func work(w *World, p *worker) step {
	w.note(history.WorkBegan, p)
	p.working = true
	first := p.visits[history.InWork]
	total, at := w.workTime(p)
	if w.plan.ask.stop.Chance > 0 || w.player != nil {
		stopAt := p.label(story.Stop, history.InWork, first)
		if a := w.source.Choose(stopAt, &w.plan.ask.stop); a.Yes {
			w.after(a.Wait, stopAt, scheduler.Event{Kind: evStop, Actor: int32(p.id), Arg: p.epoch})
		}
	}
	return w.sleep(p, total, at, stepWorked)
}

func (w *World) workTime(p *worker) (total time.Duration, at scheduler.Label) {
	work := &w.plan.Scenario.Work
	for range work.Batch {
		var d time.Duration
		for try := 0; ; try++ {
			if try == 0 || !work.EquallySlow {
				at = p.label(story.Work, history.InWork, p.visit(history.InWork))
				if d = w.source.Choose(at, &w.plan.ask.work).Wait; d == scheduler.Parked {
					return d, at
				}
			}
			if work.Timeout == 0 || d <= work.Timeout {
				total = scheduler.Add(total, d)
				break
			}
			if total = scheduler.Add(total, work.Timeout); try+1 == work.Attempts {
				p.workFailed = true
				return total, at
			}
			total = scheduler.Add(total, times(work.Backoff, 1<<min(try, 40)))
		}
	}
	return total, at
}

func worked(w *World, p *worker) step {
	p.working = false
	return w.hold(p, history.AfterPlan, stepWorkEnded)
}

func workEnded(w *World, p *worker) step {
	w.note(history.WorkEnded, p)
	return p.ret
}

// stopRequested does not stop the call: a request to stop is not quiescence.
func (w *World) stopRequested(p *worker) {
	w.note(history.StopRequested, p)
	if w.plan.Scenario.Cancel.Release == spec.AfterStop {
		p.stopping = true
	} else if p.holding {
		w.letGo(p)
		id, _ := w.request(p, history.ReleaseRequest)
		w.send(id)
	}
}
