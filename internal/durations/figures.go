package durations

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	percentileLabel = `p\(?\d+(?:[.,]\d+)?\)?|\d+(?:[.,]\d+)? ?(?:%|th)(?: ?(?:percentile|pct|line))?|median|med|max|maximum|min|minimum`
	mostPercentiles = 30
)

var (
	// labelled is a label and its value, as in "p99=40s", "99%  40 s" and `"max_ms": 180`.
	labelled = regexp.MustCompile(`(?i)(?:^|[\s,;|{"])(` + percentileLabel + `)(_[a-z]+| ?\([a-zµ]+\))?"?[\s=:,;|]+"?` +
		`(\d+(?:[.,:]\d+)*(?:e[-+]?\d+)?(?:(?:[hm] ?\d+(?:\.\d+)?)+[ms]\b| ?[a-zµ]+\b)?)`)
	labelCell   = regexp.MustCompile(`(?i)^(` + percentileLabel + `)(_[a-z]+| ?\([a-zµ]+\))?$`)
	nines       = regexp.MustCompile(`^p(99)(\d+)$`)
	valueGoesOn = regexp.MustCompile(`^[ \t,;|"]*\d[^\n]*`)
	firstDigit  = regexp.MustCompile(`\d+(?:[.,]\d+)?`)
)

// figure is a percentile as it was written.
type figure struct {
	label, value string
	unit         time.Duration // that the label or a header states
}

// labelledFigures also returns the text that is left without them.
func labelledFigures(s string) (figures []figure, rest string) {
	var left strings.Builder
	for {
		m := labelled.FindStringSubmatchIndex(s)
		between := s
		if m != nil {
			between = s[:m[0]]
		}
		left.WriteString(between + " ")
		if len(figures) > 0 {
			// More digits on the line are another series, or the rest of this number. Either way it is no one value.
			figures[len(figures)-1].value += valueGoesOn.FindString(between)
		}
		if m == nil {
			return figures, left.String()
		}
		f := figure{label: s[m[2]:m[3]], value: s[m[6]:m[7]]}
		if m[4] >= 0 {
			f.unit = unitOf("time" + s[m[4]:m[5]])
		}
		end := m[1]
		number, word, _ := strings.Cut(f.value, " ")
		if labelCell.MatchString(word) && !strings.EqualFold(word, "min") { // as in "p99=40 max=60"
			f.value = number
			end = m[6] + len(number)
		}
		figures = append(figures, f)
		s = s[end:]
	}
}

// figures finds the percentiles of a small file: labelled one by one, in one row below their labels, or in a column
// beside one named "percentile" or "quantile".
func (in *input) figures() []figure {
	if !in.whole || len(in.head) > 4096 {
		return nil
	}
	l := in.layout()
	if l.index("percentile", "quantile") >= 0 {
		return l.figuresByRow()
	}
	var lines []string
	for line := range strings.Lines(string(in.head)) {
		if !isComment([]byte(line)) {
			lines = append(lines, line)
		}
	}
	figures, _ := labelledFigures(strings.Join(lines, ""))
	if len(figures) < 2 {
		return in.figuresByColumn()
	}
	// Below many other rows they are the summary of a table of tasks.
	if 2*len(figures) < len(l.rows) {
		return nil
	}
	if len(l.header) == 2 {
		for i := range figures {
			figures[i].unit = cmp.Or(figures[i].unit, unitOf(l.header[1]))
		}
	}
	return figures
}

func (l *layout) figuresByRow() []figure {
	label := l.index("percentile", "quantile")
	c := l.columns()
	values := c.where(func(i int, _ string) bool { return i != label && c.mostly(i, looksMeasured) })
	if len(values) > 1 {
		values = slices.DeleteFunc(values, func(i int) bool { return !c.holdsDurations(i, c.names[i]) })
	}
	if len(values) != 1 || slices.ContainsFunc(l.rows, func(r row) bool { return len(r.cells) <= max(label, values[0]) }) {
		return nil
	}
	number := func(r row) (float64, error) {
		return strconv.ParseFloat(strings.Replace(r.cells[label], ",", ".", 1), 64)
	}
	// Labels of up to 1 are shares, as 0.99 is.
	scale := 100.0
	for _, r := range l.rows {
		n, err := number(r)
		if err == nil && n > 1 {
			scale = 1
		}
	}
	var figures []figure
	for _, r := range l.rows {
		f := figure{r.cells[label], r.cells[values[0]], unitOf(c.names[values[0]])}
		n, err := number(r)
		if err == nil {
			f.label = strconv.FormatFloat(n*scale, 'g', 12, 64) + "%"
		}
		figures = append(figures, f)
	}
	return figures
}

func (in *input) figuresByColumn() []figure {
	for _, delimiter := range []byte{'\t', ';', '|', ',', spaces} {
		rows := slices.DeleteFunc(in.headRows(delimiter), func(r row) bool { return isComment([]byte(r.cells[0])) })
		last := len(rows) - 1
		if last < 1 || len(rows[last-1].cells) != len(rows[last].cells) {
			continue
		}
		var figures []figure
		for i, name := range rows[last-1].cells {
			m := labelCell.FindStringSubmatch(name)
			if m != nil {
				figures = append(figures, figure{m[1], rows[last].cells[i], unitOf("time" + m[2])})
			}
		}
		if len(figures) >= 2 {
			return figures
		}
	}
	return nil
}
