package reports

import (
	"io"
	"strings"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim"
)

// Text writes the results of a search, or of a gate if they carry an expectation.
func Text(w io.Writer, all []Searched, style Style) error {
	all = toldApart(all)
	p := newPrinter(style)
	if isGate(all) {
		p.gate(all)
	} else {
		for _, s := range all {
			p.Gap()
			p.search(s)
		}
	}
	if len(all) != 1 || isGate(all) {
		p.Gap()
		p.Line(standingInks[worstStanding(all)].Of(tally(all)))
	}
	return p.Flush(w)
}

var standingInks = [...]term.Ink{
	standsPassed:    term.Green,
	standsFailed:    term.Red,
	standsUndecided: term.Yellow,
	standsSkipped:   term.Dim,
}

// printer writes the text reports of searches and replays.
type printer struct {
	term.Page
	style Style
}

func newPrinter(style Style) *printer {
	return &printer{Page: term.Page{Color: style.Color, Width: style.Width}, style: style}
}

func margin(n int) term.Span { return term.Plain.Of(strings.Repeat(" ", n)) }

func (p *printer) heading(s string) {
	p.Gap()
	p.Line(margin(2), term.Bold.Of(s))
}

func (p *printer) gate(all []Searched) {
	width := 0
	for _, s := range all {
		width = max(width, min(term.Width(s.name()), 40))
	}
	for _, s := range all {
		word := [...]string{"ok  ", "FAIL", "?   ", "skip"}[s.standing()]
		p.Line(
			standingInks[s.standing()].Of(word),
			margin(2),
			term.Plain.Of(term.Pad(s.name(), width)),
			margin(2),
			term.Dim.Of(s.gist()),
		)
	}
	for _, s := range all {
		if s.needsAttention() || p.style.Verbose {
			p.Gap()
			p.search(s)
		}
	}
}

// title never begins a line with a user's text, which a CI runner could take for a command.
func (p *printer) title(ink term.Ink, word, name, about string) {
	p.Line(ink.Of(strings.ToUpper(word)), margin(2), term.Bold.Of(name))
	if about != "" {
		p.Prose(term.Dim.Of(about), margin(2))
	}
}

func (p *printer) reasons(reasons []string) {
	for _, reason := range reasons {
		p.Prose(term.Plain.Of(fullStop(reason)), term.Yellow.Of("  ! "))
	}
}

func (p *printer) search(s Searched) {
	r := s.Result
	p.title(standingInks[s.standing()], s.word(), s.name(), r.Scenario.About)
	if len(r.Reasons) > 0 {
		p.Gap()
		p.reasons(r.Reasons)
	}
	for i := range r.Broken {
		if f := &r.Broken[i]; !s.expected(f) || p.style.Verbose {
			p.failure(s, f)
		}
	}
	if told := s.Replayed; told != nil && told.History != nil && len(r.Broken) == 0 {
		p.story(told.History, wholeStory(told.History, nil), nil)
	}
	if answer := replayAnswer(s.Replayed); answer != "" {
		p.Gap()
		p.Prose(standingInks[verdictStanding(r.Verdict)].Of(answer), margin(2))
	}
	p.Gap()
	facts := s.covered()
	if !s.isReplay() && !s.unsearched && (p.style.Verbose || len(r.Broken) == 0 && r.Search != sim.Scripted) {
		last := len(facts) - 1
		facts = append(append(facts[:last:last], reached(r, p.style.Verbose)...), facts[last])
	}
	p.facts(facts)
	if p.style.Verbose {
		grid := strikesOf(r)
		p.table("Faults that struck", grid.rows(false), grid.rows(true))
		p.table("Metrics", metricRows(r.Metrics))
	}
}

func (p *printer) facts(list []labelled) {
	for _, f := range list {
		p.Prose(term.Plain.Of(f.Text), margin(2), term.Dim.Of(term.Pad(f.Label, 10)))
	}
}

func (p *printer) table(title string, parts ...[][]string) {
	for _, rows := range parts {
		if len(rows) == 0 {
			continue
		}
		if title != "" {
			p.heading(title)
		} else {
			p.Gap()
		}
		p.Table("    ", rows)
		title = ""
	}
}

func violationOf(f *sim.Failure) []invariants.Violation {
	return []invariants.Violation{{Invariant: f.Invariant, Event: f.Event, Why: f.Why}}
}

func (p *printer) failure(s Searched, f *sim.Failure) {
	p.Gap()
	p.Line(margin(2), term.Red.Of(string(f.Invariant)+" is broken"))
	p.Prose(term.Plain.Of(f.Why), margin(2))
	if often := frequency(s.Result, f); often != "" {
		p.Prose(term.Dim.Of(often), margin(2))
	}
	if f.History != nil {
		p.story(f.History, failureStory(f), violationOf(f))
	}
	if len(f.Story.Script) > 0 {
		p.heading("The steps that cause it")
		for _, step := range f.Story.Script {
			p.Prose(term.Plain.Of(string(step)), term.Dim.Of("    - "))
		}
	}
	p.remedies(f)
	if commands := s.replayCommands(f); len(commands) > 0 {
		p.heading("Replay it")
		for _, c := range commands {
			p.Line(margin(4), term.Cyan.Of(c))
		}
	}
}

func (p *printer) remedies(f *sim.Failure) {
	if len(f.Remedies) == 0 {
		return
	}
	p.heading("What would have stopped it")
	list := rankedRemedies(f)
	if list[0].Effect != sim.Repairs {
		p.Prose(term.Plain.Of(noRepair), margin(4))
	}
	var useless []string
	for i := range list {
		r := &list[i]
		if r.Effect == sim.NoEffect {
			useless = append(useless, r.Change)
			continue
		}
		mark := term.Yellow.Of("    ~ ")
		says := remedyText(r)
		if r.Effect == sim.Repairs {
			mark = term.Green.Of("    ✓ ")
		}
		p.Prose(term.Plain.Of(r.Change), mark, mark.Ink.Of(says.Label+": "))
		for _, evidence := range remedyEvidence(r) {
			p.Prose(term.Dim.Of(evidence), margin(6))
		}
	}
	if len(useless) > 0 {
		p.Prose(term.Dim.Of("no effect: "+strings.Join(useless, "; ")), term.Dim.Of("    - "))
	}
}
