// Package systems models real coordinators and targets, a file each: their
// defaults, their tokens, how their leases end, what a failover does, and which
// checks they can make. docs/systems.md gives the sources.
//
// [Default] starts a scenario on a pair of them. [Coordinator] and [Target] are
// the values that the simulator runs, and that the conformance suite compares
// with real servers.
package systems

import (
	"slices"
	"time"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/spec"
)

var (
	coordinators = []*coordinator{
		&genericCoordinator,
		&etcdCoordinator,
		&kubernetes,
		&zookeeper,
		&redis,
		&postgresCoordinator,
		&dynamodbCoordinator,
		&chubby,
		&sqs,
	}
	targets = []*target{&genericTarget, &postgresTarget, &httpTarget, &gcs, &s3, &dynamodbTarget, &etcdTarget}
)

// System describes a model.
type System struct {
	Name spec.System
	// About says in a line what is modelled.
	About string
	// CheckedAgainst names the real server, with its version, against which the
	// conformance suite has passed. It is empty if there is none.
	CheckedAgainst string
}

// Mark says how far the model has been verified. It is empty for the generic
// system, which stands for no real one.
func (s System) Mark() string {
	switch {
	case s.Name == spec.Generic:
		return ""
	case s.CheckedAgainst == "":
		return "from documentation"
	}
	return "checked against " + s.CheckedAgainst
}

// Coordinators lists the values of coordinator.system.
func Coordinators() []System { return describe(coordinators) }

// Targets lists the values of target.system.
func Targets() []System { return describe(targets) }

// Tokens lists the values of coordinator.token for a system, the usual one first.
func Tokens(name spec.System) []spec.TokenSource {
	var sources []spec.TokenSource
	for _, t := range find(coordinators, name).tokens {
		if t.source != "" {
			sources = append(sources, t.source)
		}
	}
	return sources
}

// coordinator is a row of the table of coordinators.
type coordinator struct {
	System
	// tokens lists what a holder can present, the usual one first.
	tokens []token
	// noToken says why the system, left to itself, gives no token.
	noToken string
	// comparesOwner lets a colocated target fence with no token, by comparing
	// the holder's unique name with the one in the lock.
	comparesOwner bool
	// hosts is set if a target can share its state.
	hosts bool

	ttl time.Duration
	// lease gives the settings that usually go with a TTL. Nil is a fixed lease.
	lease func(ttl time.Duration) spec.Lease
	// granted is the TTL that it gives for one that is asked for, and limits says
	// how it decides. Nil gives what is asked.
	granted func(asked time.Duration) time.Duration
	limits  string
	maxTTL  time.Duration
	// overrun is how long after the end of a lease its client says so. Nil is at once.
	overrun func(ttl time.Duration) time.Duration
	// refuses says why the system or its client would not take a lease's settings, or "".
	refuses func(lease spec.Lease) (key, cause string)
	// conditions says what the model of a scenario takes for granted, a sentence each.
	conditions func(s *spec.Scenario) []string

	// lossy says how a failover loses a grant, where that is the default.
	lossy        string
	maxLockDelay time.Duration
	// locks is set if a grant can be made that never lapses, and sweeps if it is
	// the user's own code that reclaims leases.
	locks, sweeps bool

	traits Traits
	// lock replaces traits under the lock contract, if it is not nil.
	lock *Traits
	// pollsAtHeartbeat is set if one setting is the period of both.
	pollsAtHeartbeat bool
	// leaseFromClaim starts the lease when the claim joins the queue.
	leaseFromClaim bool
	// failoverRenews makes a new leader give every lease its full TTL, and failoverGrace more.
	failoverRenews bool
	failoverGrace  time.Duration
}

// token is one of the numbers that a system's holders can present.
type token struct {
	source spec.TokenSource
	// flaw says how it fails to rise, if it can.
	flaw string
	// restarts makes it count from the start once its key has stood free.
	restarts bool
	// perName keeps it the same when a claimant takes over from itself.
	perName bool
}

// target is a row of the table of targets.
type target struct {
	System
	// noOrder says why it cannot refuse a token below the highest, if it cannot.
	noOrder string
	// noIdempotencyKeys is set if no request to it can be marked to be applied once.
	noIdempotencyKeys bool
	// conditions says what the model of a target takes for granted, a sentence each.
	conditions func(s *spec.Scenario, t *spec.Target) []string
	// hosts is set if it can keep a coordinator's state beside its records.
	hosts bool
	// optionalPrecondition is set if it cannot be made to refuse an unconditional write.
	optionalPrecondition bool
	// etags lists the kinds of tag that it can have, the usual one first.
	etags []spec.ETag
	// isolations lists its levels; with none it has no transactions.
	isolations []spec.Isolation
	// replicas is set if it has copies that each accept writes.
	replicas bool
	// sql is set if it has subqueries, and transactions that stay open.
	sql bool
	// refused is its answer to a failed condition, and codes has the exceptions.
	refused string
	codes   map[fence.Refusal]string
	// cancelled, if set, is its one answer to a transaction that fails.
	cancelled string
}

var genericCoordinator = coordinator{
	System: System{Name: spec.Generic, About: "promises just what the scenario's keys say"},
	tokens: []token{{}},
	hosts:  true, locks: true, sweeps: true,
}

var genericTarget = target{
	System:     System{Name: spec.Generic, About: "promises just what the scenario's keys say"},
	hosts:      true,
	isolations: []spec.Isolation{spec.Serializable, spec.ReadCommitted},
	replicas:   true,
}

type row interface{ system() System }

func (s System) system() System { return s }

func describe[R row](table []R) []System {
	list := make([]System, len(table))
	for i, r := range table {
		list[i] = r.system()
	}
	return list
}

// find gives the generic system for an unknown name, which [Validate] refuses.
func find[R row](table []R, name spec.System) R {
	return table[max(slices.IndexFunc(table, func(r R) bool { return r.system().Name == name }), 0)]
}

func (c *coordinator) token(source spec.TokenSource) token {
	return c.tokens[max(slices.IndexFunc(c.tokens, func(t token) bool { return t.source == source }), 0)]
}

func (t *target) etag(kind spec.ETag) spec.ETag {
	if kind == "" && len(t.etags) > 0 {
		return t.etags[0]
	}
	return kind
}

// Codes gives the answer with which a target refuses a request, for each reason.
// It is nil for the generic system.
func Codes(name spec.System) map[fence.Refusal]string {
	t := find(targets, name)
	if t.refused == "" {
		return nil
	}
	codes := map[fence.Refusal]string{fence.VersionConflict: t.refused}
	if t.noOrder == "" {
		codes[fence.StaleToken] = t.refused
	}
	if t.hosts {
		codes[fence.StaleReadGeneration] = t.refused
	}
	for reason, code := range t.codes {
		codes[reason] = code
	}
	return codes
}

// CodesIn is [Codes] for a target of a scenario, which may make every write a transaction.
func CodesIn(s *spec.Scenario, t spec.Target) map[fence.Refusal]string {
	codes := Codes(t.System)
	cancelled := find(targets, t.System).cancelled
	if cancelled != "" && inTransaction(s, &t) {
		for reason := range codes {
			codes[reason] = cancelled
		}
	}
	return codes
}

// inTransaction reports whether a write needs a transaction: under that contract, or to check the lock too.
func inTransaction(s *spec.Scenario, t *spec.Target) bool {
	return s.Contract == spec.Transactional || t.Has(spec.CheckGeneration)
}

func renewing(times time.Duration) func(time.Duration) spec.Lease {
	return func(ttl time.Duration) spec.Lease { return spec.Lease{RenewEvery: share(ttl, 1, times)} }
}

// share is a fraction of a TTL, in whole milliseconds.
func share(ttl, parts, of time.Duration) time.Duration {
	return (ttl/of*parts + time.Microsecond).Truncate(time.Millisecond)
}
