package text

import (
	"strconv"
	"time"
)

// About writes d to four significant digits, or to the second from two minutes on.
func About(d time.Duration) string { return Duration(d.Round(precision(d))) }

// AtLeast is like About but rounds up, for a duration that must not be understated.
func AtLeast(d time.Duration) string {
	step := precision(d)
	rounded := d.Truncate(step)
	if rounded < d && rounded+step > d {
		d = rounded + step
	}
	return Duration(d)
}

func precision(d time.Duration) time.Duration {
	if d.Abs() >= 2*time.Minute {
		return time.Second
	}
	step := time.Nanosecond
	for d.Abs()/step >= 10_000 {
		step *= 10
	}
	return step
}

// Percent writes a chance from 0 to 1 to three significant digits. Only 0 and 1 become 0% and 100%.
func Percent(chance float64) string {
	switch {
	case chance > 0 && chance < 1e-14:
		return "<1e-12%"
	case chance >= 0.9995 && chance < 1:
		return ">99.9%"
	}
	return strconv.FormatFloat(chance*100, 'g', 3, 64) + "%"
}
