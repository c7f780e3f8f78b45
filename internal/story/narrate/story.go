// Package narrate puts a history into plain words: a sentence for any event,
// and the short story of a run. Users' names come out safe for a terminal.
package narrate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// Line is one sentence of a story.
type Line struct {
	// Event indexes the history's events.
	Event int
	At    time.Duration
	Text  string
}

// Story tells what matters in the events up to and including upTo, which is
// always its last line, or in all of them if upTo is negative.
func Story(h *history.History, upTo int) []Line {
	if IsOfPrograms(h) {
		return programStory(h, upTo)
	}
	end := len(h.Events)
	if upTo >= 0 {
		end = min(end, upTo+1)
	}
	calls := notableCalls(h, upTo, end)
	tasks := make([]task, len(h.Setup.Actors))
	var lines []Line
	for i := range end {
		e := &h.Events[i]
		var t task
		known := e.Actor >= 0 && int(e.Actor) < len(tasks)
		if known {
			t = tasks[e.Actor]
		}
		matters := t.matters(e)
		if e.Kind == history.Entered || e.Kind == history.LetGo || e.Kind == history.TimedOut {
			matters = matters || isUnmodified(h, e) // its beliefs are all that is known of its grants
		}
		if known {
			tasks[e.Actor] = t
		}
		if call, ok := calls[i]; ok {
			lines = append(lines, Line{i, e.At, text.Terminal(call)})
		} else if matters || i == upTo {
			lines = append(lines, Line{i, e.At, Sentence(h, i)})
		}
	}
	return foldEndlessWait(h, lines)
}

// foldEndlessWait leaves out most of the turns of a loop that went on until the run was given up.
func foldEndlessWait(h *history.History, lines []Line) []Line {
	const head, tail = 30, 4
	if len(lines) <= 2*head {
		return lines
	}
	last := &h.Events[lines[len(lines)-1].Event]
	if note := userText(h, last); last.Kind != history.Noted || !strings.HasPrefix(note, Ours) ||
		!strings.Contains(note, StillWaiting) {
		return lines
	}
	from := head // the last fault is probably the cause, so it stays
	for i, l := range lines[:len(lines)-head-tail] {
		if h.Events[l.Event].Kind == history.Struck {
			from = max(from, i+head/3)
		}
	}
	gap := lines[from]
	gap.Text = fmt.Sprintf("(%s are left out.)", text.Count(int64(len(lines)-tail-from), "line"))
	return slices.Concat(lines[:from], []Line{gap}, lines[len(lines)-tail:])
}

// task is what the story has said so far about a worker's current attempt.
type task struct {
	// unsure is set while the worker cannot know whether its work is over.
	unsure   bool
	wrote    bool
	stale    bool
	crashed  bool
	timedOut history.Site
	// call is the text of the user's own request that timed out.
	call int32
}

// matters reports whether e belongs in the story, and remembers it.
func (t *task) matters(e *history.Event) bool {
	switch e.Kind {
	case history.Assigned:
		*t = task{}
		return false
	case history.Entered:
		if e.State == history.Proposed {
			t.unsure = false
			t.timedOut = 0
			t.stale = false
		}
		t.stale = t.stale || e.State == history.StaleOwner
		return e.State == history.StaleOwner
	case history.Wrote, history.Added, history.Merged, history.Deduplicated:
		t.wrote = true
		return true
	case history.TimedOut:
		// A claim waits in a queue, and a renewal or a release is simply sent again.
		if e.Site == history.ClaimRequest || e.Site == history.RenewRequest || e.Site == history.ReleaseRequest ||
			e.Site == t.timedOut && e.Text == t.call {
			return false
		}
		t.timedOut = e.Site
		t.call = e.Text
		t.unsure = true
		return true
	case history.StopRequested:
		t.unsure = true
		return true
	case history.Read:
		t.stale = false // what a stale owner does after looking is worth telling
		return true
	case history.Released:
		return t.unsure
	case history.Finished:
		switch e.Outcome {
		case history.OutcomeCommitted:
			return !t.wrote || t.unsure
		case history.OutcomeStaleOwner:
			return !t.stale || t.wrote
		}
		return true
	case history.Struck:
		t.crashed = e.Fault == history.Crash
		return true
	case history.Died:
		return !t.crashed
	case history.Renewed, history.WorkBegan, history.WorkEnded, history.Told, history.LetGo,
		history.Enqueued, history.Dequeued, history.Settled:
		return false
	}
	return !e.Kind.Detail()
}

// notableCalls finds the slow calls that the story needs, by the index of their
// start: those during which a lease lapsed with no fault to blame, those inside a
// transaction, and those still running when the story ends on another's start.
func notableCalls(h *history.History, upTo, end int) map[int]string {
	type call struct {
		start               int
		lapsed, blamed, txn bool
	}
	open := map[history.Actor]*call{}
	inTxn := map[history.Actor]bool{}
	found := map[int]string{}
	overlap := upTo >= 0 && upTo < len(h.Events) && h.Events[upTo].Kind == history.WorkBegan
	finish := func(c *call, last int) {
		began := &h.Events[c.start]
		length := "a slow call"
		if last < len(h.Events) && h.Events[last].Kind == history.WorkEnded {
			length = "a call that takes " + text.About(h.Events[last].At-began.At)
		}
		who := Actor(h, began.Actor)
		switch {
		case c.start >= end:
		case c.lapsed && !c.blamed:
			found[c.start] = fmt.Sprintf("%s starts %s, and outlasts its lease.", who, length)
		case c.txn:
			found[c.start] = fmt.Sprintf("%s starts %s, with its transaction open.", who, length)
		case overlap && last > upTo && began.Resource == h.Events[upTo].Resource:
			found[c.start] = Sentence(h, c.start)
		}
	}
	for i := range h.Events {
		e := &h.Events[i]
		if i >= end && len(open) == 0 {
			break
		}
		switch e.Kind {
		case history.Began, history.Ended:
			inTxn[e.Actor] = e.Kind == history.Began
		case history.WorkBegan:
			if i < end {
				open[e.Actor] = &call{start: i, txn: inTxn[e.Actor]}
			}
		case history.Reclaimed:
			if c := open[e.Actor]; c != nil && i < end && h.Events[c.start].Grant == e.Grant && !hadNoDeadline(h, i) {
				c.lapsed = true
			}
		case history.Struck:
			if c := open[e.Actor]; c != nil && !c.lapsed && (e.Fault == history.Stall || e.Fault == history.LeaseExpiry) {
				c.blamed = true
			}
		case history.WorkEnded, history.Died:
			if c := open[e.Actor]; c != nil {
				finish(c, i)
				delete(open, e.Actor)
			}
		}
	}
	for _, c := range open {
		finish(c, len(h.Events))
	}
	return found
}
