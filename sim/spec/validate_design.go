package spec

import (
	"fmt"
	"slices"
)

func (v *validation) grants() {
	l, c := &v.Lease, &v.Coordinator
	v.require(l.TTL > 0, "lease.ttl", "a lease must be longer than zero")
	v.notNegative("lease.renew_every", l.RenewEvery)
	v.notNegative("lease.reap_every", l.ReapEvery)
	v.notNegative("lease.margin", l.Margin)
	v.require(l.Margin == 0 || l.TrustClock, "lease.margin", "a margin is only used with lease.trust_clock: true")
	v.require(l.Margin < l.TTL, "lease.margin", "the margin must be shorter than the lease")
	oneOf(v, "lease.owner", l.Owner, l.Owner.Values())
	emptyOrOneOf(v, "lease.release", l.Release)
	emptyOrOneOf(v, "lease.renewal", l.Renewal)
	seesGrants := slices.ContainsFunc(v.Targets, func(t Target) bool { return t.Has(CheckGeneration) || t.Has(CheckOwner) })
	v.require(
		l.Renewal != RenewalRecreates || !seesGrants,
		"lease.renewal",
		"a grant that a renewal makes again has no generation to check; use target.placement: remote, or checks: [version]",
	)
	oneOf(v, "coordinator.failover", c.Failover, c.Failover.Values())
	oneOf(v, "coordinator.keys", c.Keys, c.Keys.Values())
	v.require(
		c.ClockRate >= 0.001 && c.ClockRate <= 1000,
		"coordinator.clock_rate",
		"use 0.001 to 1000; 1.1 is a clock that runs 10% fast",
	)
	oneOf(v, "read", v.Read, v.Read.Values())
}

// contracts refuses settings that the chosen contract would silently ignore.
func (v *validation) contracts() {
	only := func(used bool, key string, contracts ...Contract) {
		v.require(
			!used || slices.Contains(contracts, v.Contract),
			key,
			fmt.Sprintf("this has no meaning under contract: %s; remove it, or use contract: %s", v.Contract, contracts[0]),
		)
	}
	usual := Default(v.Contract, Colocated)
	only(v.Lease.TTL != usual.Lease.TTL, "lease.ttl", Leased)
	only(v.Lease.RenewEvery != 0, "lease.renew_every", Leased)
	only(v.Lease.ReapEvery != 0, "lease.reap_every", Leased)
	only(v.Lease.TouchOnReclaim, "lease.touch_on_reclaim", Leased)
	only(v.Lease.TrustClock, "lease.trust_clock", Leased)
	only(v.Lease.Owner == OwnerProcess, "lease.owner", Leased, Lock)
	only(v.Lease.Release != "" && v.Lease.Release != ReleaseChecked, "lease.release", Leased, Lock)
	only(v.Read == WithClaim, "read", Leased, Lock)
	only(v.Transaction != usual.Transaction, "transaction", Transactional)
	only(v.Queue != usual.Queue, "queue", Queued)
	only(v.Merge != usual.Merge, "merge", Merging)
	only(len(v.Targets) > 1, "targets", Leased, Lock, CAS, Partitioned)
	only(v.Retry.Blind, "retry.blind", CAS, Leased, Lock, Partitioned)
	only(v.Cancel.Release == AtOnce, "cancel.release", Leased, Lock)

	oneOf(v, "transaction.isolation", v.Transaction.Isolation, v.Transaction.Isolation.Values())
	v.notNegative("transaction.max_hold", v.Transaction.MaxHold)
	oneOf(v, "queue.order", v.Queue.Order, v.Queue.Order.Values())
	v.between("queue.limit", v.Queue.Limit, 0, maxTasks)
	v.notNegative("queue.expiry", v.Queue.Expiry)
	oneOf(v, "merge.strategy", v.Merge.Strategy, v.Merge.Strategy.Values())
	oneOf(v, "workflow.on_partial", v.Workflow.OnPartial, v.Workflow.OnPartial.Values())
	oneOf(v, "effects.send", v.Effects.Send, v.Effects.Send.Values())
	v.require(v.Contract != Merging || v.Workers*v.Tasks*v.Retry.Attempts <= maxMergeWrites, "tasks",
		fmt.Sprintf("under contract: merge, workers x tasks x retry.attempts is limited to %d", maxMergeWrites))
	v.require(
		v.Contract != Queued || v.Cancel.Rate == 0,
		"cancel.rate",
		"under contract: queue the writer does the work, and cannot be asked to stop",
	)
	v.require(v.Contract != Queued || v.Work.Attempts == 1 && v.Work.Batch == 1 && v.Work.Timeout == 0, "work",
		"under contract: queue the writer makes one call for each task; remove attempts, timeout and batch")
}

func (v *validation) targetKey(i int) string {
	if len(v.Targets) > 1 {
		return item("targets", i)
	}
	return "target"
}

func (v *validation) targets() {
	v.between("targets", len(v.Targets), 1, maxTargets)
	for i, t := range v.Targets {
		key := v.targetKey(i)
		v.require(t.Name != "", key+".name", "a name cannot be empty")
		v.require(
			!slices.ContainsFunc(v.Targets[:i], func(o Target) bool { return o.Name == t.Name }),
			key+".name",
			fmt.Sprintf("two targets are named %q", t.Name),
		)
		oneOf(v, key+".placement", t.Placement, t.Placement.Values())
		oneOf(v, key+".guard", t.Guard, t.Guard.Values())
		v.between(key+".replicas", t.Replicas, 1, maxReplicas)
		v.checks(key, t)
		v.ownFence(key, t)
		v.require(
			!t.ForgetsIntents || !t.IdempotencyKeys && !t.AppendOnly,
			key+".forgets_intents",
			"a target that has idempotency keys, or that keeps every write, knows which intents it has applied; remove this",
		)

		plain := v.Contract != Queued && v.Contract != Merging && v.Contract != Transactional
		ownWay := fmt.Sprintf("contract: %s has its own way of writing; remove this", v.Contract)
		v.require(plain || t.Guard == Atomic, key+".guard", ownWay)
		v.require(plain || t.Replicas == 1, key+".replicas", ownWay)
		v.require(v.Contract != Merging || !t.AppendOnly, key+".append_only", ownWay)
		v.require(
			t.Guard != Adapter || t.Placement == Remote || !v.Contract.grants(),
			key+".guard",
			"an adapter does not share the coordinator's state; set placement: remote",
		)
		v.require(
			t.Replicas == 1 || t.Placement == Remote || !v.Contract.grants(),
			key+".replicas",
			"replicas do not share the coordinator's state; set placement: remote",
		)
		v.require(
			t.Replicas == 1 || t.Guard == Atomic && !t.AppendOnly,
			key+".replicas",
			"replicas need guard: atomic and a store that is not append-only",
		)
	}
	if v.first != nil {
		return
	}
	colocated := v.Targets[0].Placement == Colocated
	v.require(
		colocated || !v.Lease.TouchOnReclaim,
		"lease.touch_on_reclaim",
		"a coordinator cannot touch a remote target; use placement: colocated, or fenced_reads",
	)
	v.require(
		colocated || v.Read != WithClaim,
		"read",
		"a grant cannot carry the value of a remote target; use placement: colocated, or read: after-claim",
	)
}

func (v *validation) checks(key string, t Target) {
	for j, c := range t.Checks {
		at := item(key+".checks", j)
		oneOf(v, at, c, c.Values())
		v.require(!slices.Contains(t.Checks[:j], c), at, string(c)+" is listed twice")
		v.require(
			c == CheckVersion || v.Contract.grants(),
			at,
			fmt.Sprintf("contract: %s makes no grants, so there is no token to check", v.Contract),
		)
		v.require(
			c != CheckVersion || v.Contract != Merging && v.Contract != Queued,
			at,
			fmt.Sprintf("under contract: %s a write expects no version; use checks: []", v.Contract),
		)
		v.require(
			c != CheckGeneration || t.Placement == Colocated,
			at,
			"a remote target cannot see the generation; check highest-token, or use placement: colocated",
		)
		v.require(
			c != CheckOwner || t.Placement == Colocated,
			at,
			"a remote target cannot see who has claimed; check highest-token, or use placement: colocated",
		)
		v.require(c != CheckOwner || !t.Has(CheckGeneration), at, "generation refuses all that owner does; keep one")
		v.require(
			c != CheckHighestToken || t.Placement == Remote,
			at,
			"a colocated target checks the generation itself; check generation, or use placement: remote",
		)
	}
	v.require(!t.FencedReads || t.checksToken(), key+".fenced_reads",
		"nothing checks the token that a read presents; add highest-token (remote) or generation (colocated) to checks")
}

func (v *validation) ownFence(key string, t Target) {
	key += ".fence"
	emptyOrOneOf(v, key, t.Fence)
	if t.Fence != OwnFence {
		return
	}
	v.require(v.Contract.grants(), key, "a fence stops the holder of an old grant; use contract: lease, or check the version")
	v.require(!t.checksToken(), key,
		"a write carries one token, and this is the target's own; leave only version in checks")
	v.require(t.Replicas == 1, key, "each replica would count on its own; remove replicas")
	v.require(v.Read != WithClaim, key, "it is the read that takes the fence; use read: after-claim")
}

func (v *validation) jobs() {
	emptyOrOneOf(v, "jobs", v.Jobs)
	emptyOrOneOf(v, "effects.keyed_by", v.Effects.KeyedBy)
	v.require(v.Effects.KeyedBy != KeyedByAttempt || v.Effects.Send != Outbox, "effects.keyed_by",
		"an outbox sends once for each commit, whatever the attempt; remove this")
	if v.Jobs != SharedJobs {
		return
	}
	v.require(v.Contract.grants() || v.Contract == CAS, "jobs", "workers share jobs under contract: lease, lock or cas")
	v.require(len(v.Targets) == 1, "jobs", "a job is done in one commit; keep one target")
	v.require(v.Targets[0].Replicas == 1, "jobs", "a job has one row; remove target.replicas")
}
