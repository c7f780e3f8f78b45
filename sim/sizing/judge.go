package sizing

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// Judge answers q from the durations. Measurements are taken to be typical of the tasks to come, and to be independent
// unless their Hours or their order refute it.
func Judge(q Question, d Durations) (*Result, error) {
	r, _, err := judgeInFull(q, d)
	return r, err
}

func judgeInFull(q Question, d Durations) (*Result, *model, error) {
	err := q.Validate()
	if err != nil {
		return nil, nil, err
	}
	q = q.withDefaults()
	r, m, err := judge(q, d, 0)
	if err != nil || m == nil {
		return r, nil, err
	}
	if q.Attempts > 1 || q.Batch > 1 {
		r.Cases = cases(m, d)
	}
	if r.Recommended == nil {
		r.Safest = m.safest()
	}
	if r.Recommended == nil && m.measured() && q.Budget == 0 && q.RenewEvery == 0 && m.sample.batches == nil {
		r.Fitted = fit(q, m.sample)
	}
	r.Profile = profile(d, m.sample)
	r.Curve = m.curve(r)
	r.Notes = notes(r, m.sample)
	return r, m, nil
}

// judge gives the part of the answer that every group gets. The durations are one of so many groups, or with 0 they
// are all. The model is nil if q cannot be answered.
func judge(q Question, d Durations, groups int) (*Result, *model, error) {
	r := &Result{Question: q, Deadline: floor(q.deadline(q.TTL)), Recovery: q.recovery(q.TTL)}
	if q.RenewEvery > 0 && !q.Stalls {
		r.askForStalls()
		return r, nil, nil
	}
	err := r.describe(d)
	if err != nil {
		return nil, nil, err
	}
	m := newModel(q, d, r.sample)
	m.groups = groups
	err = q.checkBudget(m.measured())
	if err != nil {
		return nil, nil, err
	}
	here := m.point(q.TTL)
	r.Verdict = here.Verdict
	r.Expiry = here.Expiry
	r.PerDay = here.PerDay
	r.Tolerated = r.Verdict == CannotTell && here.deciding().High <= q.limit()*q.Tolerance
	r.Timeline = m.spread()
	if q.System == SQS && !q.Stalls {
		r.Duplicates = new(m.duplicates())
	}
	switch {
	case r.Verdict != CannotTell || !m.measured():
	case q.Budget > 0:
		r.Needed = m.neededTime(here)
	case groups == 0 || m.method(q.TTL) != Band: // a band takes too many convolutions to repeat for every group
		r.Needed = m.needed(r.Expiry.Estimate)
	}
	r.Recommended = m.recommend(r.LongestHold.Low)
	r.Reason = reason(r)
	return r, m, nil
}

func (r *Result) askForStalls() {
	r.Verdict = CannotTell
	r.Expiry = Chance{Estimate: Interval[float64]{0, 1}, High: 1, Method: Calculated}
	r.Slowest.High = Unbounded
	r.LongestHold.High = Unbounded
	r.Reason = fmt.Sprintf("a renewed lease is lost to a stall of more than %s, not to a long task; give the durations "+
		"of stalls (garbage collection, frozen machines, outages of the coordinator) with --stalls", text.About(r.Deadline))
	if r.Question.allowsTwoLeaders(r.Question.TTL) {
		r.Verdict = TooShort
		r.Reason = r.Question.twoLeadersReason()
	}
}

// describe fills in what the durations show without any statistics.
func (r *Result) describe(d Durations) error {
	q := r.Question
	measured := len(d.Exact)+len(d.Ranges)+len(d.Hours) > 0
	var err error
	switch {
	case measured && d.Dist != nil, len(d.Percentiles) > 0 && (measured || d.Dist != nil):
		return errors.New("give only one of measurements, percentiles and a distribution")
	case d.Dist != nil:
		r.dist = d.Dist
		r.Dist = d.Dist.String()
		r.Slowest = Interval[time.Duration]{0, Unbounded}
		last := d.Dist.At(math.MaxUint64)
		if d.Dist.Survival(last) == 0 {
			r.Slowest = Interval[time.Duration]{last, last}
		}
	case len(d.Percentiles) > 0:
		r.sample, err = betweenPercentiles(d.Percentiles)
	default:
		dependent := dependentBatches(q, d) // before newSample sorts the durations
		r.sample, err = newSample(d)
		if err == nil {
			r.sample.batches = dependent
		}
	}
	if err != nil {
		return err
	}
	s := r.sample
	if s != nil {
		r.N = s.n
		r.Slowest = Interval[time.Duration]{s.fast.exceededBy(0), s.slow.exceededBy(0)}
	}
	if r.N > 0 {
		r.Over = Interval[int64]{int64(s.fast.weightOver(q.overLimit())), int64(s.slow.weightOver(q.overLimit()))}
	}
	for _, p := range d.Percentiles {
		r.Slowest.Low = max(r.Slowest.Low, p.Duration)
	}
	r.LongestHold = Interval[time.Duration]{q.holdFor(r.Slowest.Low), q.holdFor(r.Slowest.High)}
	if q.Timeout > 0 {
		r.WorstHold = q.holdFor(Unbounded)
		if s == nil {
			r.LongestHold.Low = r.LongestHold.High
		}
	}
	return nil
}

func cases(m *model, d Durations) []Case {
	var all []Case
	for _, assume := range []Assumption{Independent, EquallySlow, WorstCase} {
		q := m.q
		if assume == WorstCase && q.Timeout == 0 {
			continue
		}
		other := m
		if q.Assume != assume {
			q.Assume = assume
			other = newModel(q, d, m.sample)
		}
		p := other.point(m.q.TTL)
		all = append(all, Case{assume, p.Verdict, p.Expiry})
	}
	return all
}
