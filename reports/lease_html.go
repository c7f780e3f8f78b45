package reports

import (
	"fmt"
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
	r = leaseShown(r)
	p := page.Page{
		Command: "lease", Title: "A lease of " + text.Duration(r.Question.TTL),
		Badge: page.Badge{Tone: leaseTones[r.Verdict], Word: leaseWord(r.Verdict)},
	}
	answer := page.Card{Tone: p.Badge.Tone, Lead: fullStop(r.Reason)}
	if len(r.Curve) == 0 {
		answer.Blocks = leaseSection(r, (*leasePage).sqsCap)
		p.Blocks = []page.Block{answer}
	} else {
		answer.Blocks = []page.Block{leaseTiles(r)}
		p.Blocks = slices.Concat(
			[]page.Block{answer},
			leaseCard(r, (*leasePage).groups),
			[]page.Block{leaseCharts(r), page.Card{Title: "The figures", Blocks: leaseSection(r, (*leasePage).answer)}},
			leaseCard(r, (*leasePage).cases),
			leaseCard(r, (*leasePage).harm),
		)
		p.Blocks = append(p.Blocks, page.Card{Title: leaseCurveTitle(r), Blocks: []page.Block{leaseCurveTable(r)}})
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

// leaseCard returns a section as a card, or nothing if it is empty.
func leaseCard(r *sizing.Result, section func(*leasePage)) []page.Block {
	blocks := leaseSection(r, section)
	if len(blocks) == 0 {
		return nil
	}
	return []page.Block{page.Card{Blocks: blocks}}
}

// heading names the scale on a page, which has room for it.
func (s leaseScale) heading() string {
	if s.name == "expiry" {
		return "chance of expiry"
	}
	return s.name
}

func leaseTiles(r *sizing.Result) page.Tiles {
	q := r.Question
	scale := newLeaseScale(q)
	now, _ := leaseDeciding(q, sizing.Point{Expiry: r.Expiry, PerDay: r.PerDay})
	var tiles page.Tiles
	if r.Deciding != nil {
		tiles = append(tiles, page.Fact{Label: "worst group", Text: text.Shorten(r.Deciding.Name, 40)})
	}
	tiles = append(tiles,
		page.Fact{Label: scale.heading(), Text: leaseRange(now.Estimate, scale.write)},
		page.Fact{Label: scale.limitName + " accepted", Text: scale.write(scale.limit)})
	if r.N > 0 {
		slowest := sizing.Interval[time.Duration]{Low: slowedDown(r.Slowest.Low, q), High: slowedDown(r.Slowest.High, q)}
		tiles = append(tiles,
			page.Fact{Label: "over the lease", Text: leaseRange(r.Over, text.Number) + " of " + text.Number(r.N)},
			page.Fact{Label: "slowest" + slowdownLabel(q), Text: leaseSpan(slowest)})
	}
	advice := "unknown"
	if r.Recommended != nil {
		advice = leaseSettings(r.Recommended)
	}
	return append(tiles, page.Fact{Label: leaseAdvice(q), Text: advice})
}

// slowedDown is a measured duration as it is held against the lease.
func slowedDown(d time.Duration, q sizing.Question) time.Duration {
	slowed := math.Round(float64(d) * q.Slowdown)
	if d == sizing.Unbounded || slowed >= float64(sizing.Unbounded) {
		return sizing.Unbounded
	}
	return time.Duration(slowed)
}

func slowdownLabel(q sizing.Question) string {
	if q.Slowdown == 1 {
		return ""
	}
	return fmt.Sprintf(", times %g", q.Slowdown)
}

func leaseCurveTable(r *sizing.Result) page.Table {
	scale := newLeaseScale(r.Question)
	table := page.Table{Head: []string{"lease", "verdict", scale.heading(), "at most", "a dead holder blocks for"}}
	for _, at := range r.Curve {
		name := text.AtLeast(at.TTL)
		mark := leaseMark(r, at)
		if mark != "" {
			name += " (" + mark + ")"
		}
		c, _ := leaseDeciding(r.Question, at)
		table.Rows = append(table.Rows, []page.Cell{
			{Text: name},
			{Text: leaseWord(at.Verdict), Tone: leaseTones[at.Verdict]},
			{Text: leaseRange(c.Estimate, scale.write)},
			{Text: scale.write(c.High)},
			{Text: text.AtLeast(at.Recovery)},
		})
	}
	return table
}
