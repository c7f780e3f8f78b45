package model

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Bounds is what an exhaustive search covers.
type Bounds struct {
	// Phrases say it in words.
	Phrases []string
	// Subsumed lists the faults that need not be seen to strike, because in an
	// untimed model other moves do what they can.
	Subsumed []history.Fault

	// budget is how often each fault may strike in a run, and total how often
	// all but lease-expiry may together.
	budget [scheduler.MaxLevers]int32
	total  int32
	// asked is budget, but higher for the message faults of which released searches
	// made more use. Each question has a place in a path, so they are still put, and
	// the answer is no.
	asked [scheduler.MaxLevers]int32
	// confined has a bit for lease-expiry and for partition, if they strike only at some sites.
	confined uint32

	// lasting has a bit for each fault that still tells states apart once a run has had all that it may.
	lasting uint32

	// lapseAnywhere is set if a lease can run out at any point with no pause, and
	// lapseInWork if the slow call can outlast it.
	lapseAnywhere, lapseInWork bool
	// holdWork makes the end of the slow call a move of its own.
	holdWork bool
	// holdAfterFailover is set if a failover ends grants, and may strike only where a worker would not be held.
	holdAfterFailover bool

	// untimed is set if the explorer has its own plan; see [Plan.untimed]. Such a search also merges more states. The
	// others were released without that, and keep their counts of states and their paths.
	untimed bool
	// disconnects is set if a partition can end a grant by closing its connection.
	disconnects bool
	// renewalsFail is set if a holder can take a renewal to have failed while its lease is live.
	renewalsFail bool
	// keysVanish is set if the nodes of a quorum can lose a key early, however often.
	keysVanish bool
	// contentTagged lists the targets whose tags are made from the content.
	contentTagged []int

	// exact keeps every counter in fingerprints as a number. exactTokens does that for tokens, and exactValues for
	// versions and values. ranked keeps the order of dead grants.
	exact, exactTokens, exactValues, ranked bool
}

const (
	// defaultTotal is how many faults, besides lease expiries, one run may have.
	defaultTotal = 2
	unlimited    = math.MaxInt32
	// A fingerprint has room for this many workers, and for this many tasks of each and names of resources.
	maxExploredWorkers = 16
	maxExploredTasks   = 64
	maxExploredKeys    = 64
)

// unexplorable lists what an untimed search cannot cover: behaviour that depends
// on how long things take, or state that a fingerprint cannot see.
var unexplorable = []struct {
	what string
	in   func(p *Plan) bool
}{
	{"a command, whose state it cannot copy", func(p *Plan) bool { return p.parts.Any() }},
	{"replicas", func(p *Plan) bool {
		return slices.ContainsFunc(p.targets, func(t targetPlan) bool { return t.Replicas > 1 })
	}},
	{"tasks_at_once", func(p *Plan) bool { return p.Scenario.TasksAtOnce > 1 }},
	{"transaction.max_hold, which depends on time", func(p *Plan) bool { return p.Setup.MaxHold > 0 }},
	{"work.timeout, which depends on time", func(p *Plan) bool { return p.Scenario.Work.Timeout > 0 }},
	{"a fault that version 1 of the format did not have", func(p *Plan) bool {
		return slices.ContainsFunc(p.Faults, func(f history.Fault) bool { return f > lastFaultOfVersion1 })
	}},
	{"a try for a quorum that can outlast its lease with no fault", (*Plan).triesTooSlowly},
	{"an outbox", func(p *Plan) bool { return p.Scenario.Effects.Send == spec.Outbox }},
	{"a latency, a gap or a wait for an adapter that can outlast the timeout with no fault", func(p *Plan) bool {
		return p.longestRoundTrip() >= p.Scenario.Network.Timeout
	}},
	{"a latency or a gap that can outlast the timeout on a skewed clock", func(p *Plan) bool {
		return p.longestRoundTrip() >= p.shortestTimeout()
	}},
	{"more than 16 workers, 64 tasks each or 64 names of resources", func(p *Plan) bool {
		return len(p.roles) > maxExploredWorkers || p.Scenario.Tasks > maxExploredTasks ||
			len(p.Setup.Keys) > maxExploredKeys
	}},
}

// Bounds works out what an exhaustive search of the plan covers. If it cannot
// cover the plan at all, the second result says what is in the way.
func (p *Plan) Bounds() (*Bounds, string) {
	if key := p.keyWith(timed); key != "" {
		return nil, key + ", for which it would need timers"
	}
	for _, u := range unexplorable {
		if u.in(p) {
			return nil, u.what
		}
	}
	s := &p.Scenario
	b := &Bounds{}
	b.say(fmt.Sprintf("%s x %s, up to %s each",
		text.Count(s.Workers, "worker"), text.Count(s.Tasks, "task"), text.Count(s.Retry.Attempts, "attempt")))
	p.boundPauses(b)
	p.boundFaults(b)
	p.boundLapses(b)
	p.boundSystems(b)
	p.boundClient(b)
	p.boundQuorum(b)
	for _, f := range []history.Fault{history.LeaseExpiry, history.Partition} {
		// A worker that submits to a queue has sent nothing by its first boundary, and so would not be held there.
		if b.budget[f] > 0 && (len(p.faultSettings(f).At) > 0 || s.Contract == spec.Queued) {
			b.confined |= 1 << f
		}
	}
	releasesInWork := s.Cancel.Rate > 0 && s.Cancel.Release == spec.AtOnce
	b.holdWork = b.lapseInWork || releasesInWork || slices.Contains(s.Checked(), invariants.ExclusiveWork)
	endsGrants := s.Coordinator.Failover == spec.Lossy || p.traits.EndsWithConnection
	b.holdAfterFailover = endsGrants && len(p.faultSettings(history.Failover).At) > 0
	p.boundCounters(b)
	p.boundStrikes(b)
	return b, ""
}

func (b *Bounds) say(phrase string) { b.Phrases = append(b.Phrases, phrase) }

// boundCounters finds the counters whose values can decide something, and not just their order.
func (p *Plan) boundCounters(b *Bounds) {
	s := &p.Scenario
	twoCounters := s.Coordinator.Keys == spec.AsGiven && b.budget[history.Alias] > 0
	garbled := slices.ContainsFunc(p.roles, func(r role) bool { return r.garbles })
	hasRule := slices.ContainsFunc(s.Resources, func(r spec.Resource) bool { return r.Min != nil || r.Max != nil })
	// Released searches, whose counts of states stay as they are, keep all counters wherever they keep tokens.
	b.exact = twoCounters || garbled || hasRule || s.Contract == spec.Merging || p.keysNeedNumbers() ||
		p.tokensRepeat(b) && !b.untimed
	b.exactTokens = b.exact || p.tokensRepeat(b)
	b.exactValues = b.exact || b.contentTagged != nil
	b.ranked = b.exactTokens && !b.exact || slices.ContainsFunc(
		p.targets,
		func(t targetPlan) bool { return !t.checks.Generation || t.Guard != spec.Atomic },
	)
}

// boundStrikes finds the faults that can still decide something once a run has had all that it may.
func (p *Plan) boundStrikes(b *Bounds) {
	b.lasting = 1 << history.LeaseExpiry
	if b.disconnects {
		b.lasting |= 1 << history.Partition
	}
	if p.hasQuorum() || p.Scenario.Coordinator.Failover == spec.Lossy && p.tokensRepeat(b) {
		b.lasting |= 1 << history.Failover
	}
}

// faultSettings is the scenario's entry for a fault, which is empty if it has none.
func (p *Plan) faultSettings(f history.Fault) spec.Fault {
	return faultplan.Settings(p.Scenario.Faults, f)
}

func (p *Plan) canInject(f history.Fault) bool { return p.Armed()&(1<<f) != 0 }

func (p *Plan) boundPauses(b *Bounds) {
	stated := p.faultSettings(history.LeaseExpiry).Budget
	switch {
	case !p.canInject(history.LeaseExpiry):
	case stated == nil:
		b.budget[history.LeaseExpiry] = unlimited
		b.say("lease-expiry any number of times")
	default:
		b.budget[history.LeaseExpiry] = int32(*stated)
		b.say("lease-expiry at most " + text.Count(*stated, "time"))
	}
}

// subsumedAs says what stands for each fault that has no move of its own.
var subsumedAs = map[history.Fault]string{
	history.Delay:     "the order of requests, since it is too short to cause a timeout",
	history.Reorder:   "the order of requests",
	history.Stall:     "a hold of any length",
	history.ClockSkew: "a lease that lapses early",
}

// exploredBudget is how often a fault other than lease-expiry may strike in an exhaustive search.
func (p *Plan) exploredBudget(f history.Fault) int32 {
	if stated := p.faultSettings(f).Budget; stated != nil {
		return int32(*stated)
	}
	if f == history.Failover && p.hasQuorum() {
		return p.sharedNodes() // fewer could change nothing
	}
	return 1
}

// boundFaults gives a budget to every fault but lease-expiry.
func (p *Plan) boundFaults(b *Bounds) {
	var limits, notes []string
	var sum, statedSum int32
	for _, f := range p.Faults {
		if f == history.LeaseExpiry || !p.canInject(f) {
			continue
		}
		hasMoves := subsumedAs[f] == "" || p.causesTimeouts(f)
		if !hasMoves {
			notes = append(notes, f.String()+" as "+subsumedAs[f])
		}
		if !hasMoves || f == history.Reorder { // a reorder is seen only if another request passes it
			b.Subsumed = append(b.Subsumed, f)
		}
		if !hasMoves && f != history.Delay {
			continue
		}

		budget := p.exploredBudget(f)
		if p.faultSettings(f).Budget != nil {
			statedSum += budget
		}
		sum += budget
		b.asked[f] = max(b.asked[f], budget)
		if hasMoves {
			b.budget[f] = budget
			limits = append(limits, fmt.Sprintf("%s at most %s", f, text.Count(budget, "time")))
		}
		if f == history.Partition {
			b.asked[history.Delay] = max(b.asked[history.Delay], budget)
			b.asked[history.ResponseLoss] = max(b.asked[history.ResponseLoss], budget)
		}
	}

	b.total = min(max(statedSum, defaultTotal), sum)
	if b.total < sum {
		limits = append(limits, fmt.Sprintf("at most %d of these in one run", b.total))
	}
	if limits != nil {
		b.say(strings.Join(limits, ", "))
	}
	b.Phrases = append(b.Phrases, notes...)
}
