package durations

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// dialect is what a known format says about a table that its header does not.
type dialect struct {
	column     string                          // of durations, unless the user selects another
	unit       func(name string) time.Duration // of a column's bare numbers
	whole      bool                            // numbers have no fraction
	suspicious bool                            // see notation
	units      []string                        // a row of units below the header
	// screen, if set, sees each row first. marked says that the row shows a timeout.
	screen func(cells [][]byte, marked bool) (screening, error)
}

// screening is what a format knows about one row.
type screening struct {
	skip   string        // why the row is not a task, if it is not
	extra  time.Duration // a part of the task that its column leaves out
	cutOff bool
}

// recordReader takes one duration from each row of a table or record of a JSON file.
type recordReader struct {
	in             *input
	cell           cellReader
	pair           *pairReader
	value          int // the column of durations, or of start times
	end            int // or -1, as are by, unit and time where there is no such column
	by, unit, time int
	filter         rowFilter
	screen         func(cells [][]byte, marked bool) (screening, error)
	marks          []markColumn

	columns  *columns
	selected string // by the user or the format, if at all
	chosen   []int
	above    tally
}

func newRecordReader(in *input, c *columns, d dialect) (*recordReader, error) {
	if in.badFilter != nil {
		return nil, in.badFilter
	}
	selected := in.column
	if selected == "" {
		selected = d.column
	}
	chosen, err := c.choose(selected)
	if err != nil {
		return nil, err
	}
	r := &recordReader{in: in, value: chosen[0], end: -1, by: -1, unit: -1, columns: c, selected: selected, chosen: chosen}
	r.screen = d.screen
	err = r.findOtherColumns()
	if err != nil {
		return nil, err
	}
	for i := range c.names {
		if m := r.consider(i); m.marker != noMarker {
			r.marks = append(r.marks, m)
		}
	}

	name := c.names[r.value]
	in.file.Selected = c.noun + " " + quote(name)
	if len(c.names) == 1 && (name == "1" || name == "") {
		in.file.Selected = "every value"
	}
	r.cell = cellReader{notation: notation{in.Decimal, d.whole, d.suspicious}, column: in.file.Selected}
	if in.file.Selected == "every value" {
		r.cell.column = "the list"
	}
	r.cell.learn(c.values[r.value], slices.Concat(c.values...))
	if r.cell.mark == ',' && in.Decimal == 0 {
		in.note("Commas in numbers were read as decimal marks.")
	}
	r.cell.unit, err = in.resolveUnit(statedUnit(in, c, d, r.value))
	if err != nil {
		return nil, err
	}
	if len(chosen) == 1 {
		return r, r.checkValues()
	}
	r.end = chosen[1]
	r.pair = &pairReader{in: in, numbers: r.cell}
	in.file.Selected = fmt.Sprintf("from %s to %s", quote(name), quote(c.names[r.end]))
	if unit, _ := statedUnit(in, c, d, r.end); unit != 0 && r.cell.unit != 0 && unit != r.cell.unit {
		return nil, fmt.Errorf("%s and %s are in different units; export both in one", quote(name), quote(c.names[r.end]))
	}
	// The head may prove the order of day and month before the first pair that depends on it.
	for _, v := range c.values[r.value] {
		if fit, _ := fitting(otherLayouts, v, v); len(fit) < 2 {
			r.pair.layouts = fit
			break
		}
	}
	return r, nil
}

// findOtherColumns finds those that group, filter and date the rows.
func (r *recordReader) findOtherColumns() error {
	in, c := r.in, r.columns
	if in.By != "" {
		by, err := c.find("--by", in.By)
		switch {
		case err == nil:
			r.by = by
		case !in.byPeriod() || !errors.Is(err, errNoSuchColumn):
			return err
		}
	}
	var err error
	r.filter, err = newRowFilter(in.filter, c)
	if err != nil {
		return err
	}
	r.time, err = in.timeColumn(c, r.chosen)
	return err
}

// describing lists the columns that say something of a task other than its length, with -1 for those it lacks.
func (r *recordReader) describing() []int {
	return append([]int{r.by, r.unit, r.time}, r.filter.columns...)
}

// checkValues refuses a column whose values are not the durations of single tasks.
func (r *recordReader) checkValues() error {
	c := r.columns
	return cmp.Or(
		c.checkSample(r.value, r.in.column != ""),
		c.checkNotAggregate(r.value),
		c.checkNotMoments(r.value, r.cell.unit),
	)
}

func statedUnit(in *input, c *columns, d dialect, column int) (time.Duration, string) {
	if column < len(d.units) && unitCell(d.units[column]) != 0 {
		return unitCell(d.units[column]), "the row of units"
	}
	if unit := unitOf(c.names[column]); unit != 0 || d.unit == nil {
		return unit, "the " + c.noun + "'s name"
	}
	return d.unit(c.names[column]), "the " + in.file.Format + " format"
}

// consider takes note of a column of units, and says how any other column marks tasks, if it does.
func (r *recordReader) consider(i int) markColumn {
	c := r.columns
	m := markColumn{column: i, name: c.names[i]}
	switch k := key(lastPart(m.name)); {
	case slices.Contains(r.chosen, i):
	case k != "unit" && k != "units":
		m.marker = markerOf(m.name, c.values[i])
	case c.mostly(i, func(v string) bool { return unitCell(v) != 0 }) && unitOf(c.names[r.value]) == 0:
		r.unit = i
	}
	return m
}

// confirm makes the choice of columns again at the end of the file, since a column that was empty
// or absent in the head may have turned up since.
func (r *recordReader) confirm() error {
	c := r.columns
	chosen, err := c.choose(r.selected)
	switch {
	case err != nil:
		return err
	case slices.Equal(chosen, r.chosen):
	case r.selected == "":
		return mustSelect(c.noun, []string{strings.Join(c.named(r.chosen), ","), strings.Join(c.named(chosen), ",")})
	default:
		return fitsLater("--select", r.selected, c.named(r.chosen), c.named(chosen))
	}
	if r.by >= 0 {
		if by, err := c.find("--by", r.in.By); err != nil {
			return err
		} else if by != r.by {
			return fitsLater("--by", r.in.By, c.named([]int{r.by}), c.named([]int{by}))
		}
	}
	r.cautionAboutRows()
	if !r.filter.matched && len(r.filter.seen.list) > 0 {
		return noMatch(r.in.Select, r.filter.seen.list)
	}
	if r.pair != nil {
		return nil
	}
	return r.checkValues()
}

func fitsLater(flag, value string, early, late []string) error {
	return fmt.Errorf("%s %s fits %s in the first records and %s in later ones; give the first by its full path, "+
		"or move a record with the second to the top", flag, quote(value), quoteAll(early), quoteAll(late))
}

func rawCell(cells [][]byte, column int) []byte {
	if uint(column) >= uint(len(cells)) {
		return nil
	}
	return cells[column]
}

func cellAt(cells [][]byte, column int) []byte { return bytes.TrimSpace(rawCell(cells, column)) }

// isBare is a quick proof that a time has no space around it.
func isBare(cell []byte) bool {
	return startsWithDigit(cell) && cell[len(cell)-1] > ' ' && cell[len(cell)-1] <= '~'
}

// measure returns a row's duration, and whether its own cell says that the task was cut off.
func (r *recordReader) measure(cells [][]byte) (d time.Duration, cutOff bool, err error) {
	if r.unit >= 0 {
		r.cell.unit, _ = text.Unit(string(cellAt(cells, r.unit)))
	}
	if r.pair != nil {
		start := rawCell(cells, r.value)
		end := rawCell(cells, r.end)
		if !isBare(start) || !isBare(end) {
			start = bytes.TrimSpace(start)
			end = bytes.TrimSpace(end)
		}
		d, err = r.pair.between(start, end)
		return d, false, err
	}
	return r.cell.duration(rawCell(cells, r.value))
}

func (r *recordReader) record(cells [][]byte, line int) error {
	marked := false
	for i := range r.marks {
		m := &r.marks[i]
		if m.marker == byWord { // the usual kind, which needs no trimming
			marked = marked || saysTimeout(rawCell(cells, m.column))
			continue
		}
		is, err := m.read(r.in, cellAt(cells, m.column))
		if err != nil {
			return err
		}
		marked = marked || is
	}
	return r.task(cells, line, marked)
}

// showsTimeout is for a format whose marks cannot be mistaken for settings.
func (r *recordReader) showsTimeout(cells [][]byte) bool {
	return slices.ContainsFunc(r.marks, func(m markColumn) bool { return m.marks(cellAt(cells, m.column)) })
}

// task adds a row's task, which another column may have marked as cut off.
func (r *recordReader) task(cells [][]byte, line int, marked bool) error {
	if r.time >= 0 {
		r.in.at(r.in.clock.read(cellAt(cells, r.time)))
	}
	var known screening
	if r.screen != nil {
		var err error
		known, err = r.screen(cells, marked)
		if err != nil {
			return r.in.rejectIn(cellAt(cells, r.by), line, err)
		}
	}
	if known.skip == "" && len(r.filter.tests) > 0 && !r.filter.passes(cells) {
		known.skip = "filtered out"
	}
	if known.skip != "" {
		r.in.skip(line, known.skip)
		return nil
	}
	d, cutOff, err := r.measure(cells)
	// Skipping a task that timed out would leave out just the slow ones.
	if marked && r.in.CutOff != Unbounded && (errors.Is(err, errMissing) || errors.Is(err, errNoEnd)) {
		if r.in.CutOff == 0 {
			return r.in.errorf(
				line,
				`this record timed out, but does not say after how long; give the timeout with --cut-off, or skip such records with "--cut-off none"`,
			)
		}
		d, err = r.in.CutOff, nil
	}
	if err != nil {
		if errors.Is(err, errNoEnd) {
			r.in.note(
				"Tasks with a start but no end were left out. If they hung or were still running, they are the slow ones.",
			)
		}
		return r.in.rejectIn(cellAt(cells, r.by), line, err)
	}
	r.above.add(d)
	d += min(known.extra, Unbounded-d)
	cutOff = cutOff || known.cutOff
	if r.by < 0 {
		return r.in.add(nil, d, cutOff || marked)
	}
	return r.in.add(cellAt(cells, r.by), d, cutOff || marked)
}
