// Package sizing judges a lease against task durations. It says how likely the lease is to expire
// under a holder that is still working, how sure that is, which lease would do, and what an expiry
// costs under each kind of check.
package sizing

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// Unbounded stands for a duration that has no known upper limit.
const Unbounded = time.Duration(math.MaxInt64)

// DefaultRisk is the chance of expiry that a Question accepts unless it names another.
const DefaultRisk = 0.001

// Durations is what is known about how long tasks take: measurements, percentiles or a distribution.
type Durations struct {
	// Exact holds one duration for each task. Judge sorts it in place.
	Exact []time.Duration
	// Ranges holds tasks whose duration is only partly known.
	Ranges []Range
	// Hours holds further measurements, whose time is known. They show whether overruns cluster.
	Hours []Hour
	// InOrder says that Exact, and that of each hour, lists the tasks in the order in which they ran. That shows
	// whether the tasks of a batch are independent.
	InOrder bool
	// Percentiles are taken as the truth, and say nothing of the durations between them.
	Percentiles []Percentile
	// Dist, if set, is taken as the truth, so that the answer has no sampling error.
	Dist *dist.Dist
}

// Range counts tasks that took longer than Above, and AtMost or less. A histogram's bucket is a
// range, and so is a task that a timeout cut off, for which AtMost is Unbounded.
type Range struct {
	Above, AtMost time.Duration
	Count         int64
}

// Group is a named part of the measurements.
type Group struct {
	Name      string
	Durations Durations
}

// Assumption says how the attempts and tasks under one grant depend on each other.
type Assumption string

// The assumptions, from the most hopeful to the least.
const (
	Independent Assumption = "independent"  // each attempt takes a fresh draw
	EquallySlow Assumption = "equally-slow" // each is as slow as the first
	WorstCase   Assumption = "worst-case"   // each runs into the timeout
)

// The systems that a Question can name. Any other is judged as a plain lease.
const (
	Kubernetes spec.System = "kubernetes"
	SQS        spec.System = "sqs"
)

// Question is a lease and the conditions to judge it under. Only TTL is required.
type Question struct {
	TTL    time.Duration
	Risk   float64 // the highest acceptable chance that one grant expires; 0 means DefaultRisk
	PerDay float64 // grants (or stalls) a day, if known

	Attempts int           // of the slow call inside one grant; it is repeated when it times out
	Timeout  time.Duration // of one attempt
	Backoff  time.Duration // before the second attempt; it doubles after that
	Batch    int           // tasks under one grant
	Assume   Assumption    // which case decides the verdict; "" means Independent

	Slowdown  float64       // multiplies every duration; 0 means 1
	Drift     float64       // 0.1 means that the coordinator's clock runs 10% fast
	ReapEvery time.Duration // 0 means that a grant is reclaimed at its deadline

	// RenewEvery makes the lease a renewed one, which only a stall can lose. Stalls then says that the
	// durations are those of stalls; without it the verdict is CannotTell.
	RenewEvery time.Duration
	Stalls     bool
	// RoundTrip is how long a renewal takes.
	RoundTrip time.Duration

	// Budget is the highest acceptable number of expiries a day. If it is set, it decides in place of Risk, and needs
	// PerDay or else Observed, the time over which the measurements were collected.
	Budget   float64
	Observed time.Duration
	// Tolerance, if it is 1 or more, makes CannotTell Tolerated when its upper bound is at most so many times the risk
	// or the budget.
	Tolerance float64

	// System is Kubernetes, SQS or empty.
	System spec.System
	// RenewDeadline is that of client-go, whose LeaseDuration is TTL and whose RetryPeriod is RenewEvery. Under
	// Kubernetes they default to their usual shares of TTL: 10s and 2s of 15s.
	RenewDeadline time.Duration
}

const (
	maxAttempts = 30
	maxBatch    = 100_000
	maxLease    = 10 * 365 * 24 * time.Hour
	minRisk     = 1e-12
)

// Validate reports the first setting that makes no sense, by its name on the command line.
func (q Question) Validate() error {
	q = q.withDefaults()
	switch {
	case q.TTL <= 0 || q.TTL > maxLease:
		return errors.New("--ttl must be longer than 0 and at most 10 years, as in --ttl 30s")
	case !(q.Risk >= minRisk && q.Risk < 1):
		return fmt.Errorf("--risk must be at least %g and below 1, as in --risk 0.001", minRisk)
	case !(q.PerDay >= 0 && q.PerDay <= 1e15):
		return errors.New("--rate must be from 0 to 1e15 a day, as in --rate 5000/d")
	case q.Attempts < 1 || q.Attempts > maxAttempts:
		return fmt.Errorf("--attempts must be from 1 to %d", maxAttempts)
	case q.Batch < 1 || q.Batch > maxBatch:
		return fmt.Errorf("--batch must be from 1 to %s", text.Number(maxBatch))
	case min(q.Timeout, q.Backoff, q.ReapEvery, q.RenewEvery) < 0 || max(q.Timeout, q.Backoff, q.ReapEvery) > maxLease:
		return errors.New("--timeout, --backoff, --reap-every and --renew-every must be from 0 to 10 years")
	case q.Attempts > 1 && q.Timeout == 0:
		return fmt.Errorf("--attempts needs --timeout, because a call is repeated when it times out; "+
			"to count every attempt in full, use --batch %d", q.Attempts)
	case q.Backoff > 0 && q.Attempts == 1:
		return errors.New("--backoff is the wait between attempts; add --attempts 2 or more")
	case q.Assume != Independent && q.Assume != EquallySlow && q.Assume != WorstCase:
		return fmt.Errorf("--assume must be %s, %s or %s, not %q", Independent, EquallySlow, WorstCase, q.Assume)
	case q.Assume == WorstCase && q.Timeout == 0:
		return errors.New("--assume worst-case needs --timeout; without one a task can take any time")
	case !(q.Slowdown >= 1e-3 && q.Slowdown <= 1e3):
		return errors.New("--slowdown must be from 0.001 to 1000, as in --slowdown 2")
	case !(q.Drift >= -0.9 && q.Drift <= 1):
		return errors.New("--drift must be from -90% to 100%, as in --drift 10%")
	case q.RenewEvery >= q.TTL:
		return errors.New("--renew-every must be shorter than --ttl, or the lease lapses before its first renewal")
	case q.Stalls && q.RenewEvery == 0:
		return errors.New("--stalls needs --renew-every; a fixed lease is judged by task durations")
	case q.RenewEvery > 0 && (q.Timeout > 0 || q.Batch > 1):
		return errors.New(
			"--attempts, --timeout and --batch make a task longer, which does not threaten a renewed lease; " +
				"drop them or --renew-every",
		)
	case q.RoundTrip < 0 || q.RoundTrip >= q.TTL:
		return errors.New("--round-trip must be from 0 up to --ttl")
	case q.RoundTrip > 0 && q.RenewEvery == 0:
		return errors.New("--round-trip is that of a renewal; add --renew-every")
	case !(q.Budget >= 0 && q.Budget <= 1e15) || q.Observed < 0:
		return errors.New(
			"--budget must be from 0 to 1e15 a day, as in --budget 1/month, and --observed cannot be negative",
		)
	case q.Observed > 0 && q.Budget == 0:
		return errors.New("--observed is the time that a budget is judged over; add --budget, as in --budget 1/month")
	case q.Observed > 0 && q.PerDay > 0:
		return errors.New("--observed and --rate both say how often the durations occur; give one")
	case q.Tolerance != 0 && !(q.Tolerance >= 1 && q.Tolerance <= 1e3):
		return errors.New("--tolerance must be from 1 to 1000, as in --tolerance 5x")
	}
	return q.validateSystem()
}

func (q Question) validateSystem() error {
	switch {
	case q.System == Kubernetes:
		return q.validateKubernetes()
	case q.RenewDeadline != 0:
		return errors.New("--renew-deadline is client-go's; add --system kubernetes")
	case q.System == SQS:
		return q.validateSQS()
	case q.System != "":
		return fmt.Errorf("--system must be %s or %s, not %q", Kubernetes, SQS, q.System)
	}
	return nil
}

// Renewed reports whether the lease is renewed, so that stalls and not tasks threaten it.
func (q Question) Renewed() bool { return q.RenewEvery > 0 || q.System == Kubernetes }

func (q Question) withDefaults() Question {
	q.Risk = cmp.Or(q.Risk, DefaultRisk)
	q.Slowdown = cmp.Or(q.Slowdown, 1)
	q.Attempts = cmp.Or(q.Attempts, 1)
	q.Batch = cmp.Or(q.Batch, 1)
	q.Assume = cmp.Or(q.Assume, Independent)
	if q.System == Kubernetes {
		q.RenewEvery = cmp.Or(q.RenewEvery, 2*q.TTL/15)
		q.RenewDeadline = cmp.Or(q.RenewDeadline, 2*q.TTL/3)
	}
	return q
}
