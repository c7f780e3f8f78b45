package timeline

import (
	"math/bits"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/reports/internal/term"
	"github.com/fencesim/fencesim/sim/history"
)

const (
	edge = 14
	// longGap is the shortest quiet spell that the axis shades and labels.
	longGap = time.Second
)

// axis places events from left to right. It keeps their order but not their
// scale: a gap's width grows with its logarithm, and every label gets room, so a
// pause of minutes and a race of milliseconds can both be read.
type axis struct {
	// x has the place of each event, and at of each moment that something is drawn at.
	x     []int
	at    map[time.Duration]int
	width int
	ticks []tick
	gaps  []gap
}

type tick struct {
	x     int
	label string
}

type gap struct {
	from, to int
	length   time.Duration
}

// labelWidth is a little more than a label takes at 11px in any usual font.
func labelWidth(s string) int { return term.Width(s)*13/2 + 2 }

func gapWidth(d time.Duration) int {
	if d >= longGap {
		return 46 + 3*bits.Len64(uint64(d/longGap))
	}
	return 4 + bits.Len64(uint64(d/time.Millisecond))*3/2
}

func (t *Timeline) axis(v View) *axis {
	events := t.History.Events[:v.To]
	a := &axis{x: make([]int, len(events)), at: map[time.Duration]int{}}
	moments, labelled := t.moments(v)
	marks := t.Marks
	// free is where each lane's last label ends.
	free := map[history.Actor]int{}
	x := edge
	next := v.From
	nextTick := 0
	for n, now := range moments {
		left := x
		if n > 0 {
			x += gapWidth(now - moments[n-1])
		}
		for _, b := range labelled[now] {
			if b.From < next {
				x = max(x, a.x[b.From]+labelWidth(b.Label)+8)
			}
		}
		first, ticked := next, false
		for ; next < len(events) && events[next].At <= now; next++ {
			for len(marks) > 0 && marks[0].Event < next {
				marks = marks[1:]
			}
			if next > first && (v.Messages || !events[next].Kind.Detail()) {
				x++
			}
			if len(marks) > 0 && marks[0].Event == next && t.drawn(marks[0].Actor) {
				m := marks[0]
				half := max(labelWidth(m.Label)/2, 6)
				x = max(x, free[m.Actor]+half+7)
				if m.Label != "" && !ticked {
					label := narrate.Time(now)
					x = max(x, nextTick+labelWidth(label)/2)
					ticked = true
					nextTick = x + labelWidth(label)/2 + 4
					a.ticks = append(a.ticks, tick{x, label})
				}
				free[m.Actor] = x + half
				a.width = max(a.width, x+half, nextTick)
			}
			a.x[next] = x
		}
		a.at[now] = x
		if next > first {
			a.at[now] = a.x[first]
		}
		if n > 0 && now-moments[n-1] >= longGap {
			a.gaps = append(a.gaps, gap{left, a.at[now], now - moments[n-1]})
		}
	}
	a.width = max(a.width, x) + edge
	return a
}

// moments lists the times that need a place, and the bars that must be wide
// enough for their labels, by the time at which they end.
func (t *Timeline) moments(v View) ([]time.Duration, map[time.Duration][]Bar) {
	var moments []time.Duration
	events := t.History.Events[v.From:v.To]
	if len(events) == 0 {
		return nil, nil
	}
	last := events[len(events)-1].At
	for i := range events {
		e := &events[i]
		// Bookkeeping that draws nothing shares the place of the next thing that does.
		if v.Messages || !e.Kind.Detail() || t.arrow(e, v) || e.Kind == history.Held || e.At == last {
			moments = append(moments, e.At)
		}
		if t.arrow(e, v) && e.Flags&history.Lost == 0 && t.arrival(v.From+i) < last {
			moments = append(moments, t.arrival(v.From+i))
		}
	}
	labelled := map[time.Duration][]Bar{}
	for _, b := range t.Bars {
		if b.From < v.To && b.To >= v.From && t.drawn(b.Actor) && b.Until >= events[0].At && b.Until <= last {
			moments = append(moments, b.Until)
			if b.Kind == Zombie || b.Kind == Hindered || b.Kind == Holds {
				labelled[b.Until] = append(labelled[b.Until], b)
			}
		}
	}
	slices.Sort(moments)
	return slices.Compact(moments), labelled
}

func (t *Timeline) drawn(a history.Actor) bool {
	_, ok := t.laneOf[a]
	return ok
}

// arrow reports whether e is a message that the view shows.
func (t *Timeline) arrow(e *history.Event, v View) bool {
	return e.Kind == history.Sent && t.drawn(e.Actor) && t.drawn(e.Peer) &&
		(v.Messages || e.Flags&(history.Lost|history.Late|history.Copy) != 0)
}
