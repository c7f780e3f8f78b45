package model

import (
	"slices"

	"github.com/fencesim/fencesim/sim/spec"
)

// limitedKey is a key that does not go with every search, or with every kind of the user's own code.
type limitedKey struct {
	key    string
	given  bool
	limits limits
}

type limits uint8

const (
	// timed: its steps depend on time, so an exhaustive search must refuse it.
	timed limits = 1 << iota
	// The rest name the built-in parts whose steps it replaces. The user's own would not follow it.
	builtinWorker
	builtinCoordinator
	builtinTarget
)

// limitedKeys lists those that the scenario gives.
func (p *Plan) limitedKeys() []limitedKey {
	s := &p.Scenario
	return slices.DeleteFunc([]limitedKey{
		{"target.fence", p.hasOwnFence(), builtinTarget},
		{"lease.release", departs(s.Lease.Release), builtinCoordinator},
		{"lease.renewal", departs(s.Lease.Renewal), timed | builtinCoordinator},
		{"jobs", s.Jobs == spec.SharedJobs, builtinWorker},
		{"target.checks", p.checksOwner(), builtinCoordinator},
	}, func(k limitedKey) bool { return !k.given })
}

// departs reports whether a choice has another value than its first, which is also what an empty one means.
func departs[T interface {
	~string
	Values() []T
}](choice T) bool {
	return choice != "" && choice != choice.Values()[0]
}

// unexplorableKey names the first key of the scenario that an exhaustive search cannot cover, or is "".
func (p *Plan) unexplorableKey() string {
	for _, k := range p.limitedKeys() {
		if k.limits&timed != 0 {
			return k.key + ", which depends on time"
		}
	}
	return ""
}

// checkKeysAgainstParts refuses a key that describes a part which the user's code has replaced.
func (p *Plan) checkKeysAgainstParts() error {
	for _, k := range p.limitedKeys() {
		var part string
		switch {
		case k.limits&builtinWorker != 0 && p.parts.Worker != nil:
			part = "worker"
		case k.limits&builtinCoordinator != 0 && p.parts.Coordinator != nil:
			part = "coordinator"
		case k.limits&builtinTarget != 0 && p.parts.Target != nil:
			part = "target"
		default:
			continue
		}
		return &spec.Error{Key: k.key, Cause: "this describes the built-in " + part + "; remove it, and model it in your own"}
	}
	return nil
}
