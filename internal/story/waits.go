package story

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/scheduler/dist"
)

// HowLong is the question whose answer is drawn from d.
func HowLong(d dist.Dist) scheduler.Question {
	return scheduler.Question{Form: scheduler.HowLong, Waits: []dist.Dist{d}, Usual: Usual(&d)}
}

// Usual is the wait that a story need not mention: the median, to one or two
// digits if that is still a likely value.
func Usual(d *dist.Dist) time.Duration {
	median := d.At(1 << 63)
	low := d.At(1 << 62)
	high := d.At(3 << 62)
	unit := time.Duration(1)
	for unit <= median/10 {
		unit *= 10
	}
	for _, round := range []time.Duration{median.Round(unit), median.Round(max(unit/10, 1))} {
		if low <= round && round <= high {
			return round
		}
	}
	return median
}

// NinthDecile is the quantile that nine in ten waits stay under.
const NinthDecile = math.MaxUint64 / 10 * 9

// Rarest is the quantile above which a search takes a wait to be impossible: one in a billion.
const Rarest = math.MaxUint64 - math.MaxUint64/1_000_000_000

// Range is the shortest and the longest wait with which a question may be answered.
func Range(q *scheduler.Question) (shortest, longest time.Duration) {
	if len(q.Waits) == 0 {
		return 0, scheduler.Never
	}
	shortest = scheduler.Never
	longest = q.Longest
	for i := range q.Waits {
		shortest = min(shortest, q.Waits[i].At(0))
		longest = max(longest, q.Waits[i].At(math.MaxUint64))
	}
	return shortest, longest
}

// RoundWaits gives each wait of the story that p has played the roundest value
// that its question allows, and that adopt accepts.
func (p *Player) RoundWaits(adopt func(steps []Step, changed int) bool) {
	best := p.steps
	for i := range best {
		shortest := time.Duration(0)
		longest := scheduler.Never
		if q := p.asked[i]; q != nil {
			shortest, longest = Range(q)
		}
		was := best[i].Wait
		for _, wait := range scheduler.Rounder(was) {
			// A uniform distribution stops a nanosecond short of its round upper end.
			if wait < min(shortest, was) || wait > max(scheduler.Add(longest, 1), was) {
				continue
			}
			steps := slices.Clone(best)
			steps[i].Wait = wait
			if adopt(steps, i) {
				best = steps
				break
			}
		}
	}
}
