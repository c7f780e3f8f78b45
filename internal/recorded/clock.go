package recorded

import (
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/sim/history"
)

// clock is a source of times that are in the right order, however wrong they are.
type clock struct {
	last time.Duration
	// shuffled is set if its lines are not in order, so that their order cannot settle a tie.
	shuffled bool
}

// clockID is a clock of one file: one that lines name, that of a worker, or with neither, true time.
type clockID struct {
	file        int32
	name, actor string
}

// clockOf gives the clock that a line shares with others, if that is known.
func clockOf(l *histfile.Line) (id clockID, known bool) {
	id.file = l.FileIndex
	switch {
	case l.Clock != "":
		id.name = l.Clock
	case l.Uncertainty == 0:
	case l.Actor != "" && stampedByItsActor(l):
		id.actor = l.Actor
	default:
		return id, false
	}
	return id, true
}

// stampedByItsActor reports whether a worker speaks of itself, or of the answer to its own request.
func stampedByItsActor(l *histfile.Line) bool {
	if l.Kind >= history.Assigned && l.Kind <= history.Finished {
		return true
	}
	ownRequest := l.Kind <= history.Released || l.Kind >= history.Read && l.Kind <= history.Effect
	return ownRequest && l.StampedBy == histfile.Client
}

// tick records a clock's next reading, and returns the clock.
func tick(clocks map[clockID]*clock, id clockID, at time.Duration) *clock {
	c := clocks[id]
	if c == nil {
		c = &clock{last: at}
		clocks[id] = c
	}
	c.shuffled = c.shuffled || at < c.last
	c.last = at
	return c
}

// byClocks reports whether the times alone show that a came before b.
func byClocks(a, b *event) bool {
	if a.hi < b.lo {
		return true
	}
	if a.clock == nil || a.clock != b.clock {
		return false
	}
	if a.At != b.At-b.Lag {
		return a.At < b.At-b.Lag
	}
	// Within one tick, another worker's request may have been sent before a's line and logged after it.
	return a.Seq < b.Seq && !a.clock.shuffled && (!b.HasLag || a.Actor != "" && a.Actor == b.Actor)
}
