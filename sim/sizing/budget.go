package sizing

import (
	"errors"
	"math"
	"time"

	"gonum.org/v1/gonum/mathext"
)

const day = 24 * time.Hour

// checkBudget reports whether the durations can be turned into expiries a day.
func (q Question) checkBudget(measured bool) error {
	switch {
	case q.Budget == 0:
		return nil
	case !measured && q.PerDay == 0:
		return errors.New("--budget needs to know how often these durations occur; add --rate, as in --rate 200/d")
	case measured && q.PerDay == 0 && q.Observed == 0:
		return errors.New("--budget needs the time over which the durations were collected, and they do not show it; " +
			"add it, as in --observed 7d")
	}
	return nil
}

// limit is what the chance that decides the verdict is held against.
func (q Question) limit() float64 {
	if q.Budget > 0 {
		return q.Budget
	}
	return q.Risk
}

// perDay is the number of grants or stalls a day.
func (m *model) perDay() float64 {
	if m.q.PerDay > 0 {
		return m.q.PerDay
	}
	return m.q.observedGrants(m.sample.n)
}

// observedGrants is the number of grants a day under which so many tasks ran in the time observed.
func (q Question) observedGrants(tasks int64) float64 {
	return float64(tasks) / float64(q.Batch) * float64(day) / float64(q.Observed)
}

// daily turns the chance of one expiry into expiries a day. Where single durations decide, its bounds rest on the count
// of overruns alone, so that harmless stalls change nothing however many of them were logged.
func (m *model) daily(ttl time.Duration, c Chance) Chance {
	rate := m.perDay()
	d := Chance{Interval[float64]{c.Estimate.Low * rate, c.Estimate.High * rate}, c.Low * rate, c.High * rate, c.Method}
	if c.Method == ClopperPearson || c.Method == Hoeffding {
		n := m.n / m.designEffect(ttl)
		whole := c.Method == ClopperPearson
		d.Low = poissonLower(c.Estimate.Low*n, whole) / n * rate
		d.High = poissonUpper(c.Estimate.High*n, whole) / n * rate
		d.Method = Poisson
	}
	return d
}

// poissonUpper bounds the mean of a Poisson count k: exactly if each event counts whole, and by Chernoff's bound if a
// reaper makes it count between 0 and 1.
func poissonUpper(k float64, whole bool) float64 {
	return solve(k, 2*k+10, func(mean float64) bool {
		if whole {
			return mathext.GammaIncRegComp(k+1, mean) <= alpha
		}
		return chernoff(k, mean) <= alpha
	})
}

func poissonLower(k float64, whole bool) float64 {
	if k <= 0 {
		return 0
	}
	return solve(0, k, func(mean float64) bool {
		if whole {
			return mathext.GammaIncReg(k, mean) >= alpha
		}
		return chernoff(k, mean) >= alpha
	})
}

// chernoff bounds the chance that a Poisson count is as far from its mean as k.
func chernoff(k, mean float64) float64 {
	if k == 0 {
		return math.Exp(-mean)
	}
	return math.Exp(k - mean - k*math.Log(k/mean))
}

// neededTime says how much longer an observation without an overrun would show that the budget is met.
func (m *model) neededTime(p Point) *Needed {
	if p.PerDay.Method != Poisson {
		return nil
	}
	days := m.n / float64(m.q.Batch) / m.perDay()
	more := ceiling((p.PerDay.High/m.q.Budget - 1) * days * float64(day))
	if more == Unbounded {
		return nil
	}
	return &Needed{TimeIfNoneOver: more}
}
