package reports

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/timeline"
	"github.com/fencesim/fencesim/sim/history"
)

// ErrNoRun is returned by [SVG] for results that hold no run to draw, such as a
// search in which nothing broke.
var ErrNoRun = errors.New("there is no run to draw")

// An image cannot scroll or step, so it shows only this much around the violation.
const (
	svgEvents = 300
	svgLanes  = 10
)

// SVG draws the timeline of one run: the first failure that was not expected,
// or else the first run that there is.
func SVG(w io.Writer, all []Searched) error {
	if i := slices.IndexFunc(all, func(s Searched) bool { return len(s.surprises()) > 0 }); i >= 0 {
		all = all[i:]
	}
	for _, s := range all {
		failures := s.surprises()
		if len(failures) == 0 && len(s.Result.Broken) > 0 {
			failures = append(failures, &s.Result.Broken[0])
		}
		switch r := s.Replayed; {
		case r != nil && hasEvents(r.History):
			return drawSVG(w, s.name(), runHeadline(r), r.History, savedFirst(r))
		case len(failures) > 0 && failures[0].History != nil:
			f := failures[0]
			return drawSVG(w, s.name(), labelled{string(f.Invariant) + " is broken", f.Why}, f.History, violationOf(f))
		}
	}
	return ErrNoRun
}

func drawSVG(w io.Writer, name string, says labelled, h *history.History, broken []invariants.Violation) error {
	story := wholeStory(h, broken)
	focus := turningPoint(h, story, broken)
	to := min(len(h.Events), max(focus+svgEvents/10, svgEvents))
	from := max(0, to-svgEvents)
	if to-from < len(h.Events) {
		says.Text += fmt.Sprintf(
			" Shown: events %s to %s of %s.",
			text.Number(from+1),
			text.Number(to),
			text.Number(len(h.Events)),
		)
	}
	t := timeline.New(h, broken, focus, svgLanes)
	if t.Hidden > 0 {
		says.Text += " No lane is drawn for " + text.Count(t.Hidden, "more actor") + "."
	}
	var rows []timeline.Row
	for i, at := range storyTimes(story) {
		if l := story[i]; l.Event >= from && l.Event < to {
			rows = append(rows, timeline.Row{Time: at, Text: l.Text, Broken: len(brokenAt(broken, l.Event)) > 0})
		}
	}
	drawing := t.Draw(timeline.View{From: from, To: to, Messages: true})
	_, err := io.WriteString(w, drawing.SVG(name+": "+says.Label, says.Text, rows))
	return err
}
