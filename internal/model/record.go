package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/stats"
)

// recorder hands each event to those who read the history. A search keeps no
// events: it writes each into one place, and they are read as they happen.
type recorder struct {
	e         history.Event
	monitor   *monitor.Monitor
	collector *stats.Collector
	digest    history.Digest
	// keep is set if events are kept, and trace if the details are too.
	keep, trace bool
	events      []history.Event
	history     history.History
	broken      []invariants.Violation
	// crash is the panic in users' code that ended the run.
	crash string
}

func (r *recorder) reset() {
	r.monitor.Reset()
	r.digest = 0
	r.events = r.events[:0]
	r.crash = ""
	r.broken = r.broken[:0]
}

// event starts an event about a worker's current task; emit records it.
func (w *World) event(kind history.Kind, p *worker) *history.Event {
	e := &w.e
	*e = history.Event{}
	e.At = w.Now()
	e.Kind = kind
	e.Actor = p.id
	e.Intent = p.intent
	e.Resource = p.resource
	return e
}

// eventOf starts an event about the task that sent a message, which may have ended since.
func (w *World) eventOf(kind history.Kind, m *message) *history.Event {
	e := &w.e
	*e = history.Event{}
	e.At = w.Now()
	e.Kind = kind
	e.Actor = m.worker
	e.Intent = m.envelope.Intent
	e.Resource = m.envelope.Resource
	e.Target = m.target
	return e
}

func (w *World) emit() {
	e := &w.e
	w.monitor.Observe(e)
	w.digest = w.digest.Add(e)
	if w.collector != nil {
		w.collector.Observe(e)
	}
	if w.keep {
		w.events = append(w.events, *e)
	}
}

// note records an event that has nothing more to say than its kind.
func (w *World) note(kind history.Kind, p *worker) {
	w.event(kind, p).Grant = p.grant.ID
	w.emit()
}

// explain adds a sentence to the story, about a step for which there is no kind of event. No invariant reads it.
func (w *World) explain(actor history.Actor, format string, args ...any) {
	w.addNote(actor, narrate.Ours+format, args...)
}

// lazyDuration is put into words only if a note is kept.
type lazyDuration time.Duration

func (d lazyDuration) String() string { return text.About(time.Duration(d)) }

func (w *World) name(a history.Actor) string { return w.plan.Setup.Actors[a].Name }

func (w *World) enter(p *worker, s history.State) {
	p.met |= story.Entered(s)
	e := w.event(history.Entered, p)
	e.State = s
	e.Grant = p.grant.ID
	e.Token = p.grant.Token
	e.Target = p.target
	w.emit()
}

// showClock records how a clock runs from now on, for reports to draw.
func (w *World) showClock(actor history.Actor, c *scheduler.Clock) {
	if !w.trace {
		return
	}
	rate, _ := c.Rate(w.Now())
	w.e = history.Event{At: w.Now(), Kind: history.ClockSet, Actor: actor, Until: c.Read(w.Now()), Value: rate}
	w.emit()
}

// until is the end of a wait that starts now, or zero if nobody knows it yet.
func (w *World) until(wait time.Duration) time.Duration {
	if wait == scheduler.Parked {
		return 0
	}
	return scheduler.Add(w.Now(), wait)
}

func (w *World) violations() []invariants.Violation {
	own := len(w.broken) // the verdicts of users' invariants, which go last
	for _, f := range w.monitor.Findings {
		w.broken = append(
			w.broken,
			invariants.Violation{Invariant: invariants.Name(w.plan.checkers[f.Checker].Name), Event: f.Event, Why: f.Why},
		)
	}
	if own > 0 {
		w.broken = append(w.broken, w.broken[:own]...)[own:]
	}
	return w.broken
}
