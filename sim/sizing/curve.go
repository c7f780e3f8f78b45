package sizing

import (
	"slices"
	"time"
)

// roundLengths lists round durations from lo to hi, about eight to a factor of ten.
func roundLengths(lo, hi time.Duration) []time.Duration {
	var all []time.Duration
	add := func(unit time.Duration, multiples ...time.Duration) {
		for _, m := range multiples {
			if d := m * unit; d >= lo && d <= hi {
				all = append(all, d)
			}
		}
	}
	for unit := time.Nanosecond; unit < time.Second; unit *= 10 {
		add(unit, 10, 15, 20, 25, 30, 40, 50, 75)
	}
	add(time.Second, 10, 15, 20, 25, 30, 45, 60, 90)
	add(time.Minute, 2, 3, 4, 5, 7, 10, 15, 20, 30, 45, 60, 90)
	add(time.Hour, 2, 3, 4, 6, 8, 12, 18, 24, 36)
	add(24*time.Hour, 2, 3, 5, 7, 14, 30, 90, 365)
	return all
}

// curve spans the lease in question and the lease that the durations call for.
func (m *model) curve(r *Result) []Point {
	target := r.LongestHold.Low
	lengths := []time.Duration{m.q.TTL}
	if r.Recommended != nil {
		target = r.Recommended.TTL
		lengths = append(lengths, target)
	} else if r.Safest != nil {
		target = r.Safest.TTL
		lengths = append(lengths, target)
	}
	target = min(max(target, m.q.TTL/100), maxLease)
	lengths = append(lengths, roundLengths(max(min(m.q.TTL, target)/3, m.q.RenewEvery+1), max(m.q.TTL, target)*2)...)
	lengths = slices.DeleteFunc(lengths, func(ttl time.Duration) bool {
		return m.q.System != "" && (ttl%time.Second != 0 || ttl > m.q.longestLease())
	})
	slices.Sort(lengths)
	var points []Point
	for _, ttl := range slices.Compact(lengths) {
		points = append(points, m.point(ttl))
	}
	return points
}

// profile takes the distribution at evenly spaced shares, and more closely in its tail.
func profile(d Durations, s *sample) []Share {
	var shares []float64
	for percent := 100.0; percent > 10; percent -= 2 {
		shares = append(shares, percent/100)
	}
	for share := 0.1; share > 1e-7; share *= 0.8 {
		shares = append(shares, share)
	}
	var at []time.Duration
	for _, share := range shares {
		if s == nil {
			at = append(at, d.Dist.At(uint64((1-share)*0x1p63)*2))
		} else {
			weight := min(share*s.slow.total, s.slow.total-1)
			at = append(at, s.fast.exceededBy(weight), s.slow.exceededBy(weight))
		}
	}
	if s != nil {
		at = append(at, s.fast.exceededBy(0), s.slow.exceededBy(0))
	}
	slices.Sort(at)
	var points []Share
	for _, t := range slices.Compact(at) {
		switch {
		case t == Unbounded:
		case s == nil:
			points = append(points, Share{t, Interval[float64]{tidy(d.Dist.Survival(t)), tidy(d.Dist.Survival(t))}})
		default:
			points = append(
				points,
				Share{t, Interval[float64]{tidy(s.fast.over(float64(t))), tidy(s.slow.over(float64(t)))}},
			)
		}
	}
	return points
}
