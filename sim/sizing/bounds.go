package sizing

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// alpha is the chance that a one-sided bound is wrong.
const alpha = 0.05

// upperBound is the Clopper-Pearson bound: the chance at which k or fewer of n would be seen with
// probability level. k need not be whole, which lets a sample be scaled up.
func upperBound(k, n, level float64) float64 {
	switch {
	case k >= n:
		return 1
	case k <= 0:
		return -math.Expm1(math.Log(level) / n)
	}
	return solve(k/n, 1, func(p float64) bool { return 1-incompleteBeta(p, k+1, n-k) <= level })
}

// lowerBound is the chance at which k or more of n would be seen with probability level.
func lowerBound(k, n, level float64) float64 {
	switch {
	case k <= 0:
		return 0
	case k >= n:
		return math.Pow(level, 1/n)
	}
	return solve(0, k/n, func(p float64) bool { return incompleteBeta(p, k, n-k+1) >= level })
}

// hoeffdingUpper bounds the mean of n independent values in [0, 1] (Hoeffding 1963, theorem 1).
// For a mean of 0 it equals the Clopper-Pearson bound.
func hoeffdingUpper(mean, n float64) float64 {
	return solve(mean, 1, func(p float64) bool { return n*divergence(mean, p) >= -math.Log(alpha) })
}

func hoeffdingLower(mean, n, level float64) float64 {
	return solve(0, mean, func(p float64) bool { return n*divergence(mean, p) <= -math.Log(level) })
}

// divergence is the Kullback-Leibler divergence of a coin with chance a from one with chance p.
func divergence(a, p float64) float64 {
	var d float64
	if a > 0 {
		d += a * math.Log(a/p)
	}
	if a < 1 {
		d += (1 - a) * (math.Log1p(-a) - math.Log1p(-p))
	}
	return d
}

// solve finds where reached turns true between lo and hi, to 12 digits.
func solve(lo, hi float64, reached func(float64) bool) float64 {
	for i := 0; i < 200 && hi-lo > hi*1e-12; i++ {
		if mid := (lo + hi) / 2; reached(mid) {
			hi = mid
		} else {
			lo = mid
		}
	}
	return hi
}

func incompleteBeta(x, a, b float64) float64 { return mathext.RegIncBeta(a, b, min(max(x, 0), 1)) }
