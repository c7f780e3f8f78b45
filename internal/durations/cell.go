package durations

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// cellReader turns the cells of one column into durations.
type cellReader struct {
	notation
	unit   time.Duration // of bare numbers, or 0
	column string        // for messages
}

// duration also reports whether the cell marks a task that was cut off, as ">30s" does.
func (c *cellReader) duration(cell []byte) (d time.Duration, cutOff bool, err error) {
	// Nearly every cell of a large file ends here, with no allocation.
	if n, rest, ok := text.CutDecimal(cell); ok && (c.mark == '.' || bytes.IndexByte(cell, '.') < 0) {
		var unit time.Duration
		switch string(rest) {
		case "":
			unit = c.unit
		case "ms":
			unit = time.Millisecond
		case "s":
			unit = time.Second
		}
		if d, fits := n.Times(unit); fits && unit != 0 {
			return d, false, nil
		}
	}
	s := strings.TrimSpace(string(cell))
	if isMissing(s) {
		return 0, false, errMissing
	}
	bare := strings.TrimSpace(strings.TrimSuffix(strings.TrimLeft(s, ">=≥"), "+"))
	d, err = c.parse(bare)
	return d, bare != s && s[0] != '=', err
}

func (c *cellReader) parse(s string) (time.Duration, error) {
	switch {
	case isNonFinite(s):
		return 0, invalidf("NaN or infinity", "%s is %s, which is not a duration", c.column, quote(s))
	case strings.HasPrefix(s, "-") && strings.Trim(s, "-0.,") == "" && strings.Contains(s, "0"):
		return 0, nil
	case (strings.HasPrefix(s, "-") || strings.HasPrefix(s, "−")) && strings.ContainsAny(s, "123456789"):
		return 0, invalidf("negative", "%s is %s, and a duration cannot be negative", c.column, quote(s))
	}
	plain := decimalPoints(s)
	if !strings.Contains(s, ":") {
		var err error
		plain, err = c.plain(strings.TrimPrefix(s, "+"))
		if err != nil {
			return 0, err
		}
	}
	n, rest, ok := text.CutDecimal(plain)
	if !ok || rest != "" {
		d, err := text.ParseDuration(plain)
		if err != nil {
			return 0, invalidf("not a duration", "%s: %s %v", c.column, quote(s), errors.Unwrap(err))
		}
		return d, nil
	}
	if c.unit == 0 && strings.ContainsAny(plain, "123456789") {
		return 0, fmt.Errorf("%s holds bare numbers such as %s, and nothing in the file gives their unit; "+
			"add --unit s, or ms, us, ns, m or h", c.column, text.Shorten(s, 40))
	}
	d, fits := n.Times(c.unit)
	if !fits {
		return 0, invalidf(
			"too long",
			"%s is %s, which is more than 292 years; check the column and the unit",
			c.column,
			quote(s),
		)
	}
	return d, nil
}

func isMissing(s string) bool {
	if len(s) > 9 {
		return false
	}
	switch strings.ToLower(s) {
	case "", "-", "--", "—", "null", "nil", "none", "n/a", "na", "#n/a", "<na>", "nat", `\n`, "unknown", "undefined":
		return true
	}
	return false
}

func isNonFinite(s string) bool {
	switch strings.ToLower(strings.TrimLeft(s, "+-")) {
	case "nan", "inf", "infinity", "∞":
		return true
	}
	return false
}

// looksMeasured reports whether a cell is a number, a duration or a time, even a bad one, and so
// cannot be a column's name.
func looksMeasured(cell string) bool {
	s := strings.TrimLeft(cell, "+-−>=≥ ")
	if s == "" {
		return false
	}
	if n := scanNumber(s); isNonFinite(s) || n.digits != "" && n.rest == "" {
		return true
	}
	if _, rest, ok := text.CutDecimal(s); ok && rest == "" {
		return true
	}
	_, isTime := textfile.ParseTime([]byte(s), time.UTC)
	return isTime || hasUnit(s) || isDigit(s[0]) && strings.Contains(s, ":") || isWordyTime(s)
}

var clockTime = regexp.MustCompile(`\d \S* ?\d\d?:\d\d`)

// isWordyTime recognises a time that starts with the name of a month or a day.
func isWordyTime(s string) bool {
	if len(s) > 50 || !clockTime.MatchString(s) {
		return false
	}
	fit, _ := fitting(otherLayouts, s, s)
	return len(fit) > 0
}

// hasUnit reports whether a cell is a duration that needs no unit from elsewhere.
func hasUnit(cell string) bool {
	s := strings.TrimSuffix(strings.TrimLeft(cell, ">=≥ "), "+")
	if n := scanNumber(s); n.digits != "" && !strings.Contains(s, ":") {
		s = "1" + n.rest
	}
	_, err := text.ParseDuration(decimalPoints(s))
	return err == nil
}

// saysTimeout reports whether a status or an error message says that a timeout ended the task.
func saysTimeout(status []byte) bool {
	for i := 0; i+len("timeout") <= len(status); i++ {
		if c := status[i] | 0x20; c != 't' && c != 'd' {
			continue
		}
		for _, phrase := range [...]string{"timeout", "timedout", "deadlineexceeded", "timelimitexceeded"} {
			if startsWithWords(status[i:], phrase) {
				return true
			}
		}
	}
	return false
}

// startsWithWords compares letters only, so that TIMED_OUT and "timed out" both match "timedout".
func startsWithWords(s []byte, letters string) bool {
	for _, c := range s {
		if c|0x20 == letters[0] {
			letters = letters[1:]
			if letters == "" {
				return true
			}
		} else if c != ' ' && c != '_' && c != '-' {
			break
		}
	}
	return false
}

// resolveUnit settles the unit of bare numbers from what the file states and from --unit.
func (in *input) resolveUnit(stated time.Duration, statedBy string) (time.Duration, error) {
	switch {
	case stated != 0 && in.Unit != 0 && stated != in.Unit:
		return 0, fmt.Errorf(
			"--unit %s contradicts %s, which says %s; drop --unit",
			unitName(in.Unit),
			statedBy,
			unitName(stated),
		)
	case stated != 0:
		in.file.Unit = unitName(stated) + ", from " + statedBy
		return stated, nil
	case in.Unit != 0:
		in.file.Unit = unitName(in.Unit) + ", as given"
	default:
		in.file.Unit = "written in each value"
	}
	return in.Unit, nil
}

func unitName(unit time.Duration) string {
	if unit == 24*time.Hour {
		return "d"
	}
	return strings.TrimPrefix(text.Duration(unit), "1")
}
