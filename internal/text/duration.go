package text

import (
	"time"

	"github.com/fencesim/fencesim/internal/timetext"
)

// ParseDuration reads 20s, 20 s, 1.5s, 5m 39s, 2d, 0:05:39 or PT5M39S. Only 0 needs no unit.
func ParseDuration(s string) (time.Duration, error) { return timetext.ParseDuration(s) }

// Duration writes d exactly and briefly: 30s, 90s, 1.5s, 200ms, 5m, 1h30m.
func Duration(d time.Duration) string { return timetext.Duration(d) }

// Unit returns the length of a unit of time, given its symbol or its English name.
func Unit(name string) (time.Duration, bool) { return timetext.Unit(name) }

// CutDecimal reads a number such as 15, 1.5, .5 or 1.5e-3 from the start of s, and returns the rest.
func CutDecimal[S ~string | ~[]byte](s S) (n timetext.Decimal, rest S, ok bool) {
	return timetext.CutDecimal(s)
}
