package design

import (
	"fmt"
	"slices"

	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// choice is a key that has a safe value and others. A remedy gives it the safe one, and a look at the defaults that a
// pass rests on gives it a risky one.
type choice struct {
	key, safe string
	// applies is false where the key could change nothing.
	applies bool
	// repairNeedsGroups is set if the safe value helps only against a group of workers.
	repairNeedsGroups bool

	isRisky  func(*spec.Scenario) bool
	makeSafe func(*spec.Scenario)
	// makeRisky is nil if no team would have the risky value without knowing it.
	makeRisky func(*spec.Scenario)
}

// prefer describes a key whose field has one safe value.
func prefer[T comparable](key string, field func(*spec.Scenario) *T, safe T) choice {
	return choice{
		key:      key,
		safe:     fmt.Sprint(safe),
		applies:  true,
		isRisky:  func(s *spec.Scenario) bool { return *field(s) != safe },
		makeSafe: func(s *spec.Scenario) { *field(s) = safe },
	}
}

// assume is prefer for a key whose safe value is a default that real systems often lack.
func assume[T comparable](key string, field func(*spec.Scenario) *T, safe, risky T) choice {
	c := prefer(key, field, safe)
	c.makeRisky = func(s *spec.Scenario) { *field(s) = risky }
	return c
}

// preferFirst is prefer for a key of version 2 whose first value is the safe one, and is what an empty one means.
func preferFirst[T interface {
	~string
	Values() []T
}](key string, field func(*spec.Scenario) *T) choice {
	safe := T("").Values()[0]
	c := prefer(key, field, safe)
	c.isRisky = func(s *spec.Scenario) bool { return unused.Departs(*field(s)) }
	return c
}

// assumeFirst is preferFirst for a key whose safe value is a default that real systems often lack. A scenario of
// version 1 cannot have the risky one, and so is not said to rest on it.
func assumeFirst[T interface {
	~string
	Values() []T
}](key string, field func(*spec.Scenario) *T, risky T, possible bool) choice {
	c := preferFirst(key, field)
	if possible {
		c.makeRisky = func(s *spec.Scenario) { *field(s) = risky }
	}
	return c
}

func (c choice) where(applies bool) choice {
	c.applies = applies
	return c
}

type scenario = spec.Scenario

// choicesOf lists the choices of a scenario, in the order in which remedies are tried.
func choicesOf(s *spec.Scenario) (all []choice) {
	for i := range s.Targets {
		all = append(all, choicesOfTarget(s, i)...)
	}
	all = append(all, choicesOfClient(s)...)
	sends := s.Effects.Send != spec.NoEffects
	// On these systems it is a team's own script or statement that releases and renews.
	ownLock := slices.Contains([]spec.System{spec.Generic, "redis", "postgres"}, s.Coordinator.System)
	return append(
		all,
		assume(
			"coordinator.keys",
			func(s *scenario) *spec.Keys { return &s.Coordinator.Keys },
			spec.Canonical,
			spec.AsGiven,
		),
		assume(
			"coordinator.failover",
			func(s *scenario) *spec.Failover { return &s.Coordinator.Failover },
			spec.Durable,
			spec.Lossy,
		),
		prefer("read", func(s *scenario) *spec.ReadTime { return &s.Read }, spec.WithClaim).where(s.Lease.TouchOnReclaim),
		assume("lease.owner", func(s *scenario) *spec.Owner { return &s.Lease.Owner }, spec.OwnerTask, spec.OwnerProcess).
			where(s.TasksAtOnce > 1),
		assumeFirst("lease.release", func(s *scenario) *spec.LeaseRelease { return &s.Lease.Release },
			spec.ReleaseBlind, ownLock),
		assumeFirst("lease.renewal", func(s *scenario) *spec.Renewal { return &s.Lease.Renewal },
			spec.RenewalBlind, ownLock && s.Lease.RenewEvery != 0),
		preferFirst("lease.renew_from", func(s *scenario) *spec.RenewFrom { return &s.Lease.RenewFrom }),
		preferFirst("lease.set_ttl", func(s *scenario) *spec.SetTTL { return &s.Lease.SetTTL }),
		preferFirst("lease.judged_by", func(s *scenario) *spec.Judge { return &s.Lease.JudgedBy }),
		preferFirst("lease.ttl_from", func(s *scenario) *spec.TTLFrom { return &s.Lease.TTLFrom }),
		preferFirst("coordinator.reads", func(s *scenario) *spec.Reads { return &s.Coordinator.Reads }),
		preferFirst("coordinator.generations", func(s *scenario) *spec.Generations { return &s.Coordinator.Generations }),
		preferFirst("cancel.renewals", func(s *scenario) *spec.CancelRenewals { return &s.Cancel.Renewals }),
		prefer(
			"contract",
			func(s *scenario) *spec.Contract { return &s.Contract },
			spec.Leased,
		).where(s.Contract == spec.Lock),
		prefer("retry.blind", func(s *scenario) *bool { return &s.Retry.Blind }, false),
		assume("outcome", func(s *scenario) *spec.Outcome { return &s.Outcome }, spec.Verified, spec.AssumeFailed),
		assume(
			"cancel.release",
			func(s *scenario) *spec.CancelRelease { return &s.Cancel.Release },
			spec.AfterStop,
			spec.AtOnce,
		),
		prefer("transaction.work_inside", func(s *scenario) *bool { return &s.Transaction.WorkInside }, false),
		assume("transaction.isolation", func(s *scenario) *spec.Isolation { return &s.Transaction.Isolation },
			spec.Serializable, spec.ReadCommitted),
		assume(
			"merge.strategy",
			func(s *scenario) *spec.MergeStrategy { return &s.Merge.Strategy },
			spec.ByField,
			spec.BySummary,
		),
		assume(
			"workflow.ledger",
			func(s *scenario) *bool { return &s.Workflow.Ledger },
			true,
			false,
		).where(len(s.Targets) > 1),
		prefer("effects.send", func(s *scenario) *spec.Send { return &s.Effects.Send }, spec.Outbox).where(sends),
		assume(
			"effects.idempotency_keys",
			func(s *scenario) *bool { return &s.Effects.IdempotencyKeys },
			true,
			false,
		).where(sends),
		assumeFirst("effects.keyed_by", func(s *scenario) *spec.EffectKey { return &s.Effects.KeyedBy },
			spec.KeyedByAttempt, sends),
	)
}

func choicesOfTarget(s *spec.Scenario, i int) []choice {
	t := &s.Targets[i]
	key := targetKey(s, i) + "."
	precondition := assume(
		key+"require_precondition",
		func(s *scenario) *bool { return &s.Targets[i].RequirePrecondition },
		true,
		false,
	)
	precondition.repairNeedsGroups = true
	intents := prefer(key+"forgets_intents", func(s *scenario) *bool { return &s.Targets[i].ForgetsIntents }, false)
	intents.makeRisky = func(s *spec.Scenario) {
		s.Version = 2
		s.Targets[i].ForgetsIntents = true
	}
	etag := prefer(key+"etag", func(s *scenario) *spec.ETag { return &s.Targets[i].ETag }, spec.UniqueETag)
	etag.isRisky = func(s *spec.Scenario) bool { return systems.ETag(s.Targets[i]) != spec.UniqueETag }
	etag.makeRisky = func(s *spec.Scenario) { s.Targets[i].ETag = spec.ContentETag }
	return []choice{
		assume(key+"fenced_reads", func(s *scenario) *bool { return &s.Targets[i].FencedReads }, true, false).
			where(t.Has(spec.CheckHighestToken)),
		precondition,
		prefer(key+"idempotency_keys", func(s *scenario) *bool { return &s.Targets[i].IdempotencyKeys }, true),
		intents,
		assume(key+"guard", func(s *scenario) *spec.Guard { return &s.Targets[i].Guard }, spec.Atomic, spec.CheckThenAct).
			where(t.Guard != spec.Adapter),
		etag.where(systems.ETag(*t) != ""),
		prefer(key+"replicas", func(s *scenario) *int { return &s.Targets[i].Replicas }, 1),
	}
}

// choicesOfClient offers few remedies for keys that the scenario does not give.
func choicesOfClient(s *spec.Scenario) []choice {
	c := &s.Client
	return []choice{
		prefer("client.on_claim_timeout", func(s *scenario) *spec.OnTimeout { return &s.Client.OnClaimTimeout }, spec.Reread).
			where(c.OnClaimTimeout != ""),
		prefer("client.on_renewal_timeout", func(s *scenario) *spec.OnTimeout { return &s.Client.OnRenewalTimeout },
			spec.GiveUp).where(c.OnRenewalTimeout != ""),
		assumeFirst("client.on_commit_timeout", func(s *scenario) *spec.OnCommitTimeout { return &s.Client.OnCommitTimeout },
			spec.Resend, true),
		preferFirst("client.on_release_timeout", func(s *scenario) *spec.OnReleaseTimeout { return &s.Client.OnReleaseTimeout }),
		prefer("client.on_failed_renewal", func(s *scenario) *spec.OnFailedRenewal { return &s.Client.OnFailedRenewal },
			spec.Stop).where(c.OnFailedRenewal != ""),
		preferFirst("client.on_lapse_in_queue", func(s *scenario) *spec.OnLapseInQueue { return &s.Client.OnLapseInQueue }),
		preferFirst("client.renews", func(s *scenario) *spec.Renews { return &s.Client.Renews }),
		// Where it is not given, a holder that trusts its clock counts its first lease from the reply.
		prefer("client.counts_from", func(s *scenario) *spec.CountsFrom { return &s.Client.CountsFrom }, spec.FromRequest).
			where(c.CountsFrom != "" || s.Version >= 2 && s.Lease.TrustClock),
		preferFirst("client.clock", func(s *scenario) *spec.Clock { return &s.Client.Clock }),
		prefer("lease.trust_clock", func(s *scenario) *bool { return &s.Lease.TrustClock }, true).
			where(c.OnRenewalTimeout != ""),
	}
}
