package model

import (
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// An exhaustive search has no time, so it must be told what the scenario's timings
// allow: which faults can make a request time out, and where a lease can run out.
// Every estimate here errs on the long side. One that is too long can only turn
// "holds" into "cannot tell", since a failure counts only once it has been replayed.

// maxDoublings is how often a nanosecond can be doubled before it overflows.
const maxDoublings = 62

// repeated is n waits of d, without overflow.
func repeated[N int | int32](d time.Duration, n N) time.Duration {
	if n == 0 {
		return 0
	}
	return times(d, time.Duration(n))
}

// longestFault is the most that one strike can last. It is zero for a fault that cannot strike.
func (p *Plan) longestFault(f history.Fault) time.Duration {
	if !p.canInject(f) {
		return 0
	}
	longest := p.strikes.faults[f].Question.Longest
	for _, size := range p.strikes.faults[f].Question.Waits {
		longest = max(longest, size.At(story.Rarest))
	}
	return longest
}

// longestGap is the most time between a target's check and its write.
func (p *Plan) longestGap() time.Duration {
	var longest time.Duration
	for i := range p.targets {
		if t := &p.targets[i]; t.Guard != spec.Atomic {
			longest = max(longest, t.Gap.At(story.Rarest))
		}
	}
	return longest
}

func (p *Plan) longestLatency() time.Duration { return p.Scenario.Network.Latency.At(story.Rarest) }

// longestRoundTrip is the most that a request and its reply take with no fault.
func (p *Plan) longestRoundTrip() time.Duration {
	return scheduler.Add(repeated(p.longestLatency(), 2), scheduler.Add(p.longestQueueing(), p.longestGap()))
}

// shortestTimeout allows for a worker's clock that runs twice as fast, unless a
// delay can cause the same timeouts.
func (p *Plan) shortestTimeout() time.Duration {
	timeout := p.Scenario.Network.Timeout
	if p.longestFault(history.Delay) >= timeout && len(p.faultSettings(history.Delay).At) == 0 {
		return timeout
	}
	return timeout - min(timeout/2, p.longestFault(history.ClockSkew))
}

// causesTimeouts reports whether a fault can keep a request until its sender has given up.
func (p *Plan) causesTimeouts(f history.Fault) bool {
	extra := p.longestFault(history.Reorder)
	switch f {
	case history.Reorder:
	case history.Delay: // which can strike a reordered request, and then its reply
		extra = scheduler.Add(extra, repeated(p.longestFault(f), min(p.strikes.faults[f].Budget, 2)))
	default:
		return false
	}
	return scheduler.Add(p.longestRoundTrip(), extra) >= p.shortestTimeout()
}

// shortestLease is in true time. A holder that trusts its clock gives its lease up a margin early.
func (p *Plan) shortestLease() time.Duration {
	ttl := p.Scenario.Lease.TTL
	for _, r := range p.roles {
		ttl = min(ttl, r.ttl)
	}
	ttl = min(ttl, p.grantedTTL(ttl))
	if lease := &p.Scenario.Lease; lease.TrustClock {
		ttl = max(ttl-lease.Margin, 0)
	}
	return p.onFastClock(ttl)
}

// onFastClock is the least true time that it takes the coordinator's clock to advance by d.
func (p *Plan) onFastClock(d time.Duration) time.Duration {
	clock := scheduler.NewClock(max(p.clockRate(), scheduler.TrueRate))
	return clock.After(0, d)
}

// longestMessaging is the most that a holder spends on its requests, with no fault.
func (p *Plan) longestMessaging() time.Duration {
	s := &p.Scenario
	commits := len(p.targets)
	if s.Retry.Blind {
		commits += s.Retry.Attempts - 1
	}
	// The answer to its claim and its release make one round trip, and a reread another.
	roundTrips := 2 + len(p.targets) + commits
	if s.Effects.Send != spec.NoEffects {
		roundTrips++
	}
	atTargets := scheduler.Add(repeated(p.longestGap(), commits), repeated(p.longestQueueing(), roundTrips-1))
	return scheduler.Add(repeated(p.longestLatency(), 2*roundTrips), atTargets)
}

// lostToWaits is the most time that the subsumed faults take from a lease.
func (p *Plan) lostToWaits(b *Bounds, renewed bool) time.Duration {
	var lost time.Duration
	for _, f := range b.Subsumed {
		if f == history.Stall && renewed { // heartbeats go on during a stall
			continue
		}
		lost = scheduler.Add(lost, repeated(p.longestFault(f), p.strikes.faults[f].Budget))
	}
	return lost
}

// lostToTimeouts is the most time that late and lost messages take from a lease.
func (p *Plan) lostToTimeouts(b *Bounds) time.Duration {
	// A message that goes missing costs the wait for its answer, or for the next heartbeat.
	oneMissed := max(p.Scenario.Network.Timeout, p.Scenario.Lease.RenewEvery)
	var worstStrike time.Duration
	var failedTries int32
	for _, f := range []history.Fault{history.Delay, history.Reorder, history.ResponseLoss, history.Failover, history.Partition} {
		if b.budget[f] == 0 {
			continue
		}
		var outage time.Duration
		if f == history.Failover || f == history.Partition {
			outage = p.longestFault(f)
		}
		tries := int32(1)
		for tries < maxDoublings && p.resendTime(tries) < outage {
			tries++
		}
		failedTries += tries * b.budget[f]
		worstStrike = max(worstStrike, repeated(oneMissed, 2), scheduler.Add(outage, oneMissed))
	}
	return max(repeated(worstStrike, b.total), p.resendTime(failedTries))
}

// resendTime is how long a worker waits in all for that many tries, each twice as long as the last.
func (p *Plan) resendTime(tries int32) time.Duration {
	if tries == 0 {
		return 0
	}
	return times(p.Scenario.Network.Timeout, 1<<min(tries, maxDoublings)-1)
}

// boundLapses finds where, without a pause, a lease could run out.
func (p *Plan) boundLapses(b *Bounds) {
	if !p.features().Leases {
		return
	}
	s := &p.Scenario
	ttl := p.shortestLease()
	betweenRenewals := scheduler.Add(p.renewer.every, repeated(p.longestLatency(), 2))
	renewed := s.Lease.RenewEvery > 0 && betweenRenewals < ttl

	// needed is how long the lease must last when nothing goes wrong.
	needed := betweenRenewals
	if !renewed {
		needed = scheduler.Add(p.longestMessaging(), repeated(s.Work.Duration.At(story.Rarest), s.Work.Batch))
	}
	lost := scheduler.Add(p.lostToWaits(b, renewed), p.lostToTimeouts(b))
	outlastedByFaults := lost > 0 && scheduler.Add(needed, lost) >= ttl
	outlastedByMessages := !renewed && p.longestMessaging() >= ttl
	b.lapseAnywhere = outlastedByFaults || outlastedByMessages || p.systemLapsesAnywhere(b) ||
		p.keyWith(movesDeadlines) != ""
	b.lapseInWork = needed >= ttl

	switch {
	case b.lapseAnywhere:
		b.say("a lease can lapse at any point")
	case b.lapseInWork:
		b.say("a lease can lapse during the slow call or after it")
	case b.budget[history.LeaseExpiry] == 0:
		b.say("a living holder's lease never lapses, since its longest task (one in a billion) is shorter or it is renewed")
	}
	if s.Lease.RenewEvery > 0 {
		b.say("a holder can hear of a lapse from a renewal at any point, or never")
	}
	if s.Lease.TrustClock {
		b.say("a holder that trusts its clock can give up wherever its lease can lapse, or never")
	}
}
