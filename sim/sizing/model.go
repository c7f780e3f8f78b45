package sizing

import (
	"math"
	"time"
)

// deadline is the true time, in nanoseconds, that a holder can count on. A stall is taken to begin
// at the worst moment, just before a renewal.
func (q Question) deadline(ttl time.Duration) float64 {
	return max(float64(ttl)/(1+q.Drift)-float64(q.RenewEvery), 0)
}

// reapPeriod is in true time, since the reaper runs on the coordinator's clock.
func (q Question) reapPeriod() float64 { return float64(q.ReapEvery) / (1 + q.Drift) }

func (q Question) recovery(ttl time.Duration) time.Duration {
	return ceiling(float64(ttl)/(1+q.Drift) + q.reapPeriod())
}

// severalDraws reports whether one grant's fate depends on more than one independent duration.
func (q Question) severalDraws() bool {
	return q.Assume == Independent && (q.Attempts > 1 || q.Batch > 1)
}

// hold turns the law of one attempt into that of the time for which a grant is held.
func (q Question) hold(l law) law {
	_, smooth := l.(given)
	if q.Slowdown != 1 {
		l = scaled{l, q.Slowdown}
	}
	if q.Timeout > 0 {
		l = newRetried(l, q)
	}
	switch {
	case q.Batch == 1:
		return l
	case q.Assume == Independent:
		return newSummed(l, q.Batch, smooth)
	default:
		return scaled{l, float64(q.Batch)}
	}
}

// holdFor is how long a grant is held when every attempt would take d.
func (q Question) holdFor(d time.Duration) time.Duration {
	task := float64(d) * q.Slowdown
	switch {
	case q.Timeout > 0 && (task >= float64(q.Timeout) || q.Assume == WorstCase):
		task = q.worstTask()
	case d == Unbounded:
		return Unbounded
	}
	return ceiling(task * float64(q.Batch))
}

// expiry is the chance that a hold outlasts the lease, with the reaper at a uniform phase.
func (q Question) expiry(hold law, ttl time.Duration) float64 {
	t := q.deadline(ttl)
	if end := t + q.reapPeriod(); end > t {
		return min(hold.area(t, end)/(end-t), 1)
	}
	return min(hold.over(t), 1)
}

// model answers one Question about one set of durations, for any lease length.
type model struct {
	q          Question
	sample     *sample // nil for a given distribution
	n          float64 // the sample's size, or the size that it is imagined to have
	fast, slow law     // of the hold, with ranges at their short and long ends

	fastBand, slowBand law // of the hold; made on first use
}

func newModel(q Question, d Durations, s *sample) *model {
	if s == nil {
		hold := q.hold(given{*d.Dist})
		return &model{q: q, fast: hold, slow: hold}
	}
	m := &model{q: q, sample: s, n: float64(s.n), fast: q.hold(s.fast)}
	m.slow = m.fast
	if s.slow != s.fast {
		m.slow = q.hold(s.slow)
	}
	return m
}

// resized imagines n samples that are distributed like the real ones.
func (m *model) resized(n int64) *model {
	return &model{q: m.q, sample: m.sample, n: float64(n), fast: m.fast, slow: m.slow}
}

func (m *model) method(ttl time.Duration) Method {
	timeoutsSuffice := m.q.Timeout > 0 && floor(m.q.deadline(ttl)) >= m.q.holdFor(Unbounded)
	switch {
	case m.sample == nil || m.q.Assume == WorstCase || timeoutsSuffice:
		return Calculated
	case m.q.severalDraws():
		return Band
	case m.q.ReapEvery > 0:
		return Hoeffding
	}
	return ClopperPearson
}

func (m *model) high(ttl time.Duration) float64 {
	seen := m.q.expiry(m.slow, ttl)
	switch m.method(ttl) {
	case ClopperPearson:
		return upperBound(seen*m.n, m.n, alpha)
	case Hoeffding:
		return hoeffdingUpper(seen, m.n)
	case Band:
		if m.slowBand == nil {
			m.slowBand = m.q.hold(slowBand(m.sample.slow, m.n))
		}
		return max(seen, m.q.expiry(m.slowBand, ttl))
	}
	return seen
}

func (m *model) low(ttl time.Duration) float64 {
	seen := m.q.expiry(m.fast, ttl)
	switch m.method(ttl) {
	case ClopperPearson:
		return lowerBound(seen*m.n, m.n, alpha)
	case Hoeffding:
		return hoeffdingLower(seen, m.n)
	case Band:
		if m.fastBand == nil {
			m.fastBand = m.q.hold(fastBand(m.sample.fast, m.n))
		}
		return min(seen, m.q.expiry(m.fastBand, ttl))
	}
	return seen
}

func (m *model) point(ttl time.Duration) Point {
	p := Point{TTL: ttl, Verdict: CannotTell, Recovery: m.q.recovery(ttl)}
	fast := m.q.expiry(m.fast, ttl)
	slow := m.q.expiry(m.slow, ttl)
	low := m.low(ttl)
	high := m.high(ttl)
	if high <= m.q.Risk {
		p.Verdict = Enough
	} else if low > m.q.Risk {
		p.Verdict = TooShort
	}
	if m.method(ttl) != Calculated {
		low = min(low, almostCertain)
	}
	p.Expiry = Chance{Interval[float64]{tidy(min(fast, slow)), tidy(slow)}, tidy(low), tidy(high), m.method(ttl)}
	return p
}

// almostCertain is the highest lower bound that tidy leaves below 1. No sample can show certainty.
const almostCertain = 1 - 1e-10

// tidy keeps 10 significant digits. The rest is rounding error, which differs between CPUs.
func tidy(x float64) float64 {
	if x < 1e-90 {
		return 0
	}
	scale := math.Pow10(9 - int(math.Floor(math.Log10(x))))
	return math.Round(x*scale) / scale
}

// shortestLease returns the shortest lease whose chance meets the risk, or 0 if there is none.
func (q Question) shortestLease(chance func(ttl time.Duration) float64) time.Duration {
	meets := func(ttl time.Duration) bool { return chance(ttl) <= q.Risk }
	if !meets(maxLease) {
		return 0
	}
	lo, hi := q.RenewEvery+1, q.TTL
	for !meets(hi) {
		lo, hi = hi+1, min(2*hi, maxLease)
	}
	return firstDuration(lo, hi, meets)
}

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
	if method == ClopperPearson {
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
		if mid := lo + (hi-lo)/2; settled(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi - n
}
