package durations

import (
	"regexp"
	"slices"
)

func isList(in *input) bool { return in.layout().delimiter == wholeLine }

// readList reads one duration from each line, below an optional heading.
func readList(in *input) error {
	if r, ok := in.layout().runTogether(); ok && in.Decimal == 0 {
		return in.errorf(r.line, "%s could be one number or several values; put each value on a line of its own, "+
			"or, if it is one number, name its decimal mark with --decimal point or --decimal comma", quote(r.cells[0]))
	}
	return readTable(in, dialect{})
}

var (
	severalNumbers = regexp.MustCompile(`^[\d.]+([ ,][\d.]+)+$|^\d+( \d{3}|,\d{3},\d{3})`)
	severalGroups  = regexp.MustCompile(`^\d{1,3}(( \d{3})+|(,\d{3}){2,})$`)
)

// runTogether finds a line such as "120 250 900" in a list whose other lines do not show that a
// line is one number.
func (l *layout) runTogether() (row, bool) {
	if len(l.rows) == 1 {
		cell := l.rows[0].cells[0]
		return l.rows[0], severalNumbers.MatchString(cell) && (isNumber([]byte(cell)) || hasUnit(cell))
	}
	if len(l.rows) == 0 || l.header != nil {
		return row{}, false
	}
	// Values that were wrapped leave a shorter last line.
	return l.rows[0], !slices.ContainsFunc(
		l.rows[:len(l.rows)-1],
		func(r row) bool { return !severalGroups.MatchString(r.cells[0]) },
	)
}

// readOneLine reads a list that was typed on a single line, such as "1.5s, 2s, 40s".
func readOneLine(in *input) error {
	cells := slices.DeleteFunc(slices.Clone(in.layout().rows[0].cells), isMissing)
	if !in.whole || slices.ContainsFunc(cells, func(c string) bool { return !hasUnit(c) && !isNumber([]byte(c)) }) {
		return readTable(in, dialect{})
	}
	in.file.Format = "list"
	r, err := newRecordReader(in, &columns{noun: "column", names: []string{"1"}, values: [][]string{cells}}, dialect{})
	if err != nil {
		return err
	}
	return in.eachRow(func(cells [][]byte, line int) error {
		for i := range cells {
			if err := r.record(cells[i:i+1], line); err != nil {
				return err
			}
		}
		return nil
	})
}
