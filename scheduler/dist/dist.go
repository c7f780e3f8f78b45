// Package dist describes how long something takes: a constant, a uniform, exponential or lognormal
// distribution, or measured samples. It draws no random numbers of its own. It turns a uniform
// 64-bit number into a duration, with the same result on every operating system and CPU.
package dist

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"github.com/fencesim/fencesim/internal/timetext"
)

type kind uint8

const (
	constant kind = iota
	uniform
	exponential
	lognormal
	measured
)

// Dist is a distribution of durations. It is immutable, and its zero value is the constant 0.
type Dist struct {
	kind    kind
	a, b    time.Duration // the value, the two ends, the mean or the median
	sigma   float64
	samples *sampleSet
}

type sampleSet struct {
	source string
	sorted []time.Duration
}

// Constant always takes d. Here and in the other constructors, a negative duration counts as 0.
func Constant(d time.Duration) Dist { return Dist{a: max(d, 0)} }

// Uniform takes any time from lo to hi, both included, with equal chance.
func Uniform(lo, hi time.Duration) Dist {
	return Dist{kind: uniform, a: max(min(lo, hi), 0), b: max(lo, hi, 0)}
}

// Exponential is the exponential distribution with the given mean.
func Exponential(mean time.Duration) Dist { return Dist{kind: exponential, a: max(mean, 0)} }

// Lognormal is the distribution whose natural logarithm is normal with standard deviation sigma.
// A sigma that is negative or not a number counts as 0.
func Lognormal(median time.Duration, sigma float64) Dist {
	if !(sigma > 0) {
		sigma = 0
	}
	return Dist{kind: lognormal, a: max(median, 0), sigma: min(sigma, maxSigma)}
}

// maxSigma is far beyond any real spread: at 100, nearly every draw is 0 or saturates.
const maxSigma = 100

// Samples picks one of the samples with equal chance, and prints as file(source). It keeps a copy,
// and the samples' order makes no difference. With no samples it always takes 0.
func Samples(source string, samples []time.Duration) Dist {
	sorted := make([]time.Duration, max(len(samples), 1))
	for i, s := range samples {
		sorted[i] = max(s, 0)
	}
	slices.Sort(sorted)
	return Dist{kind: measured, samples: &sampleSet{source, sorted}}
}

// At returns the quantile at u/2^64, so a uniformly random u gives a draw from d. It never falls as
// u rises, and it saturates at the longest Duration instead of overflowing.
func (d *Dist) At(u uint64) time.Duration {
	switch d.kind {
	case uniform:
		step, _ := bits.Mul64(u, uint64(d.b-d.a)+1)
		return d.a + time.Duration(step)
	case exponential:
		return scale(d.a, -log(1-probability(u)))
	case lognormal:
		return scale(d.a, exp(float64(d.sigma*inverseNormal(probability(u)))))
	case measured:
		i, _ := bits.Mul64(u, uint64(len(d.samples.sorted)))
		return d.samples.sorted[i]
	default:
		return d.a
	}
}

// probability keeps 40 bits of u, so that neighbouring values differ by far more than the rounding
// errors of log and exp. That is what keeps At monotone. The result is exact, and never 0 or 1.
func probability(u uint64) float64 { return float64(float64(int64(u>>24)*2+1) * 0x1p-41) }

func scale(d time.Duration, factor float64) time.Duration {
	if d == 0 {
		return 0
	}
	x := float64(float64(d)*factor) + 0.5
	if x >= 0x1p63 {
		return math.MaxInt64
	}
	return time.Duration(x)
}

// Survival returns the chance that a draw is longer than t. Unlike At it is meant for statistics,
// and its last bits may differ between CPUs.
func (d Dist) Survival(t time.Duration) float64 {
	switch {
	case t < 0:
		return 1
	case d.kind == measured:
		s := d.samples.sorted
		within, _ := slices.BinarySearchFunc(s, t, func(x, t time.Duration) int {
			if x <= t {
				return -1
			}
			return 1
		})
		return float64(len(s)-within) / float64(len(s))
	case d.kind == uniform && d.a < d.b:
		return min(max(float64(d.b-t)/float64(d.b-d.a), 0), 1)
	case d.kind == exponential && d.a > 0:
		return math.Exp(-float64(t) / float64(d.a))
	case d.kind == lognormal && d.a > 0 && d.sigma > 0:
		return math.Erfc(math.Log(float64(t)/float64(d.a))/(d.sigma*math.Sqrt2)) / 2
	case t < d.a:
		return 1
	default:
		return 0
	}
}

// String returns the expression that Parse turns back into d.
func (d Dist) String() string {
	switch d.kind {
	case uniform:
		return "uniform(" + timetext.Duration(d.a) + ", " + timetext.Duration(d.b) + ")"
	case exponential:
		return "exponential(" + timetext.Duration(d.a) + ")"
	case lognormal:
		return "lognormal(" + timetext.Duration(d.a) + ", " + strconv.FormatFloat(d.sigma, 'g', -1, 64) + ")"
	case measured:
		return "file(" + d.samples.source + ")"
	default:
		return timetext.Duration(d.a)
	}
}

// Equal reports whether d and o are of one kind and have the same parameters. Samples are compared
// by their values, wherever they came from.
func (d Dist) Equal(o Dist) bool {
	if d.kind == measured && o.kind == measured {
		return d.samples == o.samples || slices.Equal(d.samples.sorted, o.samples.sorted)
	}
	return d == o
}

// Measured returns the sorted durations that [Samples] was given, which the caller must not change. It is nil for any
// other distribution.
func (d Dist) Measured() []time.Duration {
	if d.samples == nil {
		return nil
	}
	return d.samples.sorted
}
