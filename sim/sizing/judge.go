package sizing

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// Judge answers q from the durations. Measurements are taken to be independent, and typical of the
// tasks to come.
func Judge(q Question, d Durations) (*Result, error) {
	if err := q.Validate(); err != nil {
		return nil, err
	}
	q = q.withDefaults()
	r, m, err := judge(q, d, false)
	if err != nil || m == nil {
		return r, err
	}
	if q.Attempts > 1 || q.Batch > 1 {
		r.Cases = cases(m, d)
	}
	if r.Recommended == nil && m.sample != nil {
		r.Fitted = fit(q, m.sample)
	}
	r.Profile = profile(d, m.sample)
	r.Curve = m.curve(r)
	r.Notes = notes(r, m.sample)
	return r, nil
}

// JudgeGroups answers q for each group and for all of them together. The groups come back worst first.
func JudgeGroups(q Question, groups []Group) (*Result, error) {
	r, err := Judge(q, pool(groups))
	if err != nil || q.RenewEvery > 0 && !q.Stalls {
		return r, err
	}
	counts := map[Verdict]int{}
	for _, g := range groups {
		part, _, err := judge(r.Question, g.Durations, true)
		if err != nil {
			return nil, fmt.Errorf("group %q: %w", g.Name, err)
		}
		r.Groups = append(r.Groups, GroupResult{g.Name, part})
		counts[part.Verdict]++
	}
	severity := func(v Verdict) int { return slices.Index([]Verdict{Enough, CannotTell, TooShort}, v) }
	slices.SortStableFunc(r.Groups, func(a, b GroupResult) int { return severity(b.Verdict) - severity(a.Verdict) })
	if worst := r.Groups[0].Verdict; severity(worst) > severity(r.Verdict) {
		r.Reason = fmt.Sprintf("that is the verdict for %s of %s; for all durations together it is %s",
			text.Number(counts[worst]), text.Count(len(groups), "group"), r.Verdict)
		r.Verdict = worst
		r.Needed = nil
	}
	if len(groups) > 1 {
		r.Notes = append(
			r.Notes,
			"Each group's bounds hold at 95% on their own. Among many groups near the risk, one may be misjudged by chance.",
		)
	}
	return r, nil
}

// pool joins the groups' measurements.
func pool(groups []Group) Durations {
	if len(groups) == 1 {
		return groups[0].Durations
	}
	var all Durations
	var exact [][]time.Duration
	for _, g := range groups {
		exact = append(exact, g.Durations.Exact)
		all.Ranges = append(all.Ranges, g.Durations.Ranges...)
	}
	all.Exact = slices.Concat(exact...)
	return all
}

// judge gives the part of the answer that every group gets. The model is nil if q cannot be answered.
func judge(q Question, d Durations, isGroup bool) (*Result, *model, error) {
	r := &Result{Question: q, Deadline: floor(q.deadline(q.TTL)), Recovery: q.recovery(q.TTL)}
	if q.RenewEvery > 0 && !q.Stalls {
		r.Verdict = CannotTell
		r.Expiry = Chance{Estimate: Interval[float64]{0, 1}, High: 1, Method: Calculated}
		r.Slowest.High = Unbounded
		r.LongestHold.High = Unbounded
		r.Reason = fmt.Sprintf("a renewed lease is lost to a stall of more than %s, not to a long task; "+
			"give the durations of stalls (garbage collection, frozen machines, outages of the coordinator) with --stalls", text.About(r.Deadline))
		return r, nil, nil
	}
	var s *sample
	if d.Dist != nil {
		if len(d.Exact)+len(d.Ranges) > 0 {
			return nil, nil, errors.New("give either measurements or a distribution, not both")
		}
		r.Dist = d.Dist.String()
		r.Slowest = Interval[time.Duration]{0, Unbounded}
		if last := d.Dist.At(math.MaxUint64); d.Dist.Survival(last) == 0 {
			r.Slowest = Interval[time.Duration]{last, last}
		}
	} else {
		var err error
		s, err = newSample(d)
		if err != nil {
			return nil, nil, err
		}
		limit := floor(q.deadline(q.TTL) / q.Slowdown)
		r.Over = Interval[int64]{int64(s.fast.weightOver(limit)), int64(s.slow.weightOver(limit))}
		r.N = s.n
		r.Slowest = Interval[time.Duration]{s.fast.exceededBy(0), s.slow.exceededBy(0)}
	}
	r.LongestHold = Interval[time.Duration]{q.holdFor(r.Slowest.Low), q.holdFor(r.Slowest.High)}
	if q.Timeout > 0 {
		r.WorstHold = q.holdFor(Unbounded)
		if s == nil {
			r.LongestHold.Low = r.LongestHold.High
		}
	}

	r.sample = s
	r.dist = d.Dist
	m := newModel(q, d, s)
	here := m.point(q.TTL)
	r.Verdict = here.Verdict
	r.Expiry = here.Expiry
	// With a band this takes many convolutions, too many to repeat for every group.
	if r.Verdict == CannotTell && (!isGroup || r.Expiry.Method != Band) {
		r.Needed = m.needed(r.Expiry.Estimate)
	}
	if ttl := q.shortestLease(m.high); ttl > 0 {
		best := m.point(ttl)
		r.Recommended = &best
	}
	r.Reason = reason(r)
	return r, m, nil
}

func cases(m *model, d Durations) []Case {
	var all []Case
	for _, assume := range []Assumption{Independent, EquallySlow, WorstCase} {
		other := m
		if q := m.q; assume == WorstCase && q.Timeout == 0 {
			continue
		} else if q.Assume != assume {
			q.Assume = assume
			other = newModel(q, d, m.sample)
		}
		p := other.point(m.q.TTL)
		all = append(all, Case{assume, p.Verdict, p.Expiry})
	}
	return all
}
