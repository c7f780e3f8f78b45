package designs

import (
	"time"

	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// OfVersion2 is a small design with some of the keys that version 2 of the format added. It may or may not be safe.
func OfVersion2(seed uint64) spec.Scenario {
	d := newDraft(seed)
	d.Version = 2
	d.Retry.Attempts = 3
	d.applyIfUsed(editsOfVersion2, 4)
	return d.Scenario
}

// applyIfUsed is apply without the edits that leave a key with no effect, which version 2 refuses.
func (d *draft) applyIfUsed(edits []edit, n int) {
	for _, change := range edits {
		before := d.Clone()
		if d.oneIn(n) {
			d.try(change)
		}
		if len(unused.Keys(&d.Scenario)) > 0 {
			d.Scenario = before
		}
	}
}

// pick gives a key any of its values.
func pick[T interface{ Values() []T }](d *draft, key *T) { *key = oneOf(d, (*key).Values()...) }

var editsOfVersion2 = []edit{
	systemEdits[0],
	func(d *draft) { d.Lease.RenewEvery = 5 * time.Second },
	func(d *draft) { d.Lease.TrustClock = true },
	func(d *draft) {
		d.Coordinator.Nodes = 3
		d.Coordinator.RestartDelay = oneOf(d, 0, time.Minute)
	},
	func(d *draft) { d.Coordinator.Members = 3 },
	func(d *draft) { pick(d, &d.Coordinator.Generations) },
	func(d *draft) { pick(d, &d.Lease.Release) },
	func(d *draft) { pick(d, &d.Lease.Renewal) },
	func(d *draft) { pick(d, &d.Lease.RenewFrom) },
	func(d *draft) { pick(d, &d.Lease.SetTTL) },
	func(d *draft) { pick(d, &d.Lease.JudgedBy) },
	func(d *draft) { pick(d, &d.Lease.TTLFrom) },
	func(d *draft) { pick(d, &d.target().Fence) },
	func(d *draft) { pick(d, &d.Jobs) },
	func(d *draft) {
		d.Effects.Send = spec.Outbox
		pick(d, &d.Effects.KeyedBy)
	},
	func(d *draft) { pick(d, &d.Client.OnClaimTimeout) },
	func(d *draft) { pick(d, &d.Client.OnRenewalTimeout) },
	func(d *draft) { pick(d, &d.Client.OnCommitTimeout) },
	func(d *draft) { pick(d, &d.Client.OnReleaseTimeout) },
	func(d *draft) { pick(d, &d.Client.OnFailedRenewal) },
	func(d *draft) { pick(d, &d.Client.OnLapseInQueue) },
	func(d *draft) { pick(d, &d.Client.Renews) },
	func(d *draft) { pick(d, &d.Client.CountsFrom) },
	func(d *draft) { pick(d, &d.Client.Clock) },
	func(d *draft) { pick(d, &d.Coordinator.Reads) },
	func(d *draft) {
		d.Cancel.Rate = 0.3
		pick(d, &d.Cancel.Renewals)
	},
	func(d *draft) { d.Groups = []spec.Group{{Workers: []string{"A"}, ClockOffset: time.Minute}} },
	func(d *draft) {
		shape := oneOf(d, spec.Skew("").Values()...)
		d.Faults = []spec.Fault{{Name: history.ClockSkew, Who: spec.AnyWorker, Shapes: []spec.Skew{shape}}}
	},
	func(d *draft) {
		bound := new(oneOf(d, time.Second, time.Minute))
		d.Promises = spec.Promises{
			HonestLock: true, NoSilentGap: true, NoNeedlessLoss: true, MaxWaiterRequests: new(5),
			MaxOrphan: bound, MaxOverlap: bound, MaxVacancy: bound, MaxIdle: bound,
		}
	},
}
