package designs

import (
	"time"

	"github.com/fencesim/fencesim/faults"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// listFaults replaces "faults: all" with up to two faults that strike once each.
func (d *draft) listFaults() {
	d.AllFaults = false
	for range oneOf(d, 0, 1, 1, 1, 1, 2, 2, 2) {
		d.try(addFault)
	}
}

func addFault(d *draft) {
	kind := oneOf(d, faults.Kinds()...)
	fault := spec.Fault{Name: kind.Fault, Budget: new(1)}
	if kind.Sizes != nil && d.oneIn(2) {
		fault.Size = new(d.faultSize())
	}
	if d.oneIn(8) {
		fault.Rate = new(0.3)
	}
	if d.oneIn(4) {
		for site := history.AfterClaim; site < history.UserRequest; site++ {
			if (kind.At(site, false) || kind.At(site, true)) && d.oneIn(2) {
				fault.At = append(fault.At, site)
			}
		}
	}
	d.Faults = append(d.Faults, fault)
}

// faultSize is on either side of the design's timeout, or of its lease.
func (d *draft) faultSize() dist.Dist {
	timeout := d.Network.Timeout
	ttl := d.Lease.TTL
	longest := oneOf(d, 10*time.Millisecond, timeout/2, timeout, 4*timeout, ttl/2, ttl*9/10, ttl*4/3, 4*ttl)
	return oneOf(d, dist.Constant(longest), dist.Uniform(0, longest))
}
