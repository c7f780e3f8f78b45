package sizing

import (
	"math"

	"github.com/fencesim/fencesim/scheduler/dist"
)

// law is a distribution of durations, in nanoseconds. Each what-if turns one law into another, and
// the last of them is the law of how long a grant is held.
type law interface {
	// over returns the chance of a duration longer than t.
	over(t float64) float64
	// area returns the integral of over from a to b.
	area(a, b float64) float64
}

// given is the law of a distribution that the user named.
type given struct{ dist dist.Dist }

func (g given) over(t float64) float64    { return g.dist.Survival(floor(t)) }
func (g given) area(a, b float64) float64 { return integrate(g.over, a, b) }

// integrate applies Simpson's rule to a falling function, halving the step where it bends.
func integrate(f func(float64) float64, a, b float64) float64 {
	// The right end is open, so that a drop exactly at b, as a constant has, costs nothing.
	fa := f(a)
	fb := f(max(a, b-1))
	if fa == fb {
		return fa * (b - a)
	}
	// Durations are whole nanoseconds, so f is a staircase and no finer answer exists.
	tolerance := fa * max((b-a)*1e-11, 0.1)
	var refine func(a, b, fa, fm, fb float64) float64
	refine = func(a, b, fa, fm, fb float64) float64 {
		m := (a + b) / 2
		left := f((a + m) / 2)
		right := f((m + b) / 2)
		coarse := (fa + 4*fm + fb) * (b - a) / 6
		fine := (fa + 4*left + 2*fm + 4*right + fb) * (b - a) / 12
		if math.Abs(fine-coarse) <= tolerance || b-a <= max(1, b*1e-14) {
			return fine
		}
		return refine(a, m, fa, left, fm) + refine(m, b, fm, right, fb)
	}
	return refine(a, b, fa, f((a+b)/2), fb)
}

// scaled multiplies every duration by a factor.
type scaled struct {
	law
	factor float64
}

func (s scaled) over(t float64) float64 { return s.law.over(t / s.factor) }
func (s scaled) area(a, b float64) float64 {
	return s.factor * s.law.area(a/s.factor, b/s.factor)
}

// retried is the time that a task takes when each attempt is cut off at a timeout and tried again.
type retried struct {
	attempt law
	phases  []phase
}

// phase is a stretch of a task's life that it is still running in with a fixed chance, or, during an
// attempt, with that chance times the chance that the attempt lasts so long.
type phase struct {
	start, end float64
	chance     float64
	attempt    bool
}

// newRetried counts an attempt that takes exactly the timeout as timed out, since that is how a file
// records one that was cut off.
func newRetried(attempt law, q Question) retried {
	timeout := float64(q.Timeout)
	backoff := float64(q.Backoff)
	timesOut := attempt.over(timeout - 1)
	end := q.worstTask()
	r := retried{attempt: attempt, phases: []phase{{0, timeout, 1, true}}}
	switch q.Assume {
	case WorstCase:
		r.phases = []phase{{0, end, 1, false}}
	case EquallySlow:
		r.phases = append(r.phases, phase{timeout, end, timesOut, false})
	default:
		now, reached := timeout, timesOut
		for range q.Attempts - 1 {
			r.phases = append(r.phases,
				phase{now, now + backoff, reached, false},
				phase{now + backoff, now + backoff + timeout, reached, true})
			now = now + backoff + timeout
			backoff = 2 * backoff
			reached *= timesOut
		}
	}
	return r
}

// worstTask is how long a task takes when every attempt times out.
func (q Question) worstTask() float64 {
	return float64(q.Attempts)*float64(q.Timeout) + float64(q.Backoff)*float64(int64(1)<<(q.Attempts-1)-1)
}

func (r retried) over(t float64) float64 {
	t = float64(floor(t))
	for _, p := range r.phases {
		switch {
		case t >= p.end:
		case p.attempt:
			return p.chance * r.attempt.over(t-p.start)
		default:
			return p.chance
		}
	}
	return 0
}

func (r retried) area(a, b float64) float64 {
	var sum float64
	for _, p := range r.phases {
		switch from, to := max(a, p.start), min(b, p.end); {
		case from >= to:
		case p.attempt:
			sum += p.chance * r.attempt.area(from-p.start, to-p.start)
		default:
			sum += p.chance * (to - from)
		}
	}
	return sum
}
