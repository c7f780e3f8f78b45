package durations

import (
	"cmp"
	"slices"
	"time"
)

// coverage works out the time that a file's records cover, in whatever order they come. Its times are microseconds,
// so that a stray date in any year fits.
type coverage struct {
	stretches []stretch
	merged    int // how many stretches the last merge left
	records   int
}

// stretch is a time in which records are at most shortGap apart.
type stretch struct{ first, last int64 }

const (
	shortGap    = int64(time.Minute / time.Microsecond)
	longWeekend = int64(4 * 24 * time.Hour / time.Microsecond)
	// dwarfing is how many times longer than all other gaps those are in which nothing was observed.
	dwarfing = 10
)

func (c *coverage) add(at int64) {
	c.records++
	if len(c.stretches) > 0 {
		s := &c.stretches[len(c.stretches)-1]
		if at >= s.first-shortGap && at <= s.last+shortGap {
			s.first = min(s.first, at)
			s.last = max(s.last, at)
			return
		}
	}
	c.stretches = append(c.stretches, stretch{at, at})
	if len(c.stretches) > 2*c.merged+chunkSize {
		c.merge()
	}
}

func (c *coverage) merge() {
	slices.SortFunc(c.stretches, func(a, b stretch) int { return cmp.Compare(a.first, b.first) })
	kept := c.stretches[:1]
	for _, s := range c.stretches[1:] {
		previous := &kept[len(kept)-1]
		if s.first <= previous.last+shortGap {
			previous.last = max(previous.last, s.last)
		} else {
			kept = append(kept, s)
		}
	}
	c.stretches = kept
	c.merged = len(kept)
}

// observed splits the time from the first record to the last into what was observed, and the gaps that were not.
func (c *coverage) observed() (observed, unobserved time.Duration) {
	if c.records == 0 {
		return 0, 0
	}
	c.merge()
	var gaps []int64
	for i, s := range c.stretches[1:] {
		gaps = append(gaps, s.first-c.stretches[i].last)
	}
	span := c.stretches[len(gaps)].last - c.stretches[0].first
	missing := c.missing(gaps, span)
	return microseconds(span - missing), microseconds(missing)
}

// missing sums the gaps that dwarf the others. Those that recur, as nights and weekends do, are the rhythm of the work.
func (c *coverage) missing(gaps []int64, span int64) int64 {
	slices.Sort(gaps)
	slices.Reverse(gaps)
	gaps = append(gaps, shortGap)
	var sum, missing int64
	for count := 1; count < len(gaps) && 2*count < c.records-1; count++ {
		gap := gaps[count-1]
		sum += gap
		recurs := count > 2 && gap <= longWeekend && gap <= span-sum
		matters := sum > span/20
		if gap > dwarfing*gaps[count] && !recurs && matters {
			missing = sum
		}
	}
	return missing
}

func microseconds(n int64) time.Duration {
	return time.Duration(min(n, Unbounded.Microseconds())) * time.Microsecond
}

// cover takes the time that the file covers from c, unless another of its clocks has shown more.
func (f *File) cover(c *coverage) {
	observed, unobserved := c.observed()
	if observed > f.Observed {
		f.Observed = observed
		f.Unobserved = unobserved
	}
}
