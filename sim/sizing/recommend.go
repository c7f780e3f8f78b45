package sizing

import (
	"cmp"
	"time"
)

// shortestLease returns the shortest lease from least on that meets a test, or 0 if there is none.
func (q Question) shortestLease(least time.Duration, meets func(ttl time.Duration) bool) time.Duration {
	unit := q.leaseUnit()
	most := q.longestLease() / unit
	meetsIn := func(units time.Duration) bool { return meets(units * unit) }
	lo := (least + unit - 1) / unit
	if lo > most || !meetsIn(most) {
		return 0
	}
	hi := max(q.TTL/unit, lo)
	for !meetsIn(hi) {
		lo = hi + 1
		hi = min(2*hi, most)
	}
	return firstDuration(lo, hi, meetsIn) * unit
}

// leaseUnit is what a recommended lease is a multiple of.
func (q Question) leaseUnit() time.Duration {
	switch q.System {
	case Kubernetes:
		return 3 * time.Second // so that RenewDeadline is whole seconds too
	case SQS:
		return time.Second
	}
	return 1
}

func (q Question) longestLease() time.Duration {
	if q.System == SQS {
		return sqsCap
	}
	return maxLease
}

// renewalsPerLease lets a recommended lease outlive a renewal that is lost.
const renewalsPerLease = 3

// advising returns the model with the renewal settings that go with a recommended lease: the period in question, or
// a third of the lease in question if that is shorter, and client-go's usual share for RenewDeadline.
func (m *model) advising() *model {
	if m.q.RenewEvery == 0 {
		return m
	}
	advised := *m
	third := m.q.TTL / renewalsPerLease
	if third >= time.Millisecond {
		third = third.Truncate(time.Millisecond)
	}
	advised.q.RenewEvery = max(min(m.q.RenewEvery, third), 1)
	if m.q.System == Kubernetes {
		advised.q.TTL = 15 * time.Second
		advised.q.RenewDeadline = 10 * time.Second
	}
	return &advised
}

// leastAdvised is the shortest lease that may be recommended, whatever the durations.
func (q Question) leastAdvised() time.Duration {
	return max(renewalsPerLease*min(q.RenewEvery, maxLease), 1)
}

// recommend returns the shortest lease that is enough, or nil if the durations back none.
func (m *model) recommend(slowest time.Duration) *Point {
	m = m.advising()
	q := m.q
	// A share of stalls can be met by logging more harmless ones, so without a budget none that was seen may lose it.
	var outlast time.Duration
	if q.Stalls && q.Budget == 0 && m.measured() {
		outlast = slowest
	}
	ttl := q.shortestLease(q.leastAdvised(), func(ttl time.Duration) bool {
		return floor(q.deadline(ttl)) >= outlast && m.enough(ttl)
	})
	if ttl == 0 {
		return nil
	}
	return new(m.point(ttl))
}

// safest returns the shortest lease that has the lowest bound, or nil if no lease outlasts the durations.
func (m *model) safest() *Point {
	if m.sample == nil {
		return nil
	}
	m = m.advising()
	q := m.q
	slow := m.sample.slow
	longest := q.holdFor(max(slow.exceededBy(slow.weightOver(Unbounded-1)), m.sample.fast.exceededBy(0)))
	ttl := q.shortestLease(q.leastAdvised(), func(ttl time.Duration) bool {
		return floor(q.deadline(ttl)) >= longest && !q.allowsTwoLeaders(ttl)
	})
	if ttl == 0 {
		return nil
	}
	if q.severalDraws() {
		// It is so unlikely that every draw is the slowest that a far shorter lease does as well.
		almostAsGood := 1.01 * m.high(ttl)
		ttl = cmp.Or(q.shortestLease(1, func(ttl time.Duration) bool { return m.high(ttl) <= almostAsGood }), ttl)
	}
	return new(m.point(ttl))
}
