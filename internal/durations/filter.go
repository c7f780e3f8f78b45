package durations

import (
	"bytes"
	"strings"
)

// splitSelect parts --select into a column and the tests of a row, as in duration_ms{queue="mail"}. Grafana names a
// column after its series, so text that the file itself holds is a name.
func (in *input) splitSelect() error {
	in.column = in.Select
	inFile := bytes.Contains(in.head, []byte(in.Select)) ||
		bytes.Contains(in.head, []byte(strings.ReplaceAll(in.Select, `"`, `""`)))
	if inFile || !strings.Contains(in.Select, "{") {
		return nil
	}
	filter, err := parseSelector(in.Select)
	if err == nil {
		in.column = filter.name
		in.filter = filter
	}
	return err
}

// rowFilter applies the tests of a selector to the cells of a row.
type rowFilter struct {
	selector
	columns []int // one for each test
	seen    names // the values that failed
	matched bool
}

func newRowFilter(s selector, c *columns) (rowFilter, error) {
	f := rowFilter{selector: s}
	for _, test := range s.tests {
		column, err := c.find("--select", test.name)
		if err != nil {
			return f, err
		}
		f.columns = append(f.columns, column)
	}
	return f, nil
}

func (f *rowFilter) passes(cells [][]byte) bool {
	for i, test := range f.tests {
		cell := cellAt(cells, f.columns[i])
		if test.pattern.Match(cell) == test.wanted {
			continue
		}
		if !f.matched {
			f.seen.add(test.name + "=" + quote(string(cell)))
		}
		return false
	}
	f.matched = true
	return true
}
