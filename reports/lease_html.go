package reports

import (
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim/sizing"
)

var leaseTones = map[sizing.Verdict]page.Tone{
	sizing.Enough:     page.Good,
	sizing.TooShort:   page.Bad,
	sizing.CannotTell: page.Unsure,
}

// LeaseHTML writes one self-contained page about a lease: the durations against
// it, and the risk and recovery time of other lengths.
func LeaseHTML(w io.Writer, r *sizing.Result) error {
	p := page.Page{
		Command: "lease", Title: "A lease of " + text.Duration(r.Question.TTL),
		Badge: page.Badge{Tone: leaseTones[r.Verdict], Word: strings.ReplaceAll(string(r.Verdict), "-", " ")},
	}
	answer := page.Card{Tone: p.Badge.Tone, Lead: fullStop(r.Reason)}
	if len(r.Curve) == 0 {
		p.Blocks = []page.Block{answer}
	} else {
		answer.Blocks = []page.Block{leaseTiles(r)}
		p.Blocks = []page.Block{
			answer,
			leaseCharts(r),
			page.Card{Title: "The figures", Blocks: leaseSection(r, (*leasePage).answer)},
		}
		for _, section := range []func(*leasePage){(*leasePage).cases, (*leasePage).groups, (*leasePage).harm} {
			if blocks := leaseSection(r, section); len(blocks) > 0 {
				p.Blocks = append(p.Blocks, page.Card{Blocks: blocks})
			}
		}
		p.Blocks = append(p.Blocks, page.Card{Title: "Other leases", Blocks: []page.Block{leaseCurveTable(r)}})
	}
	notes := leaseSection(r, (*leasePage).sources)
	for _, note := range r.Notes {
		notes = append(notes, page.Paragraph(note))
	}
	if len(notes) > 0 {
		p.Blocks = append(p.Blocks, page.Card{Title: "Sources and cautions", Blocks: notes})
	}
	return p.Write(w)
}

// leaseBlocks takes the facts and tables of the text report, so that the two
// cannot disagree.
type leaseBlocks struct {
	facts  page.Facts
	blocks []page.Block
}

func (b *leaseBlocks) table(title string, rows [][]string) {
	b.blocks = append(b.blocks, page.Heading(strings.TrimSuffix(title, ":")), page.TableOf(rows))
}

func leaseSection(r *sizing.Result, section func(*leasePage)) []page.Block {
	p := &leasePage{printer: newPrinter(Style{}), r: r, html: &leaseBlocks{}}
	section(p)
	blocks := p.html.blocks
	if len(p.html.facts) > 0 {
		blocks = append(blocks, p.html.facts)
	}
	for line := range strings.Lines(p.String()) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "simrun ") {
			blocks = append(blocks, page.Code{line})
		} else if line != "" {
			blocks = append(blocks, page.Paragraph(line))
		}
	}
	return blocks
}

func leaseTiles(r *sizing.Result) page.Tiles {
	tiles := page.Tiles{
		{Label: "chance of expiry", Text: leaseRange(r.Expiry.Estimate, text.Percent)},
		{Label: "risk accepted", Text: text.Percent(r.Question.Risk)},
	}
	if r.N > 0 {
		tiles = append(tiles,
			page.Fact{Label: "over the lease", Text: leaseRange(r.Over, text.Number) + " of " + text.Number(r.N)},
			page.Fact{Label: "slowest", Text: leaseSpan(r.Slowest)})
	}
	shortest := "unknown"
	if r.Recommended != nil {
		shortest = text.AtLeast(r.Recommended.TTL)
	}
	return append(tiles, page.Fact{Label: "shortest lease", Text: shortest})
}

func leaseCurveTable(r *sizing.Result) page.Table {
	table := page.Table{Head: []string{"lease", "verdict", "chance of expiry", "at most", "a dead holder blocks for"}}
	for _, at := range r.Curve {
		name := text.AtLeast(at.TTL)
		if at.TTL == r.Question.TTL {
			name += " (yours)"
		} else if r.Recommended != nil && at.TTL == r.Recommended.TTL {
			name += " (shortest)"
		}
		table.Rows = append(table.Rows, []page.Cell{
			{
				Text: name,
			},
			{Text: string(at.Verdict), Tone: leaseTones[at.Verdict]},
			{Text: leaseRange(at.Expiry.Estimate, text.Percent)},
			{Text: text.Percent(at.Expiry.High)},
			{Text: text.AtLeast(at.Recovery)},
		})
	}
	return table
}

func leaseCharts(r *sizing.Result) page.Columns {
	q := r.Question
	chances := chanceAxis(q.Risk)
	lengths := timeAxis("lease length", r.Curve[0].TTL, r.Curve[len(r.Curve)-1].TTL)
	guides := []page.Guide{
		{Tick: page.Tick{At: float64(q.TTL), Label: "yours: " + text.Duration(q.TTL)}, Tone: leaseTones[r.Verdict]},
	}
	if best := r.Recommended; best != nil && best.TTL != q.TTL {
		guides = append(
			guides,
			page.Guide{
				Tick: page.Tick{At: float64(best.TTL), Label: "shortest: " + text.AtLeast(best.TTL)},
				Tone: page.Good,
			},
		)
	}

	risk := page.Chart{
		Says: "The chance of expiry by lease length. The table of other leases has its figures.",
		X:    lengths,
		Y:    chances,
	}
	risk.Y.Title = "Chance that a grant expires under a working holder"
	if r.Expiry.Method != sizing.Calculated {
		risk.Y.Title += ", with its 95% bounds"
	}
	risk.Guides = append(
		slices.Clone(guides),
		page.Guide{Tick: page.Tick{At: q.Risk, Label: "risk " + text.Percent(q.Risk)}, Level: true},
	)
	recovery := page.Chart{
		Says:   "Recovery time by lease length. The table of other leases has its figures.",
		X:      lengths,
		Guides: guides,
	}
	recovery.Y = timeAxis(
		"How long a dead holder can block the resource",
		r.Curve[0].Recovery,
		r.Curve[len(r.Curve)-1].Recovery,
	)
	for _, at := range r.Curve {
		x := float64(at.TTL)
		blocked := float64(at.Recovery)
		risk.Points = append(
			risk.Points,
			page.Point{X: x, Y: at.Expiry.Estimate.High, Low: at.Expiry.Low, High: at.Expiry.High},
		)
		recovery.Points = append(recovery.Points, page.Point{X: x, Y: blocked, Low: blocked, High: blocked})
	}
	charts := page.Columns{
		page.Card{Title: "Risk across lease lengths", Blocks: []page.Block{risk}},
		page.Card{Title: "Recovery time across lease lengths", Blocks: []page.Block{recovery}},
	}
	if len(r.Profile) == 0 {
		return charts
	}
	return slices.Insert(
		charts,
		0,
		page.Block(page.Card{Title: "The durations against the lease", Blocks: []page.Block{durationChart(r, chances)}}),
	)
}

func durationChart(r *sizing.Result, chances page.Axis) page.Chart {
	shortest := r.Profile[0].Duration
	longest := r.Profile[0].Duration
	c := page.Chart{
		Says:   "The share of durations that is longer than each length, with the lease marked.",
		Y:      chances,
		Beyond: float64(r.Deadline),
	}
	for i, s := range r.Profile {
		// The axis leaves out the quickest few, and a tail that is below the plot.
		if s.Longer.High >= 0.95 {
			shortest = s.Duration
		}
		if i > 0 && r.Profile[i-1].Longer.High >= chances.Min {
			longest = s.Duration
		}
		if n := len(c.Points); n > 0 && r.Dist == "" && r.Profile[i-1].Longer.High < 0.1 {
			// The tail has few samples, and the share stays level between them.
			level := c.Points[n-1]
			level.X = float64(s.Duration)
			c.Points = append(c.Points, level)
		}
		c.Points = append(
			c.Points,
			page.Point{X: float64(s.Duration), Y: s.Longer.High, Low: s.Longer.Low, High: s.Longer.High},
		)
	}
	longest = max(longest, r.Deadline)
	c.X = timeAxis(
		"duration, as measured",
		max(min(shortest, r.Deadline/2), min(longest/10_000, r.Deadline/2)),
		longest+min(longest/3, math.MaxInt64-longest),
	)
	c.Y.Title = "Share that takes longer; those in the shaded part outlast the lease"
	label := "lease: "
	if r.Deadline != r.Question.TTL {
		label = "usable lease: "
	}
	c.Guides = []page.Guide{
		{Tick: page.Tick{At: float64(r.Deadline), Label: label + text.About(r.Deadline)}, Tone: leaseTones[r.Verdict]},
	}
	return c
}

// chanceAxis runs from a power of ten well under the risk up to certainty.
func chanceAxis(risk float64) page.Axis {
	a := page.Axis{Max: 1}
	for power := 0; power > -16; power-- {
		a.Min = math.Pow10(power)
		a.Ticks = append(a.Ticks, page.Tick{At: a.Min, Label: text.Percent(a.Min)})
		if a.Min < risk/5 {
			a.Ticks[-power].Label = "≤" + text.Percent(a.Min) // smaller chances are drawn there too
			break
		}
	}
	return a
}

func timeAxis(title string, from, to time.Duration) page.Axis {
	a := page.Axis{Title: title, Min: float64(max(from, 1)), Max: float64(to)}
	units := []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond, time.Microsecond}
	// The roundest come first, since an axis keeps those that it has room for.
	for _, multiple := range []time.Duration{1, 10, 100, 30, 3, 5, 20, 2, 300, 15} {
		for _, unit := range units {
			if d := multiple * unit; multiple < 60 || unit != time.Second && unit != time.Minute {
				a.Ticks = append(a.Ticks, page.Tick{At: float64(d), Label: text.Duration(d)})
			}
		}
	}
	return a
}
