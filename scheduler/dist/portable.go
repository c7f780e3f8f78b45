package dist

import "math"

// The standard library's Log and Exp are assembly on some CPUs, and the compiler may fuse x*y+z into
// one rounding on others. Either would change a seed's run. These functions use only operations that
// IEEE 754 defines exactly, and each product passes through float64(), which forbids fusing.

// polynomial evaluates coefficients, given highest power first, at x.
func polynomial(coefficients []float64, x float64) float64 {
	sum := coefficients[0]
	for _, c := range coefficients[1:] {
		sum = float64(sum*x) + c
	}
	return sum
}

var atanhSeries = []float64{1. / 21, 1. / 19, 1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1}

// log returns the natural logarithm of a positive x, from log m = 2 atanh((m-1)/(m+1)).
func log(x float64) float64 {
	m, e := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, e = m+m, e-1
	}
	s := (m - 1) / (m + 1)
	return float64(float64(e)*math.Ln2) + float64((s+s)*polynomial(atanhSeries, float64(s*s)))
}

var expSeries = []float64{
	1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,
	1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1,
}

// exp returns e to the x, as 2^k times a Taylor series of the remainder.
func exp(x float64) float64 {
	// ln 2 in two parts, the first short enough that k times it is exact.
	const ln2High = 0x1.62e42fep-1
	const ln2Low = math.Ln2 - ln2High
	k := math.Floor(float64(x*math.Log2E) + 0.5)
	r := (x - float64(k*ln2High)) - float64(k*ln2Low)
	return math.Ldexp(polynomial(expSeries, r), int(k))
}

// The coefficients of Wichura's rational approximations (Applied Statistics algorithm AS 241).
var (
	centreAbove = []float64{2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
		13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608}
	centreBelow = []float64{5226.495278852545925, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
		5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1}
	tailAbove = []float64{
		7.7454501427834140764e-4,
		0.0227238449892691845833,
		0.24178072517745061177,
		1.27045825245236838258,
		3.64784832476320460504,
		5.7694972214606914055,
		4.6303378461565452959,
		1.42343711074968357734,
	}
	tailBelow = []float64{
		1.05075007164441684324e-9,
		5.475938084995344946e-4,
		0.0151986665636164571966,
		0.14810397642748007459,
		0.68976733498510000455,
		1.6763848301838038494,
		2.05319162663775882187,
		1,
	}
	farAbove = []float64{
		2.01033439929228813265e-7,
		2.71155556874348757815e-5,
		0.0012426609473880784386,
		0.026532189526576123093,
		0.29656057182850489123,
		1.7848265399172913358,
		5.4637849111641143699,
		6.6579046435011037772,
	}
	farBelow = []float64{
		2.04426310338993978564e-15,
		1.4215117583164458887e-7,
		1.8463183175100546818e-5,
		7.868691311456132591e-4,
		0.0148753612908506148525,
		0.13692988092273580531,
		0.59983220655588793769,
		1,
	}
)

// inverseNormal returns the standard normal quantile at 0 < p < 1.
func inverseNormal(p float64) float64 {
	q := p - 0.5
	if math.Abs(q) <= 0.425 {
		r := 0.180625 - float64(q*q)
		return float64(q*polynomial(centreAbove, r)) / polynomial(centreBelow, r)
	}
	r := math.Sqrt(-log(min(p, 1-p)))
	if r <= 5 {
		return math.Copysign(polynomial(tailAbove, r-1.6)/polynomial(tailBelow, r-1.6), q)
	}
	return math.Copysign(polynomial(farAbove, r-5)/polynomial(farBelow, r-5), q)
}
