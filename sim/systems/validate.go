package systems

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
)

// Validate is [spec.Scenario.Validate], and also returns a [*spec.Error] for an
// unknown system, or for a setting that the scenario's systems do not have.
func Validate(s *spec.Scenario) error {
	// A system's own reason says more than the general one, so it comes first.
	v := validation{Scenario: s}
	v.coordinator()
	v.decisions()
	for i := range s.Targets {
		v.target(targetKey(s, i), &s.Targets[i])
	}
	if v.first != nil {
		return v.first
	}
	return s.Validate()
}

func targetKey(s *spec.Scenario, i int) string {
	if len(s.Targets) == 1 {
		return "target"
	}
	return fmt.Sprintf("targets[%d]", i)
}

type validation struct {
	*spec.Scenario
	first *spec.Error
}

func (v *validation) refuse(wrong bool, key, format string, args ...any) {
	if wrong && v.first == nil {
		v.first = &spec.Error{Key: key, Cause: fmt.Sprintf(format, args...)}
	}
}

func (v *validation) known(key string, name spec.System, list []System, other []System, otherRole string) {
	named := func(s System) bool { return s.Name == name }
	if slices.ContainsFunc(list, named) {
		return
	}
	var names []string
	for _, s := range list {
		names = append(names, string(s.Name))
	}
	way := "use one of " + strings.Join(names, ", ")
	v.refuse(slices.ContainsFunc(other, named), key, "%s is modelled only as a %s; %s", name, otherRole, way)
	if near := text.Suggest(string(name), names); near != "" {
		way = fmt.Sprintf("did you mean %q?", near)
	}
	v.refuse(true, key, "unknown system %q; %s", text.Shorten(string(name), 60), way)
}

func either[T ~string](values []T) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = string(value)
	}
	return strings.Join(words, " or ")
}

func (v *validation) coordinator() {
	given := &v.Coordinator
	c := find(coordinators, v.Coordinator.System)
	if given.System != spec.Generic {
		v.known("coordinator.system", given.System, Coordinators(), Targets(), "target")
	}
	if given.Token != "" && c.token(given.Token).source != given.Token {
		v.refuse(
			c.Name == spec.Generic,
			"coordinator.token",
			"the generic coordinator's token is its generation; remove this, or name a system",
		)
		v.refuse(
			true,
			"coordinator.token",
			"%s has no token %q; use %s",
			c.Name,
			text.Shorten(string(given.Token), 60),
			either(Tokens(c.Name)),
		)
	}
	if given.LockDelay != 0 {
		v.refuse(
			c.maxLockDelay == 0,
			"coordinator.lock_delay",
			"%s has no lock-delay; remove this, or use system: chubby",
			c.Name,
		)
		v.refuse(
			given.LockDelay < 0 || given.LockDelay > c.maxLockDelay,
			"coordinator.lock_delay",
			"use 0 to %s, the most that %s allows",
			text.Duration(c.maxLockDelay),
			c.Name,
		)
	}
	if c.Name == spec.Generic {
		return
	}
	v.refuse(
		!grants(v.Scenario),
		"coordinator.system",
		"contract: %s makes no grants, so %s would play no part; remove this, or use contract: lease",
		v.Contract,
		c.Name,
	)
	v.refuse(v.Contract == spec.Lock && !c.locks, "contract", "every grant of %s can lapse; use contract: lease", c.Name)
	v.refuse(
		v.Lease.ReapEvery != 0 && !c.sweeps,
		"lease.reap_every",
		"%s has no sweep of yours to wait for; remove this",
		c.Name,
	)
	v.refuse(
		v.Lease.TouchOnReclaim && !c.sweeps,
		"lease.touch_on_reclaim",
		"%s writes no record when a lease ends; remove this",
		c.Name,
	)
	v.refuse(given.ClockRate != 1 && c.traits.ChallengerTimes, "coordinator.clock_rate",
		"%s never reads its own clock: each challenger times the lease; remove this, and use the fault clock-skew", c.Name)
	if c.maxTTL != 0 {
		const tooLong = "%s allows at most %s"
		v.refuse(v.Lease.TTL > c.maxTTL, "lease.ttl", tooLong, c.Name, text.Duration(c.maxTTL))
		for i, g := range v.Groups {
			v.refuse(g.TTL > c.maxTTL, fmt.Sprintf("groups[%d].ttl", i), tooLong, c.Name, text.Duration(c.maxTTL))
		}
	}
	if v.first == nil && v.Contract == spec.Leased {
		ttl := c.ttlFor(v.Lease.TTL)
		v.refuse(
			v.Lease.Margin >= ttl && ttl < v.Lease.TTL,
			"lease.margin",
			"%s grants only %s, since %s; the margin must be shorter than that",
			c.Name,
			text.Duration(ttl),
			c.limits,
		)
	}
}

func (v *validation) target(key string, t *spec.Target) {
	c := find(coordinators, v.Coordinator.System)
	store := find(targets, t.System)
	if t.System != spec.Generic {
		v.known(key+".system", t.System, Targets(), Coordinators(), "coordinator")
	}
	if grants(v.Scenario) && t.Placement == spec.Colocated {
		const remote = "; use placement: remote"
		v.refuse(!store.hosts, key+".placement", "%s cannot see a coordinator's state"+remote, store.Name)
		v.refuse(!c.hosts, key+".placement", "no write can be made conditional on a grant of %s"+remote, c.Name)
		v.refuse(
			c.Name != store.Name && c.Name != spec.Generic && store.Name != spec.Generic,
			key+".placement",
			"%s cannot see the state of %s"+remote,
			store.Name,
			c.Name,
		)
	}
	for j, check := range t.Checks {
		v.refuse(check == spec.CheckOwner && !c.sweeps, fmt.Sprintf("%s.checks[%d]", key, j),
			"%s keeps no owner once a lease has lapsed; check generation", c.Name)
		if why := whyNot(v.Scenario, t, check); why != "" {
			v.refuse(
				true,
				fmt.Sprintf("%s.checks[%d]", key, j),
				"%s cannot be checked: %s; check only version, or %s",
				check,
				why,
				wayOut(v.Scenario),
			)
		}
	}
	v.refuse(
		t.Fence == spec.OwnFence && store.noOrder != "" && t.Guard != spec.Adapter,
		key+".fence",
		"%s cannot raise a counter in a read; check the version, or put an adapter in front of it with guard: adapter",
		store.Name,
	)
	if t.ETag != "" && !slices.Contains(store.etags, t.ETag) {
		v.refuse(
			store.etags == nil,
			key+".etag",
			"the versions of %s are not entity tags; remove this, or use system: http or s3",
			store.Name,
		)
		v.refuse(
			true,
			key+".etag",
			"%s has no tags of the kind %q; use %s",
			store.Name,
			text.Shorten(string(t.ETag), 60),
			either(store.etags),
		)
	}
	if t.Guard == spec.Subquery {
		v.refuse(!store.sql, key+".guard", "a subquery is PostgreSQL's; use system: postgres, or guard: check-then-act")
		v.refuse(
			!t.Has(spec.CheckGeneration),
			key+".guard",
			"the subquery reads the lease table; use placement: colocated, and add generation to checks",
		)
	}
	if store.Name == spec.Generic {
		v.refuse(
			v.Transaction.Isolation == spec.RepeatableRead,
			"transaction.isolation",
			"databases differ in what repeatable-read promises, and only PostgreSQL's is modelled; set %s.system: postgres",
			key,
		)
		return
	}
	v.refuse(
		t.RequirePrecondition && store.optionalPrecondition && t.Guard != spec.Adapter,
		key+".require_precondition",
		"%s accepts any write that sets no condition; remove this, or put an adapter in front of it with guard: adapter",
		store.Name,
	)
	v.refuse(
		t.Replicas > 1 && !store.replicas,
		key+".replicas",
		"%s checks every write in one place; remove this, or use system: dynamodb or generic",
		store.Name,
	)
	v.refuse(
		v.Contract == spec.Merging,
		key+".system",
		"%s merges nothing; use system: generic under contract: merge",
		store.Name,
	)
	if v.Contract == spec.Transactional {
		v.refuse(store.isolations == nil, key+".system", "%s has no transactions; use contract: cas", store.Name)
		v.refuse(
			!slices.Contains(store.isolations, v.Transaction.Isolation),
			"transaction.isolation",
			"%s has only %s",
			store.Name,
			either(store.isolations),
		)
		v.refuse(
			v.Transaction.WorkInside && !store.sql,
			"transaction.work_inside",
			"a transaction of %s is one request, and cannot stay open; remove this",
			store.Name,
		)
	}
}
