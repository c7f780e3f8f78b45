package durations

import (
	"fmt"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

const commonLogLayout = "02/Jan/2006:15:04:05 -0700"

// otherLayouts are tried on both ends of a pair. Where day-first and month-first both fit, they must
// give the same duration.
var otherLayouts = func() []string {
	layouts := []string{
		time.RFC1123Z,
		"Mon, 02 Jan 2006 15:04:05 GMT",
		time.ANSIC,
		commonLogLayout,
		"2006-01-02T15:04",
		"20060102T150405Z",
		"15:04:05",
	}
	for _, date := range []string{"2006-1-2", "2006/1/2", "1/2/2006", "2/1/2006", "1/2/06", "2/1/06", "2.1.2006", "2-1-2006", "1-2-2006", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006"} {
		for _, clock := range []string{" 15:04:05", " 3:04:05 PM", ", 15:04:05", ", 3:04:05 PM", " @ 15:04:05", " 15:04", " 3:04 PM"} {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}()

// pairReader turns a start and an end into a duration.
type pairReader struct {
	in      *input
	numbers cellReader // for times that are numbers, such as milliseconds since 1970
	layouts []string   // those that fitted the last pair
	local   bool
}

var errNoEnd = fmt.Errorf("no end time: %w", errMissing)

func (p *pairReader) between(start, end []byte) (time.Duration, error) {
	from, ok := textfile.ParseTime(start, time.UTC)
	to, okToo := textfile.ParseTime(end, time.UTC)
	var d time.Duration
	switch {
	case ok && okToo && from.Zoned != to.Zoned:
		return 0, invalidf(
			"only one time has a zone",
			"only one of %s and %s has a time zone",
			quote(string(start)),
			quote(string(end)),
		)
	case ok && okToo:
		seconds := to.Unix() - from.Unix()
		d = time.Duration(seconds)*time.Second + time.Duration(to.Nanosecond()-from.Nanosecond())
		if max(seconds, -seconds) > 9e9 {
			return 0, invalidf("too long", "%s and %s are centuries apart", quote(string(start)), quote(string(end)))
		}
		if !from.Zoned {
			p.noteLocal()
		}
	default:
		var err error
		d, err = p.betweenOthers(start, end)
		if err != nil {
			return 0, err
		}
	}
	if d < 0 {
		return 0, invalidf(
			"negative",
			"the end %s is before the start %s, and a duration cannot be negative",
			quote(string(end)),
			quote(string(start)),
		)
	}
	return d, nil
}

func (p *pairReader) noteLocal() {
	if !p.local {
		p.local = true
		p.in.note("The times have no zone, so a task that spans a change to or from summer time is off by an hour.")
	}
}

func (p *pairReader) betweenOthers(start, end []byte) (time.Duration, error) {
	if isNumber(start) && isNumber(end) {
		from, _, err := p.numbers.duration(start)
		if err != nil {
			return 0, err
		}
		to, _, err := p.numbers.duration(end)
		return to - from, err
	}
	a := strings.Join(strings.Fields(string(start)), " ")
	b := strings.Join(strings.Fields(string(end)), " ")
	switch {
	case isMissing(a):
		return 0, errMissing
	case isMissing(b):
		return 0, errNoEnd
	}
	// A pair such as 13/02 rules out month-first for the rest of the file.
	layouts, found := fitting(p.layouts, a, b)
	if len(found) == 0 {
		layouts, found = fitting(otherLayouts, a, b)
	}
	switch {
	case len(found) == 0:
		return 0, invalidf(
			"not a time",
			"%s and %s are not two times in one known form, such as 2024-03-01T12:00:00Z",
			quote(a),
			quote(b),
		)
	case found[0] != found[len(found)-1]:
		return 0, fmt.Errorf(
			"%s to %s could have the day or the month first; export the times as 2024-03-01 12:00:00",
			quote(a),
			quote(b),
		)
	}
	p.layouts = layouts
	if !strings.ContainsAny(layouts[0], "ZG7") {
		p.noteLocal()
	}
	return found[0], nil
}

// fitting returns the layouts that fit both times, and the duration that each gives.
func fitting(layouts []string, start, end string) (fit []string, found []time.Duration) {
	for _, layout := range layouts {
		from, err := time.ParseInLocation(layout, start, time.UTC)
		if err != nil {
			continue
		}
		if to, err := time.ParseInLocation(layout, end, time.UTC); err == nil {
			fit = append(fit, layout)
			found = append(found, to.Sub(from))
		}
	}
	return fit, found
}

func isNumber(cell []byte) bool {
	if _, rest, ok := text.CutDecimal(cell); !ok || len(rest) == 0 {
		return ok
	}
	n := scanNumber(string(cell))
	return n.valid && n.rest == ""
}
