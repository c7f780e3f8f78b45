// Package rate reads and writes how often something happens, as in 5000/d and "1 a month".
package rate

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// Period is a length of time that events are counted over.
type Period struct {
	Name string
	Days float64
}

// Day is the period that rates are kept in.
var Day = Period{"day", 1}

var periods = []Period{Day, {"week", 7}, {"month", 30}, {"year", 365}}

// Parse reads 5000/d, 100/5m or 1/month, and returns the number a day.
func Parse(s string) (float64, error) {
	digits, per, _ := strings.Cut(s, "/")
	n, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	length := lengthOf(strings.TrimSpace(per))
	if err != nil || !(n > 0) || length <= 0 {
		return 0, fmt.Errorf(
			"%q is not a number above 0 and the time it is counted over, such as 5000/d, 2/s or 1/month",
			s,
		)
	}
	return n * (float64(24*time.Hour) / float64(length)), nil
}

// lengthOf returns 0 for what is not a length of time.
func lengthOf(name string) time.Duration {
	for _, p := range periods {
		if p.Name == name {
			return time.Duration(p.Days) * 24 * time.Hour
		}
	}
	length, isUnit := text.Unit(name)
	if !isUnit {
		length, _ = text.ParseDuration(name)
	}
	return length
}

// For returns the period that suits a number a day: the shortest that makes it whole, or else at least 1.
func For(perDay float64) Period {
	for _, p := range periods {
		n := perDay * p.Days
		if math.Abs(n-math.Round(n)) < n*1e-9 {
			return p
		}
	}
	for _, p := range periods {
		if perDay*p.Days >= 1 {
			return p
		}
	}
	return periods[len(periods)-1]
}

// Number writes how many times something happens in the period, to three digits or to a whole number.
func (p Period) Number(perDay float64) string {
	n := perDay * p.Days
	if n >= 100 && n < 1e18 {
		return text.Number(int64(math.Round(n)))
	}
	return strconv.FormatFloat(n, 'g', 3, 64)
}

// Write adds the period to Number: "4.29 a month".
func (p Period) Write(perDay float64) string { return p.Number(perDay) + " a " + p.Name }
