package reports

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/sizing"
)

// LeaseText writes the answer about a lease for a terminal. Its first word is the verdict.
func LeaseText(w io.Writer, r *sizing.Result, style Style) error {
	p := &leasePage{printer: newPrinter(style), r: r}
	p.Prose(term.Plain.Of(r.Reason), leaseInks[r.Verdict].Of(string(r.Verdict)), term.Plain.Of(": "))
	if len(r.Curve) > 0 {
		p.Gap()
		p.answer()
		p.cases()
		p.groups()
		p.curve()
		p.harm()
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

func (p *leasePage) answer() {
	r, q := p.r, p.r.Question
	noun := "task"
	if q.Stalls {
		noun = "stall"
	}
	p.headroom(noun)
	if r.N > 0 {
		p.fact("over the lease", "%s of %s", leaseRange(r.Over, text.Number), text.Count(r.N, noun))
	}
	p.fact("expiry", "%s%s", leaseRange(r.Expiry.Estimate, text.Percent), leaseBounds(r.Expiry))
	if q.PerDay > 0 {
		daily := sizing.Interval[float64]{Low: r.Expiry.Estimate.Low * q.PerDay, High: r.Expiry.Estimate.High * q.PerDay}
		bounds := ""
		if r.Expiry.Method != sizing.Calculated {
			bounds = fmt.Sprintf(
				" (bounds %s to %s)",
				leaseAmount(r.Expiry.Low*q.PerDay),
				leaseAmount(r.Expiry.High*q.PerDay),
			)
		}
		p.fact("expiries a day", "%s%s, out of %s", leaseRange(daily, leaseAmount), bounds, leaseAmount(q.PerDay))
	}
	p.needed()
	if best := r.Recommended; best != nil {
		p.fact("shortest lease", "%s meets a risk of %s", text.AtLeast(best.TTL), text.Percent(q.Risk))
		p.fact(
			"its price",
			"a dead holder blocks the resource for up to %s (now %s)",
			text.AtLeast(best.Recovery),
			text.AtLeast(r.Recovery),
		)
	} else {
		p.fact("shortest lease", "unknown: no lease can be shown to meet %s%s", text.Percent(q.Risk), leaseFewest(r))
		safest := slices.MinFunc(r.Curve, func(a, b sizing.Point) int { return cmp.Compare(a.Expiry.High, b.Expiry.High) })
		if safest.Expiry.High < r.Expiry.High {
			p.fact(
				"",
				"the best that these durations back is %s, for a risk of %s",
				text.AtLeast(safest.TTL),
				text.Percent(safest.Expiry.High),
			)
		}
		p.fact("recovery", "a dead holder blocks the resource for up to %s", text.AtLeast(r.Recovery))
	}
	if f := r.Fitted; f != nil {
		guess := fmt.Sprintf("a guess from the slowest %d, not evidence: expiry %s", f.Samples, text.Percent(f.Expiry))
		if f.TTL > 0 {
			guess += ", shortest lease " + text.AtLeast(f.TTL)
		}
		p.fact("fitted tail", "%s", guess)
	}
	if conditions := leaseConditions(q); len(conditions) > 0 {
		p.fact("given", "%s", strings.Join(conditions, "; "))
	}
}

// leaseFewest says how many samples it takes before any lease can be called enough.
func leaseFewest(r *sizing.Result) string {
	fewest := int64(math.Ceil(math.Log(0.05) / math.Log1p(-r.Question.Risk)))
	if r.N == 0 || r.N >= fewest {
		return ""
	}
	return " with fewer than " + text.Count(fewest, "sample")
}

func (p *leasePage) headroom(noun string) {
	r := p.r
	lease := "lease " + text.Duration(r.Question.TTL)
	if r.Deadline != r.Question.TTL {
		lease = "usable lease " + text.About(r.Deadline)
	}
	slowest := "slowest " + noun + " " + leaseSpan(r.Slowest)
	switch {
	case r.Dist != "" && r.LongestHold.High == sizing.Unbounded:
		p.fact("headroom", "none can be promised: %s has no slowest %s", r.Dist, noun)
		return
	case r.Dist != "" && r.Slowest.High == sizing.Unbounded:
		slowest = "longest hold " + leaseSpan(r.LongestHold)
	case r.LongestHold != r.Slowest:
		slowest = "longest hold " + leaseSpan(r.LongestHold) + "; " + slowest
	}
	p.fact("headroom", "%s (%s less %s)", leaseSpan(r.Headroom()), lease, slowest)
}

func (p *leasePage) needed() {
	need := p.r.Needed
	if need == nil {
		return
	}
	var ways []string
	if need.More > 0 {
		ways = append(ways, fmt.Sprintf("%s like these (%s in all) would show %s",
			text.Count(need.More, "more sample"), text.Number(p.r.N+need.More), need.Verdict))
	}
	if need.IfNoneOver > 0 && (need.IfNoneOver != need.More || need.Verdict != sizing.Enough) {
		ways = append(ways, text.Count(need.IfNoneOver, "more sample")+" with none over the lease would show enough")
	}
	p.fact("to settle it", "%s", strings.Join(ways, "; "))
}

func leaseConditions(q sizing.Question) []string {
	var all []string
	add := func(when bool, format string, args ...any) {
		if when {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	add(q.Slowdown != 1, "durations times %g", q.Slowdown)
	add(q.Timeout > 0, "%s of up to %s", text.Count(q.Attempts, "attempt"), text.Duration(q.Timeout))
	add(q.Backoff > 0, "a backoff of %s, doubling", text.Duration(q.Backoff))
	add(q.Batch > 1, "%s under one grant", text.Count(q.Batch, "task"))
	add(q.Drift > 0, "the coordinator's clock %s fast", text.Percent(q.Drift))
	add(q.Drift < 0, "the coordinator's clock %s slow", text.Percent(-q.Drift))
	add(q.ReapEvery > 0, "a reaper every %s", text.Duration(q.ReapEvery))
	add(q.RenewEvery > 0, "a renewal every %s", text.Duration(q.RenewEvery))
	return all
}

func (p *leasePage) sources() {
	if len(p.r.Sources) > 0 {
		p.Gap()
	}
	for _, s := range p.r.Sources {
		p.wrapped(
			"Read ",
			fmt.Sprintf(
				"%s from %s: %s, %s; unit: %s",
				text.Count(s.Count, "duration"),
				s.Name,
				s.Format,
				s.Selected,
				s.Unit,
			),
		)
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
	if c.Method == sizing.Calculated {
		return " (calculated, with no sampling error)"
	}
	return fmt.Sprintf(" (one-sided 95%% bounds %s and %s, %s)", text.Percent(c.Low), text.Percent(c.High), c.Method)
}

func leaseAmount(x float64) string {
	if x >= 100 {
		return text.Number(int64(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}
