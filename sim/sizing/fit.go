package sizing

import (
	"math"
	"time"
)

// fitted follows the samples up to a threshold and a generalised Pareto tail beyond it.
type fitted struct {
	body                           *steps
	threshold, share, scale, shape float64
}

func (f fitted) over(t float64) float64 {
	if t <= f.threshold {
		return f.body.over(t)
	}
	excess := (t - f.threshold) / f.scale
	if f.shape < 1e-9 {
		return f.share * math.Exp(-excess)
	}
	return f.share * math.Pow(1+f.shape*excess, -1/f.shape)
}

func (f fitted) area(a, b float64) float64 {
	split := min(max(f.threshold, a), b)
	return f.body.area(a, split) + integrate(f.over, split, b)
}

// fit extrapolates from the slowest tenth by probability-weighted moments (Hosking and Wallis 1987).
// It returns nil where ranges, or too few distinct samples, leave nothing to fit.
func fit(q Question, s *sample) *Fit {
	const fewest, most = 10, 1000
	if s.slow != s.fast || s.n < 10*fewest {
		return nil
	}
	threshold := s.slow.exceededBy(float64(min(s.n/10, most)))
	tail, _ := s.slow.after(threshold)
	if len(tail) < fewest {
		return nil
	}
	k := float64(len(tail))
	var mean, weighted float64
	for i, x := range tail {
		excess := float64(x - threshold)
		mean += excess / k
		weighted += excess * (1 - (float64(i)+0.65)/k) / k
	}
	// A negative shape would promise a longest possible task, so the tail is at least exponential.
	shape := max(2-mean/(mean-2*weighted), 0)
	hold := q.hold(fitted{s.slow, float64(threshold), k / float64(s.n), mean * (1 - shape), shape})
	shortest := q.shortestLease(1, func(ttl time.Duration) bool { return q.expiry(hold, ttl) <= q.Risk })
	return &Fit{Samples: len(tail), Expiry: tidy(q.expiry(hold, q.TTL)), TTL: shortest.Round(time.Microsecond)}
}
