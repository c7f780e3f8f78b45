package sizing

import (
	"slices"
	"time"
)

// Hour holds the measurements that were made in one hour.
type Hour struct {
	Start  time.Time
	Exact  []time.Duration
	Ranges []Range
}

// Timeline says how the overruns are spread over time.
type Timeline struct {
	// WorstHour and WorstDay are those in which overruns most exceed their share. Days are in UTC.
	WorstHour, WorstDay Period
	// DesignEffect is 1 unless the overruns cluster. The bounds are those of a sample that is so many times smaller.
	DesignEffect float64
}

// Period counts the durations of an hour or a day, and those among them that are over the lease.
type Period struct {
	Start time.Time
	N     int64
	Over  Interval[int64]
}

// timeline counts overruns by hour, for a lease of any length.
type timeline struct {
	hours []Hour // by start, which may repeat
	// Most leases of interest are longer than cut, and need only slowest, the durations of each hour above it.
	cut     time.Duration
	slowest [][]time.Duration
}

func newTimeline(hours []Hour, all *steps) *timeline {
	t := &timeline{hours: slices.Clone(hours), cut: all.exceededBy(all.total / 50)}
	slices.SortStableFunc(t.hours, func(a, b Hour) int { return a.Start.Compare(b.Start) })
	for _, h := range t.hours {
		var slowest []time.Duration
		for _, d := range h.Exact {
			if d > t.cut {
				slowest = append(slowest, d)
			}
		}
		t.slowest = append(t.slowest, slowest)
	}
	return t
}

// count returns the hours that have any durations, each with those longer than limit.
func (t *timeline) count(limit time.Duration) []Period {
	hours := make([]Period, len(t.hours))
	for i, h := range t.hours {
		p := Period{Start: h.Start, N: int64(len(h.Exact))}
		candidates := h.Exact
		if limit >= t.cut {
			candidates = t.slowest[i]
		}
		for _, d := range candidates {
			if d > limit {
				p.Over.Low++
			}
		}
		p.Over.High = p.Over.Low
		for _, r := range h.Ranges {
			p.N += r.Count
			if r.Above >= limit {
				p.Over.Low += r.Count
			}
			if r.AtMost > limit {
				p.Over.High += r.Count
			}
		}
		hours[i] = p
	}
	return joinPeriods(hours, time.Hour)
}

// joinPeriods sums sorted periods into ones of the given length.
func joinPeriods(parts []Period, length time.Duration) []Period {
	var joined []Period
	for _, part := range parts {
		if part.N == 0 {
			continue
		}
		start := part.Start.UTC().Truncate(length)
		if len(joined) == 0 || !joined[len(joined)-1].Start.Equal(start) {
			joined = append(joined, Period{Start: start})
		}
		last := &joined[len(joined)-1]
		last.N += part.N
		last.Over.Low += part.Over.Low
		last.Over.High += part.Over.High
	}
	return joined
}

// designEffect is how many times more the overruns vary between hours or days than independent ones would.
func (t *timeline) designEffect(limit time.Duration) float64 {
	if t == nil {
		return 1
	}
	hours := t.count(limit)
	return max(dispersion(hours), dispersion(joinPeriods(hours, day)))
}

// clusterLevel is the chance, at most, that independent overruns are taken to cluster by hour, and likewise by day.
const clusterLevel = 0.001

// dispersion is Kish's design effect with the periods as clusters, or 1 unless some period refutes independence.
func dispersion(periods []Period) float64 {
	var n, over float64
	for _, p := range periods {
		n += float64(p.N)
		over += float64(p.Over.High)
	}
	share := over / n
	count := float64(len(periods))
	refuted := false
	var squares float64
	for _, p := range periods {
		k := float64(p.Over.High)
		excess := k - float64(p.N)*share
		squares += excess * excess
		refuted = refuted || k >= 2 && excess > 0 && incompleteBeta(share, k, float64(p.N)-k+1)*count < clusterLevel
	}
	if !refuted {
		return 1
	}
	return max(squares/(n*share*(1-share))*count/(count-1), 1)
}

// worstPeriod has the highest lower bound, so that one slow task in a quiet hour does not hide a bad busy one.
func worstPeriod(periods []Period) Period {
	var worst Period
	var highest float64
	for i, p := range periods {
		bound := lowerBound(float64(p.Over.High), float64(p.N), alpha)
		if i == 0 || bound > highest {
			worst = p
			highest = bound
		}
	}
	return worst
}

// spread describes the overruns of the lease in question, or returns nil if the durations have no times.
func (m *model) spread() *Timeline {
	if m.sample == nil || m.sample.timeline == nil {
		return nil
	}
	hours := m.sample.timeline.count(m.q.overLimit())
	if len(hours) == 0 {
		return nil
	}
	return &Timeline{
		WorstHour:    worstPeriod(hours),
		WorstDay:     worstPeriod(joinPeriods(hours, day)),
		DesignEffect: tidy(m.designEffect(m.q.TTL)),
	}
}

// designEffect is that of the durations that would lose a lease of ttl.
func (m *model) designEffect(ttl time.Duration) float64 {
	q := m.q
	switch m.method(ttl) {
	case Calculated:
		return 1
	case Band:
		// No one duration decides a sum, so the slowest hundredth speak for it.
		return m.sample.timeline.designEffect(m.sample.slow.exceededBy(m.sample.slow.total / 100))
	}
	limit := q.deadline(ttl) / float64(q.Batch)
	if q.Timeout > 0 {
		limit = min(limit, float64(q.Timeout-1))
	}
	return m.sample.timeline.designEffect(floor(limit / q.Slowdown))
}
