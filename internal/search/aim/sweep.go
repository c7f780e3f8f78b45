package aim

import (
	"math"
	"slices"
	"time"
)

const (
	// maxRuns limits one sweep.
	maxRuns = 64
	// nudge is how far a wait is moved to see which events move with it.
	nudge = 16 * time.Nanosecond
	// finestHalving is the share of a sweep's range that is always halved, where no crossing explains a change.
	finestHalving = 16
	// maxMarks is the length of a run beyond which crossings, which take its square to find, are left to halving.
	maxMarks = 2000
)

// sample is the run that has one length of the wait.
type sample struct {
	wait time.Duration
	Shape
	// closed is set once nothing is left to try between this sample and the next.
	closed bool
}

type sweep struct {
	// samples is sorted by wait.
	samples []sample
}

// Sweep calls run with waits from shortest to longest, at least one for each order of events that it can find. It
// stops if run reports false.
//
// Two waits that give one order give it for every wait between them, since times move in step with the wait. So only
// the stretches between samples that differ need more runs.
func Sweep(shortest, longest time.Duration, run func(wait time.Duration) (Shape, bool)) {
	var s sweep
	try := func(wait time.Duration, index int) bool {
		shape, more := run(wait)
		s.samples = slices.Insert(s.samples, index, sample{wait: wait, Shape: shape})
		return more && len(s.samples) < maxRuns
	}
	if !try(shortest, 0) || longest <= shortest || !try(longest, 1) {
		return
	}
	for i := s.widestOpen(); i >= 0; i = s.widestOpen() {
		wait, found := s.nextWait(i)
		if !found {
			s.samples[i].closed = true
		} else if !try(wait, i+1) {
			return
		}
	}
}

// widestOpen is the sample that begins the widest stretch whose ends differ, or -1.
func (s *sweep) widestOpen() int {
	best, bestWidth := -1, time.Duration(1)
	for i := range len(s.samples) - 1 {
		left := &s.samples[i]
		right := &s.samples[i+1]
		if width := right.wait - left.wait; width > bestWidth && !left.closed && !left.sameOrder(&right.Shape) {
			best = i
			bestWidth = width
		}
	}
	return best
}

// nextWait picks the wait to try between sample i and the next. It works inwards from the longer end first, since a
// run with a long wait shows events, such as a lapse, that a short one lacks.
func (s *sweep) nextWait(i int) (time.Duration, bool) {
	left := s.samples[i].wait
	right := s.samples[i+1].wait
	for _, end := range []struct{ index, inwards int }{{i + 1, -1}, {i, +1}} {
		from := &s.samples[end.index]
		step := time.Duration(end.inwards)
		alike := s.farthestAlike(end.index, -end.inwards)
		if alike == nil {
			if right-left > 2*nudge {
				return from.wait + step*nudge, true
			}
			continue
		}
		distance := nextCrossing(from, alike)
		// Just past the crossing is the next order. At it and just before it, a run shows whether anything came sooner.
		for _, d := range []time.Duration{distance + 1, distance, distance - 1} {
			if d > 0 && d < right-left {
				return from.wait + step*d, true
			}
		}
		if distance <= right-left {
			return 0, false // the crossing is what parts the two samples
		}
	}
	whole := s.samples[len(s.samples)-1].wait - s.samples[0].wait
	// A hidden event, such as a lapse that comes too late to be recorded, can pass a few others within a short stretch.
	finest := min(whole/finestHalving, max(s.samples[i].spacing/2, nudge))
	return left + (right-left)/2, right-left > finest
}

// farthestAlike is the last sample that has the same order as sample i, going from it in a direction. It is nil if the
// next one differs.
func (s *sweep) farthestAlike(i, direction int) (alike *sample) {
	for j := i + direction; j >= 0 && j < len(s.samples) && s.samples[j].sameOrder(&s.samples[i].Shape); j += direction {
		alike = &s.samples[j]
	}
	return alike
}

// never is farther than any crossing.
const never = time.Duration(math.MaxInt64 / 2)

// nextCrossing is how much further the wait can move, away from alike, before an event meets one that changes something.
func nextCrossing(from, alike *sample) time.Duration {
	if len(from.marks) > maxMarks {
		return never
	}
	moved := math.Abs(float64(from.wait - alike.wait))
	nearest := float64(never)
	for i, change := range from.marks {
		if !change.changes {
			continue
		}
		for j, other := range from.marks {
			apart := change.at - other.at
			closedBy := alike.marks[i].at - alike.marks[j].at - apart
			if closedBy != 0 && (apart == 0 || (apart > 0) == (closedBy > 0)) {
				nearest = min(nearest, float64(apart)/float64(closedBy)*moved)
			}
		}
	}
	return time.Duration(math.Round(nearest))
}
