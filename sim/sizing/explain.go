package sizing

import (
	"fmt"
	"strings"

	"github.com/fencesim/fencesim/internal/rate"
	"github.com/fencesim/fencesim/internal/text"
)

func reason(r *Result) string {
	q := r.Question
	lease := "a " + text.Duration(q.TTL) + " lease"
	switch {
	case q.allowsTwoLeaders(q.TTL):
		return q.twoLeadersReason()
	case r.Verdict == Enough && q.Timeout > 0 && r.WorstHold <= r.Deadline:
		return fmt.Sprintf("%s outlasts the worst case, %s when every attempt times out", lease, text.About(r.WorstHold))
	case q.Budget > 0:
		return budgetReason(r, lease)
	case r.Verdict == Enough && q.Stalls && r.Over.Low > 0:
		return fmt.Sprintf(
			"%s, though it could have been lost %s in these data",
			riskReason(r, lease),
			text.Count(r.Over.Low, "time"),
		)
	}
	return riskReason(r, lease)
}

func riskReason(r *Result, lease string) string {
	q, e := r.Question, r.Expiry
	risk := text.Percent(q.Risk)
	low := text.Percent(e.Low)
	high := text.Percent(e.High)
	of := "of grants"
	if q.Stalls {
		of = "of stalls"
	}
	expires := "expires"
	if q.System == Kubernetes {
		expires = "is lost" // the leader steps down before it expires
	}
	exact := e.Method == Calculated && e.Low == e.High
	open := e.Estimate.Low <= q.Risk && e.Estimate.High > q.Risk
	switch {
	case r.Verdict == Enough && exact:
		return fmt.Sprintf("%s %s in %s %s, within the risk of %s", lease, expires, high, of, risk)
	case r.Verdict == Enough:
		return fmt.Sprintf("%s %s in at most %s %s, within the risk of %s", lease, expires, high, of, risk)
	case r.Verdict == TooShort && exact:
		return fmt.Sprintf("%s %s in %s %s, above the risk of %s", lease, expires, low, of, risk)
	case r.Verdict == TooShort:
		return fmt.Sprintf(
			"%s %s in at least %s %s, above the risk of %s",
			lease,
			expires,
			strings.TrimPrefix(low, ">"),
			of,
			risk,
		)
	case open:
		return fmt.Sprintf("%s whether %s %s in %s or in %s %s, and the risk is %s",
			r.whatHides(), lease, expires, text.Percent(e.Estimate.Low), text.Percent(e.Estimate.High), of, risk)
	case e.Method == Calculated:
		return fmt.Sprintf("the grid that sums the batch leaves open whether %s %s in %s or in %s %s, and the risk is %s",
			lease, expires, low, high, of, risk)
	}
	evidence := text.Count(r.N, "sample")
	if r.clusters() {
		evidence += " whose overruns cluster in time"
	}
	return fmt.Sprintf("with %s, %s may expire in anything from %s to %s %s, and the risk is %s",
		evidence, lease, low, high, of, risk)
}

func (r *Result) whatHides() string {
	if r.N == 0 {
		return "the percentiles do not show"
	}
	return "buckets, cut-off tasks or unreadable records hide"
}

func (r *Result) clusters() bool { return r.Timeline != nil && r.Timeline.DesignEffect > 1 }

func budgetReason(r *Result, lease string) string {
	period := rate.For(r.Question.Budget)
	budget := period.Write(r.Question.Budget)
	switch r.Verdict {
	case Enough:
		return fmt.Sprintf(
			"losses of %s come to at most %s, within the budget of %s",
			lease,
			period.Write(r.PerDay.High),
			budget,
		)
	case TooShort:
		return fmt.Sprintf(
			"losses of %s come to at least %s, above the budget of %s",
			lease,
			period.Write(r.PerDay.Low),
			budget,
		)
	}
	return fmt.Sprintf("losses of %s may come to anything from %s to %s, and the budget is %s",
		lease, period.Number(r.PerDay.Low), period.Write(r.PerDay.High), budget)
}
