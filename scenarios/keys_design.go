package scenarios

import (
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

var coordinator = section(
	key(
		"system",
		func(x *spec.Coordinator) *spec.System { return &x.System },
		words[spec.System](),
		"`generic`, or a named system, which brings its own defaults.",
	).implying(follow[spec.Coordinator](systems.CoordinatorSystem)),
	key("nodes", func(x *spec.Coordinator) *int { return &x.Nodes }, count,
		"For `redis`: above 1, that many independent servers, of which a holder needs a majority. That is "+
			"[Redlock](systems.md#redlock).").implying(follow[spec.Coordinator](systems.LeaseTTL)),
	key("restart_delay", func(x *spec.Coordinator) *time.Duration { return &x.RestartDelay }, duration,
		"The least time for which a failover keeps one of those nodes away."),
	key("members", func(x *spec.Coordinator) *int { return &x.Members }, count,
		"Above 1, the members of a replicated service. Each worker talks to one, which a partition can part from the rest."),
	key("reads", func(x *spec.Coordinator) *spec.Reads { return &x.Reads }, firstIfEmpty[spec.Reads](),
		"Whether a member that is cut off still answers a client's `reread`, from its own copy."),
	key("generations", func(x *spec.Coordinator) *spec.Generations { return &x.Generations },
		firstIfEmpty[spec.Generations](),
		"Whether a key's count of grants outlives a release, or is deleted with the lease and starts again."),
	key("failover", func(x *spec.Coordinator) *spec.Failover { return &x.Failover }, choice[spec.Failover](),
		"Whether its replacement remembers everything, or forgets the latest grants."),
	key("keys", func(x *spec.Coordinator) *spec.Keys { return &x.Keys }, choice[spec.Keys](),
		"Whether the names of a resource are one key, or a key each."),
	key("clock_rate", func(x *spec.Coordinator) *float64 { return &x.ClockRate }, number,
		"The natural speed of its clock: 1.1 is 10% fast."),
	key(
		"token",
		func(x *spec.Coordinator) *spec.TokenSource { return &x.Token },
		words[spec.TokenSource](),
		"Which of a named system's numbers a holder presents. [Systems](systems.md) lists them.",
	).implying(follow[spec.Coordinator](systems.CoordinatorToken)),
	key("lock_delay", func(x *spec.Coordinator) *time.Duration { return &x.LockDelay }, duration,
		"For `chubby`: how long a key is kept from everyone after its lease has lapsed."),
)

var lease = withElectorNames(section(
	key(
		"ttl",
		func(x *spec.Lease) *time.Duration { return &x.TTL },
		duration,
		"How long a grant lasts. The heartbeat and margin of a named system follow it.",
	).implying(follow[spec.Lease](systems.LeaseTTL)),
	key("renew_every", func(x *spec.Lease) *time.Duration { return &x.RenewEvery }, duration,
		"The period of the heartbeat. 0 is a fixed lease."),
	key("reap_every", func(x *spec.Lease) *time.Duration { return &x.ReapEvery }, duration,
		"The period of the sweep that reclaims leases. 0 reclaims at the deadline."),
	key("touch_on_reclaim", func(x *spec.Lease) *bool { return &x.TouchOnReclaim }, onOff,
		"A reclaim raises the version with an empty write."),
	key(
		"trust_clock",
		func(x *spec.Lease) *bool { return &x.TrustClock },
		onOff,
		"A worker stops once its own clock says that less than the margin is left.",
	).implying(func(_ *spec.Scenario, x *spec.Lease) { x.Margin = 0 }),
	key("margin", func(x *spec.Lease) *time.Duration { return &x.Margin }, duration,
		"That margin."),
	key("owner", func(x *spec.Lease) *spec.Owner { return &x.Owner }, choice[spec.Owner](),
		"Whether a grant belongs to the task that claimed it, or to every task in that process."),
	key("release", func(x *spec.Lease) *spec.LeaseRelease { return &x.Release }, firstIfEmpty[spec.LeaseRelease](),
		"What a release compares before it frees the key: a value that is new for each claim, the holder's name, or nothing."),
	key("renewal", func(x *spec.Lease) *spec.Renewal { return &x.Renewal }, firstIfEmpty[spec.Renewal](),
		"What a renewal does once its grant has ended: it is refused, extends whoever holds the key, or takes a free key again."),
	key("renew_from", func(x *spec.Lease) *spec.RenewFrom { return &x.RenewFrom }, firstIfEmpty[spec.RenewFrom](),
		"Whether a renewal gives a whole `ttl` from now, or adds `renew_every` to the last deadline."),
	key("set_ttl", func(x *spec.Lease) *spec.SetTTL { return &x.SetTTL }, firstIfEmpty[spec.SetTTL](),
		"Whether the claim sets the expiry, or a second request does, as with SETNX and then EXPIRE."),
	key("judged_by", func(x *spec.Lease) *spec.Judge { return &x.JudgedBy }, firstIfEmpty[spec.Judge](),
		"With `claimant`, the holder stores a deadline from its wall clock, and each claimant compares that with its own."),
	key("ttl_from", func(x *spec.Lease) *spec.TTLFrom { return &x.TTLFrom }, firstIfEmpty[spec.TTLFrom](),
		"For `kubernetes` and `dynamodb`: whether a claimant waits out the holder's recorded `ttl`, or its own."),
	key("leaseDuration", whole, electorTime,
		"For `kubernetes`: client-go's name for `ttl`. If one of these three is given, they default to 15s, 10s and 2s."),
	key("renewDeadline", whole, electorTime,
		"For `kubernetes`: `ttl` less `margin`."),
	key("retryPeriod", whole, electorTime,
		"For `kubernetes`: `renew_every`."),
))

var transaction = section(
	key("isolation", func(x *spec.Transaction) *spec.Isolation { return &x.Isolation }, choice[spec.Isolation](),
		"The isolation level."),
	key("work_inside", func(x *spec.Transaction) *bool { return &x.WorkInside }, onOff,
		"The transaction stays open during the slow call."),
	key("max_hold", func(x *spec.Transaction) *time.Duration { return &x.MaxHold }, duration,
		"The limit for `bounded-hold`. 0 is none."),
)

var queue = section(
	key("limit", func(x *spec.Queue) *int { return &x.Limit }, count,
		"How many requests may wait for each resource's writer. 0 is any number."),
	key("expiry", func(x *spec.Queue) *time.Duration { return &x.Expiry }, duration,
		"How long a request may wait. 0 is for ever."),
	key("order", func(x *spec.Queue) *spec.Order { return &x.Order }, choice[spec.Order](),
		"Which request the writer takes next. `fair` takes each workflow in turn."),
)

var merge = section(
	key("strategy", func(x *spec.Merge) *spec.MergeStrategy { return &x.Strategy }, choice[spec.MergeStrategy](),
		"Field by field, with a clash going to a person, or by the author's whole view."),
)

var target = section(append([]field[spec.Target]{
	key("name", func(x *spec.Target) *string { return &x.Name }, label,
		"Names it in reports. Later entries of `targets` default to target-2 and so on."),
	key("system", func(x *spec.Target) *spec.System { return &x.System }, words[spec.System](),
		"`generic`, or a named system, which brings its own defaults.").implying(follow[spec.Target](systems.TargetSystem)),
	key(
		"placement",
		func(x *spec.Target) *spec.Placement { return &x.Placement },
		choice[spec.Placement](),
		"Whether it shares the coordinator's state, or sees only the tokens brought to it.",
	).implying(follow[spec.Target](systems.TargetPlacement)),
	key("fence", func(x *spec.Target) *spec.Fence { return &x.Fence }, firstIfEmpty[spec.Fence](),
		"With `own`, each read raises a counter in the record, and a write lands only if its read was the latest. "+
			"It needs no token from the coordinator.").implying(follow[spec.Target](systems.TargetPlacement)),
	key(
		"checks",
		func(x *spec.Target) *[]spec.Check { return &x.Checks },
		list(choice[spec.Check]()),
		"What it verifies before it accepts a write. The default is the safe set for the contract and placement; `[]` checks nothing.",
	).implying(follow[spec.Target](systems.TargetChecks)),
	key("fenced_reads", func(x *spec.Target) *bool { return &x.FencedReads }, onOff,
		"A read presents its token too. The default is true where `highest-token` is checked."),
	key("require_precondition", func(x *spec.Target) *bool { return &x.RequirePrecondition }, onOff,
		"It refuses a write that carries no expected version. The default is true where `version` is checked."),
	key("idempotency_keys", func(x *spec.Target) *bool { return &x.IdempotencyKeys }, onOff,
		"It applies each intent once."),
	key("forgets_intents", func(x *spec.Target) *bool { return &x.ForgetsIntents }, onOff,
		"A read shows only whose write the record holds now, as a plain GET does. Otherwise it shows whether the reader's "+
			"write ever landed, as a table of applied intents would. It needs version 2."),
	key("append_only", func(x *spec.Target) *bool { return &x.AppendOnly }, onOff,
		"It keeps every write, so that none replaces another."),
	key(
		"guard",
		func(x *spec.Target) *spec.Guard { return &x.Guard },
		choice[spec.Guard](),
		"How the checks are tied to the write: in one step, in two, or by a single adapter in front of an API that checks nothing. `subquery` is for `postgres`.",
	),
	key("gap", func(x *spec.Target) *dist.Dist { return &x.Gap }, distribution,
		"How long after its checks a write lands, where the guard is not atomic."),
	key("replicas", func(x *spec.Target) *int { return &x.Replicas }, count,
		"Above 1, copies that each check on their own. The last writer wins."),
	key("replication_lag", func(x *spec.Target) *dist.Dist { return &x.ReplicationLag }, distribution,
		"How long the copies take to converge."),
	key("etag", func(x *spec.Target) *spec.ETag { return &x.ETag }, choice[spec.ETag](),
		"For `http` and `s3`: whether a tag is new with every write, a hash of the content, or weak."),
}, commandKeys(func(x *spec.Target) *spec.Command { return &x.Command }, "A program of your own that holds the records")...)...)

var workflow = section(
	key("name", func(x *spec.Workflow) *string { return &x.Name }, label,
		"The name under which metrics are reported."),
	key("ledger", func(x *spec.Workflow) *bool { return &x.Ledger }, onOff,
		"A workflow is recorded durably before its first write."),
	key("on_partial", func(x *spec.Workflow) *spec.OnPartial { return &x.OnPartial }, choice[spec.OnPartial](),
		"What a worker does with a workflow that is half done."),
)

var effects = section(
	key("send", func(x *spec.Effects) *spec.Send { return &x.Send }, choice[spec.Send](),
		"When the effect is sent. With `outbox` the target sends it, from a record made with the commit."),
	key("idempotency_keys", func(x *spec.Effects) *bool { return &x.IdempotencyKeys }, onOff,
		"The receiver acts on each intent once."),
	key("keyed_by", func(x *spec.Effects) *spec.EffectKey { return &x.KeyedBy }, firstIfEmpty[spec.EffectKey](),
		"Whether every attempt at a job sends the same idempotency key, or each has its own."),
)

var cancel = section(
	key("rate", func(x *spec.Cancel) *float64 { return &x.Rate }, chance,
		"The chance that a call gets one."),
	key("release", func(x *spec.Cancel) *spec.CancelRelease { return &x.Release }, choice[spec.CancelRelease](),
		"Whether the grant is given up once the work has ended, or at the request."),
	key("renewals", func(x *spec.Cancel) *spec.CancelRenewals { return &x.Renewals }, firstIfEmpty[spec.CancelRenewals](),
		"Whether the heartbeat goes on while the work winds down."),
)

var retry = section(
	key("attempts", func(x *spec.Retry) *int { return &x.Attempts }, count,
		"The budget for one task, the first attempt included."),
	key("backoff", func(x *spec.Retry) *time.Duration { return &x.Backoff }, duration,
		"The wait before a retry."),
	key("blind", func(x *spec.Retry) *bool { return &x.Blind }, onOff,
		"It resubmits the old plan, with the version that the refusal showed."),
	key("when_stale", func(x *spec.Retry) *bool { return &x.WhenStale }, onOff,
		"A stale owner claims again. Otherwise it ends its task."),
)
