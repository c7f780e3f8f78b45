// Package unused finds the keys of a scenario that have no effect. Whoever wrote one meant something by it, and the
// verdict does not cover that. In version 2 of the format such a key is an error, and in version 1 it draws a warning.
package unused

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Keys lists the keys that depart from their defaults and can change no run.
func Keys(s *spec.Scenario) (keys []*spec.Error) {
	needs := func(given, used bool, key, what string) {
		if given && !used {
			keys = append(keys, &spec.Error{Key: key, Cause: "this has no effect without " + what})
		}
	}
	usual := spec.Default(s.Contract, spec.Colocated)
	const aGrant = "contract: lease or contract: lock"
	grants := s.Contract == spec.Leased || s.Contract == spec.Lock

	for i, t := range s.Targets {
		key := "target."
		if len(s.Targets) > 1 {
			key = fmt.Sprintf("targets[%d].", i)
		}
		needs(!t.Gap.Equal(usual.Targets[0].Gap), t.Guard != spec.Atomic, key+"gap", "a guard other than atomic")
		needs(
			!t.ReplicationLag.Equal(usual.Targets[0].ReplicationLag),
			t.Replicas > 1,
			key+"replication_lag",
			"replicas above 1",
		)
		needs(
			t.IdempotencyKeys,
			s.Contract != spec.Queued,
			key+"idempotency_keys",
			"a contract whose workers write, as queue's do not",
		)
	}
	for i, r := range s.Resources {
		needs(r.Generation != 0, grants, fmt.Sprintf("resources[%d].generation", i), aGrant)
	}
	hasAliases := slices.ContainsFunc(s.Resources, func(r spec.Resource) bool { return len(r.Aliases) > 0 })
	asGiven := s.Coordinator.Keys == spec.AsGiven
	needs(asGiven, grants || s.Contract == spec.Partitioned, "coordinator.keys", "contract: lease, lock or partition")
	needs(asGiven, hasAliases, "coordinator.keys", "a resource that has aliases")
	needs(s.Coordinator.Failover == spec.Lossy, grants, "coordinator.failover", aGrant)
	needs(s.Coordinator.ClockRate != 1, s.Contract == spec.Leased, "coordinator.clock_rate", "contract: lease")
	needs(s.Lease.Owner == spec.OwnerProcess, s.TasksAtOnce > 1, "lease.owner", "tasks_at_once above 1")

	needs(!s.Workflow.Ledger, len(s.Targets) > 1, "workflow.ledger", "several targets")
	needs(s.Workflow.OnPartial != spec.Complete, len(s.Targets) > 1, "workflow.on_partial", "several targets")
	needs(!s.Effects.IdempotencyKeys, s.Effects.Send != spec.NoEffects, "effects.idempotency_keys", "effects.send")
	needs(Departs(s.Effects.KeyedBy), s.Effects.Send != spec.NoEffects, "effects.keyed_by", "effects.send")
	needs(Departs(s.Effects.KeyedBy), s.Effects.IdempotencyKeys, "effects.keyed_by", "effects.idempotency_keys")
	needs(s.Work.Backoff != 0, s.Work.Attempts > 1, "work.backoff", "work.attempts above 1")
	needs(s.Work.EquallySlow, s.Work.Attempts > 1, "work.equally_slow", "work.attempts above 1")
	needs(s.Cancel.Release == spec.AtOnce, s.Cancel.Rate > 0 || s.Script != nil, "cancel.release", "cancel.rate")

	retries := s.Retry.Attempts > 1
	checksVersion := slices.ContainsFunc(s.Targets, func(t spec.Target) bool { return t.Has(spec.CheckVersion) })
	needs(s.Retry.Backoff != usual.Retry.Backoff, retries, "retry.backoff", "retry.attempts above 1")
	needs(s.Retry.Blind, retries, "retry.blind", "retry.attempts above 1")
	needs(s.Retry.Blind, checksVersion || len(s.Commands()) > 0, "retry.blind", "a target that checks the version")
	needs(s.Retry.WhenStale, retries, "retry.when_stale", "retry.attempts above 1")
	needs(s.Retry.WhenStale, grants, "retry.when_stale", aGrant)
	needs(
		s.Outcome == spec.AssumeCommitted,
		s.Contract != spec.Queued,
		"outcome",
		"a commit that can time out, as under contract: queue none does",
	)
	keysOfVersion2(s, needs)
	needs(s.Expect.Seed != "", len(s.Expect.Breaks) > 0, "expect.seed", "expect.breaks")
	return keys
}

// Warnings words those keys, and adds the ones that matter only under a fault that the scenario leaves out.
func Warnings(s *spec.Scenario) (warnings []string) {
	if s.Failure != nil { // which nobody wrote
		return nil
	}
	keys := Keys(s)
	for _, key := range keys {
		warnings = append(warnings, key.Error()+".")
	}
	untested := func(given bool, key string, f history.Fault) {
		said := slices.ContainsFunc(keys, func(e *spec.Error) bool { return e.Key == key })
		if given && !said && s.Script == nil && !s.AllFaults && faultplan.Settings(s.Faults, f).Name == 0 {
			warnings = append(warnings, fmt.Sprintf("%s: this has no effect here, since faults leaves out %s.", key, f))
		}
	}
	untested(s.Coordinator.Keys == spec.AsGiven, "coordinator.keys", history.Alias)
	untested(s.Coordinator.RestartDelay != 0, "coordinator.restart_delay", history.Failover)
	untested(s.Coordinator.Members > 1, "coordinator.members", history.Partition)
	untested(s.Client.OnLapseInQueue != "", "client.on_lapse_in_queue", history.Partition)
	untested(s.Client.Clock != "", "client.clock", history.ClockSkew)
	// A named system brings its own value, which nobody wrote.
	untested(
		s.Coordinator.Failover == spec.Lossy && s.Coordinator.System == spec.Generic,
		"coordinator.failover",
		history.Failover,
	)
	return warnings
}
