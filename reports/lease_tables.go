package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"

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
		if c.Assume == p.r.Question.Assume {
			meaning += " (used above)"
		}
		rows = append(
			rows,
			[]string{
				string(c.Assume),
				string(c.Verdict),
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
	rows := [][]string{{"verdict", "n", "over", "slowest", "at most", "shortest lease", "group"}}
	for _, g := range p.r.Groups {
		shortest := "unknown"
		if g.Recommended != nil {
			shortest = text.AtLeast(g.Recommended.TTL)
		}
		rows = append(rows, []string{
			string(
				g.Verdict,
			),
			text.Number(g.N),
			leaseRange(g.Over, text.Number),
			leaseSpan(g.Slowest),
			text.Percent(g.Expiry.High),
			shortest,
			g.Name,
		})
	}
	p.table("For each group (the figures above are for all together):", rows)
}

const leasePlotWidth = 24

func (p *leasePage) curve() {
	r := p.r
	special := func(at sizing.Point) string {
		switch {
		case at.TTL == r.Question.TTL:
			return "<- yours"
		case r.Recommended != nil && at.TTL == r.Recommended.TTL:
			return "<- shortest"
		}
		return ""
	}
	floor := r.Question.Risk / 10
	axis := text.Percent(floor)
	rows := [][]string{
		{
			"lease",
			"verdict",
			"expiry",
			"at most",
			"blocks for",
			fmt.Sprintf("%s%*s", axis, leasePlotWidth-len(axis), "100%"),
			"",
		},
	}
	const most = 12
	every := (len(r.Curve) + most - 1) / most
	for i, at := range r.Curve {
		if i%every == 0 || special(at) != "" {
			rows = append(rows, []string{
				text.AtLeast(
					at.TTL,
				),
				string(at.Verdict),
				leaseRange(at.Expiry.Estimate, text.Percent),
				text.Percent(at.Expiry.High),
				text.AtLeast(at.Recovery),
				leaseBar(at.Expiry, r.Question.Risk, floor),
				special(at),
			})
		}
	}
	title := "Other leases, on a log scale (# expiry, - up to its bound, | the risk):"
	if r.Dist != "" {
		title = "Other leases, on a log scale (# expiry, | the risk):"
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 3, 4)
		}
	}
	p.table(title, rows)
}

// leaseBar plots a chance on a logarithmic scale from floor to 1. A bar passes the mark of the risk
// exactly when its chance does.
func leaseBar(c sizing.Chance, risk, floor float64) string {
	cells := func(chance float64) int {
		return int(math.Round(leasePlotWidth * (1 - math.Log(max(chance, floor))/math.Log(floor))))
	}
	mark := min(cells(risk), leasePlotWidth-2)
	length := func(chance float64) int {
		if chance > risk {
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
	p.table("What the expiries did, in the simulator:", rows)
	for _, line := range replays {
		p.Line(term.Plain.Of(line))
	}
	for _, note := range h.Notes {
		p.wrapped("  ", note)
	}
}
