package scheduler

import (
	"math/bits"
	"time"
)

// TrueRate is the rate of a clock that keeps true time: rates count thousandths.
const TrueRate = 1000

// Clock is one actor's view of time. It runs at its natural rate, except during
// a spell at another one. The zero value keeps true time.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Clock struct {
	skewed        bool
	since, read   time.Duration // it read `read` at true time `since`
	until         time.Duration // when the spell ends
	rate, natural int64
}

// NewClock returns a clock that reads zero at time zero and runs at rate, which
// must be positive.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func NewClock(rate int64) Clock {
	return Clock{skewed: rate != TrueRate, rate: rate, natural: rate}
}

// Read is what the clock shows at true time now.
func (c *Clock) Read(now time.Duration) time.Duration {
	if !c.skewed {
		return now
	}
	return c.skewedRead(now)
}

func (c *Clock) skewedRead(now time.Duration) time.Duration {
	inSpell := scale(min(now, c.until)-c.since, c.rate, TrueRate, false)
	return Add(Add(c.read, inSpell), scale(max(now-c.until, 0), c.natural, TrueRate, false))
}

// When is the first true time, now or later, at which the clock shows at least reading.
func (c *Clock) When(now, reading time.Duration) time.Duration {
	if !c.skewed {
		return max(now, reading)
	}
	return c.skewedWhen(now, reading)
}

func (c *Clock) skewedWhen(now, reading time.Duration) time.Duration {
	if reading == Never {
		return Never
	}
	if reading <= c.Read(now) {
		return now
	}
	if end := c.Read(c.until); reading > end {
		return Add(c.until, scale(Add(min(reading, -end), max(reading, -end)), TrueRate, c.natural, true))
	}
	return Add(c.since, scale(reading-c.read, TrueRate, c.rate, true))
}

// After is the true time at which the clock will have advanced by d.
func (c *Clock) After(now, d time.Duration) time.Duration {
	if !c.skewed {
		return Add(now, d)
	}
	return c.skewedWhen(now, Add(c.skewedRead(now), d))
}

// Jump moves the clock by d, forwards or backwards, for good. It ends a spell.
func (c *Clock) Jump(now, d time.Duration) {
	c.Run(now, TrueRate, 0)
	if d >= 0 {
		c.read = Add(c.read, d)
	} else {
		c.read = max(c.read+d, -Never/2)
	}
}

// Run makes the clock run at rate for a spell of d. A rate of zero freezes it.
func (c *Clock) Run(now time.Duration, rate int64, d time.Duration) {
	if c.natural == 0 {
		c.natural = TrueRate
	}
	*c = Clock{skewed: true, since: now, read: c.Read(now), until: Add(now, d), rate: rate, natural: c.natural}
}

// Rate is the clock's rate at true time now, and when that rate ends.
func (c *Clock) Rate(now time.Duration) (rate int64, until time.Duration) {
	switch {
	case !c.skewed:
		return TrueRate, Never
	case now < c.until:
		return c.rate, c.until
	}
	return c.natural, Never
}

// scale is d*num/den in integers, so that every processor agrees on it.
func scale(d time.Duration, num, den int64, roundUp bool) time.Duration {
	hi, lo := bits.Mul64(uint64(d), uint64(num))
	if hi >= uint64(den) {
		return Never
	}
	q, r := bits.Div64(hi, lo, uint64(den))
	if q >= uint64(Never) {
		return Never
	}
	if roundUp && r != 0 {
		q++
	}
	return time.Duration(q)
}
