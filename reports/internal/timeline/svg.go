package timeline

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/reports/internal/term"
)

// Row is one line of the story under an SVG.
type Row struct {
	Time, Text string
	Broken     bool
}

// Key is one entry of a legend. Sample is SVG that fits in 26 by 18 pixels.
type Key struct{ Sample, Text string }

var keys = []struct {
	form        Form
	class, text string
}{
	{
		Box,
		"believes",
		"believes it holds",
	},
	{Box, "holds", "really holds"},
	{Box, "zombie", "zombie: believes, but does not hold"},
	{Arrow, "message", "message"},
	{Arrow, "late", "late"},
	{Arrow, "copy", "duplicate"},
	{Arrow, "lost", "lost"},
	{Symbol, "fault", "fault"},
	{Symbol, "dot", "routine"},
}

// Legend explains the shapes in the drawing that have no label of their own.
func (d *Drawing) Legend() []Key {
	var list []Key
	for _, k := range keys {
		if !slices.ContainsFunc(d.Shapes, func(s Shape) bool { return s.Form == k.form && s.Class == k.class }) {
			continue
		}
		sample := map[Form]Shape{Box: {X0: 1, Y0: 3, X1: 25, Y1: 15}, Arrow: {X0: 1, Y0: 9, X1: 21, Y1: 9}, Symbol: {X0: 17, Y0: 9}}[k.form]
		sample.Form = k.form
		sample.Class = k.class
		list = append(list, Key{sample.svg(), k.text})
	}
	return list
}

// SVG is a whole image: a title, the lanes, a legend and the story.
func (d *Drawing) SVG(title, why string, story []Row) string {
	const margin, gutter = 20, 128
	width := max(d.Width+gutter+2*margin, 860)
	d = d.stretched(width - gutter - 2*margin)
	columns := min((width-2*margin)*2/15, 150)
	var b strings.Builder
	y := 32
	for _, line := range term.Wrap(title, columns*3/4) {
		fmt.Fprintf(
			&b,
			"<text x=\"%d\" y=\"%d\" style=\"font-size:17px;font-weight:700\">%s</text>\n",
			margin,
			y,
			escape(line),
		)
		y += 22
	}
	for _, line := range term.Wrap(why, columns) {
		fmt.Fprintf(&b, "<text x=\"%d\" y=\"%d\" style=\"font-size:13px\">%s</text>\n", margin, y, escape(line))
		y += 18
	}
	fmt.Fprintf(&b, "<g transform=\"translate(%d %d)\">\n", margin+gutter, y)
	fmt.Fprintf(&b, "<text class=\"soft\" x=\"%d\" y=\"13\">time, not to scale</text>\n", -gutter)
	d.writeLanes(&b, gutter, width-gutter-2*margin)
	b.WriteString("</g>\n")
	y += d.Height + 8
	x := margin
	for _, k := range d.Legend() {
		if x+labelWidth(k.Text)+30 > width {
			x, y = margin, y+22
		}
		fmt.Fprintf(
			&b,
			"<g transform=\"translate(%d %d)\">%s<text class=\"soft\" x=\"31\" y=\"13\">%s</text></g>\n",
			x,
			y,
			k.Sample,
			k.Text,
		)
		x += labelWidth(k.Text) + 36
	}
	y += 28
	for _, row := range story {
		class := ""
		if row.Broken {
			class = "broken"
		}
		fmt.Fprintf(
			&b,
			"<text class=\"soft end\" x=\"%d\" y=\"%d\" style=\"font-size:13px\">%s</text>\n",
			margin+64,
			y+20,
			escape(row.Time),
		)
		for _, line := range term.Wrap(row.Text, columns-12) {
			y += 20
			fmt.Fprintf(
				&b,
				"<text class=%q x=\"%d\" y=\"%d\" style=\"font-size:13px\">%s</text>\n",
				class,
				margin+78,
				y,
				escape(line),
			)
		}
	}
	y += margin
	return fmt.Sprintf(
		`<svg xmlns="http://www.w3.org/2000/svg" class="tl" role="img" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d">
<title>%[3]s</title>
<desc>%[4]s</desc>
<style>
%[5]s</style>
%[6]s<rect class="f-card" width="%[1]d" height="%[2]d" rx="8"/>
%[7]s</svg>
`,
		width,
		y,
		escape(title),
		escape(why),
		CSS,
		Defs,
		b.String(),
	)
}

func (d *Drawing) stretched(width int) *Drawing {
	wide := *d
	wide.Width = width
	wide.Shapes = slices.Clone(d.Shapes)
	for i := range wide.Shapes {
		s := &wide.Shapes[i]
		s.X0 = s.X0 * width / d.Width
		s.X1 = s.X1 * width / d.Width
	}
	return &wide
}

func (d *Drawing) writeLanes(b *strings.Builder, gutter, width int) {
	behind := 0
	for ; behind < len(d.Shapes) && d.Shapes[behind].Class == "gap"; behind++ {
		b.WriteString(d.Shapes[behind].svg() + "\n")
	}
	for _, band := range d.Bands {
		fmt.Fprintf(b, "<line class=\"border\" x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%[3]d\"/>", -gutter, width, band.Top)
		fmt.Fprintf(b, "<line class=\"life\" x1=\"0\" x2=\"%d\" y1=\"%d\" y2=\"%[2]d\"/>", width, band.Line)
		fmt.Fprintf(
			b,
			"<text class=\"name\" x=\"%d\" y=\"%d\">%s</text>\n",
			-gutter,
			band.Line+4,
			escape(band.Short),
		)
		if band.Worker {
			fmt.Fprintf(b, "<text class=\"soft end\" x=\"-6\" y=\"%d\">believes it holds</text>", band.Believes+11)
			fmt.Fprintf(b, "<text class=\"soft end\" x=\"-6\" y=\"%d\">really holds</text>\n", band.Holds+11)
		}
	}
	for _, s := range d.Shapes[behind:] {
		b.WriteString(s.svg() + "\n")
	}
}

// svg has a twin in the page's script, which draws only what is on the screen.
func (s Shape) svg() string {
	label := func(class string, x, y int) string {
		if s.Text == "" {
			return ""
		}
		return fmt.Sprintf(`<text class="%s" x="%d" y="%d">%s</text>`, class, x, y, escape(s.Text))
	}
	line := fmt.Sprintf(`<line class="%s" x1="%d" y1="%d" x2="%d" y2="%d"/>`, s.Class, s.X0, s.Y0, s.X1, s.Y1)
	switch s.Form {
	case Box:
		box := fmt.Sprintf(
			`<rect class="%s" x="%d" y="%d" width="%d" height="%d" rx="3"/>`,
			s.Class,
			s.X0,
			s.Y0,
			s.X1-s.X0,
			s.Y1-s.Y0,
		)
		if labelWidth(s.Text) > s.X1-s.X0 {
			return box
		}
		return box + label(s.Class, s.X0+5, s.Y0+11)
	case Arrow:
		return line
	case Symbol:
		return fmt.Sprintf(`<use href="#g-%s" x="%d" y="%d"/>`, s.Class, s.X0, s.Y0) +
			label("mid halo m-"+s.Class, s.X0, s.Y1)
	case Rule:
		return line + label("mid "+s.Class, s.X0, s.Y0-4)
	}
	return label("mid halo "+s.Class, s.X0, s.Y0)
}

// escape also replaces the two characters that XML forbids but a terminal allows.
func escape(s string) string {
	return html.EscapeString(strings.NewReplacer("\ufffe", "\ufffd", "\uffff", "\ufffd").Replace(term.Cut(s, 1<<20)))
}
