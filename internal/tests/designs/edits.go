package designs

import (
	"strconv"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// systemEdits name real systems. They come first, since a system decides the defaults of other keys.
var systemEdits = []edit{
	func(d *draft) {
		d.Coordinator.System = oneOf(d, systems.Coordinators()...).Name
		systems.Follow(&d.Scenario, nil, systems.CoordinatorSystem)
		if tokens := systems.Tokens(d.Coordinator.System); len(tokens) > 0 {
			d.Coordinator.Token = oneOf(d, tokens...)
			systems.Follow(&d.Scenario, nil, systems.CoordinatorToken)
		}
	},
	func(d *draft) {
		t := d.target()
		t.System = oneOf(d, systems.Targets()...).Name
		systems.Follow(&d.Scenario, t, systems.TargetSystem)
	},
	func(d *draft) { d.target().ETag = oneOf(d, spec.ETag("").Values()...) },
	func(d *draft) { d.Coordinator.LockDelay = 10 * time.Second },
}

// safeEdits keep a safe design safe.
var safeEdits = []edit{
	func(d *draft) { d.Release = "r2" },
	func(d *draft) { d.Workflow.Name = "refund" },
	func(d *draft) { d.Retry.WhenStale = true },
	func(d *draft) { d.Retry.Backoff = oneOf(d, 0, 20*time.Second) },
	func(d *draft) { d.Work.SkipWrite = 0 },
	func(d *draft) { d.Work.Batch = 2 },
	func(d *draft) {
		d.Work.Duration = oneOf(d,
			dist.Uniform(time.Second, 20*time.Second), dist.Constant(42*time.Second), dist.Constant(50*time.Millisecond))
	},
	func(d *draft) { d.Network.Timeout = oneOf(d, 2*time.Second, 20*time.Second) },
	func(d *draft) {
		d.Network.Latency = dist.Uniform(0, oneOf(d, 10*time.Millisecond, d.Network.Timeout*2/5))
	},

	func(d *draft) {
		d.Resources[0].Count = 2
		d.Resources[0].Class = "orders"
	},
	func(d *draft) {
		d.Resources[0].Version = 41
		d.Resources[0].Generation = 781
		d.Resources[0].HighestToken = 781
	},
	setOperations,

	addTarget,
	func(d *draft) { d.Workflow.OnPartial = oneOf(d, spec.Compensate, spec.Leave) },
	func(d *draft) { d.target().IdempotencyKeys = true },
	func(d *draft) { d.target().AppendOnly = true },
	func(d *draft) { d.target().FencedReads = true },

	func(d *draft) { d.Lease.TTL = oneOf(d, 6*time.Second, 15*time.Second, 2*time.Minute) },
	func(d *draft) { d.Lease.RenewEvery = d.Lease.TTL / oneOf[time.Duration](d, 3, 6) },
	func(d *draft) { d.Lease.RenewEvery = d.Lease.TTL / oneOf[time.Duration](d, 2, 10) },
	func(d *draft) { d.Lease.ReapEvery = 5 * time.Second },
	func(d *draft) { d.Lease.TouchOnReclaim = true },
	func(d *draft) { d.Read = spec.WithClaim },
	func(d *draft) { d.Transaction.WorkInside = true },
	func(d *draft) {
		d.Queue.Limit = oneOf(d, 0, 1)
		d.Queue.Expiry = oneOf(d, 0, 5*time.Second)
		d.Queue.Order = oneOf(d, spec.Order("").Values()...)
	},
	func(d *draft) {
		d.Groups = append(d.Groups, spec.Group{
			Workers:  []string{"B"},
			Workflow: "other",
			Contract: oneOf(d, "", spec.CAS),
			TTL:      oneOf(d, 0, 3*time.Second),
		})
	},
}

// safeTimedEdits keep a safe design safe, and put it beyond an exhaustive search.
var safeTimedEdits = []edit{
	func(d *draft) { d.TasksAtOnce = 2 },
	func(d *draft) { d.target().Guard = spec.Adapter },
	func(d *draft) { d.Effects.Send = spec.Outbox },
	func(d *draft) {
		d.Lease.TrustClock = true
		d.Lease.Margin = time.Second
	},
	func(d *draft) {
		d.Work.Attempts = 2
		d.Work.Timeout = 6 * time.Second
		d.Work.Backoff = oneOf(d, 0, time.Second)
		d.Work.EquallySlow = d.oneIn(2)
	},
	func(d *draft) { d.Cancel = spec.Cancel{Rate: 0.3, Release: oneOf(d, spec.AfterStop, spec.AtOnce)} },
}

// riskyEdits can break a design, or ask more of it.
var riskyEdits = []edit{
	weakenChecks,
	weakenChecks,
	func(d *draft) { d.target().RequirePrecondition = false },
	func(d *draft) { d.target().FencedReads = false },
	func(d *draft) {
		d.Version = 2
		d.target().ForgetsIntents = true
	},
	func(d *draft) {
		t := d.target()
		t.Guard = oneOf(d, spec.CheckThenAct, spec.CheckThenAct, spec.Subquery)
		t.Gap = oneOf(d, t.Gap, dist.Constant(time.Millisecond), dist.Uniform(0, d.Network.Timeout*3/5))
	},
	func(d *draft) {
		group := spec.Group{Workers: []string{"A"}, Release: "r0", Precondition: oneOf(d, spec.Omitted, spec.Garbled)}
		d.Groups = append(d.Groups, group)
	},
	func(d *draft) { d.Coordinator.Keys = spec.AsGiven },
	func(d *draft) { d.Coordinator.Failover = spec.Lossy },
	func(d *draft) { d.Coordinator.ClockRate = oneOf(d, 0.5, 1.1, 4) },
	func(d *draft) { d.Lease.Owner = spec.OwnerProcess },
	func(d *draft) { d.Transaction.Isolation = spec.ReadCommitted },
	func(d *draft) { d.Merge.Strategy = spec.BySummary },
	func(d *draft) { d.Workflow.Ledger = false },
	func(d *draft) { d.Retry.Blind = true },
	func(d *draft) { d.Outcome = oneOf(d, spec.AssumeCommitted, spec.AssumeFailed) },
	func(d *draft) {
		d.Effects.Send = oneOf(d, spec.SendBeforeCommit, spec.SendAfterCommit)
		d.Effects.IdempotencyKeys = d.oneIn(2)
	},
	func(d *draft) { d.Invariants.Also = []invariants.Name{invariants.ExclusiveWork} },
	func(d *draft) { d.Invariants.Except = []invariants.Name{invariants.NoStaleApply} },
}

// riskyTimedEdits can break a design, and put it beyond an exhaustive search.
var riskyTimedEdits = []edit{
	func(d *draft) {
		t := d.target()
		t.Replicas = 2
		t.ReplicationLag = oneOf(d, t.ReplicationLag, dist.Constant(10*time.Second))
	},
	func(d *draft) {
		d.target().Guard = spec.Adapter
		d.Groups = append(d.Groups, spec.Group{Workers: []string{oneOf(d, "A", "B")}, BypassAdapter: true})
	},
	func(d *draft) { d.Transaction.MaxHold = 5 * time.Second },
	func(d *draft) { d.Network.Latency = dist.Exponential(d.Network.Timeout / 8) },
}

func setOperations(d *draft) {
	r := &d.Resources[0]
	if d.oneIn(2) {
		r.Text = "R12"
		r.Operations = []spec.Operation{"set R11", "set R13"}
		return
	}
	r.Value = 100
	r.Min = new(int64(0))
	r.Max = new(int64(150))
	r.Operations = []spec.Operation{"add -60", "add 30"}
}

// addTarget adds a target or, where workers have several tasks, up to two.
func addTarget(d *draft) {
	for range min(oneOf(d, 1, 2), d.Tasks) {
		t := spec.DefaultTarget(d.Contract, oneOf(d, spec.Colocated, spec.Remote))
		t.Name = "store-" + strconv.Itoa(len(d.Targets))
		d.Targets = append(d.Targets, t)
	}
}

func weakenChecks(d *draft) {
	t := d.target()
	if len(t.Checks) > 1 && !d.oneIn(3) {
		*t = t.Checking(oneOf(d, t.Checks...))
		return
	}
	*t = t.Checking()
}
