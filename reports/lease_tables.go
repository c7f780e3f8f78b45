package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/rate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/sizing"
)

// table writes columns that all align to the left, as words and plots need. The first row names them.
func (p *leasePage) table(title string, rows [][]string) {
	if p.html != nil {
		p.html.table(title, rows)
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], term.Width(cell))
		}
	}
	p.Gap()
	p.Prose(term.Bold.Of(title))
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString("  " + term.Pad(cell, widths[i]))
		}
		p.Line(term.Plain.Of(strings.TrimRight(line.String(), " ")))
	}
}

func (p *leasePage) cases() {
	if len(p.r.Cases) == 0 {
		return
	}
	rows := [][]string{{"--assume", "verdict", "expiry", "at most", ""}}
	for _, c := range p.r.Cases {
		meaning := map[sizing.Assumption]string{
			sizing.Independent: "each takes its own time",
			sizing.EquallySlow: "each is as slow as the first",
			sizing.WorstCase:   "each times out: " + text.About(p.r.WorstHold),
		}[c.Assume]
		if c.Expiry.Method == sizing.Consecutive {
			meaning = "refuted, so taken in the order measured"
		}
		if c.Assume == p.r.Question.Assume {
			meaning += " (used above)"
		}
		rows = append(
			rows,
			[]string{
				string(c.Assume),
				leaseWord(c.Verdict),
				leaseRange(c.Expiry.Estimate, text.Percent),
				text.Percent(c.Expiry.High),
				meaning,
			},
		)
	}
	p.table("How the attempts and tasks under one grant hang together:", rows)
}

func (p *leasePage) groups() {
	if len(p.r.Groups) == 0 {
		return
	}
	rows := [][]string{{"verdict", "n", "over", "slowest", "at most", leaseAdvice(p.r.Question), "group"}}
	for _, g := range p.r.Groups {
		shortest := "unknown"
		if g.Recommended != nil {
			shortest = text.AtLeast(g.Recommended.TTL)
		}
		rows = append(rows, []string{
			leaseWord(g.Verdict),
			text.Number(g.N),
			leaseRange(g.Over, text.Number),
			leaseSpan(g.Slowest),
			text.Percent(g.Expiry.High),
			shortest,
			g.Name,
		})
	}
	title := "For each group, worst first:"
	if p.r.Deciding == nil {
		title = "For each group (the figures above are for all together, whose verdict is worse):"
	}
	p.table(title, rows)
}

const leasePlotWidth = 24

// leaseScale is what the curve's figures are: chances, or under a budget losses in its period.
type leaseScale struct {
	name       string
	limitName  string
	limit, top float64
	write      func(float64) string
}

func newLeaseScale(q sizing.Question) leaseScale {
	if q.Budget == 0 {
		return leaseScale{"expiry", "risk", q.Risk, 1, text.Percent}
	}
	period := rate.For(q.Budget)
	return leaseScale{"losses a " + period.Name, "budget", q.Budget, 1000 * q.Budget, period.Number}
}

// leaseMark says which point of the curve is the user's, and which the recommended one.
func leaseMark(r *sizing.Result, at sizing.Point) string {
	best := r.Recommended
	switch {
	case at.TTL == r.Question.TTL:
		return "yours"
	case best == nil || at.TTL != best.TTL || at.RenewEvery != best.RenewEvery || at.RenewDeadline != best.RenewDeadline:
		return ""
	case at.RenewEvery > 0:
		return "recommended"
	}
	return "shortest"
}

func (p *leasePage) curve() {
	r := p.r
	scale := newLeaseScale(r.Question)
	floor := scale.limit / 10
	left := scale.write(floor)
	axis := fmt.Sprintf("%s%*s", left, leasePlotWidth-len(left), scale.write(scale.top))
	rows := [][]string{{"lease", "verdict", scale.name, "at most", "blocks for", axis, ""}}
	const most = 12
	every := (len(r.Curve) + most - 1) / most
	exact := true
	for i, at := range r.Curve {
		mark := leaseMark(r, at)
		if mark != "" {
			mark = "<- " + mark
		} else if i%every != 0 {
			continue
		}
		c, _ := leaseDeciding(r.Question, at)
		exact = exact && c.Low == c.High
		rows = append(rows, []string{
			text.AtLeast(at.TTL),
			leaseWord(at.Verdict),
			leaseRange(c.Estimate, scale.write),
			scale.write(c.High),
			text.AtLeast(at.Recovery),
			leaseBar(c, scale),
			mark,
		})
	}
	key := "# expiry, - up to its bound"
	if exact {
		key = "# expiry"
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 3, 4)
		}
	}
	p.table(fmt.Sprintf("%s, on a log scale (%s, | the %s):", leaseCurveTitle(r), key, scale.limitName), rows)
}

func leaseCurveTitle(r *sizing.Result) string {
	if len(r.Groups) > 1 {
		return "Other leases, each in its worst group"
	}
	return "Other leases"
}

// leaseBar plots a figure on a logarithmic scale. A bar passes the mark of the limit exactly when its figure does.
func leaseBar(c sizing.Chance, scale leaseScale) string {
	floor := scale.limit / 10
	cells := func(x float64) int {
		return int(math.Round(leasePlotWidth * math.Log(min(max(x, floor), scale.top)/floor) / math.Log(scale.top/floor)))
	}
	mark := min(cells(scale.limit), leasePlotWidth-2)
	length := func(chance float64) int {
		if chance > scale.limit {
			return max(cells(chance), mark+2)
		}
		return min(cells(chance), mark)
	}
	bar := []byte(strings.Repeat(" ", leasePlotWidth))
	copy(bar, strings.Repeat("-", length(c.High)))
	copy(bar, strings.Repeat("#", length(c.Estimate.Low)))
	bar[mark] = '|'
	return string(bar)
}

func (p *leasePage) harm() {
	h := p.r.Harm
	if h == nil {
		return
	}
	rows := [][]string{{"design", "grants", "expiries", "lost updates", "stale writes", "seed"}}
	var replays []string
	for _, d := range h.Designs {
		seed := d.ExpirySeed
		if d.LostUpdates.Count > 0 {
			seed = d.LostUpdates.Seed
		} else if d.StaleWrites.Count > 0 {
			seed = d.StaleWrites.Seed
		}
		expiries := fmt.Sprintf(
			"%s (%s)",
			text.Number(d.Expiries),
			text.Percent(float64(d.Expiries)/float64(max(d.Grants, 1))),
		)
		rows = append(
			rows,
			[]string{
				d.Name,
				text.Number(d.Grants),
				expiries,
				text.Number(d.LostUpdates.Count),
				text.Number(d.StaleWrites.Count),
				seed,
			},
		)
		if seed != "" && d.Scenario != "" {
			replays = append(replays, "  simrun replay "+text.ShellQuote(d.Scenario)+" --seed "+text.ShellQuote(seed))
		} else if seed != "" && len(replays) == 0 {
			replays = append(
				replays,
				"  To replay a seed, add --out DIR, which saves these scenarios and prints the commands.",
			)
		}
	}
	title := "What the expiries did, in the simulator:"
	if len(p.r.Groups) > 1 {
		title = "What the expiries did, in the simulator, with all groups together:"
	}
	p.table(title, rows)
	for _, line := range replays {
		p.Line(term.Plain.Of(line))
	}
	for _, note := range h.Notes {
		p.wrapped("  ", note)
	}
}
