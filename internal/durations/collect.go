package durations

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// collector gathers the durations of all files.
type collector struct {
	groups map[string]*groupBuilder
	last   *groupBuilder
	held   int
	hours  int
	tasks  int64

	percentiles []Percentile
	spans       map[spanDigest]bool
	overlaps    *overlaps // nil for one file
}

type groupBuilder struct {
	name       string
	untimed    builder
	hours      map[int64]*builder // by the hours since 1970
	lastHour   int64
	last       *builder
	unreadable int64
}

// builder keeps durations in chunks, since growing one slice would need several times their size.
type builder struct {
	full   [][]time.Duration
	chunk  []time.Duration
	ranges []Range
}

const (
	chunkSize = 1 << 12
	maxTasks  = 1e15
	noGroup   = "(none)"
)

// group returns the builder for a value of Options.By, and counts one more entry in memory.
func (in *input) group(name []byte) (*groupBuilder, error) {
	c := in.out
	c.held++
	if c.held > in.limits.durations {
		return nil, in.tooManyDurations()
	}
	switch {
	case in.By == "":
		name = nil
	case len(name) > 0:
		in.grouped = true
	case in.byPeriod() && !in.clock.now.IsZero():
		in.grouped = true
		name = in.clock.now.UTC().AppendFormat(nil, periodLayouts[in.By])
	default:
		name = []byte(noGroup)
	}
	if c.last != nil && c.last.name == string(name) {
		return c.last, nil
	}
	c.last = c.groups[string(name)]
	if c.last == nil {
		if len(c.groups) == in.limits.groups {
			return nil, fmt.Errorf(
				"--by %s gives more than %s groups; group by something coarser",
				quote(in.By),
				text.Number(in.limits.groups),
			)
		}
		c.last = &groupBuilder{name: string(name), hours: map[int64]*builder{}}
		c.groups[c.last.name] = c.last
	}
	return c.last, nil
}

func (in *input) tooManyDurations() error {
	return fmt.Errorf("there are more than %s durations; give a random sample or a histogram",
		text.Number(in.limits.durations))
}

const secondsPerHour = 3600

// builder returns the place for the current record's task.
func (in *input) builder(group []byte) (*builder, error) {
	g, err := in.group(group)
	if err != nil {
		return nil, err
	}
	if in.clock.now.IsZero() {
		return &g.untimed, nil
	}
	hour := in.clock.now.Unix() / secondsPerHour
	if g.last != nil && hour == g.lastHour {
		return g.last, nil
	}
	if g.hours[hour] == nil {
		in.out.hours++
		if in.out.hours > in.limits.hours {
			return nil, fmt.Errorf("the groups' times fall in more than %s different hours; add --time-column %s",
				text.Number(in.limits.hours), NoTimes)
		}
		g.hours[hour] = &builder{}
	}
	g.lastHour = hour
	g.last = g.hours[hour]
	return g.last, nil
}

// heedsMarks is false if the user has said that no task was cut off.
func (in *input) heedsMarks() bool { return in.CutOff != Unbounded }

// add records one task. One that was cut off would have taken longer than d.
func (in *input) add(group []byte, d time.Duration, cutOff bool) error {
	now := in.clock.now
	if !now.IsZero() {
		in.noteRecord(now.Sub(time.Unix(0, 0)), d)
	}
	if in.joinsPauses() && !now.IsZero() {
		return in.holdPause(pauseSeries{group: string(group)}, pause{now.Sub(time.Unix(0, 0)), d, now, cutOff})
	}
	return in.addTask(group, d, cutOff)
}

// addTask is add for a duration that is not joined with others.
func (in *input) addTask(group []byte, d time.Duration, cutOff bool) error {
	d = min(d, Unbounded-1)
	if cutOff && in.heedsMarks() || in.CutOff > 0 && d >= in.CutOff {
		return in.addCutOff(group, d, 1)
	}
	b, err := in.builder(group)
	if err != nil {
		return err
	}
	if len(b.chunk) >= chunkSize && len(b.chunk) == cap(b.chunk) {
		b.full = append(b.full, b.chunk)
		b.chunk = make([]time.Duration, 0, chunkSize)
	}
	b.chunk = append(b.chunk, d)
	in.file.Count++
	return nil
}

// addCutOff records tasks that a timeout cut off, and that would have taken longer than above.
func (in *input) addCutOff(group []byte, above time.Duration, count int64) error {
	in.file.CutOff += count
	return in.addRange(group, Range{above, Unbounded, count})
}

// addTimeouts records tasks that timed out after a time that the file does not give.
func (in *input) addTimeouts(group []byte, count int64) error {
	switch {
	case !in.heedsMarks() || in.forScenario:
		return nil
	case in.CutOff > 0:
		return in.addCutOff(group, in.CutOff, count)
	}
	return in.addCutOff(group, -1, count)
}

func (in *input) addUnreadable(group []byte, count int64) error {
	g, err := in.group(group)
	if err != nil {
		return err
	}
	g.unreadable += count
	in.file.Unreadable += count
	return nil
}

func (in *input) addRange(group []byte, r Range) error {
	if r.Count == 0 {
		return nil
	}
	in.out.tasks += r.Count
	if in.out.tasks > maxTasks {
		return fmt.Errorf("the counts add up to more than %g tasks, which cannot be right", maxTasks)
	}
	r.Above = min(r.Above, r.AtMost-1)
	if in.CutOff > 0 && r.AtMost >= in.CutOff && r.AtMost != Unbounded {
		r.AtMost = Unbounded
		in.file.CutOff += r.Count
	}
	b, err := in.builder(group)
	if err != nil {
		return err
	}
	last := len(b.ranges) - 1
	if last >= 0 && b.ranges[last].Above == r.Above && b.ranges[last].AtMost == r.AtMost {
		b.ranges[last].Count += r.Count
	} else {
		b.ranges = append(b.ranges, r)
	}
	in.file.Count += r.Count
	return nil
}

func (b *builder) exact() []time.Duration { return slices.Concat(append(b.full, b.chunk)...) }

func (c *collector) finish() []Group {
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(c.groups)) {
		b := c.groups[name]
		g := Group{Name: name, Exact: b.untimed.exact(), Ranges: b.untimed.ranges, Unreadable: b.unreadable}
		for _, hour := range slices.Sorted(maps.Keys(b.hours)) {
			start := time.Unix(hour*secondsPerHour, 0).UTC()
			g.Hours = append(g.Hours, Hour{start, b.hours[hour].exact(), b.hours[hour].ranges})
		}
		groups = append(groups, g)
		*b = groupBuilder{}
	}
	if c.held > 1<<20 {
		// The collector last saw the chunks and their copy alive, and would let the heap double from there.
		runtime.GC()
	}
	return groups
}
