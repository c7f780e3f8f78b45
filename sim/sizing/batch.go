package sizing

import (
	"math"
	"time"
)

// summed is the law of the sum of independent tasks, by convolution on a grid. It involves no random
// draws, and it keeps its relative precision for very small chances, which an FFT would not.
type summed struct {
	task              law
	count             int
	shortest, longest float64 // of the sum; the grid would blur these edges
	smooth            bool    // the task has a density, so the grid's error can be extrapolated away
	grids             map[float64]*grid
}

const cells = 2500

func newSummed(task law, count int, smooth bool) *summed {
	edge := func(ok func(chance float64) bool) float64 {
		return float64(
			count,
		) * float64(
			firstDuration(0, Unbounded, func(t time.Duration) bool { return ok(task.over(float64(t))) }),
		)
	}
	return &summed{
		task: task, count: count, smooth: smooth, grids: map[float64]*grid{},
		shortest: edge(func(chance float64) bool { return chance < 1 }),
		longest:  edge(func(chance float64) bool { return chance == 0 }),
	}
}

// stepFor returns a round step whose grid reaches t. Round steps let neighbouring leases share a
// grid, and they put durations in whole seconds exactly on it.
func stepFor(t float64) float64 {
	for decade := 1.0; ; decade *= 10 {
		for _, m := range []float64{1, 2, 5} {
			if m*decade*(cells-2) >= t {
				return m * decade
			}
		}
	}
}

func (s *summed) over(t float64) float64 {
	t = float64(floor(t))
	switch {
	case t < s.shortest:
		return 1
	case t >= s.longest:
		return 0
	}
	return s.extrapolate(stepFor(t), func(g *grid) float64 { return g.over(t) })
}

func (s *summed) area(a, b float64) float64 {
	certain := max(min(b, s.shortest)-a, 0)
	a = max(a, s.shortest)
	b = min(b, s.longest)
	if a >= b {
		return certain
	}
	return certain + s.extrapolate(stepFor(b), func(g *grid) float64 { return g.area(a, b) })
}

// extrapolate cancels the grid's error, which goes with the square of the step (Richardson).
func (s *summed) extrapolate(step float64, read func(*grid) float64) float64 {
	g := s.grid(step)
	fine := read(g)
	if !s.smooth || g.exact {
		return fine
	}
	if coarse := read(s.grid(2 * step)); math.Abs(fine-coarse) < fine/10 {
		return fine + (fine-coarse)/3
	}
	return fine
}

func (s *summed) grid(step float64) *grid {
	if g := s.grids[step]; g != nil {
		return g
	}
	// Averaging over a cell splits each duration between its two grid points so that its mean stays.
	// Rounding it one way would add up over a large batch.
	g := &grid{step: step, exact: true}
	power := make([]float64, cells)
	for j := range power {
		at := float64(j) * step
		power[j] = s.task.over(at)
		if power[j] != s.task.over(at+step-1) {
			power[j] = s.task.area(at, at+step) / step
			g.exact = false
		}
	}
	for n := s.count; n > 0; n /= 2 {
		if n%2 == 1 {
			g.tail = convolve(g.tail, power)
		}
		if n > 1 {
			power = convolve(power, power)
		}
	}
	s.grids[step] = g
	return g
}

// convolve takes the chances that A and B exceed each grid point, and returns those of A+B.
func convolve(a, b []float64) []float64 {
	if a == nil {
		return b
	}
	// Chances this small mean nothing, and their products are subnormal numbers, which are very slow.
	const negligible = 1e-100
	for len(b) > 0 && b[len(b)-1] < negligible {
		b = b[:len(b)-1]
	}
	sum := append([]float64(nil), a...)
	before := 1.0
	for i, tail := range a {
		mass := before - tail
		before = tail
		if mass < negligible {
			continue
		}
		rest := sum[i:]
		for j, chance := range b[:min(len(b), len(rest))] {
			rest[j] += mass * chance
		}
	}
	return sum
}

// grid holds the chance that the sum exceeds each multiple of step.
type grid struct {
	step  float64
	tail  []float64
	exact bool // every duration lies on the grid
}

func (g *grid) over(t float64) float64 {
	if g.exact {
		return g.tail[int(t/g.step)]
	}
	// A blurred grid's entry stands for the middle of its cell.
	whole, part := math.Modf(max(t/g.step-0.5, 0))
	return g.tail[int(whole)]*(1-part) + g.tail[int(whole)+1]*part
}

func (g *grid) area(a, b float64) float64 {
	var sum float64
	for j := int(a / g.step); float64(j)*g.step < b; j++ {
		sum += g.tail[j] * (min(b, float64(j+1)*g.step) - max(a, float64(j)*g.step))
	}
	return sum
}
