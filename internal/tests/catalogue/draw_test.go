package catalogue

import (
	"slices"
	"strconv"
	"time"

	"pgregory.net/rapid"

	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// drawing builds a scenario by small edits, and keeps those that leave it valid.
type drawing struct {
	t *rapid.T
	s spec.Scenario
}

func oneOf[T any](d *drawing, values ...T) T { return rapid.SampledFrom(values).Draw(d.t, "value") }

func (d *drawing) maybe(name string, edit func(s *spec.Scenario)) {
	if !rapid.Bool().Draw(d.t, name) {
		return
	}
	edited := d.s.Clone()
	if edit(&edited); edited.Validate() == nil {
		d.s = edited
	}
}

func (d *drawing) maybeTarget(name string, edit func(t *spec.Target)) {
	for i := range d.s.Targets {
		d.maybe(name, func(s *spec.Scenario) { edit(&s.Targets[i]) })
	}
}

// safeDesign varies a contract's default design in ways that must keep it safe.
func safeDesign(t *rapid.T) *drawing {
	d := &drawing{t: t}
	placement := func() spec.Placement { return oneOf(d, spec.Colocated, spec.Remote) }
	d.s = spec.Default(oneOf(d, append(spec.Contract("").Values(), spec.Leased, spec.Leased)...), placement())
	d.s.Workers, d.s.Tasks, d.s.TasksAtOnce = oneOf(d, 2, 3, 1), oneOf(d, 1, 2, 3), oneOf(d, 1, 1, 2)
	d.s.Retry.Attempts, d.s.Retry.WhenStale, d.s.Work.SkipWrite = oneOf(d, 3, 1, 5), oneOf(d, false, true), oneOf(d, 0, 0.3)

	d.maybe("resources", func(s *spec.Scenario) { s.Resources[0].Count = oneOf(d, 2, 4) })
	d.maybe("counters", func(s *spec.Scenario) {
		s.Resources[0].Version, s.Resources[0].Generation, s.Resources[0].HighestToken = 41, 781, 781
	})
	d.maybe("operations", func(s *spec.Scenario) {
		if r := &s.Resources[0]; oneOf(d, true, false) {
			r.Value, r.Min, r.Operations = 100, new(int64), []spec.Operation{"add -60", "add 30"}
		} else {
			r.Text, r.Operations = "R12", []spec.Operation{"set R11", "set R13"}
		}
	})
	for i := range 2 {
		d.maybe("another target", func(s *spec.Scenario) {
			target := spec.DefaultTarget(s.Contract, placement())
			target.Name = "store-" + strconv.Itoa(i)
			s.Targets = append(s.Targets, target)
		})
	}
	d.maybe("on partial", func(s *spec.Scenario) { s.Workflow.OnPartial = oneOf(d, spec.Compensate, spec.Leave) })
	d.maybeTarget("adapter", func(t *spec.Target) { t.Guard = spec.Adapter })
	d.maybeTarget("idempotency keys", func(t *spec.Target) { t.IdempotencyKeys = true })
	d.maybeTarget("append only", func(t *spec.Target) { t.AppendOnly = true })
	d.maybeTarget("fenced reads", func(t *spec.Target) { t.FencedReads = true })
	d.maybe("outbox", func(s *spec.Scenario) { s.Effects.Send = spec.Outbox })

	d.maybe("short lease", func(s *spec.Scenario) { s.Lease.TTL = 6 * time.Second })
	d.maybe("renew", func(s *spec.Scenario) { s.Lease.RenewEvery = s.Lease.TTL / 3 })
	d.maybe("reap", func(s *spec.Scenario) { s.Lease.ReapEvery = 5 * time.Second })
	d.maybe("touch", func(s *spec.Scenario) { s.Lease.TouchOnReclaim = true })
	d.maybe("trust clock", func(s *spec.Scenario) { s.Lease.TrustClock, s.Lease.Margin = true, time.Second })
	d.maybe("with claim", func(s *spec.Scenario) { s.Read = spec.WithClaim })
	d.maybe("work inside", func(s *spec.Scenario) { s.Transaction.WorkInside = true })
	d.maybe("queue", func(s *spec.Scenario) {
		s.Queue = spec.Queue{Limit: oneOf(d, 0, 1), Expiry: oneOf(d, 0, 5*time.Second), Order: oneOf(d, spec.Order("").Values()...)}
	})
	d.maybe("slow work", func(s *spec.Scenario) { s.Work.Duration = dist.Uniform(time.Second, 20*time.Second) })
	d.maybe("repeated work", func(s *spec.Scenario) {
		s.Work.Attempts, s.Work.Timeout, s.Work.Batch = 2, 6*time.Second, oneOf(d, 1, 2)
	})
	d.maybe("cancel", func(s *spec.Scenario) {
		s.Cancel = spec.Cancel{Rate: 0.3, Release: oneOf(d, spec.AfterStop, spec.AtOnce)}
	})
	d.maybe("group", func(s *spec.Scenario) {
		s.Groups = []spec.Group{{Workers: []string{"B"}, Workflow: "other", Contract: oneOf(d, "", spec.CAS), TTL: oneOf(d, 0, 3*time.Second)}}
	})
	return d
}

// anyDesign goes on to the settings that can break a design.
func anyDesign(t *rapid.T) *drawing {
	d := safeDesign(t)
	d.maybeTarget("checks", func(t *spec.Target) {
		*t = t.Checking(oneOf(d, nil, []spec.Check{spec.CheckVersion}, []spec.Check{spec.CheckGeneration}, []spec.Check{spec.CheckHighestToken})...)
	})
	d.maybeTarget("lenient", func(t *spec.Target) { t.RequirePrecondition, t.FencedReads = false, false })
	d.maybeTarget("two steps", func(t *spec.Target) { t.Guard = spec.CheckThenAct })
	d.maybeTarget("replicas", func(t *spec.Target) { t.Replicas = 2 })
	d.maybe("old release", func(s *spec.Scenario) {
		s.Groups = append(s.Groups, spec.Group{Workers: []string{"A"}, Precondition: oneOf(d, spec.Omitted, spec.Garbled)})
	})
	d.maybe("bypass", func(s *spec.Scenario) {
		s.Groups = append(s.Groups, spec.Group{Workers: []string{"C"}, BypassAdapter: true})
	})
	d.maybe("as given", func(s *spec.Scenario) { s.Coordinator.Keys = spec.AsGiven })
	d.maybe("lossy", func(s *spec.Scenario) { s.Coordinator.Failover = spec.Lossy })
	d.maybe("shared owner", func(s *spec.Scenario) { s.Lease.Owner = spec.OwnerProcess })
	d.maybe("read committed", func(s *spec.Scenario) { s.Transaction.Isolation = spec.ReadCommitted })
	d.maybe("max hold", func(s *spec.Scenario) { s.Transaction.MaxHold = 5 * time.Second })
	d.maybe("summary", func(s *spec.Scenario) { s.Merge.Strategy = spec.BySummary })
	d.maybe("no ledger", func(s *spec.Scenario) { s.Workflow.Ledger = false })
	d.maybe("blind", func(s *spec.Scenario) { s.Retry.Blind = true })
	d.maybe("outcome", func(s *spec.Scenario) { s.Outcome = oneOf(d, spec.AssumeCommitted, spec.AssumeFailed) })
	d.maybe("effects", func(s *spec.Scenario) {
		s.Effects = spec.Effects{Send: oneOf(d, spec.Send("").Values()...), IdempotencyKeys: oneOf(d, true, false)}
	})
	return d
}

// withoutCrashes is what a lock needs in order to make progress.
func withoutCrashes(s spec.Scenario) spec.Scenario {
	s.Faults = []spec.Fault{{Name: history.Crash, Budget: new(int)}}
	return s
}

// explorableDesign is small, has one fault that strikes once, and nothing that depends on time.
func explorableDesign(t *rapid.T) spec.Scenario {
	d := anyDesign(t)
	s := d.s
	s.Workers, s.Tasks, s.TasksAtOnce, s.Retry.Attempts = 2, 1, 1, min(s.Retry.Attempts, 2)
	s.Groups = slices.DeleteFunc(s.Groups, func(g spec.Group) bool { return g.BypassAdapter })
	s.Lease.TrustClock, s.Lease.Margin, s.Transaction.MaxHold, s.Cancel = false, 0, 0, spec.Cancel{Release: spec.AfterStop}
	s.Lease.RenewEvery = 0
	s.Work.Attempts, s.Work.Timeout, s.Resources[0].Count, s.Targets = 1, 0, 0, s.Targets[:min(len(s.Targets), 2)]
	for i := range s.Targets {
		if s.Targets[i].Replicas = 1; s.Targets[i].Guard == spec.Adapter {
			s.Targets[i].Guard = spec.Atomic
		}
	}
	if s.Effects.Send == spec.Outbox {
		s.Effects.Send = spec.NoEffects
	}
	// A partition is left out, since it loses many messages and the bounds allow it one.
	fault := oneOf(d, history.Delay, history.Reorder, history.Duplicate, history.ResponseLoss, history.Crash,
		history.LeaseExpiry, history.ClockSkew, history.Failover, history.Alias, history.Stall)
	s.AllFaults, s.Faults = false, []spec.Fault{{Name: fault, Budget: new(1)}}
	return s
}
