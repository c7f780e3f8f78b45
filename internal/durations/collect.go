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
	groups map[string]*builder
	last   *builder
	held   int
	tasks  int64
}

// builder keeps durations in chunks, since growing one slice would need several times their size.
type builder struct {
	name   string
	full   [][]time.Duration
	chunk  []time.Duration
	ranges []Range
}

const (
	chunkSize = 1 << 16
	maxTasks  = 1e15
	noGroup   = "(none)"
)

// group returns the builder for a value of Options.By, and counts one more entry in memory.
func (in *input) group(name []byte) (*builder, error) {
	c := in.out
	c.held++
	if c.held > in.limits.durations {
		return nil, fmt.Errorf(
			"there are more than %s durations; give a random sample or a histogram",
			text.Number(in.limits.durations),
		)
	}
	if in.By == "" {
		name = nil
	} else if len(name) == 0 {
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
		c.last = &builder{name: string(name)}
		c.groups[c.last.name] = c.last
	}
	return c.last, nil
}

// add records one task. One that was cut off would have taken longer than d.
func (in *input) add(group []byte, d time.Duration, cutOff bool) error {
	d = min(d, Unbounded-1)
	if cutOff && in.CutOff != Unbounded || in.CutOff > 0 && d >= in.CutOff {
		in.file.CutOff++
		return in.addRange(group, Range{d, Unbounded, 1})
	}
	b, err := in.group(group)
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
	b, err := in.group(group)
	if err != nil {
		return err
	}
	if n := len(b.ranges) - 1; n >= 0 && b.ranges[n].Above == r.Above && b.ranges[n].AtMost == r.AtMost {
		b.ranges[n].Count += r.Count
	} else {
		b.ranges = append(b.ranges, r)
	}
	in.file.Count += r.Count
	return nil
}

func (c *collector) finish() []Group {
	var groups []Group
	for _, name := range slices.Sorted(maps.Keys(c.groups)) {
		b := c.groups[name]
		groups = append(groups, Group{name, slices.Concat(append(b.full, b.chunk)...), b.ranges})
		*b = builder{}
	}
	if c.held > 16*chunkSize {
		// The collector last saw the chunks and their copy alive, and would let the heap double from there.
		runtime.GC()
	}
	return groups
}
