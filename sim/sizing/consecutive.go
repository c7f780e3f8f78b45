package sizing

import (
	"math"
	"slices"
	"time"
)

// batches has the holds of runs of consecutive tasks. The measurements do not say where a grant began, so sliding has
// every run, and aligned those that follow one another from the start at which they differ most.
type batches struct{ sliding, aligned *steps }

// dependentBatches returns nil unless the order of the tasks refutes that those of a batch are independent.
func dependentBatches(q Question, d Durations) *batches {
	if !d.InOrder || q.Batch == 1 || q.Assume != Independent {
		return nil
	}
	tasks := d.sequence()
	if len(tasks) < 3*q.Batch || !refutesIndependence(q, tasks) {
		return nil
	}
	single := q
	single.Batch = 1
	for i, task := range tasks {
		tasks[i] = single.holdFor(task)
	}
	sums := runSums(tasks, q.Batch)
	aligned := lawOf(mostVaried(sums, q.Batch))
	return &batches{sliding: lawOf(sums), aligned: aligned}
}

// sequence returns a copy of the exact durations in order, or nil if they were sorted by length.
func (d Durations) sequence() []time.Duration {
	parts := [][]time.Duration{d.Exact}
	for _, h := range d.Hours {
		parts = append(parts, h.Exact)
	}
	var rises, falls bool
	for _, part := range parts {
		for i := 1; i < len(part); i++ {
			rises = rises || part[i] > part[i-1]
			falls = falls || part[i] < part[i-1]
		}
	}
	if rises != falls {
		return nil
	}
	return slices.Concat(parts...)
}

// runSums returns the sum of each run of size tasks. The tasks are capped so that no sum overflows.
func runSums(tasks []time.Duration, size int) []time.Duration {
	most := Unbounded / time.Duration(size+1)
	sums := make([]time.Duration, 0, len(tasks))
	var sum time.Duration
	for i, task := range tasks {
		sum += min(task, most)
		if i >= size-1 {
			sums = append(sums, sum)
			sum -= min(tasks[i-size+1], most)
		}
	}
	return sums
}

// mostVaried returns every size-th sum, from the start that gives them the highest mean square.
func mostVaried(sums []time.Duration, size int) []time.Duration {
	var best int
	var highest float64
	for start := range size {
		var squares, count float64
		for i := start; i < len(sums); i += size {
			squares += math.Pow(float64(sums[i]), 2)
			count++
		}
		if squares/count > highest {
			best = start
			highest = squares / count
		}
	}
	var picked []time.Duration
	for i := best; i < len(sums); i += size {
		picked = append(picked, sums[i])
	}
	return picked
}

// lawOf sorts the durations in place.
func lawOf(durations []time.Duration) *steps {
	sortDurations(durations)
	return newSteps(durations, nil)
}

// refutesIndependence reports whether more batches are long than independent draws of the same tasks allow. It tries
// the longest 2, 4, 8 and so on, which share clusterLevel with the starts that mostVaried chooses from.
func refutesIndependence(q Question, tasks []time.Duration) bool {
	if slices.Min(tasks) < 0 {
		return false // newSample refuses it
	}
	seen := lawOf(mostVaried(runSums(tasks, q.Batch), q.Batch))
	independent := atMost(newSummed(lawOf(slices.Clone(tasks)), q, false))
	level := clusterLevel / math.Log2(seen.total) / float64(q.Batch)
	for rank := 2.0; rank <= seen.total/2; rank *= 2 {
		limit := seen.exceededBy(rank-1) - 1
		count := seen.weightOver(limit)
		if limit > 0 && incompleteBeta(independent.over(float64(limit)), count, seen.total-count+1) < level {
			return true
		}
	}
	return false
}

// dependent reports whether consecutive batches decide, in place of independent draws.
func (m *model) dependent(ttl time.Duration) bool {
	return m.method(ttl) == Band && m.sample.batches != nil
}

// consecutiveEstimate is the share of batches that overran. Tasks known only as a range have no place in the order, so
// with them it may be as high as the independent estimate.
func (m *model) consecutiveEstimate(ttl time.Duration) Interval[float64] {
	b := m.sample.batches
	seen := max(m.q.expiry(b.sliding, ttl), m.q.expiry(b.aligned, ttl))
	if m.sample.slow == m.sample.fast {
		return Interval[float64]{seen, seen}
	}
	return Interval[float64]{seen, max(seen, m.q.expiry(m.slow, ttl))}
}

// batchCount is how many independent batches the measurements are worth.
func (m *model) batchCount(ttl time.Duration) float64 {
	return m.n / max(float64(m.q.Batch), m.designEffect(ttl))
}

// consecutiveHigh is 0 if the tasks may be independent.
func (m *model) consecutiveHigh(ttl time.Duration) float64 {
	if !m.dependent(ttl) {
		return 0
	}
	n := m.batchCount(ttl)
	return upperBound(m.consecutiveEstimate(ttl).Low*n, n, alpha)
}

func (m *model) consecutiveLow(ttl time.Duration, level float64) float64 {
	seen := m.q.expiry(m.sample.batches.sliding, ttl)
	if m.q.Attempts > 1 {
		// The batches take every retry to time out as well, which the order does not show.
		seen = min(seen, m.q.expiry(atLeast(m.fast), ttl))
	}
	n := m.batchCount(ttl)
	return lowerBound(seen*n, n, level)
}
