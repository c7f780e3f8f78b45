package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// unexplorable lists what an untimed search cannot cover: behaviour that depends
// on how long things take, or state that a fingerprint cannot see.
var unexplorable = []struct {
	what string
	in   func(p *Plan) bool
}{
	{"your own code, whose state it cannot copy", func(p *Plan) bool { return p.parts.any() }},
	{"a named coordinator, whose grants depend on time", func(p *Plan) bool { return p.Scenario.Coordinator.System != spec.Generic }},
	{"tags that are made from the content", contentTagged},
	{"contract: queue", func(p *Plan) bool { return p.contract.queue }},
	{"an adapter or replicas", func(p *Plan) bool {
		return slices.ContainsFunc(p.targets, func(t targetPlan) bool { return t.adapter || t.Replicas > 1 })
	}},
	{"tasks_at_once", func(p *Plan) bool { return p.Scenario.TasksAtOnce > 1 }},
	{"lease.trust_clock, which depends on time", func(p *Plan) bool { return p.Scenario.Lease.TrustClock }},
	{"transaction.max_hold, which depends on time", func(p *Plan) bool { return p.Setup.MaxHold > 0 }},
	{"work.timeout, which depends on time", func(p *Plan) bool { return p.Scenario.Work.Timeout > 0 }},
	{"cancellation", func(p *Plan) bool { return p.Scenario.Cancel.Rate > 0 }},
	{"an outbox", func(p *Plan) bool { return p.contract.outbox }},
	{"a latency or a gap that can outlast the timeout with no fault", func(p *Plan) bool {
		spare := p.Scenario.Network.Timeout - times(p.Scenario.Network.Latency.At(rarest), 2)
		return spare <= 0 || slices.ContainsFunc(p.targets, func(t targetPlan) bool { return !t.atomic && t.Gap.At(rarest) >= spare })
	}},
	{"more than 16 workers, 64 tasks each or 64 names of resources", func(p *Plan) bool {
		return len(p.roles) > 16 || p.Scenario.Tasks > 64 || len(p.Setup.Keys) > 64
	}},
}

// rarest is the quantile above which a wait counts as impossible: one in a billion.
const rarest = math.MaxUint64 - math.MaxUint64/1_000_000_000

// defaultTotal is how many faults, besides lease expiries, one run may have.
const defaultTotal = 2

// Bounds works out what an exhaustive search of the plan covers. If it cannot
// cover the plan at all, the second result says what is in the way.
func (p *Plan) Bounds() (*Bounds, string) {
	for _, u := range unexplorable {
		if u.in(p) {
			return nil, u.what
		}
	}
	s := &p.Scenario
	b := &Bounds{Phrases: []string{text.Count(s.Workers, "worker") + " x " + text.Count(s.Tasks, "task") + ", up to " + text.Count(s.Retry.Attempts, "attempt") + " each"}}
	p.boundFaults(b)
	p.boundLapses(b)
	b.holdWork = b.inWork || slices.Contains(s.Checked(), invariants.ExclusiveWork)
	b.ranked = slices.ContainsFunc(p.targets, func(t targetPlan) bool { return !t.checks.Generation || !t.atomic })
	// Two counters for one resource, a counter that goes back, and values that
	// decide something all make the numbers matter, and not just their order.
	b.exact = p.contract.asGiven && b.budget[history.Alias] > 0 || s.Coordinator.Failover == spec.Lossy && b.budget[history.Failover] > 0 ||
		p.contract.merge || slices.ContainsFunc(p.roles, func(r role) bool { return r.garbles }) ||
		slices.ContainsFunc(p.Setup.Resources, func(r history.ResourceInfo) bool { return r.HasMin || r.HasMax })
	return b, ""
}

func (p *Plan) boundFaults(b *Bounds) {
	var limits []string
	var asked, sum int32
	for _, f := range p.Faults {
		budget, explicit := int32(1), false
		for _, tuning := range p.Scenario.Faults {
			switch {
			case tuning.Name != f:
			case tuning.Rate != nil && *tuning.Rate == 0:
				budget, explicit = 0, true
			case tuning.Budget != nil:
				budget, explicit = int32(*tuning.Budget), true
			}
		}
		if p.Lacks[f] != "" || budget == 0 {
			continue
		}
		switch f {
		case history.LeaseExpiry:
			b.pauses, b.budget[f] = true, budget
			if explicit {
				b.Phrases = append(b.Phrases, "lease-expiry at most "+text.Count(budget, "time"))
			} else {
				b.budget[f], b.Phrases = math.MaxInt32, append(b.Phrases, "lease-expiry any number of times")
			}
			continue
		case history.Reorder, history.ClockSkew, history.Stall:
			b.Subsumed = append(b.Subsumed, f)
			continue
		case history.Partition:
			b.Subsumed = append(b.Subsumed, f)
			b.budget[history.Delay], b.budget[history.ResponseLoss] = max(b.budget[history.Delay], budget), max(b.budget[history.ResponseLoss], budget)
		default:
			b.budget[f] = max(b.budget[f], budget)
		}
		limits, sum = append(limits, fmt.Sprintf("%s at most %s", f, text.Count(budget, "time"))), sum+budget
		if explicit {
			asked += budget
		}
	}
	if b.total = min(max(asked, defaultTotal), sum); b.total < sum {
		limits = append(limits, fmt.Sprintf("at most %d of these in one run", b.total))
	}
	if limits != nil {
		b.Phrases = append(b.Phrases, strings.Join(limits, ", "))
	}
	for _, f := range b.Subsumed {
		b.Phrases = append(b.Phrases, f.String()+" as "+map[history.Fault]string{
			history.Reorder: "the order of requests", history.Stall: "a hold of any length",
			history.ClockSkew: "a lease that lapses at any point", history.Partition: "one late request or lost reply, and a lapse",
		}[f])
	}
}

// boundLapses finds where, without a pause, a lease could run out.
func (p *Plan) boundLapses(b *Bounds) {
	s := &p.Scenario
	if !p.features().Leases {
		return
	}
	ttl := s.Lease.TTL
	for _, r := range p.roles {
		ttl = min(ttl, r.ttl)
	}
	fast := scheduler.NewClock(max(p.clockRate(), scheduler.TrueRate))
	ttl = fast.After(0, ttl)

	listed := func(list ...history.Fault) bool {
		return slices.ContainsFunc(list, func(f history.Fault) bool { return b.budget[f] > 0 || slices.Contains(b.Subsumed, f) })
	}
	latency := s.Network.Latency.At(rarest)
	talk := times(latency, time.Duration(4+4*len(p.targets)))
	for i := range p.targets {
		if !p.targets[i].atomic {
			talk = scheduler.Add(talk, p.targets[i].Gap.At(rarest))
		}
	}
	work := times(s.Work.Duration.At(rarest), time.Duration(s.Work.Batch))
	renewed := s.Lease.RenewEvery > 0 && scheduler.Add(s.Lease.RenewEvery, times(latency, 2)) < ttl
	hold := scheduler.Add(talk, work)
	if renewed {
		hold = scheduler.Add(s.Lease.RenewEvery, times(latency, 2))
	}
	slowed := hold
	if listed(history.Delay, history.ResponseLoss, history.Reorder, history.Failover) {
		slowed = scheduler.Add(hold, times(max(s.Network.Timeout, s.Lease.RenewEvery), time.Duration(2*max(b.total, 1))))
	}
	b.inWork = hold >= ttl
	b.anywhere = listed(history.ClockSkew, history.Partition) || listed(history.Stall) && !renewed || slowed > hold && slowed >= ttl || !renewed && talk >= ttl
	switch {
	case b.anywhere:
		b.Phrases = append(b.Phrases, "a lease can lapse at any point")
	case b.inWork:
		b.Phrases = append(b.Phrases, "a lease can lapse during the slow call or after it")
	case b.pauses:
	default:
		b.Phrases = append(b.Phrases, "a living holder's lease never lapses, since its longest task (one in a billion) is shorter or it is renewed")
	}
	if s.Lease.RenewEvery > 0 {
		b.Phrases = append(b.Phrases, "heartbeats are not explored, so a holder learns of a lapse only from the target")
	}
}
