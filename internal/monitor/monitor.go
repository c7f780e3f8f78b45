// Package monitor follows a history one event at a time. It keeps the [Facts]
// that the events so far have established, and shows each new event, with those
// facts, to the checkers. Checkers hold no state of their own, so a search can
// copy and compare everything that a verdict depends on.
//
// Reports draw who held what from the same facts, through [Follow] and [TenuresOf].
package monitor

import (
	"math/bits"

	"github.com/fencesim/fencesim/sim/history"
)

// Checker judges one invariant.
type Checker struct {
	Name string
	// On lists the kinds of event that can break the invariant.
	On []history.Kind
	// OnEntering lists the states whose [history.Entered] events can too.
	OnEntering []history.State
	// Check sees the facts as they were before e. It returns a sentence that
	// says what is wrong, or "".
	Check func(f *Facts, e *history.Event) string
}

// Finding is the first violation of one invariant.
type Finding struct {
	// Checker indexes the list that the monitor was made with.
	Checker int
	// Event counts the events observed before the one that broke it.
	Event int
	Why   string
}

// Monitor runs checkers over a stream of events.
type Monitor struct {
	Facts
	Findings []Finding
	// Observed counts the events so far.
	Observed int

	checkers []Checker
	// byKind and byState have a bit for each checker that wants such events.
	byKind, byState [256]uint64
	broken          uint64
}

// New returns a monitor for up to 64 checkers.
func New(setup *history.Setup, checkers []Checker) *Monitor {
	m := &Monitor{Facts: newFacts(setup), checkers: checkers}
	for i, c := range checkers {
		for _, k := range c.On {
			m.byKind[k] |= 1 << i
		}
		for _, s := range c.OnEntering {
			m.byState[s] |= 1 << i
		}
	}
	return m
}

// Reset forgets every event.
func (m *Monitor) Reset() {
	m.reset()
	m.ClearFindings()
	m.Observed = 0
}

// ClearFindings lets every checker report again.
func (m *Monitor) ClearFindings() {
	m.Findings = m.Findings[:0]
	m.broken = 0
}

// Observe takes the next event.
func (m *Monitor) Observe(e *history.Event) {
	m.Observed++
	if int(e.Grant) >= len(m.Grants) || int(e.Intent) >= len(m.Intents) || !m.Resources[e.Resource].touched {
		m.makeRoom(e)
	}
	wanted := m.byKind[e.Kind]
	if e.Kind == history.Entered {
		wanted |= m.byState[e.State]
	}
	wanted &^= m.broken
	if wanted != 0 {
		m.check(e, wanted)
	}
	m.learn(e)
}

func (m *Monitor) check(e *history.Event, wanted uint64) {
	for ; wanted != 0; wanted &= wanted - 1 {
		i := bits.TrailingZeros64(wanted)
		if why := m.checkers[i].Check(&m.Facts, e); why != "" {
			m.broken |= 1 << i
			m.Findings = append(m.Findings, Finding{i, m.Observed - 1, why})
		}
	}
}
