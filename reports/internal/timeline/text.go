package timeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/history"
)

// Moment is one row of the text lanes: an event, and its time as it is to be shown.
type Moment struct {
	Event int
	Time  string
}

var glyphInks = map[Glyph]term.Ink{
	Grant: term.Blue, Write: term.Bold, Refusal: term.Cyan, Strike: term.Yellow,
	Committed: term.Green, Conflict: term.Yellow, Stale: term.Cyan, Unknown: term.Yellow,
}

// Text draws the lanes as columns, with time running down the page.
func (t *Timeline) Text(p *term.Page, rows []Moment) {
	cells := make([]cell, len(rows))
	widths := make([]int, len(t.Lanes))
	names := make([]string, len(t.Lanes))
	timeWidth := 0
	for i, l := range t.Lanes {
		names[i] = l.Name
		widths[i] = min(term.Width(l.Name), 16)
	}
	for i, row := range rows {
		cells[i] = t.cell(row.Event)
		timeWidth = max(timeWidth, len(row.Time))
		if c := cells[i]; c.lane >= 0 {
			widths[c.lane] = max(widths[c.lane], term.Width(c.Text)+t.indent(c.lane))
		}
	}
	squeeze(widths, p.Width-4-timeWidth-2*len(widths), p.Width > 0)

	head := []term.Span{{Text: strings.Repeat(" ", 4+timeWidth)}}
	for i, width := range widths {
		head = append(head, term.Bold.Of("  "+term.Pad(abridgeAll(names, width)[i], width)))
	}
	p.Line(head...)
	bars := t.newTextBars()
	for i, row := range rows {
		c := cells[i]
		lead := term.Plain.Of("    ")
		if slices.ContainsFunc(t.Broken, func(v invariants.Violation) bool { return v.Event == row.Event }) {
			lead = term.Red.Of("  ✗ ")
			c.Ink = term.Red
		}
		line := []term.Span{lead, term.Dim.Of(term.PadLeft(row.Time, timeWidth))}
		for n, l := range t.Lanes {
			line = append(line, term.Plain.Of("  "))
			says := term.Dim.Of("│")
			if l.Worker {
				line = append(line, bars.cells(row.Event, l.Actor)...)
				says = term.Span{}
			}
			if c.lane == n {
				says = c.Span
			}
			room := max(widths[n]-t.indent(n), 0)
			line = append(line, says.Ink.Of(term.Pad(term.Cut(says.Text, room), room)))
		}
		p.Line(line...)
	}
	if legend := t.textLegend(); legend != "" {
		p.Prose(term.Dim.Of(legend), term.Plain.Of("    "))
	}
	if t.Hidden > 0 {
		p.Line(term.Dim.Of(fmt.Sprintf("    %s not drawn", text.Count(t.Hidden, "more actor"))))
	}
}

// indent is the room that a lane's bars take.
func (t *Timeline) indent(lane int) int {
	if t.Lanes[lane].Worker {
		return 3
	}
	return 0
}

// squeeze narrows the widest columns until they fit, but never to nothing.
func squeeze(widths []int, room int, limited bool) {
	total := 0
	for i := range widths {
		widths[i] = max(widths[i], 3)
		total += widths[i]
	}
	for ; limited && total > room && len(widths) > 0 && slices.Max(widths) > 7; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
}

type cell struct {
	lane int
	term.Span
}

func (t *Timeline) cell(event int) cell {
	h := t.History
	e := &h.Events[event]
	lane, ok := t.laneOf[Scene(h, e)]
	if !ok || e.Kind == history.Settled {
		return cell{lane: -1}
	}
	glyph, label := t.mark(e)
	switch {
	case e.Kind == history.Released:
		label = t.shortName(e.Actor) + " releases"
	case e.Kind == history.WorkBegan:
		glyph, label = Dot, "slow call"
	case e.Kind == history.Entered && label == "":
		glyph = Dot
		label = e.State.String()
	case e.Kind == history.Sent:
		if to, ok := t.laneOf[e.Actor+e.Peer-t.Lanes[lane].Actor]; ok {
			return cell{lane, messageCell(e, to > lane)}
		}
	}
	if label == "" {
		glyph = Dot
		label = e.Kind.String()
	}
	return cell{lane, glyphInks[glyph].Of(glyph.Rune() + " " + label)}
}

func messageCell(e *history.Event, rightwards bool) term.Span {
	s := term.Dim.Of(e.Site.String())
	if e.Flags&history.Reply != 0 {
		s.Text = "reply"
	}
	for i, flag := range []history.Flags{history.Copy, history.Late, history.Lost} {
		if e.Flags&flag != 0 {
			s = term.Yellow.Of(s.Text + [...]string{" copy", " late", " lost"}[i])
		}
	}
	if rightwards {
		return s.Ink.Of(s.Text + " →")
	}
	return s.Ink.Of("← " + s.Text)
}

// textLegend explains the bars that the history can have.
func (t *Timeline) textLegend() string {
	switch believes, holds := len(t.tenures.Beliefs) > 0, len(t.tenures.Holds) > 0; {
	case believes && holds:
		return "░ believes it holds   █ really holds   ░z zombie: believes, but does not hold"
	case believes:
		return "░ believes it holds"
	case holds:
		return "█ really holds"
	}
	return ""
}

// textBars draws the workers' tenures, a row at a time.
type textBars struct{ beliefs, holds, zombies *sweep[history.Actor] }

func (t *Timeline) newTextBars() textBars {
	byActor := func(t *monitor.Tenure) history.Actor { return t.Actor }
	return textBars{
		beliefs: newSweep(t.tenures.Beliefs, byActor),
		holds:   newSweep(t.tenures.Holds, byActor),
		zombies: newSweep(t.tenures.Zombies, byActor),
	}
}

// cells is a worker's bars just after an event.
func (b textBars) cells(event int, a history.Actor) []term.Span {
	cells := []term.Span{term.Dim.Of("│"), {Text: " "}, {Text: " "}}
	if len(b.beliefs.after(event, a)) > 0 {
		cells[0] = term.Blue.Of("░")
	}
	holds := len(b.holds.after(event, a)) > 0
	if holds {
		cells[1] = term.Blue.Of("█")
	}
	switch {
	case len(b.zombies.after(event, a)) == 0:
	case holds: // a grant other than the one that it believes in
		cells[2] = term.Red.Of("z")
	default:
		cells[1] = term.Red.Of("z")
	}
	return cells
}
