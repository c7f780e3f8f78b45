package histfile

import (
	"bytes"
	"fmt"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
	"github.com/fencesim/fencesim/sim/fence"
)

// parseSpan reads a number of units, a duration such as 250ms, or "never".
func parseSpan(word []byte, unit time.Duration) (time.Duration, error) {
	n, rest, ok := text.CutDecimal(word)
	switch {
	case string(word) == "never":
		return fence.Forever, nil
	case !ok || len(rest) > 0:
		return text.ParseDuration(string(word))
	}
	d, fits := n.Times(unit)
	if !fits {
		return 0, fmt.Errorf(
			"%s times %s is more than 292 years; if the number counts a smaller unit, give --unit, or a header with \"time_unit\"",
			quoted(word),
			text.Duration(unit),
		)
	}
	return d, nil
}

// parseMoment also reads a date, as time since the Unix epoch.
func parseMoment(word []byte, unit time.Duration) (d time.Duration, dated bool, err error) {
	if len(word) > 1 && word[0] == '-' { // a skewed clock can read less than zero
		d, err = parseSpan(word[1:], unit)
		return -d, false, err
	}
	if len(word) < 10 || word[4] != '-' || word[7] != '-' {
		if bytes.ContainsRune(word, '/') {
			return 0, false, notADate(word)
		}
		d, err = parseSpan(word, unit)
		return d, false, err
	}
	t, ok := textfile.ParseTime(word, time.UTC)
	switch {
	case !ok:
		return 0, false, notADate(word)
	case !t.Zoned:
		return 0, false, fmt.Errorf("%s has no time zone; add Z for UTC, or an offset such as +01:00", quoted(word))
	case t.Year() < 1971 || t.Year() > 2200:
		return 0, false, fmt.Errorf("%s is not between 1971 and 2200; was the clock set?", quoted(word))
	}
	return time.Duration(t.UnixNano()), true, nil
}

func notADate(word []byte) error {
	return fmt.Errorf("%s is not an RFC 3339 time; write it as 2026-03-01T12:00:00.250Z", quoted(word))
}
