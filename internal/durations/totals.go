package durations

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var footer = regexp.MustCompile(
	`(?i)^((grand )?totals?|subtotal|sum|summe|gesamt|average|avg|mean|median|min|max|count|\(\d+ rows?\))(:.*)?\s*$`,
)

func isFooter(cell []byte) bool {
	if len(cell) < 3 || isDigit(cell[0]) {
		return false
	}
	// The expression is too slow to run on every row.
	switch start := [3]byte{cell[0] | 0x20, cell[1] | 0x20, cell[2] | 0x20}; string(start[:]) {
	case "gra", "tot", "sub", "sum", "ges", "ave", "avg", "mea", "med", "min", "max", "cou":
		return footer.Match(cell)
	}
	return cell[0] == '(' && footer.Match(cell) || cell[0] == ' ' && isFooter(bytes.TrimLeft(cell, " "))
}

// withoutTotals keeps rows such as "Total" within or below a table from counting as tasks. It
// holds such a row back until another follows, since a task may well be named "sum".
type withoutTotals struct {
	in          *input
	reader      *recordReader
	subtotalled tally // the rows above the last subtotal; only count and sum are kept
	use         func(cells [][]byte, line int) error
	held        []heldRow
	labels      names // that turned out to name tasks
}

type heldRow struct {
	label string
	cells [][]byte
	line  int
}

func (w *withoutTotals) row(cells [][]byte, line int) error {
	// The label stands in the first column that holds text.
	var label []byte
	for i := 0; i < len(cells) && len(label) == 0; i++ {
		if !startsWithDigit(cells[i]) {
			label = cells[i]
		}
	}
	if len(label) > 0 && isFooter(label) && !w.labels.seen[string(label)] && len(w.held) < 20 && w.in.file.Count > 0 {
		h := heldRow{label: string(label), line: line}
		for _, cell := range cells {
			h.cells = append(h.cells, slices.Clone(cell))
		}
		w.held = append(w.held, h)
		return nil
	}
	for _, h := range w.held {
		if w.isSubtotal(h) {
			w.in.skip(h.line, "a subtotal")
			continue
		}
		w.labels.add(h.label)
		if err := w.use(h.cells, h.line); err != nil {
			return err
		}
	}
	w.held = w.held[:0]
	return w.use(cells, line)
}

// isSubtotal reports whether a row within the table sums the rows since the last that did.
func (w *withoutTotals) isSubtotal(h heldRow) bool {
	above := &w.reader.above
	sum := above.sum - w.subtotalled.sum
	d, cutOff, err := w.reader.measure(h.cells)
	enoughRows := above.count-w.subtotalled.count > 1 || hasWord(h.label, "subtotal")
	if !hasWord(h.label, "subtotal", "total", "sum") || !enoughRows || err != nil || cutOff ||
		math.Abs(float64(d)-sum) > sum/100 {
		return false
	}
	w.subtotalled = tally{count: above.count, sum: above.sum}
	return true
}

// finish settles the rows that are still held. Each is a task unless its value bears out its label.
func (w *withoutTotals) finish() error {
	for _, h := range w.held {
		if w.reader.isTotal(h) || w.isSubtotal(h) {
			w.in.skip(h.line, "a total below the table")
			continue
		}
		if err := w.use(h.cells, h.line); err != nil {
			return w.in.errorf(h.line, "%w", err)
		}
		w.in.note(
			fmt.Sprintf(
				"The row %s on line %d was not taken for a total, since its value does not follow from the rows above.",
				quote(strings.TrimSpace(h.label)),
				h.line,
			),
		)
	}
	return nil
}

func (r *recordReader) isTotal(h heldRow) bool {
	label, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(h.label)), ":")
	cell := string(cellAt(h.cells, r.value))
	t := &r.above
	if cell == strings.TrimSpace(h.label) {
		return true // the label stands where the duration would
	}
	if n, err := strconv.Atoi(strings.NewReplacer(",", "", " ", "").Replace(cell)); label == "count" && err == nil {
		return n == t.count
	}
	d, cutOff, err := r.measure(h.cells)
	if err != nil || cutOff {
		return errors.Is(err, errMissing) && !errors.Is(err, errNoEnd)
	}
	// A sum or an average is rounded, or was made before its parts were.
	near := func(want float64) bool { return math.Abs(float64(d)-want) <= want/100 }
	switch label {
	case "count":
		return r.cell.unit != 0 && d == time.Duration(t.count)*r.cell.unit
	case "min":
		return d == t.least
	case "max":
		return d == t.most
	case "average", "avg", "mean":
		return near(t.sum / float64(t.count))
	case "median":
		slices.Sort(t.first)
		return len(t.first) == t.count && near((float64(t.first[(t.count-1)/2])+float64(t.first[t.count/2]))/2)
	}
	return near(t.sum)
}

// isTotalRecord recognises a record with a field such as "name": "total", whose value is the sum of those above it.
func (r *recordReader) isTotalRecord(record *node, cells [][]byte) bool {
	return r.above.count > 1 && slices.ContainsFunc(record.children, func(field node) bool {
		isSum := len(field.text) <= len("total") &&
			(strings.EqualFold(field.text, "total") || strings.EqualFold(field.text, "sum"))
		return isSum && r.isTotal(heldRow{label: field.text, cells: cells})
	})
}

// tally sums up the durations so far.
type tally struct {
	count       int
	sum         float64
	least, most time.Duration
	first       []time.Duration // among more than these, one median taken for a task does no harm
}

func (t *tally) add(d time.Duration) {
	if t.count < 10_000 {
		t.first = append(t.first, d)
		if t.count == 0 {
			t.least = d
		}
	}
	t.count++
	t.sum += float64(d)
	t.least = min(t.least, d)
	t.most = max(t.most, d)
}
