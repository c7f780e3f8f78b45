package sizing

import (
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// Verdict says whether a lease meets the risk.
type Verdict string

// The verdicts.
const (
	Enough     Verdict = "enough"      // the upper bound is at or below the risk
	TooShort   Verdict = "too-short"   // the lower bound is above the risk
	CannotTell Verdict = "cannot-tell" // the risk lies between the bounds
)

// Method names how the bounds on a chance were found.
type Method string

// The methods. All but Calculated give one-sided 95% bounds that assume no shape of distribution.
const (
	Calculated     Method = "calculated"           // from a given distribution or from timeouts alone
	ClopperPearson Method = "clopper-pearson"      // each sample either outlasts the lease or does not
	Hoeffding      Method = "hoeffding"            // a reaper gives each sample a chance between 0 and 1
	Band           Method = "clopper-pearson-band" // several draws under one grant, from a simultaneous band
	Poisson        Method = "poisson"              // expiries a day, from the count of overruns in the time observed
	Consecutive    Method = "consecutive-batches"  // from runs of tasks as they were measured, which refute independence
)

// Interval is a number known to lie between two limits. They are equal when it is known exactly.
type Interval[T int64 | float64 | time.Duration] struct{ Low, High T }

// Exact reports whether the two limits are the same.
func (i Interval[T]) Exact() bool { return i.Low == i.High }

// Chance is the chance that one grant expires while its holder is still working.
type Chance struct {
	// Estimate is a single value unless histogram buckets or cut-off tasks leave it open.
	Estimate Interval[float64]
	// Low and High are the bounds that decide the verdict.
	Low, High float64
	Method    Method
}

// Result is the answer to a Question.
type Result struct {
	Question Question // with its defaults filled in
	// Verdict is the worst of the groups' verdicts and that of all durations together.
	Verdict Verdict
	// Reason says in one sentence why.
	Reason string
	// Tolerated says that the verdict is CannotTell, with an upper bound within the Question's Tolerance.
	Tolerated bool

	Dist string          // the distribution, if one was given; N and Over are then 0
	N    int64           // the number of durations
	Over Interval[int64] // how many of them, after the slowdown, are longer than Deadline

	// Deadline is how long a holder can safely work: the TTL in true time, less one renewal period and round trip.
	// Under Kubernetes it ends at the last try before RenewDeadline.
	Deadline time.Duration
	// Slowest is the longest duration as measured. Its High may be Unbounded.
	Slowest Interval[time.Duration]
	// LongestHold is how long a grant is held if every task is the slowest, with slowdown and retries.
	LongestHold Interval[time.Duration]
	// WorstHold is how long a grant is held if every attempt times out; 0 without a timeout.
	WorstHold time.Duration
	// Recovery is the longest that a dead holder blocks the resource.
	Recovery time.Duration

	Expiry Chance
	// PerDay is the number of expiries a day. It is set if there is a budget, and then decides the verdict.
	PerDay *Chance
	// Timeline is set if the measurements have Hours.
	Timeline *Timeline
	// Duplicates is the mean number of further deliveries of a message within 12 hours, for a fixed lease on SQS.
	Duplicates *Interval[float64]
	// Cap is set by JudgeCap. It has no Profile, Curve, Cases or Fitted.
	Cap *Result
	// Cases gives the chance under each assumption, where there are retries or batches.
	Cases []Case
	// Needed is set when the verdict is CannotTell and more samples can change that.
	Needed *Needed
	// Recommended is the shortest lease that is enough, or nil if the durations back none. A renewed one comes with its
	// period, and lasts at least three of them. Without a budget it also outlasts every stall that was measured.
	Recommended *Point
	// Safest is set where Recommended is nil: the shortest lease with the lowest bound that the durations can give.
	Safest *Point
	// Fitted extrapolates where Recommended is nil. It never affects a verdict.
	Fitted *Fit

	// Profile is the distribution of the durations as measured, by rising duration.
	Profile []Share
	// Curve is the chance of expiry and the recovery time by rising lease length. It includes the
	// lease in question and the recommended one.
	Curve []Point

	Groups []GroupResult
	// Deciding is the first of Groups, unless the verdict for all durations together is worse.
	Deciding *GroupResult
	// Harm is set by Simulate.
	Harm *Harm
	// Sources says where the durations came from, if the caller filled it in.
	Sources []Source
	// Notes are cautions that belong with the answer, a sentence or two each.
	Notes []string

	// What was judged, for Simulate. One of them is nil.
	sample *sample
	dist   *dist.Dist
}

// Headroom returns Deadline less LongestHold. Its Low is -Unbounded when no longest hold is known.
func (r *Result) Headroom() Interval[time.Duration] {
	less := func(hold time.Duration) time.Duration {
		if hold == Unbounded {
			return -Unbounded
		}
		return r.Deadline - hold
	}
	return Interval[time.Duration]{less(r.LongestHold.High), less(r.LongestHold.Low)}
}

// Case is the answer under one assumption.
type Case struct {
	Assume  Assumption
	Verdict Verdict
	Expiry  Chance
}

// Point is the answer for one lease length.
type Point struct {
	TTL      time.Duration
	Verdict  Verdict
	Expiry   Chance
	Recovery time.Duration
	// PerDay is set if there is a budget.
	PerDay *Chance
	// RenewEvery and RenewDeadline are the settings that go with TTL, where the lease has them.
	RenewEvery, RenewDeadline time.Duration
}

// Share is the part of the durations, from 0 to 1, that is longer than Duration.
type Share struct {
	Duration time.Duration
	Longer   Interval[float64]
}

// Needed says how many more samples would settle the verdict. A count is 0 where none would.
type Needed struct {
	// More samples that look like those so far would give Verdict.
	More    int64
	Verdict Verdict
	// IfNoneOver more samples would give Enough, provided that none of them outlasts the lease.
	IfNoneOver int64
	// TimeIfNoneOver stands for the counts under a budget: so much more observation without an overrun gives Enough.
	TimeIfNoneOver time.Duration
}

// Fit is a guess from a generalised Pareto tail, fitted to the slowest samples.
type Fit struct {
	Samples int           // how many it was fitted to
	Expiry  float64       // the chance of expiry, were the fit true
	TTL     time.Duration // the lease that would then meet the risk, or 0
}

// GroupResult is the answer for one group. It has no Curve, Cases or Fitted, and only the deciding one has a Profile.
type GroupResult struct {
	Name string
	*Result
}

// Source says what was read from one file.
type Source struct {
	Name       string
	Format     string
	Selected   string // the column, field, metric or spans
	Unit       string // of bare numbers, and how that was known
	Count      int64
	CutOff     int64  // how many of Count a timeout cut off
	Unreadable int64  // records besides Count, which were judged as being of any length
	Times      string // the column or field that said when each task ran, if one did
	Skipped    []Skip
	Notes      []string
}

// Skip counts the records of a Source that were left out for one reason.
type Skip struct {
	Reason    string
	Count     int64
	FirstLine int
}

// Harm is what expiries led to when the durations were run through the simulator.
type Harm struct {
	Designs []DesignHarm
	// Samples is what a design's file([SamplesFile]) stands for. It is nil if they use a distribution.
	Samples []time.Duration
	Notes   []string
}

// DesignHarm is the outcome for one design.
type DesignHarm struct {
	Name        string        // "no check", "version check", "fence", or "as written" for a team's own
	Spec        spec.Scenario // what was run
	Runs        int
	Grants      int
	Expiries    int
	LostUpdates Damage
	StaleWrites Damage
	// ExpirySeed is the seed of the first run in which a grant expired, if any did.
	ExpirySeed string
	// Scenario is the file that the seeds replay against, if the caller saved one.
	Scenario string
}

// Damage counts the writes that broke one invariant, and gives the seed of the first run with one.
type Damage struct {
	Count int
	Seed  string
}
