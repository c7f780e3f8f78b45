package model

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/history"
)

// userState is the state of the user's own actors and messages in one run. Unlike the
// rest of a world it holds closures, so an exhaustive search cannot copy it.
type userState struct {
	declarations Declarations
	// current is the coroutine whose code is running, if any.
	current *Coroutine
	// actor is the actor or service whose code ran last.
	actor history.Actor
	// serving is the service whose code is running, or zero.
	serving history.Actor
	// forks are the coroutines that Go started.
	forks []*Coroutine
	// guarding are the coroutines that are inside Guarded.
	guarding []*Coroutine

	// due has the code of each queued event, and spare lists its free places.
	due   []userEvent
	spare []uint32
	// choiceCounts numbers each actor's choices, for their labels.
	choiceCounts []choiceCounts
	// texts are the strings of the history, and text finds the number of each.
	texts []string
	text  map[string]int32

	// call, atCall and peer describe the call that a fault may be about to strike.
	call   int32
	atCall call
	peer   history.Actor
	// sent numbers the messages, and seen is the highest number that has arrived.
	sent, seen uint32
	// intents counts those that were made up for writes outside any task.
	intents uint32

	// settleAfter is how long background events may go on alone, if that is longer than the plan's.
	settleAfter time.Duration
	tasksEnded  int32
	lastTaskEnd time.Duration
	// lastActive is the last time that a task woke with most of its waits still unused.
	lastActive time.Duration

	// panicNote is the last line in the story of a panic, and panicActor is who panicked.
	panicNote  string
	panicActor history.Actor
	// settled is set once the run has nothing left to do, and over once the user's code is being stopped.
	settled, over bool
}

// setUp starts the user's side of a run.
func (w *World) setUp() {
	o := &w.user
	clear(o.due)
	clear(o.text)
	*o = userState{
		declarations: Declarations{
			w:     w,
			names: o.declarations.names[:0],
		},
		forks: o.forks[:0],
		due:   o.due[:0],
		spare: o.spare[:0],
		choiceCounts: append(
			o.choiceCounts[:0],
			make([]choiceCounts, len(w.plan.Setup.Actors))...),
		texts: append(o.texts[:0], ""),
		text:  o.text,
	}
	if w.plan.parts.Setup == nil {
		return
	}
	w.plan.parts.Setup(&o.declarations)
	o.declarations.closed = true
	if !slices.Equal(o.declarations.names, w.plan.declared) {
		panic("Setup must declare the same names, in the same order, in every run")
	}
}

// setupOfRun is the plan's setup, with this run's texts.
func (w *World) setupOfRun() history.Setup {
	setup := w.plan.Setup
	if len(w.user.texts) > 1 {
		setup.Texts = slices.Clone(w.user.texts)
	}
	return setup
}

// intern gives a text its number. A run that keeps no events has no use for one.
func (w *World) intern(s string) int32 {
	o := &w.user
	if !w.keep {
		return 0
	}
	if o.text == nil {
		o.text = map[string]int32{}
	}
	if _, known := o.text[s]; !known {
		o.text[s] = int32(len(o.texts))
		o.texts = append(o.texts, s)
	}
	return o.text[s]
}

// addNote puts a note in the history.
func (w *World) addNote(actor history.Actor, format string, args ...any) {
	var text int32
	if w.keep {
		text = w.intern(fmt.Sprintf(format, args...))
	}
	w.e = history.Event{At: w.Now(), Kind: history.Noted, Actor: actor, Text: text}
	w.emit()
}
