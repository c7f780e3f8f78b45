package designs

import (
	"time"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func stacksOfVersion2() (stacks []Stack) {
	for _, key := range []struct {
		name string
		add  edit
	}{
		{"redlock", addQuorum},
		{"members", func(d *draft) { d.Coordinator.Members = oneOf(d, 2, 3) }},
		{"renewal", func(d *draft) { d.Lease.Renewal = oneOf(d, spec.RenewalBlind, spec.RenewalRecreates) }},
		{"set_ttl", func(d *draft) { d.Lease.SetTTL = spec.TTLAfterClaim }},
		{"on_claim_timeout", func(d *draft) { pick(d, &d.Client.OnClaimTimeout) }},
		{"on_commit_timeout", func(d *draft) { d.Client.OnCommitTimeout = spec.Resend }},
		{"on_release_timeout", func(d *draft) { pick(d, &d.Client.OnReleaseTimeout) }},
		{"on_failed_renewal", func(d *draft) { pick(d, &d.Client.OnFailedRenewal) }},
		{"on_lapse_in_queue", func(d *draft) { pick(d, &d.Client.OnLapseInQueue) }},
		{"cancel", func(d *draft) {
			d.Cancel.Rate = 0.5
			pick(d, &d.Cancel.Release)
		}},
	} {
		stacks = append(stacks, Stack{key.name, []spec.Contract{spec.Leased}, func(d *draft) {
			d.Version = 2
			d.Lease.RenewEvery = 10 * time.Second
			if d.oneIn(2) {
				d.Targets[0].Checks = oneOf(d, nil, []spec.Check{spec.CheckVersion})
				d.Targets[0].FencedReads = false
			}
			key.add(d)
		}})
	}
	return stacks
}

func addQuorum(d *draft) {
	remote := spec.Default(spec.Leased, spec.Remote)
	d.Targets = remote.Targets
	d.Coordinator.System = "redis"
	systems.Follow(&d.Scenario, nil, systems.CoordinatorSystem)
	systems.Follow(&d.Scenario, nil, systems.CoordinatorToken)
	d.Coordinator.Nodes = oneOf(d, 3, 3, 4, 5)
	d.Coordinator.RestartDelay = oneOf(d, 0, d.Lease.TTL/2, d.Lease.TTL)
	d.Lease.RenewEvery = oneOf(d, 0, 10*time.Second)
	d.Lease.TrustClock = d.oneIn(2)
	d.Targets[0].Checks = oneOf(d, nil, []spec.Check{spec.CheckVersion})
	d.Targets[0].FencedReads = false
	pick(d, &d.Targets[0].Fence)
}

// addDecisions completes a design of version 2.
func (d *draft) addDecisions() {
	d.applyIfUsed(editsOfVersion2[:len(editsOfVersion2)-1], 10) // the last makes promises, which need timers
	d.applyIfUsed(safeEdits, 10)
	d.applyIfUsed(riskyEdits, 10)
	d.listFaults()
}
