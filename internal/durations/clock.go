package durations

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// NoTimes, as Options.TimeColumn, ignores a file's times.
const NoTimes = "none"

var noTime time.Time

// clock follows the times of a file's records.
type clock struct {
	now     time.Time // of the current record; zero if it has none
	covered coverage
	layouts []string // those of otherLayouts that the file's times fit, if they are not ISO 8601
}

// at says when the next record was written.
func (in *input) at(t time.Time) {
	if !in.wantsTimes() {
		return
	}
	in.clock.now = t
	if !t.IsZero() {
		in.clock.covered.add(t.UnixMicro())
	}
}

func (in *input) wantsTimes() bool { return in.Timeline && in.TimeColumn != NoTimes }

// read returns the time in a cell, or the zero time. One without a zone is taken to be in UTC.
func (c *clock) read(cell []byte) time.Time {
	iso, ok := textfile.ParseTime(cell, time.UTC)
	if ok {
		return iso.Time
	}
	for _, layout := range c.layouts {
		t, err := time.Parse(layout, string(cell))
		if err == nil {
			return t
		}
	}
	return sinceEpoch(cell)
}

// sinceEpoch reads a number of seconds, or of milli-, micro- or nanoseconds, since 1970. From 2001 to 2096 its size
// shows which. It returns the zero time for anything else.
func sinceEpoch(cell []byte) time.Time {
	n, rest, ok := text.CutDecimal(cell)
	if !ok || len(rest) > 0 {
		return noTime
	}
	for _, unit := range [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond} {
		since, fits := n.Times(unit)
		if fits && since >= 1e9*time.Second && since < 4e9*time.Second {
			return time.Unix(0, int64(since))
		}
	}
	return noTime
}

// layoutsOf returns the layouts that fit all the times, or none if two of them disagree on the day.
func layoutsOf(times []string) []string {
	fit := slices.DeleteFunc(slices.Clone(otherLayouts), func(layout string) bool { return layout == time.TimeOnly })
	for _, t := range times {
		fit, _ = fitting(fit, t, t)
	}
	for _, layout := range fit {
		for _, t := range times {
			// fitting has shown that both parse.
			one, _ := time.Parse(fit[0], t)
			other, _ := time.Parse(layout, t)
			if !one.Equal(other) {
				return nil
			}
		}
	}
	return fit
}

var momentWords = []string{"time", "timestamp", "stamp", "ts", "at", "date", "datetime", "epoch", "unix", "created"}

// namesMoment recognises the name of a point in time, such as started_at.
func namesMoment(name string) bool {
	return !namesDuration(name) && hasWord(name, slices.Concat(momentWords, startWords, endWords)...)
}

// timeColumn returns the column that says when each task ran, or -1. It is the start of a pair, or else the first
// column of times. Numbers count as times only under a name that says so.
func (in *input) timeColumn(c *columns, chosen []int) (int, error) {
	if !in.wantsTimes() {
		return -1, nil
	}
	candidates := c.where(func(i int, _ string) bool { return !slices.Contains(chosen, i) })
	if len(chosen) == 2 {
		candidates = chosen[:1]
	}
	if in.TimeColumn != "" {
		named, err := c.find("--time-column", in.TimeColumn)
		if err != nil {
			return -1, errors.New(err.Error()) // a JSON reader must not wait for the field to turn up
		}
		candidates = []int{named}
	}
	for _, i := range candidates {
		trial := clock{layouts: layoutsOf(c.values[i])}
		numbersCount := len(candidates) == 1 && (in.TimeColumn != "" || len(chosen) == 2) || namesMoment(c.names[i])
		isTime := func(v string) bool { return (numbersCount || !isNumber([]byte(v))) && !trial.read([]byte(v)).IsZero() }
		if c.mostly(i, isTime) {
			in.clock.layouts = trial.layouts
			in.file.Times = c.noun + " " + quote(c.names[i])
			return i, nil
		}
	}
	if in.TimeColumn != "" {
		return -1, fmt.Errorf("--time-column %s does not hold dates with times in a form that has one reading, "+
			"such as 2024-03-01T12:00:00Z", quote(in.TimeColumn))
	}
	return -1, nil
}

// periodLayouts name the groups of --by hour and --by day.
var periodLayouts = map[string]string{"hour": "2006-01-02 15:00", "day": time.DateOnly}

// byPeriod reports whether --by can mean the time of a record. A column or label of that name comes first.
func (in *input) byPeriod() bool { return periodLayouts[in.By] != "" }
