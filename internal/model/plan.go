package model

import (
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/kernel"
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

// Plan is a scenario made ready to run. The worlds of a parallel search share one.
type Plan struct {
	Scenario spec.Scenario
	// Setup has an entry for every resource, but fills it in only when a run needs it; see resources.go.
	Setup history.Setup
	// Faults are those that the scenario lists, or all that can apply.
	Faults []history.Fault
	// Lacks says what is missing, for each of those that cannot strike or that could change nothing.
	Lacks map[history.Fault]string
	// Script is the scenario's script, parsed.
	Script []story.Step

	// These tables are the design. The contract, the other keys and the named systems replace entries in them.
	program      program
	handlers     handlers
	coordination coordination
	renewer      renewer
	targets      []targetPlan
	// onStop is what a worker does when it is asked to stop.
	onStop func(w *World, p *worker)
	// aliasesFor appends the other names by which a new task may call its resource.
	aliasesFor func(w *World, p *worker, keys []fence.Key) []fence.Key

	resources []resourceEntry
	pools     []pool
	naming    naming
	// roles has an entry for each worker, and processes counts the nodes that they run on.
	roles     []role
	processes int
	// coordinator and outside are the actors that are not workers or targets.
	coordinator, outside history.Actor
	// firstNode is the first of the actors that are the nodes of a quorum.
	firstNode history.Actor
	// skewed is the one process that clock-skew is confined to, if there is one.
	skewed *kernel.NodeID
	// keepsClients is set if a key needs World.clients.
	keepsClients bool
	// traits are those of a named coordinator.
	traits systems.Traits

	parts Parts
	// declared is what the user's Setup names, and firstService the first of its services.
	declared       []declared
	firstService   history.Actor
	userInvariants []invariants.Name
	// exclusive is set if the scenario asks for exclusive-work.
	exclusive bool
	checkers  []monitor.Checker

	ask     questions
	strikes strikes

	// takeover is the longest that a lease can take to pass from a silent holder to a waiting claimant.
	takeover time.Duration
	// settleAfter is how long heartbeats and lease timers may go on alone before the run counts as settled.
	settleAfter time.Duration
	maxEvents   int64
	// maxWaits is how often the built-in steps of one task may wait before it counts
	// as never ending, and maxUserWaits is that for the user's code.
	maxWaits, maxUserWaits int32
}

// contracts has what each contract changes in the built-in worker and servers, which follow contract: cas.
var contracts = map[spec.Contract]func(*Plan){
	spec.CAS:           func(*Plan) {},
	spec.Leased:        installLease,
	spec.Lock:          installLock,
	spec.Transactional: installTransaction,
	spec.Queued:        installQueue,
	spec.Partitioned:   installPartition,
	spec.Merging:       installMerge,
}

// keys has what the other keys of a scenario change. Each wraps what those before it have left.
var keys = []func(*Plan){
	installTargets, installReadWithClaim, installSharedOwner, installTouchOnReclaim, installTrustClock,
	installRetry, installOutcome, installWorkflow, installEffects, installCancel,
	installOwnFence, installOwnership, installJobs, installGenerations, installRenewFrom, installSetTTL, installJudge,
	installQuorum, installCountsFrom, installRenewals, installTimeouts, installLapseInQueue, installMembers,
	installClaimantSkew, installExpectedPlaces, installUserCode,
}

// Compile checks a scenario and prepares it.
func Compile(s spec.Scenario, parts Parts) (*Plan, error) {
	if err := systems.Validate(&s); err != nil {
		return nil, err
	}
	script, err := story.ParseAll(s.Script)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		Scenario:     s,
		Script:       script,
		program:      builtinProgram(),
		handlers:     builtinHandlers(),
		coordination: builtinCoordination(),
		renewer:      builtinRenewer(s.Lease.RenewEvery),
		onStop:       stopAfterWork,
		aliasesFor:   aliasesOfResource,
		exclusive:    slices.Contains(s.Checked(), invariants.ExclusiveWork),
		checkers:     invariants.Checkers(s.Checked()),
	}
	if err := p.planParts(parts); err != nil {
		return nil, err
	}
	if err := p.checkKeysAgainstParts(); err != nil {
		return nil, err
	}
	p.Setup.RetryBudget = s.Retry.Attempts
	p.planResources()
	p.planWorkers()
	p.planServers()
	contracts[s.Contract](p)
	p.planSystems()
	for _, install := range keys {
		install(p)
	}
	if err := p.planServices(); err != nil {
		return nil, err
	}
	p.planQuestions()
	p.planFaults()
	p.planLimits()
	return p, nil
}

func (p *Plan) planLimits() {
	s := &p.Scenario
	longest := max(p.takeover, scheduler.Add(p.longestTTL(), s.Lease.ReapEvery))
	p.settleAfter = p.onSlowClock(times(longest, 3))
	p.maxWaits = int32(5000 + 40*s.Retry.Attempts)
	p.maxEvents = 200_000 + int64(s.Workers)*int64(s.Tasks)*int64(2000+100*s.Retry.Attempts)
	p.planUserWaits()
}

// longestTTL is the longest lease that any worker asks for.
func (p *Plan) longestTTL() time.Duration {
	longest := p.Scenario.Lease.TTL
	for _, g := range p.Scenario.Groups {
		longest = max(longest, g.TTL)
	}
	return longest
}

// onSlowClock is the most true time that it takes the coordinator's clock to advance by d.
func (p *Plan) onSlowClock(d time.Duration) time.Duration {
	slow := scheduler.NewClock(min(p.clockRate(), scheduler.TrueRate))
	return slow.After(0, d)
}

func (p *Plan) clockRate() int64 {
	return int64(math.Round(p.Scenario.Coordinator.ClockRate * scheduler.TrueRate))
}

// Checked lists every invariant that runs are judged by, the user's too.
func (p *Plan) Checked() []invariants.Name {
	var names []invariants.Name
	for _, c := range p.checkers {
		names = append(names, invariants.Name(c.Name))
	}
	names = append(names, p.userInvariants...)
	if p.parts.Any() {
		names = append(names, NoPanic)
	}
	return names
}

func times(d, n time.Duration) time.Duration { return min(d, scheduler.Never/n) * n }
