package sizing

import (
	"fmt"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

func reason(r *Result) string {
	q, e := r.Question, r.Expiry
	lease := "a " + text.Duration(q.TTL) + " lease"
	risk := text.Percent(q.Risk)
	of := "of grants"
	if q.Stalls {
		of = "of stalls"
	}
	switch {
	case r.Verdict == Enough && q.Timeout > 0 && r.WorstHold <= r.Deadline:
		return fmt.Sprintf("%s outlasts the worst case, %s when every attempt times out", lease, text.About(r.WorstHold))
	case r.Verdict == Enough && e.Method == Calculated:
		return fmt.Sprintf("%s expires in %s %s, within the risk of %s", lease, text.Percent(e.High), of, risk)
	case r.Verdict == Enough:
		return fmt.Sprintf("%s expires in at most %s %s, within the risk of %s", lease, text.Percent(e.High), of, risk)
	case r.Verdict == TooShort && e.Method == Calculated:
		return fmt.Sprintf("%s expires in %s %s, above the risk of %s", lease, text.Percent(e.Low), of, risk)
	case r.Verdict == TooShort:
		return fmt.Sprintf(
			"%s expires in at least %s %s, above the risk of %s",
			lease,
			strings.TrimPrefix(text.Percent(e.Low), ">"),
			of,
			risk,
		)
	case e.Estimate.Low <= q.Risk && e.Estimate.High > q.Risk:
		return fmt.Sprintf("buckets or cut-off tasks hide whether %s expires in %s or in %s %s, and the risk is %s",
			lease, text.Percent(e.Estimate.Low), text.Percent(e.Estimate.High), of, risk)
	}
	return fmt.Sprintf("with %s, %s may expire in anything from %s to %s %s, and the risk is %s",
		text.Count(r.N, "sample"), lease, text.Percent(e.Low), text.Percent(e.High), of, risk)
}

func notes(r *Result, s *sample) []string {
	var all []string
	q := r.Question
	if r.Verdict == CannotTell && !r.Expiry.Estimate.Exact() {
		all = append(all, fmt.Sprintf("Some durations are known only as a range. Raw durations, a bucket edge at %s, "+
			"or a timeout longer than the lease would narrow the answer.", text.About(floor(float64(r.Deadline)/q.Slowdown))))
	}
	if r.Verdict == Enough && q.Assume == Independent && len(r.Cases) > 1 && r.Cases[1].Verdict != Enough {
		all = append(all, fmt.Sprintf("This verdict needs the work under one grant to be independent. "+
			"If what slows one attempt slows them all, it is %s (--assume equally-slow).", r.Cases[1].Verdict))
	}
	if q.Stalls {
		all = append(all, "Chances are for one stall, which is taken to begin just before a renewal.")
	}
	if s == nil {
		return all
	}
	if count, at := pileUp(s); count > 0 && float64(at)*q.Slowdown <= float64(r.Deadline) && q.Timeout == 0 {
		all = append(all, fmt.Sprintf("%s pile up at about %s and none is longer, as if a timeout had cut them off. "+
			"If one did, and it will not in future, add --cut-off %[2]s.", text.Count(count, "duration"), text.About(at)))
	}
	if r.Expiry.Method != Calculated {
		all = append(
			all,
			"The bounds take the samples to be independent and typical. They say nothing of an outage or a load that the samples did not see.",
		)
	}
	return all
}

// pileUp finds durations that crowd within 1% of the slowest, far more densely than those below.
func pileUp(s *sample) (count int, at time.Duration) {
	if s.slow != s.fast {
		return 0, 0
	}
	slowest := s.slow.exceededBy(0)
	top, _ := s.slow.after(slowest - slowest/100)
	near, _ := s.slow.after(slowest - slowest/10)
	if len(top) < 5 || len(top) < len(near)/2 || int64(len(top)) > s.n/2 {
		return 0, 0
	}
	return len(top), top[len(top)/2]
}
