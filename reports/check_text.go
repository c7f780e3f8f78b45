package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim"
)

// CheckText gives the verdict on each invariant for a history that was read from
// files, and the lines that lead up to each violation.
func CheckText(w io.Writer, r *recorded.Result, style Style) error {
	p := newPrinter(style)
	p.title(standingInks[verdictStanding(r.Verdict)], verdictWord(r.Verdict), checkedFiles(r.Files), "")
	p.Gap()
	p.findings(r)
	if r.Simulated ||
		!slices.ContainsFunc(r.Findings, func(f recorded.Finding) bool { return f.Answer == recorded.CannotTell }) {
		p.Gap()
		p.reasons(r.Reasons)
	}
	flag := settlingFlag(r)
	if flag != "" {
		p.Gap()
		p.Prose(term.Plain.Of(settlingAdvice), margin(2))
		p.Line(margin(4), term.Bold.Of(flag))
	}
	if style.Verbose {
		heading := "Every event, in the order judged"
		if r.Excerpt {
			heading = "The events that lead up to each finding"
		}
		p.heading(heading)
		p.placedStory(r, everyEvent(r.History))
	}
	for i, v := range r.Broken {
		if !style.Verbose && (i == 0 || r.Broken[i-1].Event != v.Event) {
			p.heading("What broke " + text.And(brokenAt(r.Broken, v.Event)))
			p.placedStory(r, leadUp(r, v))
		}
	}
	p.affected(r)
	p.Gap()
	p.facts(checkCovered(r))
	return p.Flush(w)
}

const settlingAdvice = "To judge only what this history can settle, give"

// settlingFlag is the flag with which an inconclusive history would hold. It is empty if there is a sign of a
// violation, which the flag would hide. A write under a name that is not its grant's is judged apart, and so holds.
func settlingFlag(r *recorded.Result) string {
	var names []string
	for _, name := range recorded.CanSettle(r) {
		names = append(names, string(name))
	}
	suspect := len(r.Affected) > 0 || len(r.Lookalikes) > 0 || r.Ungranted > 0
	if r.Verdict != sim.Inconclusive || r.Simulated || len(names) == 0 || suspect {
		return ""
	}
	return "--invariants " + strings.Join(names, ",")
}

func checkedFiles(names []string) string {
	if len(names) > 4 {
		return strings.Join(names[:3], ", ") + " and " + text.Count(len(names)-3, "more file")
	}
	return strings.Join(names, ", ")
}

func (p *printer) findings(r *recorded.Result) {
	var idle []string
	width := 0
	shown := slices.DeleteFunc(slices.Clone(r.Findings), func(f recorded.Finding) bool {
		hide := f.Answer == recorded.NotApplicable && !p.style.Verbose
		if hide {
			idle = append(idle, string(f.Invariant))
		} else {
			width = max(width, min(term.Width(string(f.Invariant)), 40))
		}
		return hide
	})
	for _, answer := range []struct {
		is   recorded.Answer
		says term.Span
	}{
		{recorded.Broken, term.Red.Of("broken     ")},
		{recorded.CannotTell, term.Yellow.Of("cannot tell")},
		{recorded.Holds, term.Green.Of("holds      ")},
		{recorded.NotApplicable, term.Dim.Of("not judged ")},
	} {
		for _, f := range shown {
			if f.Answer == answer.is {
				p.Prose(
					term.Plain.Of(f.Why),
					margin(2),
					answer.says,
					margin(2),
					term.Bold.Of(term.Pad(string(f.Invariant), width)),
					margin(2),
				)
			}
		}
	}
	if len(idle) > 0 {
		p.Prose(
			term.Dim.Of(strings.Join(idle, ", ")+" (not applicable; --verbose says why)"),
			margin(2),
			term.Dim.Of("not judged "),
			margin(2),
		)
	}
}

// leadUp is the last few things that happened to the resource of a violation.
func leadUp(r *recorded.Result, v invariants.Violation) []narrate.Line {
	const most = 12
	h := r.History
	lines := slices.DeleteFunc(narrate.Story(h, v.Event), func(l narrate.Line) bool {
		return h.Events[l.Event].Resource != h.Events[v.Event].Resource
	})
	return lines[max(0, len(lines)-most):]
}

func (p *printer) placedStory(r *recorded.Result, lines []narrate.Line) {
	for i := range lines {
		lines[i].Text = r.Sentence(lines[i].Event, lines[i].Text) + " (" + r.Places[lines[i].Event].String() + ")"
	}
	var marks []invariants.Violation
	for _, v := range r.Broken {
		// The heading names the invariants, so one mark for an event is enough.
		if p.style.Verbose || len(marks) == 0 && v.Event == lines[len(lines)-1].Event {
			marks = append(marks, v)
		}
	}
	p.story(r.History, lines, marks)
}

func checkCovered(r *recorded.Result) []labelled {
	covered := "this history only: " + text.Count(r.EventCount, "event")
	if r.EventCount > 0 {
		covered += fmt.Sprintf(" on %s over %s", text.Count(r.ResourceCount, "resource"), text.About(r.Span))
	}
	facts := []labelled{{"covered", covered}}
	if !r.Origin.IsZero() {
		facts = append(facts, labelled{"times", "count from " + r.Origin.Format(time.RFC3339Nano)})
	}
	if r.Uncertainty > 0 {
		facts = append(
			facts,
			labelled{"clocks", "each time may be out by up to " + text.Duration(r.Uncertainty) + ", either way"},
		)
	}
	for _, note := range r.Notes {
		facts = append(facts, labelled{"note", note})
	}
	return append(facts, labelled{"digest", r.Digest.String()})
}
