package spec

import "slices"

// formatVersion refuses, in version 1, the keys of a design that version 2 added.
func (v *validation) formatVersion() {
	added := func(given bool, key string) { v.require(!given || v.Version >= 2, key, `this key needs "version: 2"`) }
	for i, t := range v.Targets {
		added(t.ForgetsIntents, v.targetKey(i)+".forgets_intents")
		added(t.Fence != "", v.targetKey(i)+".fence")
		if j := slices.Index(t.Checks, CheckOwner); j >= 0 {
			v.require(v.Version >= 2, item(v.targetKey(i)+".checks", j), `this check needs "version: 2"`)
		}
	}
	added(v.Lease.Release != "", "lease.release")
	added(v.Lease.Renewal != "", "lease.renewal")
	added(v.Lease.RenewFrom != "", "lease.renew_from")
	added(v.Lease.SetTTL != "", "lease.set_ttl")
	added(v.Lease.JudgedBy != "", "lease.judged_by")
	added(v.Lease.TTLFrom != "", "lease.ttl_from")
	added(v.Coordinator.Nodes != 0, "coordinator.nodes")
	added(v.Coordinator.RestartDelay != 0, "coordinator.restart_delay")
	added(v.Coordinator.Members != 0, "coordinator.members")
	added(v.Coordinator.Reads != "", "coordinator.reads")
	added(v.Coordinator.Generations != "", "coordinator.generations")
	added(v.Client != Client{}, "client")
	added(v.Cancel.Renewals != "", "cancel.renewals")
	for i, g := range v.Groups {
		added(g.ClockOffset != 0, item("groups", i)+".clock_offset")
	}
	for i, f := range v.Faults {
		added(f.Who != "", item("faults", i)+".who")
		added(len(f.Shapes) > 0, item("faults", i)+".shapes")
	}
	added(v.Jobs != "", "jobs")
	added(v.Effects.KeyedBy != "", "effects.keyed_by")
	added(v.Expect.Commits != 0, "expect.commits")
}
