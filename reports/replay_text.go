package reports

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/reports/internal/timeline"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/systems"
)

// ReplayText tells one run from start to end, and marks where it broke an invariant.
func ReplayText(w io.Writer, r *sim.Replayed, style Style) error {
	p := newPrinter(style)
	ink := standingInks[verdictStanding(r.Verdict)]
	p.title(ink, verdictWord(r.Verdict), replayName(r), r.Scenario.About)
	if r.History != nil {
		lines := wholeStory(r.History, r.Broken)
		if style.Verbose {
			lines = everyEvent(r.History)
		}
		p.story(r.History, lines, r.Broken)
	}
	for _, v := range r.Broken {
		p.Gap()
		p.Line(margin(2), term.Red.Of(string(v.Invariant)+" is broken"))
		p.Prose(term.Plain.Of(v.Why), margin(2))
	}
	p.Gap()
	if answer := replayAnswer(r); answer != "" {
		p.Prose(ink.Of(answer), margin(2))
	}
	p.reasons(r.Reasons)
	p.Gap()
	p.facts(replayCovered(r))
	return p.Flush(w)
}

func replayName(r *sim.Replayed) string {
	name := cmp.Or(r.Scenario.Name, "scenario")
	if r.Seed != "" {
		name += ", seed " + r.Seed
	}
	return name
}

// runCounts is how much happened in a run.
type runCounts struct{ events, commits, strikes int64 }

func countRun(h *history.History) (n runCounts) {
	if h == nil {
		return n
	}
	for i := range h.Events {
		e := &h.Events[i]
		if !e.Kind.Detail() {
			n.events++
		}
		switch {
		case e.Kind.Commit(),
			e.Kind == history.Deduplicated,
			e.Kind == history.Effect && narrate.IsOfPrograms(h),
			e.Kind == history.Refused && e.Site != history.ReadRequest:
			n.commits++
		case e.Kind == history.Struck:
			n.strikes++
		}
	}
	return n
}

func replayCovered(r *sim.Replayed) []labelled {
	n := countRun(r.History)
	covered := fmt.Sprintf("this run only: %s, %s attempted, %s",
		text.Count(n.events, "recorded event"), text.Count(n.commits, "commit"), text.Count(n.strikes, "fault"))
	return append(
		systemFacts(&r.Scenario, systems.Notes(&r.Scenario)),
		labelled{"covered", covered},
		labelled{"checked", checkedText(r.Checked, n.commits)},
		labelled{"digest", r.Digest.String()},
	)
}

func failureStory(f *sim.Failure) []narrate.Line { return narrate.Story(f.History, f.Event) }

// wholeStory is the story of a run, with every event that broke an invariant in it.
func wholeStory(h *history.History, broken []invariants.Violation) []narrate.Line {
	lines := narrate.Story(h, -1)
	for _, v := range broken {
		at, told := slices.BinarySearchFunc(lines, v.Event, func(l narrate.Line, event int) int { return l.Event - event })
		if !told && v.Event >= 0 && v.Event < len(h.Events) {
			lines = slices.Insert(
				lines,
				at,
				narrate.Line{Event: v.Event, At: h.Events[v.Event].At, Text: narrate.Sentence(h, v.Event)},
			)
		}
	}
	return lines
}

func everyEvent(h *history.History) []narrate.Line {
	lines := make([]narrate.Line, len(h.Events))
	for i := range lines {
		lines[i] = narrate.Line{Event: i, At: h.Events[i].At, Text: narrate.Sentence(h, i)}
	}
	return lines
}

// brokenAt names the invariants that an event broke.
func brokenAt(broken []invariants.Violation, event int) (names []invariants.Name) {
	for _, v := range broken {
		if v.Event == event {
			names = append(names, v.Invariant)
		}
	}
	return names
}

// storyTimes writes the lines' times with the fewest decimals that keep different moments apart.
func storyTimes(lines []narrate.Line) []string {
	decimals := 1
	for step := 100 * time.Millisecond; decimals < 3; decimals, step = decimals+1, step/10 {
		apart := true
		for i := 1; i < len(lines) && apart; i++ {
			apart = lines[i].At == lines[i-1].At || lines[i].At.Round(step) != lines[i-1].At.Round(step)
		}
		if apart {
			break
		}
	}
	times := make([]string, len(lines))
	for i, l := range lines {
		times[i] = narrate.Seconds(l.At, decimals) + "s"
	}
	return times
}

func (p *printer) story(h *history.History, lines []narrate.Line, broken []invariants.Violation) {
	times := storyTimes(lines)
	width := 0
	for _, t := range times {
		width = max(width, len(t))
	}
	p.Gap()
	for i, l := range lines {
		mark := margin(4)
		ink := term.Plain
		switch names := brokenAt(broken, l.Event); {
		case len(names) > 0:
			mark = term.Red.Of("  ✗ ")
			ink = term.Red
			if len(broken) > 1 {
				l.Text += " This breaks " + text.And(names) + "."
			}
		case h.Events[l.Event].Kind == history.Struck:
			ink = term.Yellow
		case h.Events[l.Event].Kind == history.Refused:
			ink = term.Cyan
		}
		p.Prose(ink.Of(l.Text), mark, term.Dim.Of(term.PadLeft(times[i], width)), margin(2))
	}
	if p.style.Lanes && len(lines) > 0 {
		rows := make([]timeline.Moment, len(lines))
		for i, l := range lines {
			rows[i] = timeline.Moment{Event: l.Event, Time: times[i]}
		}
		p.Gap()
		timeline.New(h, broken, turningPoint(h, lines, broken), textLanes).Text(&p.Page, rows)
	}
}

// textLanes is how many columns fit a terminal.
const textLanes = 8

// lastLines keeps the end of a story, and counts what it left out.
func lastLines(story []narrate.Line, n int) (kept []narrate.Line, omitted int) {
	omitted = max(0, len(story)-n)
	return story[omitted:], omitted
}
