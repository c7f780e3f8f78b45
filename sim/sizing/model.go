package sizing

import (
	"math"
	"time"
)

// deadline is the true time, in nanoseconds, that a holder can count on. A stall is taken to begin
// at the worst moment, just before a renewal.
func (q Question) deadline(ttl time.Duration) float64 {
	left := max(float64(ttl)/(1+q.Drift)-float64(q.RenewEvery)-float64(q.RoundTrip), 0)
	if q.System == Kubernetes {
		return min(left, float64(q.lastTry(ttl)))
	}
	return left
}

// overLimit is the longest measured duration that is not over the lease in question.
func (q Question) overLimit() time.Duration { return floor(q.deadline(q.TTL) / q.Slowdown) }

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
		return newSummed(l, q, smooth)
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
	return min(mean(hold, t, t+q.reapPeriod()), 1)
}

// model answers one Question about one set of durations, for any lease length.
type model struct {
	q          Question
	sample     *sample // nil for a given distribution
	n          float64 // the sample's size, or the size that it is imagined to have
	groups     int     // how many groups share the chance of a wrong TooShort; 0 if the durations are not a group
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

// measured reports whether the durations are a sample, as a distribution and percentiles are not.
func (m *model) measured() bool { return m.sample != nil && m.sample.n > 0 }

// resized imagines n samples that are distributed like the real ones.
func (m *model) resized(n int64) *model {
	return &model{q: m.q, sample: m.sample, n: float64(n), groups: m.groups, fast: m.fast, slow: m.slow}
}

func (m *model) method(ttl time.Duration) Method {
	timeoutsSuffice := m.q.Timeout > 0 && floor(m.q.deadline(ttl)) >= m.q.holdFor(Unbounded)
	switch {
	case !m.measured() || m.q.Assume == WorstCase || timeoutsSuffice:
		return Calculated
	case m.q.severalDraws():
		return Band
	case m.q.ReapEvery > 0:
		return Hoeffding
	}
	return ClopperPearson
}

func (m *model) high(ttl time.Duration) float64 {
	seen := m.q.expiry(atMost(m.slow), ttl)
	n := m.n / m.designEffect(ttl)
	switch m.method(ttl) {
	case ClopperPearson:
		return upperBound(seen*n, n, alpha)
	case Hoeffding:
		return hoeffdingUpper(seen, n)
	case Band:
		if m.slowBand == nil {
			m.slowBand = atMost(m.q.hold(slowBand(m.sample.slow, n)))
		}
		return max(seen, m.q.expiry(m.slowBand, ttl), m.consecutiveHigh(ttl))
	}
	return seen
}

func (m *model) low(ttl time.Duration) float64 {
	seen := m.q.expiry(atLeast(m.fast), ttl)
	n := m.n / m.designEffect(ttl)
	// One group is enough to make a lease too short, so among many the 5% is shared (Bonferroni). Enough takes all of
	// them, and needs no such care.
	level := alpha / float64(max(m.groups, 1))
	switch m.method(ttl) {
	case ClopperPearson:
		return lowerBound(seen*n, n, level)
	case Hoeffding:
		return hoeffdingLower(seen, n, level)
	case Band:
		if m.dependent(ttl) {
			return m.consecutiveLow(ttl, level)
		}
		if m.fastBand == nil {
			m.fastBand = atLeast(m.q.hold(fastBand(m.sample.fast, n, level)))
		}
		return min(seen, m.q.expiry(m.fastBand, ttl))
	}
	return seen
}

// enough is the verdict of point, without the work for the lower bound.
func (m *model) enough(ttl time.Duration) bool {
	if m.q.Budget > 0 {
		return m.point(ttl).Verdict == Enough
	}
	return !m.q.allowsTwoLeaders(ttl) && m.high(ttl) <= m.q.Risk
}

func (m *model) point(ttl time.Duration) Point {
	q := m.q
	p := Point{TTL: ttl, RenewEvery: q.RenewEvery, RenewDeadline: q.renewDeadlineFor(ttl), Recovery: q.recovery(ttl)}
	fast := q.expiry(m.fast, ttl)
	slow := q.expiry(m.slow, ttl)
	p.Expiry = Chance{Interval[float64]{min(fast, slow), slow}, m.low(ttl), m.high(ttl), m.method(ttl)}
	if m.dependent(ttl) {
		p.Expiry.Estimate = m.consecutiveEstimate(ttl)
		p.Expiry.Method = Consecutive
	}
	if q.Budget > 0 {
		p.PerDay = new(m.daily(ttl, p.Expiry))
	}
	c := p.deciding()
	switch {
	case c.Low > q.limit() || q.allowsTwoLeaders(ttl):
		p.Verdict = TooShort
	case c.High <= q.limit():
		p.Verdict = Enough
	default:
		p.Verdict = CannotTell
	}
	if p.Expiry.Method != Calculated {
		p.Expiry.Low = min(p.Expiry.Low, almostCertain)
	}
	p.Expiry = p.Expiry.tidy()
	if p.PerDay != nil {
		p.PerDay = new(p.PerDay.tidy())
	}
	return p
}

// deciding returns the figure that the verdict rests on.
func (p Point) deciding() Chance {
	if p.PerDay != nil {
		return *p.PerDay
	}
	return p.Expiry
}

func (c Chance) tidy() Chance {
	return Chance{Interval[float64]{tidy(c.Estimate.Low), tidy(c.Estimate.High)}, tidy(c.Low), tidy(c.High), c.Method}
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
