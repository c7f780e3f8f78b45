package systems

import (
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/spec"
)

// Refusals lists the settings of a valid scenario that its named systems would
// refuse. Such a scenario opens and runs, but shows nothing about the real system.
func Refusals(s *spec.Scenario) []*spec.Error {
	var refusals []*spec.Error
	c := find(coordinators, s.Coordinator.System)
	for _, asked := range leases(s) {
		if c.refuses == nil {
			break
		}
		if key, cause := c.refuses(asked.Lease); cause != "" {
			refusals = append(refusals, &spec.Error{Key: asked.key(key), Cause: cause})
		}
	}
	for i, t := range s.Targets {
		if t.IdempotencyKeys && find(targets, t.System).noIdempotencyKeys && t.Guard != spec.Adapter {
			refusals = append(refusals, &spec.Error{
				Key: targetKey(s, i) + ".idempotency_keys",
				Cause: fmt.Sprintf(
					"%s has no key that applies a request once; remove this, and check the version",
					t.System,
				),
			})
		}
	}
	return refusals
}

// Allows reports whether the named systems have everything that a change to a
// valid scenario asks for. They do not if the result is invalid, or if the change
// adds a setting that they would refuse, or a ttl that they would not grant.
func Allows(before, after *spec.Scenario) bool {
	if Validate(after) != nil {
		return false
	}
	refused := Refusals(before)
	for _, refusal := range Refusals(after) {
		if !slices.ContainsFunc(refused, func(old *spec.Error) bool { return old.Key == refusal.Key }) {
			return false
		}
	}
	c := find(coordinators, after.Coordinator.System)
	ttl := after.Lease.TTL
	clamped := ttl-c.ttlFor(ttl) >= time.Second // less is only rounding
	return after.Contract != spec.Leased || ttl == before.Lease.TTL || !clamped
}

// askedLease is the lease that some of a scenario's workers ask for.
type askedLease struct {
	spec.Lease
	// group is the key of the group that has its own ttl, or "".
	group string
}

// key is the place in the file to blame for one of the lease's settings.
func (a askedLease) key(setting string) string {
	if a.group != "" {
		return a.group + ".ttl"
	}
	return "lease." + setting
}

func leases(s *spec.Scenario) []askedLease {
	if s.Contract != spec.Leased {
		return nil
	}
	asked := []askedLease{{Lease: s.Lease}}
	for i, g := range s.Groups {
		if g.TTL != 0 {
			own := askedLease{s.Lease, fmt.Sprintf("groups[%d]", i)}
			own.TTL = g.TTL
			asked = append(asked, own)
		}
	}
	return asked
}
