package durations

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/textfile"
)

// mostPairs is the number of fields that are read from one line.
const mostPairs = 500

// isLog looks for a pair that could be a duration, in a file that is not a list or a table with such text in it.
func isLog(in *input) bool {
	hasPairs := func(cells []string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return len(logFields(cell, 1)) > 0 })
	}
	l := in.layout()
	if in.promising(l.header) && !hasPairs(l.header) && (l.width > 1 && l.delimiter != spaces || l.plainRows()) ||
		isList(in) && l.plainRows() {
		return false
	}
	lines := 0
	for line := range bytes.Lines(in.head) {
		lines++
		if lines > headRows {
			break
		}
		if !isComment(line) && slices.ContainsFunc(logFields(plainLine(line), mostPairs), in.mayBeDuration) {
			return true
		}
	}
	return false
}

// plainRows reports whether most rows have the table's width, a measurement and no pair.
func (l *layout) plainRows() bool {
	plain := 0
	for _, r := range l.rows {
		measured := slices.ContainsFunc(r.cells, func(cell string) bool { return hasUnit(cell) || isNumber([]byte(cell)) })
		if len(r.cells) == l.width && measured && len(logFields(strings.Join(r.cells, " "), 1)) == 0 {
			plain++
		}
	}
	return 2*plain > len(l.rows)
}

func (in *input) mayBeDuration(field node) bool {
	start, _, _ := strings.Cut(in.column, ",")
	named := field.key == start || namesDuration(field.key) || unitOf(field.key) != 0 || hasWord(field.key, startWords...)
	return named && looksMeasured(field.text) ||
		field.text != "0" && !strings.Contains(field.text, ":") && hasUnit(field.text)
}

// readLog reads lines of key=value or key:value pairs as records, like those of JSON Lines.
func readLog(in *input) error {
	records := newFieldRecords(in, dialect{})
	err := in.eachLogLine(func(line string, number int) error {
		return records.add("", in.logRecord(line, number))
	})
	if err != nil {
		return err
	}
	return records.finish()
}

// suggestMatch adds a way out to the error of a log that was taken for a table, for want of pairs.
func (in *input) suggestMatch(err error) error {
	first, _, _ := strings.Cut(string(in.head[:min(len(in.head), 1000)]), "\n")
	isTable := slices.Contains([]string{"list", "csv", "table"}, in.file.Format)
	if !isTable || stampOf(first) == "" || len(strings.Fields(first)) < 4 {
		return err
	}
	return fmt.Errorf(`%w. If this is a log, show where its durations are, as in --match 'took (\S+)'`, err)
}

const mentionNote = "Lines with no duration speak of a timeout. If they are tasks, the slowest ones are missing here."

// stampClock reads what stampOf finds.
var stampClock = clock{layouts: []string{commonLogLayout}}

func (in *input) logRecord(line string, number int) *node {
	record := &node{kind: '{', line: number, children: logFields(line, mostPairs)}
	if in.wantsTimes() {
		stamp := stampOf(line)
		isOwnField := slices.ContainsFunc(
			record.children,
			func(field node) bool { return strings.HasPrefix(field.text, stamp) },
		)
		if stamp != "" && !isOwnField {
			record.children = slices.Insert(record.children, 0, node{key: stampField, text: stamp})
		}
	}
	return record
}

// plainSpaces undoes what copying from a web page does.
func plainSpaces(s string) string { return strings.ReplaceAll(s, "\u00a0", " ") }

func plainLine(line []byte) string {
	return strings.TrimSpace(plainSpaces(string(textfile.StripColour(line))))
}

func (in *input) eachLogLine(use func(line string, number int) error) error {
	lines := in.lines()
	for {
		raw, ok := lines.next()
		if !ok {
			return lines.Err
		}
		line := plainLine(raw)
		if line == "" {
			continue
		}
		err := use(line, lines.Number)
		if err != nil {
			return in.errorf(lines.Number, "%w", err)
		}
	}
}
