package timeline

import (
	_ "embed"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// CSS styles the shapes, in light and dark.
//
//go:embed timeline.css
var CSS string

// Defs is the SVG that defines the glyphs, arrowheads and hatching.
//
//go:embed defs.svg
var Defs string

// View chooses what a drawing shows.
type View struct {
	// From and To bound the events, as in a slice.
	From, To int
	// Messages draws every message. Without it only those that a fault touched are drawn.
	Messages bool
}

// Form is the geometry of a shape.
type Form int

// The forms. The page's script knows them by number.
const (
	// Box is a rectangle with Text inside it, if there is room.
	Box Form = iota
	// Arrow runs from the first point to the second.
	Arrow
	// Symbol is the glyph that Class names at the first point, with Text centred at Y1.
	Symbol
	// Rule is a vertical line with Text centred above it.
	Rule
	// Caption is Text alone, centred on the first point.
	Caption
)

// Shape is one thing to draw, in pixels.
type Shape struct {
	Form           Form
	Class          string
	X0, Y0, X1, Y1 int
	Text           string
}

// Band is where a lane is drawn. Line is the height of its messages and marks.
type Band struct {
	Name string `json:"name"`
	// Short fits beside the lane.
	Short  string `json:"short"`
	Worker bool   `json:"worker"`
	Top    int    `json:"top"`
	Height int    `json:"height"`
	Line   int    `json:"line"`
	// Believes and Holds are the tops of a worker's two bars.
	Believes int `json:"believes"`
	Holds    int `json:"holds"`

	label, activity int
}

// Drawing is a timeline laid out, its shapes from back to front.
type Drawing struct {
	Width, Height int
	Bands         []Band
	Shapes        []Shape
	// X is the place of each event.
	X []int
}

// BarHeight is the height of every bar.
const BarHeight = 15

const axisHeight = 38

// Draw lays the timeline out.
func (t *Timeline) Draw(v View) *Drawing {
	a := t.axis(v)
	d := &Drawing{Width: a.width, X: a.x}
	d.placeBands(t)
	for _, g := range a.gaps {
		d.Shapes = append(d.Shapes, Shape{Box, "gap", g.from + 3, 19, g.to - 3, d.Height, ""})
	}
	for _, g := range a.gaps {
		d.Shapes = append(
			d.Shapes,
			Shape{Caption, "gap", (g.from + g.to) / 2, 32, (g.from + g.to) / 2, 0, "+" + text.About(g.length)},
		)
	}
	for _, k := range a.ticks {
		d.Shapes = append(d.Shapes, Shape{Rule, "tick", k.x, 17, k.x, d.Height, k.label})
	}
	d.arrows(t, a, v)
	d.violations(t, v)
	d.bars(t, a, v)
	for _, m := range t.Marks {
		if lane, ok := t.laneOf[m.Actor]; ok && m.Event >= v.From && m.Event < v.To {
			b := &d.Bands[lane]
			d.Shapes = append(
				d.Shapes,
				Shape{Symbol, string(m.Glyph), a.x[m.Event], b.Line, a.x[m.Event], b.label, m.Label},
			)
		}
	}
	return d
}

// placeBands puts each worker's line on the side that faces the coordinator.
func (d *Drawing) placeBands(t *Timeline) {
	y, below := axisHeight, false
	for _, l := range t.Lanes {
		b := Band{Name: l.Name, Short: t.shortName(l.Actor), Worker: l.Worker, Top: y, Height: 94}
		switch {
		case !l.Worker:
			b.Height = 52
			b.Line = y + 21
			b.label = y + 44
			b.activity = y + 2
			below = true
		case below:
			b.Line = y + 12
			b.label = y + 33
			b.Believes = y + 39
			b.Holds = y + 56
			b.activity = y + 73
		default:
			b.activity = y + 6
			b.Believes = y + 23
			b.Holds = y + 40
			b.label = y + 69
			b.Line = y + 82
		}
		d.Bands = append(d.Bands, b)
		y += b.Height
	}
	d.Height = y
}

func (d *Drawing) bars(t *Timeline, a *axis, v View) {
	for _, kind := range []BarKind{Waiting, Work, Believes, Zombie, Holds, Hindered} {
		latest := map[int]int{}
		for _, b := range t.Bars {
			lane, ok := t.laneOf[b.Actor]
			if b.Kind != kind || !ok || b.From >= v.To || b.To < v.From {
				continue
			}
			end, placed := a.at[b.Until]
			switch {
			case b.To >= v.To:
				end = d.Width
			case !placed, t.History.Events[b.To].At == b.Until:
				end = a.x[b.To]
			}
			start, placed := a.at[b.Since]
			if !placed || t.History.Events[b.From].At == b.Since {
				start = a.x[b.From]
			}
			y := d.Bands[lane].activity
			switch {
			case !d.Bands[lane].Worker:
			case kind == Believes, kind == Waiting:
				y = d.Bands[lane].Believes
			case kind == Holds, kind == Zombie:
				y = d.Bands[lane].Holds
			}
			// What a later bar covers is left out, or a log that ends no grant would pile them all up.
			if i, ok := latest[lane]; ok && d.Shapes[i].X1 > start && d.Shapes[i].X1 <= end {
				d.Shapes[i].X1 = max(start, d.Shapes[i].X0+2)
			}
			latest[lane] = len(d.Shapes)
			d.Shapes = append(d.Shapes, Shape{Box, string(kind), start, y, max(end, start+2), y + BarHeight, b.Label})
		}
	}
}

func (d *Drawing) arrows(t *Timeline, a *axis, v View) {
	var notes []Shape
	for i := v.From; i < v.To; i++ {
		e := &t.History.Events[i]
		if !t.arrow(e, v) {
			continue
		}
		s := Shape{
			Form:  Arrow,
			Class: "message",
			X0:    a.x[i],
			Y0:    d.Bands[t.laneOf[e.Actor]].Line,
			Y1:    d.Bands[t.laneOf[e.Peer]].Line,
		}
		if e.Flags&history.Reply != 0 {
			s.Y0, s.Y1 = s.Y1, s.Y0
		}
		arrival, ok := a.at[t.arrival(i)]
		if !ok {
			arrival = d.Width
		}
		s.X1 = max(arrival, s.X0)
		toward := max(-1, min(1, s.Y1-s.Y0))
		switch {
		case e.Flags&history.Lost != 0:
			s.Class = "lost"
			s.X1 = s.X0 + 7
			s.Y1 = s.Y0 + toward*24
		case e.Flags&history.Copy != 0:
			s.Class = "copy"
		case e.Flags&history.Late != 0:
			s.Class = "late"
		}
		if s.Class != "lost" {
			// The head stops short of the mark that it points at.
			length := max(s.X1-s.X0, (s.Y1-s.Y0)*toward, 16)
			s.X1 -= (s.X1 - s.X0) * 7 / length
			s.Y1 -= (s.Y1 - s.Y0) * 7 / length
		}
		if s.Class == "late" || s.Class == "copy" && e.Flags&history.Reply == 0 {
			x := (s.X0 + s.X1) / 2
			notes = append(notes, Shape{Caption, s.Class, x, (s.Y0+s.Y1)/2 + 3, x, 0, s.Class})
		}
		d.Shapes = append(d.Shapes, s)
	}
	d.Shapes = append(d.Shapes, notes...)
}

// violations rings each event that broke an invariant, and names it under the lanes.
func (d *Drawing) violations(t *Timeline, v View) {
	bottom := d.Height
	coordinator := coordinatorOf(t.History)
	label := func(v invariants.Violation) string { return text.Terminal(string(v.Invariant)) + " breaks" }
	half := 0
	for _, broken := range t.Broken {
		half = max(half, labelWidth(label(broken))/2+8)
	}
	for _, broken := range t.Broken {
		if broken.Event < v.From || broken.Event >= v.To {
			continue
		}
		x := d.X[broken.Event]
		d.Width = max(d.Width, 2*half)
		centre := max(half, min(x, d.Width-half))
		d.Height += 18
		d.Shapes = append(d.Shapes,
			Shape{Rule, "broken", x, 19, x, bottom + 3, ""},
			Shape{Caption, "broken", centre, d.Height - 3, centre, 0, label(broken)})
		if lane, ok := t.laneOf[scene(t.History, &t.History.Events[broken.Event], coordinator)]; ok {
			d.Shapes = append(d.Shapes, Shape{Symbol, "broken", x, d.Bands[lane].Line, x, 0, ""})
		}
	}
	d.Height += 4
}
