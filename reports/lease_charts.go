package reports

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/reports/internal/page"
	"github.com/fencesim/fencesim/sim/sizing"
)

func leaseCharts(r *sizing.Result) page.Columns {
	q := r.Question
	scale := newLeaseScale(q)
	chances := chanceAxis(q.Risk)
	lengths := timeAxis("lease length", r.Curve[0].TTL, r.Curve[len(r.Curve)-1].TTL)
	guides := []page.Guide{
		{Tick: page.Tick{At: float64(q.TTL), Label: "yours: " + text.Duration(q.TTL)}, Tone: leaseTones[r.Verdict]},
	}
	best := r.Recommended
	if best != nil && best.TTL != q.TTL {
		guides = append(
			guides,
			page.Guide{
				Tick: page.Tick{
					At:    float64(best.TTL),
					Label: strings.TrimSuffix(leaseAdvice(q), " lease") + ": " + text.AtLeast(best.TTL),
				},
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
	if q.Budget > 0 {
		risk.Says = "The losses by lease length. The table of other leases has its figures."
		risk.Y = lossAxis(scale)
	}
	if r.Expiry.Method != sizing.Calculated {
		risk.Y.Title += ", with its 95% bounds"
	}
	risk.Guides = append(
		slices.Clone(guides),
		page.Guide{Tick: page.Tick{At: scale.limit, Label: scale.limitName + " " + scale.write(scale.limit)}, Level: true},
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
		c, _ := leaseDeciding(q, at)
		risk.Points = append(risk.Points, page.Point{X: x, Y: c.Estimate.High, Low: c.Low, High: c.High})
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
	q := r.Question
	shortest := slowedDown(r.Profile[0].Duration, q)
	longest := shortest
	c := page.Chart{
		Says:   "The share of durations that is longer than each length, with the lease marked.",
		Y:      chances,
		Beyond: float64(r.Deadline),
	}
	for i, s := range r.Profile {
		s.Duration = slowedDown(s.Duration, q)
		// The axis leaves out the quickest few, and a tail that is below the plot.
		if s.Longer.High >= 0.95 {
			shortest = s.Duration
		}
		if i > 0 && r.Profile[i-1].Longer.High >= chances.Min {
			longest = s.Duration
		}
		n := len(c.Points)
		if n > 0 && r.Dist == "" && r.Profile[i-1].Longer.High < 0.1 {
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
		"duration, as measured"+slowdownLabel(q),
		max(min(shortest, r.Deadline/2), min(longest/10_000, r.Deadline/2)),
		longest+min(longest/3, math.MaxInt64-longest),
	)
	c.Y.Title = "Share that takes longer; those in the shaded part outlast the lease"
	if q.Batch > 1 || q.Timeout > 0 {
		c.Y.Title = "Share of single tasks that takes longer, before timeouts, retries and batches"
	}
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

// lossAxis runs in powers of ten from a tenth of the budget.
func lossAxis(scale leaseScale) page.Axis {
	a := page.Axis{Title: "The " + scale.name, Min: scale.limit / 10, Max: scale.top}
	for at := a.Min; at < 2*a.Max; at *= 10 {
		a.Ticks = append(a.Ticks, page.Tick{At: at, Label: scale.write(at)})
	}
	// Figures beyond the ends are drawn there too.
	a.Ticks[0].Label = "≤" + a.Ticks[0].Label
	last := &a.Ticks[len(a.Ticks)-1]
	last.Label = "≥" + last.Label
	return a
}

func timeAxis(title string, from, to time.Duration) page.Axis {
	a := page.Axis{Title: title, Min: float64(max(from, 1)), Max: float64(to)}
	units := []time.Duration{time.Hour, time.Minute, time.Second, time.Millisecond, time.Microsecond}
	// The roundest come first, since an axis keeps those that it has room for.
	for _, multiple := range []time.Duration{1, 10, 100, 30, 3, 5, 20, 2, 300, 15} {
		for _, unit := range units {
			d := multiple * unit
			if multiple < 60 || unit != time.Second && unit != time.Minute {
				a.Ticks = append(a.Ticks, page.Tick{At: float64(d), Label: text.Duration(d)})
			}
		}
	}
	return a
}
