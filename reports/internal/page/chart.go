package page

import (
	"fmt"
	"math"
	"strings"
)

// Chart plots one curve on logarithmic axes. It is laid out in percentages, so
// that its labels keep their size on any screen.
type Chart struct {
	// Says describes the chart to a reader who cannot see it.
	Says string
	X, Y Axis
	// Points rise in X.
	Points []Point
	Guides []Guide
	// Beyond, if positive, shades everything to its right.
	Beyond float64
}

func (Chart) template() string { return "chart" }

// Axis is a logarithmic scale. A value outside it is drawn at its edge.
type Axis struct {
	Title    string
	Min, Max float64
	Ticks    []Tick
}

// Tick labels a value.
type Tick struct {
	At    float64
	Label string
}

// Point has a value, and the band in which the true one lies.
type Point struct{ X, Y, Low, High float64 }

// Guide is a labelled line: upright at a value of X, or Level at a value of Y.
type Guide struct {
	Tick
	Level bool
	Tone  Tone
}

// place is from 0 to 100.
func (a Axis) place(v float64) float64 {
	if !(v > a.Min && a.Max > a.Min) {
		return 0
	}
	return math.Round(1000*min(1, math.Log(v/a.Min)/math.Log(a.Max/a.Min))) / 10
}

// The plot's top and height, in pixels.
const plotTop, plotHeight = 40, 190

// ChartView is what the template needs to draw a Chart.
type ChartView struct {
	Curve, Band string
	Beyond      float64
	Marks       []ChartMark
}

// ChartMark is a line with a label. Each X is a percentage, and each Y in pixels.
type ChartMark struct {
	Class, Anchor, Label string
	X1, X2, Y1, Y2       float64
	X, Y, DX             float64
}

// View lays the chart out.
func (c Chart) View() ChartView {
	var curve, upper, lower strings.Builder
	for i, p := range c.Points {
		back := c.Points[len(c.Points)-1-i]
		fmt.Fprintf(&curve, "%.1f,%.1f ", c.X.place(p.X), 100-c.Y.place(p.Y))
		fmt.Fprintf(&upper, "%.1f,%.1f ", c.X.place(p.X), 100-c.Y.place(p.High))
		fmt.Fprintf(&lower, "%.1f,%.1f ", c.X.place(back.X), 100-c.Y.place(back.Low))
	}
	v := ChartView{Curve: curve.String(), Band: upper.String() + lower.String(), Beyond: 100}
	if c.Beyond > 0 {
		v.Beyond = c.X.place(c.Beyond)
	}
	const bottom = plotTop + plotHeight
	height := func(y float64) float64 { return math.Round(bottom - c.Y.place(y)*plotHeight/100) }
	for _, t := range c.X.spaced(14) {
		x := c.X.place(t.At)
		v.Marks = append(v.Marks, ChartMark{"grid soft", "mid", t.Label, x, x, plotTop, bottom, x, bottom + 16, 0})
	}
	for _, t := range c.Y.spaced(11) {
		y := height(t.At)
		v.Marks = append(v.Marks, ChartMark{"grid soft", "end", t.Label, 0, 100, y, y, 0, y + 4, -6})
	}
	row := 0.0
	for _, g := range c.Guides {
		class := "guide halo " + string(g.Tone)
		if g.Level {
			y := height(g.At)
			v.Marks = append(v.Marks, ChartMark{class, "", g.Label, 0, 100, y, y, 0, y - 6, 6})
			continue
		}
		m := ChartMark{Class: class, Label: g.Label, X1: c.X.place(g.At), Y1: 4 + row, Y2: bottom, Y: 14 + row, DX: 5}
		m.X2 = m.X1
		m.X = m.X1
		if m.X > 55 {
			m.Anchor = "end"
			m.DX = -5
		}
		v.Marks = append(v.Marks, m)
		row = 18 - row
	}
	return v
}

// spaced keeps the ticks that are on the axis and far enough apart, preferring the earlier.
func (a Axis) spaced(apart float64) (kept []Tick) {
	for _, t := range a.Ticks {
		free := t.At >= a.Min*0.999 && t.At <= a.Max*1.001
		for _, k := range kept {
			free = free && math.Abs(a.place(t.At)-a.place(k.At)) >= apart
		}
		if free {
			kept = append(kept, t)
		}
	}
	return kept
}
