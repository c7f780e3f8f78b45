package durations

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/fencesim/fencesim/internal/text"
)

// ParseMatch reads the value of --match.
func ParseMatch(pattern string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(pattern)
	if err == nil && re.NumSubexp() == 0 {
		err = errors.New(`put the duration in a group, as in 'took (\S+)'`)
	}
	return re, err
}

func hasMatch(in *input) bool { return in.Match != nil }

// readMatches takes a duration from each line that --match fits. Its other named groups are fields, as pairs are.
func readMatches(in *input) error {
	if in.column != "" {
		return errors.New(`--match gives the duration, so --select can only filter, as in --select '{queue="mail"}'`)
	}
	records := newFieldRecords(in, dialect{column: matchField})
	records.column(matchField) // the first records may all be timeouts, which lack it
	matched := false
	err := in.eachLogLine(func(line string, number int) error {
		groups := in.Match.FindStringSubmatchIndex(line)
		switch {
		case groups != nil:
			matched = true
			record, err := in.matchRecord(line, number, groups)
			if err != nil {
				return err
			}
			return records.add("", record)
		case reportsTimeout(line) && in.heedsMarks():
			return records.add("", in.logRecord(line, number))
		}
		in.skipUnmatched(line, number)
		return nil
	})
	switch {
	case err != nil:
		return err
	case !matched:
		return fmt.Errorf("--match %s fits no line", quote(in.Match.String()))
	}
	err = records.finish()
	in.file.Selected = "the first group of " + in.Match.String()
	return err
}

func (in *input) matchRecord(line string, number int, groups []int) (*node, error) {
	group := func(i int) string { return line[max(groups[2*i], 0):max(groups[2*i+1], 0)] }
	record := in.logRecord(line, number)
	record.children = append(record.children, node{key: matchField, text: group(1)})
	for i, name := range in.Match.SubexpNames() {
		if i > 1 && name != "" {
			record.children = slices.DeleteFunc(record.children, func(field node) bool { return field.key == name })
			record.children = append(record.children, node{key: name, text: group(i)})
		}
	}
	return record, in.checkWholeValue(group(1), line[max(groups[3], 0):])
}

// valueRest is what may be left of a value: a fraction, and a word that is not the key of a pair.
var valueRest = regexp.MustCompile(`^(\.\d+)?(?: ?(\pL+)(?:$|[^\pL=_]))?`)

// checkWholeValue refuses a group that leaves out a number's fraction, or a unit other than that of --unit.
func (in *input) checkWholeValue(value, after string) error {
	if !isNumber([]byte(value)) {
		return nil
	}
	rest := valueRest.FindStringSubmatch(after)
	unit, isUnit := text.Unit(rest[2])
	switch {
	case isUnit && in.Unit != 0 && unit != in.Unit:
		return fmt.Errorf(`--unit %s contradicts the %s that follows %s; put the unit in the group of --match, `+
			`as in 'took ([\d.]+ ?\w+)', and drop --unit`, unitName(in.Unit), quote(rest[2]), quote(value))
	case rest[1] != "":
		return fmt.Errorf(`--match takes only %s of %s; put the whole number in its group, as in 'took ([\d.]+)'`,
			quote(value), quote(value+rest[1]))
	}
	return nil
}

func (in *input) skipUnmatched(line string, number int) {
	in.skip(number, "a line that does not match")
	in.at(stampClock.read([]byte(stampOf(line))))
	if saysTimeout([]byte(line)) {
		in.note(mentionNote)
	}
}
