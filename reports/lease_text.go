package reports

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/sizing"
)

// LeaseText writes the answer about a lease for a terminal. It begins with the verdict.
func LeaseText(w io.Writer, r *sizing.Result, style Style) error {
	p := &leasePage{printer: newPrinter(style), r: leaseShown(r)}
	p.Prose(term.Plain.Of(r.Reason), leaseInks[r.Verdict].Of(leaseWord(r.Verdict)), term.Plain.Of(": "))
	if len(r.Curve) > 0 {
		p.Gap()
		p.answer()
		p.cases()
		p.groups()
		p.curve()
		p.harm()
	} else if r.Cap != nil {
		p.Gap()
		p.sqsCap()
	}
	p.sources()
	for i, note := range r.Notes {
		if i == 0 {
			p.Gap()
		}
		p.wrapped("Note: ", note)
	}
	return p.Flush(w)
}

// leaseShown is the result that a report for people shows. Where one group decides the verdict, the figures are that
// group's, since those of all durations together would contradict it.
func leaseShown(r *sizing.Result) *sizing.Result {
	if r.Deciding == nil {
		return r
	}
	shown := *r
	g := r.Deciding
	shown.N = g.N
	shown.Over = g.Over
	shown.Slowest = g.Slowest
	shown.LongestHold = g.LongestHold
	shown.Expiry = g.Expiry
	shown.Timeline = g.Timeline
	shown.Duplicates = g.Duplicates
	shown.Needed = g.Needed
	shown.Profile = g.Profile
	shown.Cases = nil
	// The rate is that of all grants, and the group has its share of them.
	shown.Question.PerDay *= float64(g.N) / float64(max(r.N, 1))
	return &shown
}

// leaseWord is a verdict in prose.
func leaseWord(v sizing.Verdict) string { return strings.ReplaceAll(string(v), "-", " ") }

var leaseInks = map[sizing.Verdict]term.Ink{
	sizing.Enough:     term.Green,
	sizing.TooShort:   term.Red,
	sizing.CannotTell: term.Yellow,
}

type leasePage struct {
	*printer
	r *sizing.Result
	// html, if set, takes the facts and tables in place of the printer.
	html *leaseBlocks
}

func (p *leasePage) wrapped(prefix, words string) {
	p.Prose(term.Plain.Of(words), term.Plain.Of(prefix))
}

func (p *leasePage) fact(name, format string, args ...any) {
	if p.html != nil {
		p.html.facts = append(p.html.facts, page.Fact{Label: name, Text: fmt.Sprintf(format, args...)})
		return
	}
	p.wrapped(fmt.Sprintf("  %-16s", name), fmt.Sprintf(format, args...))
}

func (p *leasePage) sources() {
	if len(p.r.Sources) > 0 {
		p.Gap()
	}
	for _, s := range p.r.Sources {
		read := fmt.Sprintf(
			"%s from %s: %s, %s; unit: %s",
			text.Count(s.Count, "duration"),
			s.Name,
			s.Format,
			s.Selected,
			s.Unit,
		)
		if s.Count == 0 {
			read = fmt.Sprintf("%s from %s: %s; unit: %s", s.Format, s.Name, s.Selected, s.Unit)
		}
		if s.Times != "" {
			read += "; times: " + s.Times
		}
		p.wrapped("Read ", read)
		if s.Unreadable > 0 {
			p.wrapped("  ", "not read, and counted as possibly over the lease: "+text.Number(s.Unreadable))
		}
		if s.CutOff > 0 {
			p.wrapped(
				"  ",
				fmt.Sprintf(
					`cut off by a timeout, and counted as "at least this long": %s (--cut-off none counts the time that they ran)`,
					text.Number(s.CutOff),
				),
			)
		}
		for _, skip := range s.Skipped {
			p.wrapped(
				"  ",
				fmt.Sprintf("skipped %s: %s (first on line %d)", text.Number(skip.Count), skip.Reason, skip.FirstLine),
			)
		}
		for _, note := range s.Notes {
			p.wrapped("  ", note)
		}
	}
}

func leaseRange[T int64 | float64 | time.Duration](i sizing.Interval[T], write func(T) string) string {
	if low, high := write(i.Low), write(i.High); low != high {
		return low + " to " + high
	}
	return write(i.Low)
}

func leaseSpan(i sizing.Interval[time.Duration]) string {
	switch {
	case i.High == sizing.Unbounded:
		return "over " + text.About(i.Low)
	case i.Low == -sizing.Unbounded:
		return "under " + text.About(i.High)
	}
	return leaseRange(i, text.About)
}

func leaseBounds(c sizing.Chance) string {
	switch {
	case c.Method != sizing.Calculated:
	case c.Low != c.Estimate.Low || c.High != c.Estimate.High:
		return fmt.Sprintf(
			" (calculated on a grid, whose error leaves %s to %s)",
			text.Percent(c.Low),
			text.Percent(c.High),
		)
	default:
		return " (calculated, with no sampling error)"
	}
	return fmt.Sprintf(" (one-sided 95%% bounds %s and %s, %s)", text.Percent(c.Low), text.Percent(c.High), c.Method)
}
