package durations

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// layout is how a table is laid out, as its head shows.
type layout struct {
	delimiter byte
	width     int
	header    []string // nil if there is none
	units     []string // a row of units below the header
	comments  []row    // at the very top
	titles    []row    // rows above the header
	rows      []row    // the first rows of data
	firstLine int      // where the data starts
	score     int      // how well the delimiter fits
}

type row struct {
	line  int
	cells []string
}

const headRows = 1000

// layout works out the delimiter, the header and the title rows, once.
func (in *input) layout() *layout {
	if in.table != nil {
		return in.table
	}
	list := in.layOut(wholeLine)
	in.table = list
	for _, delimiter := range []byte{'\t', ';', '|', ','} {
		if l := in.layOut(delimiter); l.width > 1 && (in.table == list || l.score > in.table.score) {
			in.table = l
		}
	}
	values := 0
	for _, r := range list.rows {
		if looksMeasured(r.cells[0]) && (hasUnit(r.cells[0]) || isNumber([]byte(r.cells[0]))) {
			values++
		}
	}
	switch t := in.table; {
	case 2*values <= len(list.rows) && t == list:
		if aligned := in.layOut(spaces); aligned.width > 1 && len(aligned.rows) > 0 {
			in.table = aligned
		}
	case 2*values > len(list.rows) && t.delimiter == ',' && in.commasAreInNumbers(list, t):
		in.table = list
	}
	return in.table
}

// commasAreInNumbers chooses between two readings of lines such as "1,25".
func (in *input) commasAreInNumbers(list, table *layout) bool {
	switch {
	case list.header == nil:
		return in.column == "" && !numbered(table.rows)
	case table.header == nil || list.firstLine > table.firstLine && table.units == nil:
		return true
	}
	// "Task times, March" is a title: a header would be spaced as its rows are.
	return strings.Contains(list.header[0], ", ") && in.column == "" && !numbered(table.rows)
}

// numbered reports whether the first column counts the rows, which makes "1,25" two cells.
func numbered(rows []row) bool {
	first := 0
	for i, r := range rows {
		n, err := strconv.Atoi(r.cells[0])
		if i == 0 {
			first = n
		}
		if err != nil || n != first+i {
			return false
		}
	}
	return len(rows) > 3
}

func (in *input) layOut(delimiter byte) *layout {
	l := &layout{delimiter: delimiter}
	if delimiter != wholeLine && bytes.IndexByte(in.head, delimiter) < 0 {
		return l
	}
	rows := in.headRows(delimiter)
	widths := map[int]int{}
	for _, r := range rows {
		if !isComment([]byte(r.cells[0])) {
			widths[len(r.cells)]++
		}
		if w := len(r.cells); widths[w] > widths[l.width] || widths[w] == widths[l.width] && w > l.width {
			l.width = w
		}
	}
	commented := func(r row) bool {
		return isComment([]byte(r.cells[0])) && (len(r.cells) != l.width || l.width == 1)
	}
	for len(rows) > 0 && commented(rows[0]) {
		l.comments = append(l.comments, rows[0])
		rows = rows[1:]
	}
	rows = slices.DeleteFunc(rows, commented)
	for _, r := range rows {
		// A quote left inside a cell suggests that the delimiter has cut through a quoted one.
		if len(r.cells) == l.width {
			l.score++
			if !slices.ContainsFunc(r.cells, func(c string) bool { return strings.Contains(c, `"`) }) {
				l.score++
			}
		}
	}
	start := 0
	if h := in.findHeader(rows, l.width); h >= 0 {
		l.titles = rows[:h]
		l.header = rows[h].cells
		start = h + 1
		if start < len(rows) && isUnitRow(rows[start].cells) {
			l.units = rows[start].cells
			start++
		}
		l.firstLine = rows[start-1].line + 1
		if in.promising(l.header) {
			l.score += 6
		}
	} else {
		for start < len(rows) && len(rows[start].cells) < l.width && !slices.ContainsFunc(rows[start].cells, looksMeasured) {
			l.firstLine = rows[start].line + 1
			start++
		}
		l.titles = rows[:start]
	}
	l.rows = rows[start:]
	return l
}

// headRows returns the first rows that hold anything.
func (in *input) headRows(delimiter byte) []row {
	lines := &lineScanner{textfile.NewLines(bytes.NewReader(in.head), headSize), headSize}
	s := &rowScanner{lineScanner: lines, delimiter: delimiter, widest: in.limits.columns}
	var rows []row
	for len(rows) < headRows && s.scan() && (s.Ended || in.whole || len(rows) == 0) {
		if !isDecoration(s.cells) {
			r := row{line: s.line}
			for _, cell := range s.cells[:min(len(s.cells), in.limits.columns+1)] {
				r.cells = append(r.cells, strings.TrimSpace(string(cell)))
			}
			rows = append(rows, r)
		}
	}
	return rows
}

// isDecoration recognises an empty row, a ruled line, a code fence and Excel's "sep=" line.
func isDecoration(cells [][]byte) bool {
	for i, cell := range cells {
		cell = bytes.TrimSpace(cell)
		if i == 0 && (bytes.HasPrefix(cell, []byte("```")) || bytes.HasPrefix(cell, []byte("sep="))) {
			return true
		}
		if len(cell) > 0 && (len(cell) < 3 || len(bytes.Trim(cell, "-=+:")) > 0) {
			return false
		}
	}
	return true
}

// isComment knows that #DIV/0! and #N/A are a spreadsheet's values.
func isComment(first []byte) bool {
	first = bytes.TrimSpace(first)
	return len(first) > 0 && first[0] == '#' && !spreadsheetError.Match(first)
}

var (
	spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])$`)
	// mistyped matches "1.5x" and "about 1.5", which are bad values and not a list's heading.
	mistyped = regexp.MustCompile(`^\pN[^ %]*$|^\S+ \pN+[.,]\pN+\pL*$`)
	amount   = regexp.MustCompile(`(?:^|[^\pL\pN_])\pN+ ?(\pL+)`)
	remark   = regexp.MustCompile(`\(.*\)|\[.*\]`)
	// leadingNumber matches "45 (retried)" and "~45".
	leadingNumber = regexp.MustCompile(`^[^\pL\pN]*\pN[\pN.,]*([ )\]]|$)`)
)

// holdsBadValue reports whether a row that could pass for a header is rather a task whose duration
// cannot be read, such as "45 secs." or "timed out".
func (in *input) holdsBadValue(cells []string) bool {
	if len(cells) == 1 {
		cells = strings.Split(cells[0], ",") // a table's header, while the file is tried as a list
	}
	names := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool {
		return slices.ContainsFunc(amount.FindAllStringSubmatch(remark.ReplaceAllString(cell, ""), -1), func(m []string) bool { return unitCell(m[1]) != 0 }) ||
			len(cells) == 1 && (leadingNumber.MatchString(cell) || saysTimeout([]byte(cell)) && unitOf(cell) == 0)
	})
	return len(names) < len(cells) && !in.promising(names)
}

// findHeader returns the row that names the most columns before the data begins, or -1.
func (in *input) findHeader(rows []row, width int) int {
	best := -1
	bestScore := 0
	afterDetails := false
	for i, r := range rows[:min(len(rows), 50)] {
		filled := slices.DeleteFunc(slices.Clone(r.cells), isMissing)
		if slices.ContainsFunc(filled, looksMeasured) {
			// "Exported,2024-03-01 12:00:00" can stand above a header, but a row of data cannot.
			if looksMeasured(r.cells[0]) || len(filled) > 2 ||
				best >= 0 && in.promising(rows[best].cells) && len(r.cells) >= width {
				break
			}
			afterDetails = afterDetails || len(r.cells) == width
			continue
		}
		promising := in.promising(r.cells)
		slices.Sort(filled)
		score := len(slices.Compact(filled))
		switch {
		case score == 0,
			len(r.cells) < width-1,
			score == 1 && len(r.cells) < width,
			afterDetails && !promising,
			best >= 0 && isUnitRow(r.cells):
			continue
		case width == 1 && (mistyped.MatchString(r.cells[0]) || spreadsheetError.MatchString(r.cells[0])):
			return best
		case in.holdsBadValue(r.cells):
			afterDetails = true // it is a title only if a plain header follows
			continue
		case width > 1 && promising:
			score++
		}
		if score > bestScore || width == 1 {
			best, bestScore = i, score
		}
	}
	return best
}

// promising reports whether a row names something that durations could come from.
func (in *input) promising(cells []string) bool {
	start, _, _ := strings.Cut(in.column, ",")
	return slices.ContainsFunc(cells, func(name string) bool {
		uncut := len(name) > 100 || strings.ContainsAny(name, ";\t|") || strings.Count(name, ",") > 1
		return !uncut &&
			(start != "" && key(name) == key(start) || namesDuration(name) || unitOf(name) != 0 || hasWord(name, startWords...))
	})
}

func unitCell(cell string) time.Duration {
	unit, _ := text.Unit(strings.Trim(cell, "()[] "))
	return unit
}

func isUnitRow(cells []string) bool {
	inBrackets := func(c string) bool {
		return c == "" || c == "-" && len(cells) > 1 || c == "%" || strings.ContainsAny(c[:1], "([")
	}
	return !slices.ContainsFunc(cells, looksMeasured) &&
		(slices.ContainsFunc(cells, func(c string) bool { return unitCell(c) != 0 }) || !slices.ContainsFunc(cells, func(c string) bool { return !inBrackets(c) }))
}

// has reports whether the header has all these columns, given by their keys.
func (l *layout) has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(k string) bool { return l.index(k) < 0 })
}

// index returns the first column that has one of the keys, or -1.
func (l *layout) index(keys ...string) int {
	return slices.IndexFunc(l.header, func(name string) bool { return slices.Contains(keys, key(name)) })
}

func (l *layout) columns() *columns {
	c := &columns{noun: "column", values: make([][]string, max(l.width, len(l.header)))}
	for i := range c.values {
		if i < len(l.header) && l.header[i] != "" {
			c.names = append(c.names, l.header[i])
		} else {
			c.names = append(c.names, strconv.Itoa(i+1))
		}
	}
	for _, r := range l.rows {
		for i, cell := range r.cells {
			c.observe(i, []byte(cell))
		}
	}
	return c
}
