package faults

import (
	"time"

	"github.com/fencesim/fencesim/scheduler"
)

// Transit is what becomes of one message.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Transit struct {
	// Wait is how long it travels, or [scheduler.Parked].
	Wait time.Duration
	// CopyAfter is how long after it a copy arrives, if Copied.
	CopyAfter time.Duration
	Copied    bool
	Lost      bool
	Late      bool
}

func (t *Transit) holdBack(d time.Duration) {
	t.Late = true
	if d == scheduler.Parked || t.Wait == scheduler.Parked {
		t.Wait = scheduler.Parked
		return
	}
	t.Wait = scheduler.Add(t.Wait, d)
}

// Links is a set of one worker's one-way links.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Links uint8

// The links.
const (
	ToCoordinator Links = 1 << iota
	FromCoordinator
	ToTarget
	FromTarget
)

// Network is the state of one worker's links. The zero value has all of them up.
//
// Deprecated: nothing uses it; the simulator keeps partitions in its kernel.
type Network struct {
	// cuts counts the partitions on each link, since they can overlap.
	cuts [4]int16
	down Links
}

// Cut breaks links until a matching Repair.
func (n *Network) Cut(links Links) { n.count(links, 1) }

// Repair undoes one Cut.
func (n *Network) Repair(links Links) { n.count(links, -1) }

// Down reports whether a message sent on the link now is lost.
func (n *Network) Down(link Links) bool { return n.down&link != 0 }

func (n *Network) count(links Links, by int16) {
	n.down = 0
	for i := range n.cuts {
		if links&(1<<i) != 0 {
			n.cuts[i] += by
		}
		if n.cuts[i] > 0 {
			n.down |= 1 << i
		}
	}
}
