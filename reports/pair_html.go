package reports

import (
	"slices"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim/history"
)

// pane is one story under one design, on a card that has no blocks yet.
type pane struct {
	card    page.Card
	history *history.History
	broken  []invariants.Violation
}

// pair sets a story beside itself under another design. Both runs open where they part.
func pair(before, after pane) page.Block {
	if !hasEvents(before.history) || !hasEvents(after.history) {
		return page.Columns{
			before.with(viewer(before.history, before.broken)),
			after.with(viewer(after.history, after.broken)),
		}
	}
	runs := []page.Run{runOf(before.history, before.broken), runOf(after.history, after.broken)}
	line, parts := parting(runs[0], runs[1])
	for i := range runs {
		r := &runs[i]
		r.Brief = true
		r.Parts = parts
		if len(r.Story) > 0 {
			r.Focus = r.Story[min(line, len(r.Story)-1)].Event
		}
	}
	return page.Pair{before.with(runs[0]), after.with(runs[1])}
}

func (p pane) with(run page.Block) page.Card {
	p.card.Blocks = []page.Block{run}
	return p.card
}

// parting finds the first line at which another thing happens in two stories. A mere difference of words, such as
// a lease's length, counts only if nothing else differs up to the line that the first run opens on. If the stories
// are the same, that line is returned.
func parting(before, after page.Run) (line int, parts bool) {
	opening := max(0, slices.IndexFunc(before.Story, func(l narrate.Line) bool { return l.Event == before.Focus }))
	shared := min(len(before.Story), len(after.Story))
	firstDifference := func(same func(a, b narrate.Line) bool) int {
		i := 0
		for i < shared && same(before.Story[i], after.Story[i]) {
			i++
		}
		return i
	}
	line = firstDifference(func(a, b narrate.Line) bool {
		return deedOf(before.History, a) == deedOf(after.History, b)
	})
	if line > opening {
		line = min(line, firstDifference(func(a, b narrate.Line) bool { return a.Text == b.Text }))
	}
	if line == len(before.Story) && line == len(after.Story) {
		return opening, false
	}
	return line, true
}

// deed is what happens in a line of a story, whatever its time and numbers.
type deed struct {
	kind    history.Kind
	actor   string
	state   history.State
	outcome history.Outcome
	fault   history.Fault
}

func deedOf(h *history.History, l narrate.Line) deed {
	e := &h.Events[l.Event]
	return deed{e.Kind, narrate.Actor(h, e.Actor), e.State, e.Outcome, e.Fault}
}
