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
	added(v.Jobs != "", "jobs")
	added(v.Effects.KeyedBy != "", "effects.keyed_by")
	added(v.Expect.Commits != 0, "expect.commits")
}
