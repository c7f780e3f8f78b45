package sizing

import "math"

// summed is the law of the sum of independent tasks, by convolution on a grid. It involves no random draws. As a law
// it gives an estimate; atLeast and atMost give laws that have the grid's error inside them.
type summed struct {
	task       law
	count      int
	negligible float64 // a chance too small to matter beside the risk
	smooth     bool    // the task has a density, so most of the grid's error can be extrapolated away
	grids      map[gridPlan]gridLaw
}

func newSummed(task law, q Question, smooth bool) *summed {
	return &summed{task: task, count: q.Batch, negligible: q.Risk * 1e-5, smooth: smooth, grids: map[gridPlan]gridLaw{}}
}

// reachFor is a power of two, so that neighbouring leases share a grid.
func reachFor(t float64) float64 { return math.Exp2(math.Ceil(math.Log2(1.25*t + 1))) }

func (s *summed) grid(t float64, coarseness int) gridLaw {
	plan := gridPlan{reach: reachFor(t), negligible: s.negligible / float64(s.count), cells: 2500, coarseness: coarseness}
	if s.smooth {
		plan.cells *= 2 // no sampling error hides that of the grid
	}
	g, made := s.grids[plan]
	if !made {
		g = newGridLaw(plan.sum(s.task, s.count))
		s.grids[plan] = g
	}
	return g
}

// mean is the mean chance that l is longer than a time from a to b, which may be one time.
func mean(l law, a, b float64) float64 {
	if b > a {
		return l.area(a, b) / (b - a)
	}
	return l.over(a)
}

// bounds holds the true mean chance that the sum is longer than a time from a to b.
//
// Whatever the tasks take, the roundings have mean zero, so by Hoeffding's inequality they move the sum by more than
// some shift with a chance of at most exp(-2 shift² / squares). Each shift gives a pair of bounds, and the best are kept.
func (s *summed) bounds(a, b float64) Interval[float64] {
	// The sum is too long if every task takes more than its share of the time, and only if one does.
	n := float64(s.count)
	low := math.Pow(s.task.over(b/n), n)
	high := -math.Expm1(n * math.Log1p(-s.task.over(a/n)))
	if high <= low {
		return Interval[float64]{low, low}
	}
	g := s.grid(b, 1)
	try := func(shift, exceeded float64) {
		high = min(high, (mean(g, a-shift, b-shift)+g.moved)/(1-exceeded))
		if b+shift <= reachFor(b) {
			low = max(low, (mean(g, a+shift, b+shift)-g.moved-exceeded)/(1-exceeded))
		}
	}
	try(g.rounding, 0)
	for z := 0.25; z <= 5 && g.squares > 0; z += 0.25 {
		try(z*math.Sqrt(g.squares), math.Exp(-2*z*z))
	}
	return Interval[float64]{min(low, high), high}
}

// estimate cancels most of the grid's error, which goes with the square of the step (Richardson).
func (s *summed) estimate(a, b float64) float64 {
	bounds := s.bounds(a, b)
	if bounds.Exact() {
		return bounds.Low
	}
	read := func(g gridLaw) float64 {
		if a == b && g.squares > 0 {
			return g.smoothOver(a)
		}
		return mean(g, a, b)
	}
	chance := read(s.grid(b, 1))
	if s.smooth {
		correction := (chance - read(s.grid(b, 2))) / 3
		if math.Abs(correction) < chance/3 {
			chance += correction
		}
	}
	return min(max(chance, bounds.Low), bounds.High)
}

func (s *summed) over(t float64) float64    { return meanLaw(s.estimate).over(t) }
func (s *summed) area(a, b float64) float64 { return meanLaw(s.estimate).area(a, b) }

// meanLaw makes a law of a function that gives the mean chance from a to b.
type meanLaw func(a, b float64) float64

func (f meanLaw) over(t float64) float64    { return f(float64(floor(t)), float64(floor(t))) }
func (f meanLaw) area(a, b float64) float64 { return f(a, b) * (b - a) }

// atLeast returns a law whose chances are surely no higher than the true ones of hold.
func atLeast(hold law) law {
	s, onGrid := hold.(*summed)
	if !onGrid {
		return hold
	}
	return meanLaw(func(a, b float64) float64 { return s.bounds(a, b).Low })
}

// atMost returns a law whose chances are surely no lower than the true ones of hold.
func atMost(hold law) law {
	s, onGrid := hold.(*summed)
	if !onGrid {
		return hold
	}
	return meanLaw(func(a, b float64) float64 { return s.bounds(a, b).High })
}
