package sizing

import (
	"math"
)

// When a grant covers several draws, its chance of expiry depends on the whole distribution and no
// longer on one count. But it can only rise when durations do. So a law that is, with 95% confidence,
// slower than the truth everywhere at once gives an upper bound, and a faster one a lower bound.
//
// Both are made of Clopper-Pearson bounds at chosen ranks. The ranks share the 5% between them
// (Bonferroni), and they depend on the sample's size only.

// rank is a number of samples, counted from the slowest, and its share of alpha.
type rank struct{ k, level float64 }

// ranks are dense among the slowest samples, where expiries come from, and the slowest has half of
// alpha, since it alone speaks for what has never been seen.
func ranks(n float64) []rank {
	var all []rank
	var total float64
	for k := 1.0; k < n; k += math.Floor(max(1, min(k/16, n/400))) {
		all = append(all, rank{k, 1 / float64(len(all)+4)})
		total += all[len(all)-1].level
	}
	for i := range all {
		all[i].level *= alpha / 2 / total
	}
	return append([]rank{{0, alpha / 2}}, all...)
}

// slowBand is the slow edge of the band, for n samples that are distributed like s.
func slowBand(s *steps, n float64) *steps {
	var atoms []atom
	at, covered := Unbounded, 0.0
	for _, r := range ranks(n) {
		bound := max(covered, upperBound(r.k, n, r.level))
		atoms = append(atoms, atom{at: at, weight: bound - covered})
		at = s.exceededBy(r.k * s.total / n)
		covered = bound
	}
	return newSteps(nil, append(atoms, atom{at: at, weight: 1 - covered}))
}

// fastBand is the fast edge of the band, which is wrong with a chance of at most level.
func fastBand(s *steps, n, level float64) *steps {
	var atoms []atom
	var covered float64
	for _, r := range ranks(n) {
		bound := max(covered, lowerBound(r.k+1, n, r.level*(level/alpha)))
		atoms = append(atoms, atom{at: s.exceededBy(r.k * s.total / n), weight: bound - covered})
		covered = bound
	}
	return newSteps(nil, append(atoms, atom{at: 0, weight: 1 - covered}))
}
