// Package history is the record of a run: what really happened, in order.
//
// Invariants, metrics and reports read a history and nothing else. It holds
// plain values, so two histories can be compared with go-cmp.
package history

import (
	"fmt"
	"strconv"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
)

// History is one run.
type History struct {
	Setup  Setup
	Events []Event
}

// Actor numbers a participant; it indexes [Setup.Actors].
type Actor int32

// Role is the part that an actor plays.
type Role uint8

// The roles.
const (
	Worker Role = iota
	Coordinator
	Target
	// Service is any other actor, such as the receiver of an outside effect.
	Service
)

// ActorInfo describes an actor.
type ActorInfo struct {
	Name string
	Role Role
	// Workflow names the kind of task that a worker runs.
	Workflow string
	// Release names the build of the code that a worker runs.
	Release string
	// Steps is how many targets each of a worker's tasks writes. Zero means one.
	Steps int
	// Tokens and Versions say what the worker's contract puts on every write.
	Tokens, Versions bool
	// Effects is set if each committed task must also have an outside effect.
	Effects bool
}

// ResourceInfo describes a real resource, and its state before the first event.
type ResourceInfo struct {
	Name  string
	Class string
	// Labels is set if the resource holds text: its values index this list.
	Labels       []string
	Value        int64
	Version      fence.Version
	Generation   fence.Token
	HighestToken fence.Token
	// Min and Max are the resource's own rule, where HasMin and HasMax are set.
	Min, Max       int64
	HasMin, HasMax bool
}

// TargetInfo describes a target.
type TargetInfo struct {
	Name string
	// Actor is the target's place in [Setup.Actors].
	Actor Actor
	// Remote is set if the target does not share the coordinator's state.
	Remote bool
	// Fenced is set if the target checks tokens.
	Fenced bool
	// OwnFence is set if those are not the grants' tokens, but a counter of the target's that each read raises.
	OwnFence bool `json:",omitzero"`
	// KeepsOwner is set if a record stays its holder's after the lease has lapsed, until the next claim.
	KeepsOwner bool `json:",omitzero"`
	// Replicated is set if a reader may be shown an older state than the latest.
	Replicated bool
	// Codes gives the system's own name for each reason, where it has one.
	Codes map[fence.Refusal]string
}

// Setup is what must be known to read the events.
type Setup struct {
	Actors    []ActorInfo
	Resources []ResourceInfo
	// Keys names the coordinator's keys. Key i is the canonical name of resource
	// i, and aliases follow the last of those.
	Keys    []string
	Targets []TargetInfo
	// Texts holds the words of [Noted] events and the names of users' calls.
	Texts []string
	// RetryBudget is how many attempts a task may make. Zero means any number.
	RetryBudget int
	// MaxHold is how long a transaction may stay open. Zero means for ever.
	MaxHold time.Duration
	// SharedJobs is set if each resource is one job, which is to take effect once, whichever tasks work on it.
	SharedJobs bool `json:",omitzero"`
}

// ValueText is a resource's value as a person would write it.
func (s *Setup) ValueText(r fence.Resource, value int64) string {
	if labels := s.Resources[r].Labels; value >= 0 && value < int64(len(labels)) {
		return labels[value]
	}
	return strconv.FormatInt(value, 10)
}

// Digest is a fingerprint of a run, or of all the runs of a search.
type Digest uint64

// String gives the digest as 16 hexadecimal digits.
func (d Digest) String() string { return fmt.Sprintf("%016x", uint64(d)) }

// Add folds one event into the digest. Details are left out, since a search
// does not record them.
func (d Digest) Add(e *Event) Digest {
	if e.Kind.Detail() {
		return d
	}
	what := uint32(e.Kind) | uint32(e.State)<<8 | uint32(e.Outcome)<<16 | uint32(e.Fault)<<24
	x := uint64(e.At)*0x9e3779b97f4a7c15 + uint64(what) + uint64(e.Actor)<<32
	if e.Kind <= Assigned { // a worker's own events only repeat these fields
		x += (uint64(e.Refusal)|uint64(e.Flags)<<16|uint64(e.Target)<<24|uint64(e.Resource)<<32)*0x165667b19e3779f9 +
			(uint64(e.Grant)|uint64(e.Stamp)<<32)*0xd6e8feb86659fd93 +
			uint64(e.Token)*0xff51afd7ed558ccd + uint64(e.Version)*0xc4ceb9fe1a85ec53 + uint64(e.Value)*0xa0761d6478bd642f
	}
	h := (uint64(d) ^ x) * 0xe7037ed1a0b428db
	return Digest(h ^ h>>29)
}

// Digest is the fingerprint of the run.
func (h *History) Digest() (d Digest) {
	for i := range h.Events {
		d = d.Add(&h.Events[i])
	}
	return d
}
