package sizing

import (
	"math"
	"slices"
	"time"
)

// grid is the distribution of a sum of tasks, rounded to multiples of a step. A duration between two grid points is
// split between them so that its mean stays: rounding it one way would add up over a large batch. A grid also
// records how far all that rounding can have moved the sum.
type grid struct {
	step   float64
	first  int64     // the multiple of step that mass[0] lies at
	mass   []float64 // the chance of each grid point
	beyond float64   // the chance of a sum past the reach that the grid was made for

	moved    float64 // the chance in the far tails, which was moved to the ends of mass
	rounding float64 // the sum of the steps of all roundings
	squares  float64 // the sum of their squares
}

// gridPlan says how fine and how wide the grids of one sum are.
type gridPlan struct {
	reach      float64 // longer sums need not be told apart
	negligible float64 // the chance that may be moved from each tail, for each task in a sum
	cells      int     // about how many points a grid may have
	coarseness int     // 1, or 2 for steps that are twice as long
}

// roundStep returns a step of at least the given length that has durations in whole seconds on its grid.
func roundStep(least float64) float64 {
	for decade := 1.0; ; decade *= 10 {
		for _, m := range []float64{1, 2, 5} {
			if m*decade >= least {
				return m * decade
			}
		}
	}
}

// sum returns the grid of count independent tasks, by repeated doubling. The step grows with the spread of the sum,
// not with its mean, so a large batch is resolved as well as a small one.
func (p gridPlan) sum(task law, count int) *grid {
	var total *grid
	power := p.single(task)
	for size := 1; ; size *= 2 {
		if count&size != 0 && total == nil {
			total = power
		} else if count&size != 0 {
			total = p.add(total, power, size)
		}
		if 2*size > count {
			return total
		}
		power = p.add(power, power, 2*size)
	}
}

func (p gridPlan) single(task law) *grid {
	firstAtMost := func(chance float64) float64 {
		return float64(
			firstDuration(0, floor(p.reach), func(t time.Duration) bool { return task.over(float64(t)) <= chance }),
		)
	}
	beyond := task.over(p.reach)
	from := firstAtMost(1 - max(p.negligible, 1e-15))
	to := max(firstAtMost(beyond+p.negligible), from)
	// The floor on the step keeps the index of a sum within an int64.
	step := roundStep(max((to-from)/float64(p.cells), to/1e9)) * float64(p.coarseness)
	g := &grid{step: step, first: int64(from / step), beyond: beyond}
	last := int64(math.Ceil(to / step))

	before := 1.0
	if g.first > 0 {
		before = task.over(float64(g.first)*step - 1)
	}
	below := 1 - before
	for j := g.first; j <= last; j++ {
		at := float64(j) * step
		tail := task.over(at)
		if j < last && tail != task.over(at+step-1) {
			tail = task.area(at, at+step) / step
			g.rounding = step
			g.squares = step * step
		}
		tail = min(max(tail, beyond), before)
		g.mass = append(g.mass, before-tail)
		before = tail
	}
	g.addToEnds(below, max(before-beyond, 0))
	return g
}

// add returns the grid of a+b, which together are about size tasks. It uses no FFT, since that would lose the
// relative precision of very small chances.
func (p gridPlan) add(a, b *grid, size int) *grid {
	for a.step < b.step {
		a = a.coarser()
	}
	for b.step < a.step {
		b = b.coarser()
	}
	sum := &grid{
		step:     a.step,
		first:    a.first + b.first,
		mass:     make([]float64, len(a.mass)+len(b.mass)),
		beyond:   a.beyond + b.beyond - a.beyond*b.beyond,
		moved:    a.moved + b.moved,
		rounding: a.rounding + b.rounding,
		squares:  a.squares + b.squares,
	}
	for i, x := range a.mass {
		// Products of smaller chances are subnormal numbers, which are very slow.
		if x < 1e-100 {
			continue
		}
		row := sum.mass[i:][:len(b.mass)]
		for j, y := range b.mass {
			row[j] += x * y
		}
	}
	sum.trim(p.reach, p.negligible*float64(size))
	for len(sum.mass) > p.cells/p.coarseness {
		sum = sum.coarser()
	}
	return sum
}

// trim removes what lies past the reach, and folds a negligible chance into each end.
func (g *grid) trim(reach, negligible float64) {
	for len(g.mass) > 0 && float64(g.first+int64(len(g.mass))-1)*g.step > reach {
		g.beyond += g.mass[len(g.mass)-1]
		g.mass = g.mass[:len(g.mass)-1]
	}
	var high, low float64
	for len(g.mass) > 1 && high+g.mass[len(g.mass)-1] <= negligible {
		high += g.mass[len(g.mass)-1]
		g.mass = g.mass[:len(g.mass)-1]
	}
	for len(g.mass) > 1 && low+g.mass[0] <= negligible {
		low += g.mass[0]
		g.mass = g.mass[1:]
		g.first++
	}
	if len(g.mass) > 0 {
		g.addToEnds(low, high)
	}
}

func (g *grid) addToEnds(low, high float64) {
	g.mass[0] += low
	g.mass[len(g.mass)-1] += high
	g.moved += low + high
}

// coarser doubles the step.
func (g *grid) coarser() *grid {
	c := *g
	c.step = 2 * g.step
	c.first = g.first / 2
	c.mass = make([]float64, len(g.mass)/2+2)
	rounded := false
	for i, x := range g.mass {
		j := i + int(g.first%2)
		c.mass[j/2] += x / 2
		c.mass[(j+1)/2] += x / 2
		rounded = rounded || j%2 == 1 && x > 0
	}
	if rounded {
		c.rounding += c.step
		c.squares += c.step * c.step
	}
	return &c
}

// gridLaw is a finished grid, as the chance of exceeding each of its points.
type gridLaw struct {
	*grid
	tails []float64 // tails[i] is the chance of grid point i or a later one
}

func newGridLaw(g *grid) gridLaw {
	tails := append(slices.Clone(g.mass), g.beyond)
	for i := len(tails) - 2; i >= 0; i-- {
		tails[i] += tails[i+1]
	}
	return gridLaw{g, tails}
}

// past returns the chance of exceeding j steps.
func (g gridLaw) past(j float64) float64 {
	return g.tails[int(min(max(j-float64(g.first)+1, 0), float64(len(g.tails)-1)))]
}

func (g gridLaw) over(t float64) float64 { return g.past(math.Floor(t / g.step)) }

// smoothOver interpolates by a cubic. Where durations were rounded, a grid point stands for the middle of its cell.
func (g gridLaw) smoothOver(t float64) float64 {
	j := math.Floor(t/g.step - 0.5)
	x := t/g.step - 0.5 - j
	return -g.past(j-1)*x*(x-1)*(x-2)/6 + g.past(j)*(x+1)*(x-1)*(x-2)/2 -
		g.past(j+1)*(x+1)*x*(x-2)/2 + g.past(j+2)*(x+1)*x*(x-1)/6
}

func (g gridLaw) area(a, b float64) float64 {
	start := float64(g.first) * g.step
	end := start + float64(len(g.mass))*g.step
	sum := g.tails[0]*max(min(b, start)-a, 0) + g.beyond*max(b-max(a, end), 0)
	for i := range g.mass {
		from := start + float64(i)*g.step
		sum += g.tails[i+1] * max(min(b, from+g.step)-max(a, from), 0)
	}
	return sum
}
