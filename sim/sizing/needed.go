package sizing

import "math"

// needed works out how many more samples would settle a verdict of CannotTell.
func (m *model) needed(seen Interval[float64]) *Needed {
	var need Needed
	ttl := m.q.TTL
	n := m.sample.n
	method := m.method(m.q.TTL)
	switch {
	case seen.High < m.q.Risk:
		need.More = moreUntil(n, method, func(n int64) bool { return m.resized(n).high(ttl) <= m.q.Risk })
		need.Verdict = Enough
	case seen.Low > m.q.Risk:
		need.More = moreUntil(n, method, func(n int64) bool { return m.resized(n).low(ttl) > m.q.Risk })
		need.Verdict = TooShort
	}
	if method == ClopperPearson && m.designEffect(ttl) == 1 {
		over := math.Round(seen.High * m.n)
		need.IfNoneOver = moreUntil(
			n,
			method,
			func(n int64) bool { return upperBound(over, float64(n), alpha) <= m.q.Risk },
		)
	}
	if need.More == 0 {
		need.Verdict = ""
		if need.IfNoneOver == 0 {
			return nil
		}
	}
	return &need
}

// moreUntil returns how many samples beyond n make settled true, or 0 if no number within reason does.
func moreUntil(n int64, method Method, settled func(n int64) bool) int64 {
	// A band is costly to make, so its answer is only sought to within a few percent.
	most := int64(1e13)
	growth := int64(2)
	slack := int64(math.MaxInt64)
	if method == Band {
		most = 1e9
		growth = 8
		slack = 32
	}
	lo, hi := n, n*growth
	for ; hi <= most && !settled(hi); hi *= growth {
		lo = hi
	}
	if hi > most {
		return 0
	}
	for hi-lo > max(1, hi/slack) {
		mid := lo + (hi-lo)/2
		if settled(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi - n
}
