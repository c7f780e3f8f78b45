package model

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

const maxTargets = 4

// Plan is a scenario made ready to run. It never changes, so the worlds of a
// parallel search share one.
type Plan struct {
	Scenario spec.Scenario
	Setup    history.Setup
	// Faults are those that the scenario lists, or all that can apply.
	Faults []history.Fault
	// Lacks says what is missing for a listed fault that cannot apply.
	Lacks map[history.Fault]string
	// Script is the scenario's script, parsed.
	Script []story.Step

	parts Parts
	// declared is what the user's Setup names, and firstService the first of its services.
	declared     []declared
	firstService history.Actor
	// ownRules is set if the user has invariants, and exclusive if the scenario asks for exclusive-work.
	ownRules, exclusive bool
	processes           int
	checkers            []monitor.Checker
	program             program
	handlers            handlers
	renewer             renewer

	roles     []role // of each worker
	resources []resourcePlan
	targets   []targetPlan
	// resourceOf gives the real resource behind each key.
	resourceOf []fence.Resource
	// coordinator and outside are the actors that are not workers or targets.
	coordinator, outside history.Actor

	ask     questions
	strikes strikes

	contract contract
	// traits are those of a named coordinator.
	traits systems.Traits
	// patience is how long heartbeats and lease timers may go on alone before the
	// run counts as settled.
	patience  time.Duration
	maxEvents int64
	// maxWaits is how often the built-in steps of one task may wait before it counts
	// as never ending, and ownWaits is that for the user's code.
	maxWaits, ownWaits int32
}

// contract holds the settings that are tested at every step, as flags.
type contract struct {
	transaction, queue, partition, merge    bool
	withClaim, sharedOwner, asGiven, outbox bool
	sendBefore, sendAfter, ledger           bool
}

// role is what sets a worker apart.
type role struct {
	tasks   int32
	process int32
	// class is equal for workers that are interchangeable.
	class          int32
	ttl            time.Duration
	claims, bypass bool
	omits, garbles bool
	// background is set for a user's actor, which has no tasks.
	background bool
	// pool is what its tasks work on.
	pool *pool
}

// pool is a set of resources among which a task picks.
type pool struct {
	resources []fence.Resource
	pick      scheduler.Question
	// strays are the aliases that a partitioned router sends here.
	strays aliases
}

type aliases struct {
	keys []fence.Key
	ask  scheduler.Question
}

type resourcePlan struct {
	aliases    aliases
	operations []operation
	pick       scheduler.Question
}

type operation struct {
	mode    writeMode
	operand int64
}

// writeMode says how a commit's value comes about.
type writeMode uint8

const (
	increment writeMode = iota // the worker adds one to what it read
	set
	add  // the target adds the operand to what it holds
	edit // the operand is a field of a merged value
)

type targetPlan struct {
	spec.Target
	checks          fence.Checks
	atomic, adapter bool
	gap, lag        scheduler.Question
}

// Compile checks a scenario and prepares it.
func Compile(s spec.Scenario, parts Parts) (*Plan, error) {
	if err := systems.Validate(&s); err != nil {
		return nil, err
	}
	declared, err := parts.discover()
	if err != nil {
		return nil, err
	}
	if err := parts.invite(&s); err != nil {
		return nil, err
	}
	if err := parts.fit(&s); err != nil {
		return nil, err
	}
	p := &Plan{Scenario: s, parts: parts, declared: declared, checkers: invariants.Checkers(s.Checked()), program: builtinProgram(), handlers: builtinHandlers()}
	p.ownRules, p.exclusive = len(p.ownInvariants()) > 0, slices.Contains(s.Checked(), invariants.ExclusiveWork)
	p.renewer = builtinRenewer(s.Lease.RenewEvery)
	if parts.Worker != nil {
		p.program[stepAcquire] = startUser
	}
	p.program[stepUser], p.program[stepActor], p.program[stepBeforeCall] = resumeUser, startUser, beforeCall
	p.contract = contract{
		transaction: s.Contract == spec.Transactional, queue: s.Contract == spec.Queued,
		partition: s.Contract == spec.Partitioned, merge: s.Contract == spec.Merging,
		withClaim: s.Read == spec.WithClaim, sharedOwner: s.Lease.Owner == spec.OwnerProcess, asGiven: s.Coordinator.Keys == spec.AsGiven,
		outbox: s.Effects.Send == spec.Outbox, sendBefore: s.Effects.Send == spec.SendBeforeCommit, sendAfter: s.Effects.Send == spec.SendAfterCommit,
		ledger: len(s.Targets) > 1 && s.Workflow.Ledger,
	}
	p.Setup.RetryBudget, p.Setup.MaxHold = s.Retry.Attempts, s.Transaction.MaxHold
	p.planResources()
	p.planWorkers()
	p.planActors()
	p.planServers()
	if err := p.planServices(); err != nil {
		return nil, err
	}
	p.planQuestions()
	p.planFaults()
	p.planLimits()
	p.planOwnWaits()
	p.planSystems()
	for _, sentence := range s.Script {
		step, err := story.Parse(string(sentence))
		if err != nil {
			return nil, err
		}
		p.Script = append(p.Script, step)
	}
	return p, nil
}

func (p *Plan) planLimits() {
	s := &p.Scenario
	longest := s.Lease.TTL
	for _, g := range s.Groups {
		longest = max(longest, g.TTL)
	}
	slow := scheduler.NewClock(min(p.clockRate(), scheduler.TrueRate))
	p.patience = slow.After(0, times(scheduler.Add(longest, s.Lease.ReapEvery), 3))
	p.maxWaits = int32(5000 + 40*s.Retry.Attempts)
	p.maxEvents = 200_000 + int64(s.Workers)*int64(s.Tasks)*int64(2000+100*s.Retry.Attempts)
}

func (p *Plan) clockRate() int64 {
	return int64(math.Round(p.Scenario.Coordinator.ClockRate * scheduler.TrueRate))
}

// Checked lists every invariant that runs are judged by, the user's too.
func (p *Plan) Checked() []invariants.Name {
	names := append(p.Scenario.Checked(), p.ownInvariants()...)
	if p.parts.any() {
		names = append(names, NoPanic)
	}
	return names
}

// MaxEvents is the most events that one run may have.
func (p *Plan) MaxEvents() int64 { return p.maxEvents }

func times(d, n time.Duration) time.Duration { return min(d, scheduler.Never/n) * n }
