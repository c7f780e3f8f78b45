package scheduler

import (
	"slices"
	"time"
)

// Minimize removes as many items as it can while fails stays true, in ever
// smaller chunks, until no single item can go. fails must not keep its argument.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func Minimize[T comparable](items []T, fails func([]T) bool) []T {
	items = slices.Clone(items)
	for size := max(len(items), 1); ; {
		removed := false
		for end := len(items); end > 0; {
			start := max(end-size, 0)
			if rest := slices.Concat(items[:start], items[end:]); fails(rest) {
				items, removed = rest, true
			}
			end = start
		}
		if size == 1 && !removed {
			return items
		}
		size = (size + 1) / 2
	}
}

// roundTimes are the waits that a person would pick, in rising order.
var roundTimes = func() []time.Duration {
	times := []time.Duration{0}
	for _, unit := range []struct {
		size  time.Duration
		steps []time.Duration
	}{
		{time.Millisecond, []time.Duration{1, 2, 5, 10, 20, 50, 100, 200, 500}},
		{time.Second, []time.Duration{1, 2, 3, 5, 10, 15, 20, 30, 40, 60, 90}},
		{time.Minute, []time.Duration{2, 5, 10, 30}},
		{time.Hour, []time.Duration{1, 2, 6, 24}},
	} {
		for _, n := range unit.steps {
			times = append(times, n*unit.size)
		}
	}
	return times
}()

// Rounder lists the waits to try in place of d, best first: the round times up
// to the first above d, then d itself to ever more digits.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func Rounder(d time.Duration) []time.Duration {
	i, found := slices.BinarySearch(roundTimes, d)
	if found {
		return slices.Clone(roundTimes[:i])
	}
	tries := slices.Clone(roundTimes[:min(i+1, len(roundTimes))])
	for _, unit := range []time.Duration{time.Hour, time.Minute, time.Second, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3} {
		down := d.Truncate(unit)
		if down == d {
			break
		}
		if down > 0 {
			tries = append(tries, down, Add(down, unit))
		}
	}
	return tries
}
