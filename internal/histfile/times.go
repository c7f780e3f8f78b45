package histfile

import (
	"bytes"
	"fmt"
	"slices"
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

// parseMoment also reads a date, as time since the Unix epoch. The zone is for a date that names none, and may be nil.
func parseMoment(word []byte, unit time.Duration, zone *time.Location) (d time.Duration, dated bool, err error) {
	if len(word) > 1 && word[0] == '-' { // a skewed clock can read less than zero
		d, err = parseSpan(word[1:], unit)
		return -d, false, err
	}
	dashed := len(word) >= 10 && word[4] == '-' && word[7] == '-'
	if !dashed && !bytes.ContainsRune(word, '/') {
		d, err = parseSpan(word, unit)
		return d, false, err
	}
	t, ok := textfile.ParseTime(word, time.UTC)
	switch {
	case !ok:
		return 0, false, notADate(word)
	case t.Year() < 1971 || t.Year() > 2200:
		return 0, false, fmt.Errorf("%s is not between 1971 and 2200; was the clock set?", quoted(word))
	case t.Zoned:
		return time.Duration(t.UnixNano()), true, nil
	case zone == nil:
		return 0, false, fmt.Errorf(
			"%s has no time zone; add Z for UTC or an offset such as +01:00, or give a mapping file a time_zone",
			quoted(word),
		)
	}
	moments := momentsShowing(t.Time, zone)
	if len(moments) != 1 {
		return 0, false, fmt.Errorf(
			"the clocks of %s changed then, and showed %s %s; give the log's offset, such as +01:00, as its time_zone, "+
				"with a mapping file for each side of the change",
			zone, quoted(word), text.Count(len(moments), "time"),
		)
	}
	return time.Duration(moments[0].UnixNano()), true, nil
}

// momentsShowing lists the moments at which a zone's clocks showed what wall shows in UTC. There are two in the hour
// that summer time repeats and none in the hour that it skips, where [time.Date] would pick one without saying.
func momentsShowing(wall time.Time, zone *time.Location) []time.Time {
	var moments []time.Time
	for _, side := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		_, offset := wall.Add(side).In(zone).Zone()
		moment := wall.Add(-time.Duration(offset) * time.Second)
		_, actual := moment.In(zone).Zone()
		if actual == offset && !slices.ContainsFunc(moments, moment.Equal) {
			moments = append(moments, moment)
		}
	}
	return moments
}

func notADate(word []byte) error {
	return fmt.Errorf("%s is not an RFC 3339 time; write it as 2026-03-01T12:00:00.250Z", quoted(word))
}

// Stamper is who gave a line its time. The zero Stamper is unknown.
type Stamper uint8

// The stampers.
const (
	// Client is the worker that sent the request, which may have been paused before it logged the answer.
	Client Stamper = iota + 1
	// Server is the coordinator or the target at which the event took effect.
	Server
)

// UnmarshalText reads "client" or "server".
func (s *Stamper) UnmarshalText(word []byte) error {
	switch string(word) {
	case "client":
		*s = Client
	case "server":
		*s = Server
	default:
		return Unknown("stamped_by", string(word), []string{"client", "server"})
	}
	return nil
}
