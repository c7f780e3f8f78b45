package spec

import (
	"maps"
	"slices"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
)

// Default is the safe design for a contract and a placement, with 3 workers of
// 4 tasks each, under every fault that can apply. Saved files leave out what
// equals a default, so a default must never change.
func Default(contract Contract, placement Placement) Scenario {
	return Scenario{
		Name:    "scenario",
		Workers: 3, Tasks: 4, TasksAtOnce: 1,
		Release:     "r1",
		Resources:   []Resource{{Name: "orders/4412", Aliases: []string{"Orders/4412"}}},
		Contract:    contract,
		Lease:       Lease{TTL: 30 * time.Second, Owner: OwnerTask},
		Transaction: Transaction{Isolation: Serializable},
		Queue:       Queue{Order: FIFO},
		Merge:       Merge{Strategy: ByField},
		Coordinator: Coordinator{System: Generic, Failover: Durable, Keys: Canonical, ClockRate: 1},
		Targets:     []Target{DefaultTarget(contract, placement)},
		Workflow:    Workflow{Name: "task", Ledger: true, OnPartial: Complete},
		Effects:     Effects{Send: NoEffects, IdempotencyKeys: true},
		Read:        AfterClaim,
		Work:        Work{Duration: dist.Uniform(time.Second, 7*time.Second), SkipWrite: 0.3, Attempts: 1, Batch: 1},
		Cancel:      Cancel{Release: AfterStop},
		Retry:       Retry{Attempts: 3, Backoff: time.Second},
		Outcome:     Verified,
		Network:     Network{Latency: dist.Uniform(time.Millisecond, 200*time.Millisecond), Timeout: 5 * time.Second},
		AllFaults:   true,
	}
}

// DefaultTarget is the safe target for a contract and a placement.
func DefaultTarget(contract Contract, placement Placement) Target {
	t := Target{
		Name: "target", System: Generic, Placement: placement, Guard: Atomic, Replicas: 1,
		Gap:            dist.Uniform(time.Millisecond, 500*time.Millisecond),
		ReplicationLag: dist.Uniform(100*time.Millisecond, 2*time.Second),
	}
	switch {
	case contract.grants() && placement == Remote:
		return t.Checking(CheckVersion, CheckHighestToken)
	case contract.grants():
		return t.Checking(CheckVersion, CheckGeneration)
	case contract == CAS || contract == Partitioned:
		return t.Checking(CheckVersion)
	}
	return t
}

// Checking is the target with these checks and no others, and with the safe
// settings of FencedReads and RequirePrecondition for them.
func (t Target) Checking(checks ...Check) Target {
	t.Checks = slices.Clone(checks)
	t.FencedReads = t.Has(CheckHighestToken)
	t.RequirePrecondition = t.Has(CheckVersion)
	return t
}

// Has reports whether the target makes a check.
func (t Target) Has(c Check) bool { return slices.Contains(t.Checks, c) }

func (t Target) checksToken() bool {
	return t.Has(CheckGeneration) || t.Has(CheckHighestToken) || t.Has(CheckOwner)
}

func (c Contract) grants() bool { return c == Leased || c == Lock }

// Checked lists the invariants that runs of the scenario are judged by.
func (s *Scenario) Checked() []invariants.Name {
	return slices.DeleteFunc(invariants.Names(), func(n invariants.Name) bool {
		if slices.Contains(s.Invariants.Except, n) {
			return true
		}
		return n == invariants.ExclusiveWork && !slices.Contains(s.Invariants.Also, n) &&
			!slices.Contains(s.Expect.Breaks, n)
	})
}

// Clone returns a copy whose lists can be edited without changing the original.
func (s Scenario) Clone() Scenario {
	s.clonePrograms()
	s.Groups = slices.Clone(s.Groups)
	s.Resources = slices.Clone(s.Resources)
	s.Targets = slices.Clone(s.Targets)
	s.Faults = slices.Clone(s.Faults)
	s.Script = slices.Clone(s.Script)
	for i := range s.Groups {
		s.Groups[i].Workers = slices.Clone(s.Groups[i].Workers)
	}
	for i := range s.Resources {
		r := &s.Resources[i]
		r.Aliases = slices.Clone(r.Aliases)
		r.Operations = slices.Clone(r.Operations)
	}
	for i := range s.Targets {
		s.Targets[i].Checks = slices.Clone(s.Targets[i].Checks)
	}
	for _, c := range s.Commands() {
		c.Args = slices.Clone(c.Args)
	}
	s.Invariants = Invariants{slices.Clone(s.Invariants.Also), slices.Clone(s.Invariants.Except)}
	s.Expect.Breaks = slices.Clone(s.Expect.Breaks)
	s.Expect.Where = maps.Clone(s.Expect.Where)
	for name, places := range s.Expect.Where {
		s.Expect.Where[name] = slices.Clone(places)
	}
	s.Expect.Sees = slices.Clone(s.Expect.Sees)
	return s
}
