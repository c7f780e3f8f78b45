package sizing

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"
)

// Percentile says that Percent of the tasks, from 0 to 100, take Duration or less, and the rest that long or longer.
type Percentile struct {
	Percent  float64
	Duration time.Duration
}

// betweenPercentiles brackets every distribution that has these percentiles. It counts no samples.
func betweenPercentiles(given []Percentile) (*sample, error) {
	// Whole weights keep the share above p99.9 at exactly 0.001.
	const partsPerPercent = 1e10
	sorted := slices.SortedFunc(
		slices.Values(given),
		func(a, b Percentile) int { return cmp.Compare(a.Percent, b.Percent) },
	)
	var fast, slow []atom
	var before Percentile
	for _, p := range append(sorted, Percentile{100, Unbounded}) {
		if !(p.Percent >= 0 && p.Percent <= 100) || p.Duration < before.Duration {
			return nil, errors.New("percentiles must be from 0 to 100, and a higher one cannot be shorter than a lower one")
		}
		weight := math.Round(p.Percent*partsPerPercent) - math.Round(before.Percent*partsPerPercent)
		fast = append(fast, atom{at: before.Duration, weight: weight})
		slow = append(slow, atom{at: p.Duration, weight: weight})
		before = p
	}
	return &sample{fast: newSteps(nil, fast), slow: newSteps(nil, slow)}, nil
}
