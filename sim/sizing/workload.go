package sizing

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// SamplesFile is the file of durations that the scenarios of a Harm refer to. See Harm.Samples.
const SamplesFile = "lease-durations.txt"

// Within fills what q leaves at zero from a scenario's system, lease, work and clock. A renewal's round trip is twice
// the 99th percentile of the network's latency.
func (q Question) Within(s spec.Scenario) (Question, error) {
	if s.Contract != spec.Leased {
		return q, fmt.Errorf(
			"the contract is %s, which has no lease to judge; use a scenario with contract: lease",
			s.Contract,
		)
	}
	q.TTL = cmp.Or(q.TTL, s.Lease.TTL)
	q.ReapEvery = cmp.Or(q.ReapEvery, s.Lease.ReapEvery)
	q.RenewEvery = cmp.Or(q.RenewEvery, s.Lease.RenewEvery)
	q.Drift = cmp.Or(q.Drift, s.Coordinator.ClockRate-1)
	isElector := s.Coordinator.System == Kubernetes && s.Lease.TrustClock && s.Lease.RenewEvery > 0
	if isElector || s.Coordinator.System == SQS {
		q.System = cmp.Or(q.System, s.Coordinator.System)
	}
	if isElector && q.System == Kubernetes {
		written := Question{TTL: s.Lease.TTL, RenewDeadline: s.Lease.TTL - s.Lease.Margin}
		q.RenewDeadline = cmp.Or(q.RenewDeadline, written.renewDeadlineFor(q.TTL))
	}
	if q.Renewed() {
		slowMessage := s.Network.Latency.At(math.MaxUint64 / 100 * 99)
		q.RoundTrip = cmp.Or(q.RoundTrip, ceiling(2*float64(slowMessage)))
		return q, nil
	}
	q.Attempts = cmp.Or(q.Attempts, s.Work.Attempts)
	q.Timeout = cmp.Or(q.Timeout, s.Work.Timeout)
	q.Batch = cmp.Or(q.Batch, s.Work.Batch)
	if q.Attempts > 1 {
		q.Backoff = cmp.Or(q.Backoff, s.Work.Backoff)
	}
	if s.Work.EquallySlow {
		q.Assume = cmp.Or(q.Assume, EquallySlow)
	}
	return q, nil
}

// standard has three workers that all want one resource, on a network too fast to matter.
func standard(q Question) spec.Scenario {
	s := spec.Default(spec.Leased, spec.Colocated)
	s.Name = "lease"
	s.Tasks = 2
	s.Work.SkipWrite = 0
	s.Network = spec.Network{
		Latency: dist.Constant(min(time.Millisecond, max(q.TTL/100_000, 1))),
		Timeout: max(q.TTL, s.Network.Timeout),
	}
	return s
}

// workload puts the question and the durations into a scenario.
func (r *Result) workload(own *spec.Scenario) (spec.Scenario, *Harm) {
	q := r.Question
	s := standard(q)
	harm := &Harm{}
	note := func(sentence string) { harm.Notes = append(harm.Notes, sentence) }
	if own != nil {
		s = own.Clone()
		s.Script = nil
		s.Failure = nil
		s.Expect = spec.Expect{}
		s.Invariants = spec.Invariants{}
		note("The scenario ran with its own workers and network, and without its faults.")
	} else {
		note("Three workers compete for one resource here. With less contention, fewer expiries do harm.")
	}
	if r.Expiry.Method == Consecutive {
		note("The simulation draws each task afresh, so it leaves out the runs of slow tasks.")
	}
	s.AllFaults = false
	s.Faults = nil
	s.Coordinator.ClockRate = 1 + q.Drift
	s.Lease.TTL = q.TTL
	s.Lease.ReapEvery = q.ReapEvery
	s.Lease.RenewEvery = 0
	if q.Stalls {
		s.Lease.TTL = max(floor(q.deadline(q.TTL)*(1+q.Drift)), 1)
		note("Each task stands for one stall, under the part of the lease that is left just before a renewal.")
	}
	w := &s.Work
	w.Attempts = q.Attempts
	w.Timeout = q.Timeout
	w.Backoff = q.Backoff
	w.Batch = q.Batch
	w.EquallySlow = q.Assume == EquallySlow

	adjust := func(x time.Duration) time.Duration {
		// The simulator lets an attempt of exactly the timeout succeed; in a file it is one that was cut off.
		x = ceiling(float64(x) * q.Slowdown)
		if x == q.Timeout && x > 0 {
			x++
		}
		return x
	}
	if q.Assume == WorstCase || q.Assume == EquallySlow && q.Batch > 1 {
		// No scenario key ties a batch's tasks together, so one call takes the time of them all.
		adjust = q.holdFor
		*w = spec.Work{SkipWrite: w.SkipWrite, Attempts: 1, Batch: 1}
	} else if q.Timeout > 0 {
		note("A task whose last attempt times out writes nothing, and gives up the rest of its batch.")
	}
	if r.dist != nil && q.Slowdown == 1 && w.Attempts == q.Attempts && w.Batch == q.Batch && q.Assume != WorstCase {
		w.Duration = *r.dist
		return s, harm
	}
	harm.Samples = r.quantiles()
	for i, x := range harm.Samples {
		if x == Unbounded {
			// Any length beyond the reclaim will do.
			x = max(2*q.recovery(q.TTL), q.Timeout)
			x = ceiling(float64(x) / min(q.Slowdown, 1))
		}
		harm.Samples[i] = min(adjust(x), maxLease)
	}
	if r.sample != nil && r.sample.slow != r.sample.fast {
		note("A duration known only as a range ran at its upper end, and past the lease if it has none.")
	}
	w.Duration = dist.Samples(SamplesFile, harm.Samples)
	return s, harm
}

// quantiles lists the durations, or evenly spaced ones if there are very many.
func (r *Result) quantiles() []time.Duration {
	const most = 20_000
	if r.dist != nil {
		all := make([]time.Duration, most)
		for i := range all {
			all[i] = r.dist.At((2*uint64(i) + 1) * (1 << 63 / most))
		}
		return all
	}
	s := r.sample
	all := make([]time.Duration, min(s.n, most))
	for i := range all {
		all[len(all)-1-i] = s.slow.exceededBy((float64(i) + 0.5) * s.slow.total / float64(len(all)))
	}
	return all
}
