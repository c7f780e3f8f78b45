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
	var at scheduler.Label
	total := w.workTime(p, &at)
	if w.plan.ask.stop.Chance > 0 || w.player != nil {
		stopAt := p.label(story.Stop, history.InWork, first)
		if a := w.Source.Choose(stopAt, &w.plan.ask.stop); a.Yes {
			w.After(a.Wait, &stopAt, scheduler.Event{Kind: evStop, Actor: int32(p.id), Arg: p.epoch})
		}
	}
	return w.sleep(p, total, &at, stepWorked)
}

// workTime draws the length of the slow call. The label is that of the last draw.
func (w *World) workTime(p *worker, at *scheduler.Label) (total time.Duration) {
	work := &w.plan.Scenario.Work
	for range work.Batch {
		var d time.Duration
		for try := 0; ; try++ {
			if try == 0 || !work.EquallySlow {
				*at = p.label(story.Work, history.InWork, p.visit(history.InWork))
				d = w.howLong(at, &w.plan.ask.work)
				if d == scheduler.Parked {
					return d
				}
			}
			if work.Timeout == 0 || d <= work.Timeout {
				total = scheduler.Add(total, d)
				break
			}
			total = scheduler.Add(total, work.Timeout)
			if try+1 == work.Attempts {
				p.workFailed = true
				return total
			}
			total = scheduler.Add(total, times(work.Backoff, 1<<min(try, 40)))
		}
	}
	return total
}

func worked(w *World, p *worker) step {
	p.working = false
	return w.hold(p, history.AfterPlan, stepWorkEnded)
}

func workEnded(w *World, p *worker) step {
	w.note(history.WorkEnded, p)
	return p.ret
}

// stopAfterWork is the usual Plan.onStop. The call runs on, since a request to stop is not quiescence.
func stopAfterWork(_ *World, p *worker) { p.stopping = true }

// installCancel is for cancel.release: at-once.
func installCancel(plan *Plan) {
	if plan.Scenario.Cancel.Release != spec.AtOnce {
		return
	}
	plan.onStop = func(w *World, p *worker) {
		if p.holding {
			w.letGo(p)
			id, _ := w.request(p, history.ReleaseRequest)
			w.send(id)
		}
	}
}
