package durations

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// pause is a duration that is held until the end of its file, since it may be a part of a longer stall.
type pause struct {
	at     time.Duration // on a clock that its series shares
	length time.Duration
	date   time.Time // zero if it is unknown
	cutOff bool
}

// pauseSeries names the pauses that can follow one another.
type pauseSeries struct {
	group   string
	process int // rises when a collector's log shows a restart
}

// pauseTimes holds the pauses whose time is known.
type pauseTimes struct {
	series map[pauseSeries][]pause
	count  int
}

func (in *input) joinsPauses() bool { return in.JoinWithin > 0 && in.wantsTimes() }

func (in *input) holdPause(series pauseSeries, p pause) error {
	held := &in.pauses
	if held.series == nil {
		held.series = map[pauseSeries][]pause{}
	}
	held.count++
	if held.count > in.limits.durations {
		return in.tooManyDurations()
	}
	held.series[series] = append(held.series[series], p)
	return nil
}

// addStalls records the pauses that were held.
func (in *input) addStalls() error {
	order := func(a, b pauseSeries) int { return cmp.Or(cmp.Compare(a.group, b.group), a.process-b.process) }
	joined := in.pauses.count
	for _, series := range slices.SortedFunc(maps.Keys(in.pauses.series), order) {
		for _, stall := range stallsOf(in.pauses.series[series], in.JoinWithin) {
			joined--
			in.clock.now = stall.date
			err := in.addTask([]byte(series.group), stall.length, stall.cutOff)
			if err != nil {
				return err
			}
		}
	}
	if joined > 0 {
		in.note(fmt.Sprintf("%s began within %s of the end of another, which leaves no time for a renewal. "+
			"Each such run counts as one stall.", text.Count(joined, "pause"), text.Duration(in.JoinWithin)))
	}
	return nil
}

// stallsOf joins pauses. A file does not say whether its times are their starts or their ends, but one process's
// pauses do not overlap, so the reading with fewer overlaps is taken, and else the one with longer stalls.
func stallsOf(pauses []pause, within time.Duration) []pause {
	ended := slices.Clone(pauses)
	for i := range ended {
		ended[i].at -= ended[i].length
	}
	isCoarse := !slices.ContainsFunc(pauses, func(p pause) bool { return p.at%time.Second != 0 })
	byStart, startOverlaps := joinPauses(pauses, within, isCoarse)
	byEnd, endOverlaps := joinPauses(ended, within, isCoarse)
	if cmp.Or(endOverlaps-startOverlaps, len(byEnd)-len(byStart)) < 0 {
		return byEnd
	}
	return byStart
}

// joinPauses works in place, on pauses whose times are their starts. Those that overlap by more than the rounding of
// their times are of different threads or processes, and stay apart. Coarse times are whole seconds, which cannot show
// that a renewal got through between two long pauses.
func joinPauses(pauses []pause, within time.Duration, isCoarse bool) (stalls []pause, overlaps int) {
	slices.SortStableFunc(pauses, func(a, b pause) int { return cmp.Compare(a.at, b.at) })
	stalls = pauses[:1]
	latest := 0 // the stall that ends last
	for _, p := range pauses[1:] {
		stall := &stalls[latest]
		gap := p.at - stall.at - stall.length
		rounding := 2*time.Millisecond + min(p.length, stall.length)/10
		mayAdjoin := isCoarse && min(p.length, stall.length) >= time.Second && gap > -time.Second && gap < within+time.Second
		if gap >= -rounding && gap <= within || mayAdjoin {
			stall.length += min(max(gap+p.length, 0), Unbounded-1-stall.length)
			stall.cutOff = stall.cutOff || p.cutOff
			continue
		}
		if gap < 0 {
			overlaps++
		}
		if gap > -p.length {
			latest = len(stalls)
		}
		stalls = append(stalls, p)
	}
	return stalls, overlaps
}
