// Package kernel is what every simulated world stands on: virtual time, nodes with a clock each, the links between
// them, and the dealing of faults. It knows nothing of leases, and nothing of what its events mean.
//
// A world embeds a [Kernel], takes events from it one at a time, and acts on them.
package kernel

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/scheduler"
)

// Kernel is the state of one run. The zero value has no nodes and no faults.
type Kernel struct {
	Timeline
	Dealer
	// Nodes has every process and every server.
	Nodes []Node

	// cuts has the partitions that have not healed. They can overlap.
	cuts []Cut
	// deferred has the events that came due while their nodes were frozen.
	deferred []scheduler.Event
	frozen   int
}

// NodeID indexes [Kernel.Nodes].
type NodeID int32

// Node is a process or a server.
type Node struct {
	Clock scheduler.Clock
	// DownUntil is when the latest outage of a server ends.
	DownUntil time.Duration

	frozen bool
	// cuts counts the partitions that affect its links.
	cuts int32
}

// Reset prepares for a new run among the same nodes, and keeps the memory.
func (k *Kernel) Reset() {
	k.reset()
	clear(k.Nodes)
	k.cuts = k.cuts[:0]
	k.deferred = k.deferred[:0]
	k.frozen = 0
}

// CopyFrom makes k an independent copy of other.
func (k *Kernel) CopyFrom(other *Kernel) {
	k.copyFrom(&other.Timeline)
	k.Dealer = other.Dealer
	k.Nodes = append(k.Nodes[:0], other.Nodes...)
	k.cuts = append(k.cuts[:0], other.cuts...)
	k.deferred = append(k.deferred[:0], other.deferred...)
	k.frozen = other.frozen
}

// TakeDown begins an outage of a server, which the run must wait out.
func (k *Kernel) TakeDown(server NodeID, until time.Duration) {
	node := &k.Nodes[server]
	node.DownUntil = max(node.DownUntil, until)
	k.WaitUntil(node.DownUntil)
}

// IsDown reports whether a server is in an outage.
func (k *Kernel) IsDown(server NodeID) bool { return k.Now() < k.Nodes[server].DownUntil }

// Freeze stops a process. Its world must pass each of its events to Defer, until Thaw.
func (k *Kernel) Freeze(process NodeID) {
	k.Nodes[process].frozen = true
	k.frozen++
}

// IsFrozen reports whether a process is frozen.
func (k *Kernel) IsFrozen(process NodeID) bool { return k.frozen > 0 && k.Nodes[process].frozen }

// Defer keeps an event of a frozen process for later.
func (k *Kernel) Defer(e scheduler.Event) { k.deferred = append(k.deferred, e) }

// Thaw lets a process go on. It calls resume before any overdue event, since a process does not know that it was frozen.
func (k *Kernel) Thaw(process NodeID, resume func()) {
	k.Nodes[process].frozen = false
	k.frozen--
	resume()
	for _, e := range k.deferred {
		k.At(k.Now(), e) // those of other frozen processes will be deferred again
	}
	k.deferred = k.deferred[:0]
}

// Directions is a set of the two directions of a link, as its process sees them.
type Directions uint8

// The directions.
const (
	Outbound Directions = 1 << iota
	Inbound
)

// Cut is a partition of one process from one server, from all the others, or from both.
type Cut struct {
	Process, Server NodeID
	// ToServer is what is lost on the link to Server, and ToOthers on every other link.
	ToServer, ToOthers Directions
}

// Cut begins a partition, which lasts until Repair is given the same value.
func (k *Kernel) Cut(c Cut) {
	k.cuts = append(k.cuts, c)
	k.Nodes[c.Process].cuts++
}

// Repair ends a partition.
func (k *Kernel) Repair(c Cut) {
	i := slices.Index(k.cuts, c)
	k.cuts = slices.Delete(k.cuts, i, i+1)
	k.Nodes[c.Process].cuts--
}

// IsCutOff reports whether any link of a process is broken.
func (k *Kernel) IsCutOff(process NodeID) bool { return len(k.cuts) > 0 && k.Nodes[process].cuts > 0 }

// Broken is the directions in which messages between a process and a server are lost now.
func (k *Kernel) Broken(process, server NodeID) Directions {
	if !k.IsCutOff(process) {
		return 0
	}
	var broken Directions
	for _, c := range k.cuts {
		switch {
		case c.Process != process:
		case c.Server == server:
			broken |= c.ToServer
		default:
			broken |= c.ToOthers
		}
	}
	return broken
}
