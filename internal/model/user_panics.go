package model

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// runWithUserCode makes a run that includes the user's code.
func (w *World) runWithUserCode(run *Run) {
	w.loopUntilPanic(run)
	w.judgeParts()
}

func (w *World) loopUntilPanic(run *Run) {
	defer func() {
		if value := recover(); value == (endlessTask{}) {
			run.Ending = Endless
		} else if w.user.serving != 0 {
			w.notePanic(value, w.user.serving)
		} else {
			w.notePanic(value, nobody)
		}
		w.user.over = true
		for i := range w.workers {
			w.stopUserCode(&w.workers[i])
		}
		run.Err = w.stopCommands()
	}()
	w.setUp()
	w.loop(run)
	if run.Ending == Settled {
		w.user.settled = true
		for _, check := range w.user.declarations.finally {
			check()
		}
	}
}

// nobody stands for code that is no actor's or service's: a target, a coordinator, Setup or a check.
const nobody history.Actor = -1

// notePanic keeps the first panic of a run, with the place that raised it.
func (w *World) notePanic(value any, who history.Actor) {
	if value == nil || w.crash != "" {
		return
	}
	o, name := &w.user, "The code under test"
	o.panicActor = w.plan.coordinator
	if who != nobody {
		o.panicActor = who
		name = w.plan.Setup.Actors[who].Name
	}
	if raised, ok := value.(Raised); ok {
		w.crash = string(raised)
		o.panicNote = string(raised)
		if who != nobody {
			o.panicNote = "In " + name + "'s task, " + strings.ToLower(w.crash[:1]) + w.crash[1:]
		}
		return
	}
	site := panicSite()
	w.crash = fmt.Sprintf("The code under test panicked%s: %v", site, value)
	o.panicNote = name + " panics" + site
}

// panicSite finds the frame that panicked, from inside a deferred call.
func panicSite() string {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(1, pcs[:])])
	below := false
	for more := true; more; {
		var f runtime.Frame
		f, more = frames.Next()
		if below && !strings.HasPrefix(f.Function, "runtime.") && !strings.HasPrefix(f.Function, "internal/runtime") {
			return fmt.Sprintf(" at %s:%d", filepath.Base(f.File), f.Line)
		}
		below = below || f.Function == "runtime.gopanic"
	}
	return ""
}

// judgeParts adds the verdicts of the user's invariants, and any panic.
func (w *World) judgeParts() {
	last := max(w.monitor.Observed-1, 0)
	for _, own := range w.plan.parts.Invariants {
		if w.crash != "" {
			break
		}
		w.evaluated(own.Name)
		if err := w.judge(own); err != nil {
			w.broken = append(w.broken, invariants.Violation{Invariant: own.Name, Event: last, Why: err.Error()})
		}
	}
	if w.crash != "" {
		w.addNote(w.user.panicActor, "%s%s", narrate.Ours, strings.TrimSuffix(w.user.panicNote, "."))
		w.violate(NoPanic, w.crash)
	}
}

// judge shows an invariant the same events in a search and in a replay.
func (w *World) judge(own Invariant) error {
	defer func() { w.notePanic(recover(), nobody) }()
	events := w.events
	if w.trace {
		events = slices.DeleteFunc(slices.Clone(events), func(e history.Event) bool { return e.Kind.Detail() })
	}
	return own.Check(&history.History{Setup: w.setupOfRun(), Events: events})
}
