package durations

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Percentile says that Percent of the tasks, from 0 to 100, took Duration or less.
type Percentile struct {
	Percent  float64
	Duration time.Duration
}

const (
	percentileLabel = `p\(?\d+(?:[.,]\d+)?\)?|\d+(?:[.,]\d+)? ?(?:%|th)(?: ?(?:percentile|pct|line))?|median|med|max|maximum|min|minimum`
	mostPercentiles = 30
)

var (
	// labelled is a label and its value, as in "p99=40s", "99%  40 s" and `"max_ms": 180`.
	labelled = regexp.MustCompile(`(?i)(?:^|[\s,;|{"])(` + percentileLabel + `)(_[a-z]+| ?\([a-zµ]+\))?"?[\s=:,;|]+"?` +
		`(\d+(?:[.,]\d+)*(?:e[-+]?\d+)?(?: ?[a-zµ]+\b(?: \d+(?:\.\d+)?[a-z]+\b)?|(?:[a-zµ]+\d+(?:\.\d+)?)+[a-z]+)?)`)
	labelCell  = regexp.MustCompile(`(?i)^(` + percentileLabel + `)(_[a-z]+| ?\([a-zµ]+\))?$`)
	nines      = regexp.MustCompile(`^p(99)(\d+)$`)
	firstDigit = regexp.MustCompile(`\d+(?:[.,]\d+)?`)
)

// figure is a percentile as it was written.
type figure struct {
	label, value string
	unit         time.Duration // that the label or a header states
}

// ParsePercentiles reads "p50=4s p99=40s max=3m". It returns nil, and no error, if expr names no percentile.
func ParsePercentiles(expr string) ([]Percentile, error) {
	figures, rest := labelledFigures(expr)
	if len(figures) == 0 {
		return nil, nil
	}
	if strings.Trim(rest, " \t,;") != "" {
		return nil, fmt.Errorf("%s is not a percentile; write them as in 'p50=4s p99=40s max=3m'", quote(strings.TrimSpace(rest)))
	}
	for _, f := range figures {
		if !hasUnit(f.value) {
			return nil, fmt.Errorf("%s is %s, which is not a duration with its unit, such as 40s", f.label, quote(f.value))
		}
	}
	return (&input{}).percentiles(figures)
}

// labelledFigures also returns the text that is left without them.
func labelledFigures(s string) (figures []figure, rest string) {
	var left strings.Builder
	for {
		m := labelled.FindStringSubmatchIndex(s)
		if m == nil {
			return figures, left.String() + s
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
		left.WriteString(s[:m[0]] + " ")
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
	if l.width == 2 && len(l.header) == 2 && l.index("percentile", "quantile") == 0 {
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
	number := func(r row) (float64, error) { return strconv.ParseFloat(strings.Replace(r.cells[0], ",", ".", 1), 64) }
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
		if len(r.cells) != 2 {
			return nil
		}
		f := figure{r.cells[0], r.cells[1], unitOf(l.header[1])}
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

// isPercentiles wants a usual percentile among several figures, since tasks may be named p1, p2 and max.
func isPercentiles(in *input) bool {
	figures := in.figures()
	usual := func(f figure) bool {
		percent, _ := percentOf(f.label)
		return percent >= 50 && percent < 100 && !strings.HasPrefix(strings.ToLower(f.label), "med")
	}
	return len(figures) >= 2 && len(figures) <= mostPercentiles && slices.ContainsFunc(figures, usual) && in.column == ""
}

// isJSONPercentiles wants one flat object, so that no other field's figures are mixed in.
func isJSONPercentiles(in *input) bool {
	return isJSON(in) && bytes.Count(in.head, []byte("{")) == 1 && !bytes.Contains(in.head, []byte("[")) && isPercentiles(in)
}

// readPercentiles reads the few figures that a dashboard shows.
func readPercentiles(in *input) error {
	if in.By != "" || in.Select != "" || in.CutOff != 0 && in.heedsMarks() {
		return errors.New("percentiles have no single tasks to group, filter or mark; drop --by, --select and --cut-off")
	}
	var err error
	in.out.percentiles, err = in.percentiles(in.figures())
	in.file.Selected = fmt.Sprintf("%d of them", len(in.out.percentiles))
	return err
}

func percentOf(label string) (float64, bool) {
	label = strings.ToLower(label)
	switch label {
	case "min", "minimum":
		return 0, true
	case "med", "median":
		return 50, true
	case "max", "maximum":
		return 100, true
	}
	digits := firstDigit.FindString(nines.ReplaceAllString(label, "$1.$2"))
	percent, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	return percent, err == nil && percent <= 100
}

func (in *input) percentiles(figures []figure) ([]Percentile, error) {
	var written []string
	for _, f := range figures {
		written = append(written, f.value)
	}
	values := cellReader{notation: notation{mark: in.Decimal}}
	values.learn(written, nil)
	var all []Percentile
	labels := map[string]bool{}
	for _, f := range figures {
		percent, ok := percentOf(f.label)
		switch {
		case !ok:
			return nil, fmt.Errorf("%s is not a percentile from 0 to 100", quote(f.label))
		case labels[f.label]:
			return nil, notASample(fmt.Sprintf("%s has several values, so these are a series of percentiles", quote(f.label)))
		}
		labels[f.label] = true
		var err error
		values.column = quote(f.label)
		values.unit, err = in.resolveUnit(f.unit, "the name")
		if err != nil {
			return nil, err
		}
		d, cutOff, err := values.duration([]byte(f.value))
		if err != nil {
			return nil, err
		}
		if cutOff {
			return nil, fmt.Errorf("%s is %s, which has no upper end; leave it out", quote(f.label), quote(f.value))
		}
		all = append(all, Percentile{percent, d})
	}
	slices.SortFunc(all, func(a, b Percentile) int {
		return cmp.Or(cmp.Compare(a.Percent, b.Percent), cmp.Compare(a.Duration, b.Duration))
	})
	if !slices.IsSortedFunc(all, func(a, b Percentile) int { return cmp.Compare(a.Duration, b.Duration) }) {
		return nil, errors.New("a higher percentile is shorter than a lower one; check the figures and their units")
	}
	return all, nil
}
