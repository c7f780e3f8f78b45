package durations

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
)

// accountForHiddenRows looks into a row that spans lines. Two stray quotes are valid CSV, and make one cell of all the
// rows between them. Those cannot be told from a cell's own text, so they count as tasks of unknown length.
func (in *input) accountForHiddenRows(s *rowScanner, width int) error {
	hidden := 0
	for column, cell := range s.cells {
		hidden += hiddenRows(cell, s.delimiter, column, width)
	}
	if hidden == 0 {
		return nil
	}
	const mostNotes = 5
	if len(in.file.Notes) < mostNotes {
		in.note(fmt.Sprintf("The cell that a quote opens on line %d runs to line %d, and seems to hide %s. "+
			"If the quote is a stray one, remove it or double it.", s.line, s.Number, text.Count(hidden, "row")))
	}
	in.at(noTime)
	return in.addUnreadable(nil, int64(hidden))
}

// hiddenRows counts the rows that were lost if the cell's quotes are stray ones.
func hiddenRows(cell []byte, delimiter byte, column, width int) int {
	if bytes.IndexByte(cell, delimiter) < 0 {
		return 0
	}
	lines := strings.Split(string(cell), "\n")
	last := len(lines) - 1
	if last == 0 {
		return 0
	}
	isRow := func(line string, want int) bool {
		cells := strings.Split(line, string(delimiter))
		return want > 1 && len(cells) == want &&
			slices.ContainsFunc(cells, func(c string) bool { return looksMeasured(strings.TrimSpace(c)) })
	}
	hidden := 0
	for _, line := range lines[1:last] {
		if isRow(line, width) {
			hidden++
		}
	}
	// The rest of the first row and the start of the last make up one more.
	if isRow(lines[0], width-column) || isRow(lines[last], column+1) {
		hidden++
	}
	return hidden
}
