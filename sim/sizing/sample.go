package sizing

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"
	"time"
)

// sample brackets the measurements: fast has every range at its short end, slow at its long end.
type sample struct {
	n          int64 // 0 for percentiles
	fast, slow *steps
	timeline   *timeline // nil if the measurements have no times
	batches    *batches  // nil unless consecutive tasks refute independence
}

const maxSamples = 1 << 50 // counts stay exact in a float64

func newSample(d Durations) (*sample, error) {
	d = d.withHoursJoined()
	n := int64(len(d.Exact))
	if n > 0 && slices.Min(d.Exact) < 0 {
		return nil, errors.New("a duration is negative")
	}
	if !slices.IsSorted(d.Exact) {
		sortDurations(d.Exact)
	}
	var fast, slow []atom
	for _, r := range d.Ranges {
		if r.Count < 0 || r.Count > maxSamples-n || r.AtMost <= r.Above || r.AtMost < 0 {
			return nil, errors.New("a range of durations is empty or negative, or its count is out of range")
		}
		if r.Count > 0 {
			n += r.Count
			fast = append(fast, atom{at: max(r.Above+1, 0), weight: float64(r.Count)})
			slow = append(slow, atom{at: r.AtMost, weight: float64(r.Count)})
		}
	}
	if n == 0 {
		return nil, errors.New("there are no durations to judge")
	}
	s := &sample{n: n, fast: newSteps(d.Exact, fast)}
	s.slow = s.fast
	if len(slow) > 0 {
		s.slow = newSteps(d.Exact, slow)
	}
	if len(d.Hours) > 0 {
		s.timeline = newTimeline(d.Hours, s.fast)
	}
	return s, nil
}

// withHoursJoined adds the measurements of each hour to a copy of Exact and Ranges.
func (d Durations) withHoursJoined() Durations {
	if len(d.Hours) == 0 {
		return d
	}
	exact := [][]time.Duration{d.Exact}
	d.Ranges = slices.Clone(d.Ranges)
	for _, h := range d.Hours {
		exact = append(exact, h.Exact)
		d.Ranges = append(d.Ranges, h.Ranges...)
	}
	d.Exact = slices.Concat(exact...)
	return d
}

// atom is a weight at one duration. Inside steps, from is its weight and that of all later atoms.
type atom struct {
	at           time.Duration
	weight, from float64
}

// steps is the law of a weighted set of durations. Those in exact weigh 1 each.
type steps struct {
	exact []time.Duration
	atoms []atom
	total float64
}

func newSteps(sorted []time.Duration, atoms []atom) *steps {
	slices.SortFunc(atoms, func(a, b atom) int { return cmp.Compare(a.at, b.at) })
	var from float64
	for i := len(atoms) - 1; i >= 0; i-- {
		from += atoms[i].weight
		atoms[i].from = from
	}
	return &steps{exact: sorted, atoms: atoms, total: from + float64(len(sorted))}
}

// after returns the durations and atoms that are longer than t.
func (s *steps) after(t time.Duration) ([]time.Duration, []atom) {
	i := sort.Search(len(s.exact), func(i int) bool { return s.exact[i] > t })
	j := sort.Search(len(s.atoms), func(j int) bool { return s.atoms[j].at > t })
	return s.exact[i:], s.atoms[j:]
}

func (s *steps) weightOver(t time.Duration) float64 {
	exact, atoms := s.after(t)
	if len(atoms) == 0 {
		return float64(len(exact))
	}
	return float64(len(exact)) + atoms[0].from
}

func (s *steps) over(t float64) float64 { return s.weightOver(floor(t)) / s.total }

func (s *steps) area(a, b float64) float64 {
	end := floor(b)
	sum := s.weightOver(end) * (b - a)
	exact, atoms := s.after(floor(a))
	for _, x := range exact {
		if x > end {
			break
		}
		sum += float64(x) - a
	}
	for _, x := range atoms {
		if x.at > end {
			break
		}
		sum += x.weight * (float64(x.at) - a)
	}
	return sum / s.total
}

// exceededBy returns the shortest duration that at most the given weight is longer than.
func (s *steps) exceededBy(weight float64) time.Duration {
	if len(s.atoms) == 0 {
		return s.exact[max(len(s.exact)-1-int(weight), 0)]
	}
	return firstDuration(0, Unbounded, func(t time.Duration) bool { return s.weightOver(t) <= weight })
}

// firstDuration returns the first duration from lo to hi for which ok holds, or else hi.
func firstDuration(lo, hi time.Duration, ok func(time.Duration) bool) time.Duration {
	for lo < hi {
		if mid := lo + (hi-lo)/2; ok(mid) {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return hi
}

// floor turns nanoseconds into a Duration short of Unbounded. It forgives the rounding error of a
// division, so that 33s on a clock 10% fast is 30s and not a nanosecond less.
func floor(t float64) time.Duration {
	t += min(math.Abs(t)*1e-15, 0.5)
	if t >= float64(Unbounded) {
		return Unbounded - 1
	}
	return time.Duration(math.Floor(t))
}

// ceiling turns nanoseconds into a Duration, or into Unbounded if there are too many.
func ceiling(t float64) time.Duration {
	if t >= float64(Unbounded) {
		return Unbounded
	}
	return time.Duration(math.Ceil(t - min(math.Abs(t)*1e-15, 0.5)))
}
