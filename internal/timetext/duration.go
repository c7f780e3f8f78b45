// Package timetext reads and writes durations exactly. It imports only the standard library, so that the
// scheduler can use it; other packages reach it through package text.
package timetext

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const day = 24 * time.Hour

var (
	errSyntax    = errors.New("is not a duration; write it as 30s, 1.5s, 200ms, 5m 39s, 0:05:39 or PT5M39S")
	errTooLong   = errors.New("is too long; a duration can be at most 292 years")
	errNegative  = errors.New("is negative; a duration is 0 or more")
	errNoUnit    = errors.New("has no unit; add one of ns, us, ms, s, m, h or d, as in 30s")
	errTwoParts  = errors.New("could be minutes and seconds or hours and minutes; write all three parts, as in 0:05:39")
	errCalendar  = errors.New("counts months or years, which have no fixed length; use days, or PT5M for minutes")
	errComma     = errors.New("has a comma; write a decimal point and no thousands separator, as in 1.5s or 1500ms")
	errUnitOrder = errors.New("repeats a unit or has a larger unit after a smaller one; write it as in 1h 5m 39s")
)

// ParseDuration reads 20s, 20 s, 1.5s, 5m 39s, 2d, 0:05:39 or PT5M39S. Only 0 needs no unit.
// The result is exact, rounded to the nearest nanosecond.
func ParseDuration(s string) (time.Duration, error) {
	d, err := parseDuration(strings.TrimSpace(s))
	if err != nil {
		return 0, fmt.Errorf("%.60q %w", strings.TrimSpace(s), err)
	}
	return d, nil
}

func parseDuration(s string) (time.Duration, error) {
	s = strings.TrimPrefix(s, "+")
	switch {
	case s == "":
		return 0, errSyntax
	case s[0] == '-' || strings.HasPrefix(s, "−"):
		if strings.ContainsAny(s, "0123456789") {
			return 0, errNegative
		}
		return 0, errSyntax
	case s[0] == 'P' || s[0] == 'p':
		return parseISO(strings.ToUpper(s[1:]))
	case strings.IndexByte(s, ':') >= 0:
		return parseClock(s)
	}
	return parseUnits(s)
}

// Unit returns the length of a unit of time, given its symbol or its English name.
func Unit(name string) (time.Duration, bool) {
	switch strings.ToLower(name) {
	case "ns", "nsec", "nanos", "nanosecond", "nanoseconds":
		return time.Nanosecond, true
	case "us", "µs", "μs", "usec", "usecs", "micros", "microsecond", "microseconds":
		return time.Microsecond, true
	case "ms", "msec", "msecs", "millis", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return day, true
	}
	return 0, false
}

func parseUnits(s string) (time.Duration, error) {
	total := time.Duration(0)
	previous := time.Duration(math.MaxInt64)
	for s != "" {
		n, rest, ok := CutDecimal(s)
		if !ok {
			return 0, errSyntax
		}
		if strings.HasPrefix(rest, ",") {
			return 0, errComma
		}
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		if rest == "" {
			if n.digits == 0 && previous == math.MaxInt64 {
				return 0, nil
			}
			return 0, errNoUnit
		}
		s = strings.TrimLeftFunc(rest, unicode.IsLetter)
		unit, ok := Unit(rest[:len(rest)-len(s)])
		if !ok {
			return 0, errSyntax
		}
		if unit >= previous {
			return 0, errUnitOrder
		}
		total, ok = n.addTo(total, unit)
		if !ok {
			return 0, errTooLong
		}
		previous = unit
		s = strings.TrimLeftFunc(strings.TrimPrefix(s, ","), unicode.IsSpace)
	}
	return total, nil
}

// parseClock reads H:MM:SS, after days as Python ("1 day, "), Slurm ("1-") or .NET ("1.") writes them.
func parseClock(s string) (time.Duration, error) {
	var total time.Duration
	if i := strings.LastIndexAny(s[:strings.IndexByte(s, ':')], " -."); i >= 0 {
		days := s[:i]
		if s[i] != ' ' {
			days += "d"
		}
		var err error
		total, err = parseUnits(days)
		if err != nil || total%day != 0 || days == "" {
			return 0, errSyntax
		}
		s = s[i+1:]
	}
	colons := strings.Count(s, ":")
	units := []time.Duration{time.Hour, time.Minute, time.Second}
	if colons > 2 {
		return 0, errSyntax
	}
	for i, unit := range units[2-colons:] {
		var part string
		part, s, _ = strings.Cut(s, ":")
		n, rest, ok := CutDecimal(part)
		if !ok || rest != "" || unit != time.Second && strings.Contains(part, ".") {
			return 0, errSyntax
		}
		if d, fits := n.Times(unit); i > 0 && (!fits || d >= 60*unit) {
			return 0, errSyntax
		}
		// Only seconds carry a fraction, so 05:39.2 is clear where 05:39 is not.
		if colons == 1 && unit == time.Second && !strings.Contains(part, ".") {
			return 0, errTwoParts
		}
		total, ok = n.addTo(total, unit)
		if !ok {
			return 0, errTooLong
		}
	}
	return total, nil
}

// parseISO reads what follows the P of an ISO 8601 duration.
func parseISO(s string) (time.Duration, error) {
	if s == "" || strings.HasSuffix(s, "T") {
		return 0, errSyntax
	}
	s = strings.ReplaceAll(s, ",", ".")
	total := time.Duration(0)
	previous := time.Duration(math.MaxInt64)
	inTime := false
	for s != "" {
		if s[0] == 'T' && !inTime {
			s = s[1:]
			inTime = true
		}
		n, rest, ok := CutDecimal(s)
		if !ok || rest == "" {
			return 0, errSyntax
		}
		var unit time.Duration
		switch c := rest[0]; {
		case inTime && (c == 'H' || c == 'M' || c == 'S'), !inTime && c == 'D':
			unit, _ = Unit(rest[:1])
		case !inTime && c == 'W':
			unit = 7 * day
		case !inTime && (c == 'Y' || c == 'M'):
			if n.digits != 0 {
				return 0, errCalendar
			}
			s = rest[1:]
			continue
		default:
			return 0, errSyntax
		}
		if unit >= previous {
			return 0, errUnitOrder
		}
		total, ok = n.addTo(total, unit)
		if !ok {
			return 0, errTooLong
		}
		previous = unit
		s = rest[1:]
	}
	return total, nil
}

// Duration writes d exactly and briefly: 30s, 90s, 1.5s, 200ms, 5m, 1h30m.
func Duration(d time.Duration) string {
	if d < 0 {
		return "-" + magnitude(-uint64(d))
	}
	return magnitude(uint64(d))
}

func magnitude(ns uint64) string {
	const second, minute, hour = uint64(time.Second), uint64(time.Minute), uint64(time.Hour)
	switch {
	case ns == 0:
		return "0s"
	case ns < 1e3:
		return decimal(ns, 1) + "ns"
	case ns < 1e6:
		return decimal(ns, 1e3) + "us"
	case ns < second:
		return decimal(ns, 1e6) + "ms"
	case ns < 2*minute && ns != minute:
		return decimal(ns, second) + "s"
	}
	var s string
	if ns >= hour {
		s = decimal(ns/hour, 1) + "h"
	}
	if m := ns % hour / minute; m > 0 {
		s += decimal(m, 1) + "m"
	}
	if rest := ns % minute; rest > 0 {
		s += decimal(rest, second) + "s"
	}
	return s
}

// decimal writes n/unit, for a unit that is a power of ten.
func decimal(n, unit uint64) string {
	s := strconv.FormatUint(n/unit, 10)
	if n%unit != 0 {
		s += "." + strings.TrimRight(strconv.FormatUint(unit+n%unit, 10)[1:], "0")
	}
	return s
}
