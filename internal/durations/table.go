package durations

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
)

// eachRow calls use for every row of data, and accounts for all the others.
func (in *input) eachRow(use func(cells [][]byte, line int) error) error {
	l := in.layout()
	if l.width > in.limits.columns {
		return fmt.Errorf("the table has more than %s columns; write one task on each line", text.Number(in.limits.columns))
	}
	for _, title := range l.titles {
		in.skip(title.line, "above the table")
	}
	width := l.width
	if l.header != nil {
		// Rows may drop their empty last cells, or all end with a spare delimiter.
		width = min(width, len(l.header))
	}
	widest := max(width, len(l.header))
	s := &rowScanner{lineScanner: in.lines(), delimiter: l.delimiter, widest: in.limits.columns}
	for s.scan() {
		var err error
		if s.Number > s.line && s.line >= l.firstLine {
			err = in.accountForHiddenRows(s, width)
		}
		switch first := rawCell(s.cells, 0); {
		case s.line < l.firstLine || err != nil:
		case len(s.cells) == width && (startsWithDigit(first) || width > 1 && startsWithDigit(s.cells[width-1])):
			err = use(s.cells, s.line) // most rows, and none of the cases below
		case isDecoration(s.cells):
		case isComment(first) && (len(s.cells) != width || width == 1):
			in.skip(s.line, "a comment")
		case l.repeatsHeader(s.cells):
			in.skip(s.line, "the header again")
		case len(s.cells) < width && !s.Ended && !isFooter(first):
			err = in.reject(
				s.line,
				invalidf(
					"truncated",
					"the last row stops after %d of %d cells, so the file looks truncated; export it again",
					len(s.cells),
					width,
				),
			)
		case len(s.cells) > widest && !isDecoration(s.cells[widest:]),
			len(s.cells) < width && l.delimiter == spaces && !isFooter(first):
			err = in.reject(s.line, invalidf("wrong number of cells", "the row has %d cells where the table has %d; "+
				"a delimiter or a decimal comma inside a value needs quotes", len(s.cells), widest))
		default:
			err = use(s.cells, s.line)
		}
		if err != nil {
			return in.errorf(s.line, "%w", err)
		}
	}
	return s.Err
}

func startsWithDigit(cell []byte) bool { return len(cell) > 0 && isDigit(cell[0]) }

func (l *layout) repeatsHeader(cells [][]byte) bool {
	if len(cells) != len(l.header) {
		return false
	}
	for i, name := range l.header {
		// Joining files leaves the byte order marks of all but the first.
		if string(bytes.TrimPrefix(cellAt(cells, i), []byte("\ufeff"))) != name {
			return false
		}
	}
	return true
}

var percentileTitle = regexp.MustCompile(`(?i)\bp9\d+\b|percentile|quantile`)

// readTable reads one duration from each row.
func readTable(in *input, d dialect) error {
	l := in.layout()
	if len(l.rows) == 0 || l.width > in.limits.columns {
		// Whatever kept the rows out of the head explains more than their absence does.
		err := in.eachRow(func([][]byte, int) error { return nil })
		if err != nil {
			return err
		}
		if !in.whole {
			return fmt.Errorf("the first %s hold no row of data; remove what stands before the table", size(headSize))
		}
		return fmt.Errorf(
			"there are no rows of data below %s; check the export that made the file",
			quote(strings.Join(l.header, ", ")),
		)
	}
	for _, title := range slices.Concat(l.comments, l.titles) {
		if t := strings.Join(title.cells, " "); percentileTitle.MatchString(t) && in.column == "" &&
			!in.promising(l.header) {
			return notASample(fmt.Sprintf("the title %s says that the file holds percentiles", quote(strings.TrimSpace(t))))
		}
	}
	d.units = l.units
	d.suspicious = l.delimiter == ';'
	r, err := newRecordReader(in, l.columns(), d)
	if err != nil {
		return err
	}
	rows := withoutTotals{in: in, reader: r, use: r.record}
	c := r.columns
	empty := c.where(func(i int, _ string) bool { return len(c.values[i]) == 0 })
	if len(empty) > 0 && r.selected == "" {
		// Such a column may fill up further down, and then be a candidate too.
		rows.use = func(cells [][]byte, line int) error {
			for _, i := range empty {
				cell := rawCell(cells, i)
				if len(cell) > 0 && len(c.values[i]) < enoughValues {
					c.observe(i, cell)
				}
			}
			return r.record(cells, line)
		}
	}
	err = in.eachRow(rows.row)
	if err != nil {
		return err
	}
	err = rows.finish()
	if err != nil {
		return err
	}
	return r.confirm()
}

func readCSV(in *input) error {
	switch l := in.layout(); {
	case l.header == nil && len(l.rows) == 1 && in.column == "" && in.By == "":
		return readOneLine(in)
	case l.delimiter == '\t':
		in.file.Format = "tsv"
	case l.delimiter == spaces || l.delimiter == '|':
		in.file.Format = "table"
	}
	return readTable(in, dialect{})
}
