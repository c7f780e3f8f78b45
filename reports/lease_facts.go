package reports

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/rate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/sizing"
)

// answer writes the figures behind a verdict.
func (p *leasePage) answer() {
	r, q := p.r, p.r.Question
	noun := "task"
	if q.Stalls {
		noun = "stall"
	}
	if r.Deciding != nil {
		p.fact("worst group", "%s, which these figures are for", r.Deciding.Name)
	}
	p.headroom(noun)
	if r.N > 0 {
		p.fact("over the lease", "%s of %s", leaseRange(r.Over, text.Number), text.Count(r.N, noun))
	}
	p.timeline()
	p.expiries()
	p.duplicates()
	p.sqsCap()
	p.needed()
	p.recommendation()
	p.fitted()
	conditions := leaseConditions(q)
	if len(conditions) > 0 {
		p.fact("given", "%s", strings.Join(conditions, "; "))
	}
}

func (p *leasePage) timeline() {
	t := p.r.Timeline
	if t == nil || t.WorstHour.Over.High == 0 {
		return
	}
	write := func(name, layout string, worst sizing.Period) {
		if worst.N == p.r.N {
			return // there is no other to compare it with
		}
		share := func(over int64) string { return text.Percent(float64(over) / float64(worst.N)) }
		p.fact(name, "%s, %s of %s (%s UTC)", leaseRange(worst.Over, share), leaseRange(worst.Over, text.Number),
			text.Number(worst.N), worst.Start.Format(layout))
	}
	write("worst hour", "2006-01-02 15:04", t.WorstHour)
	write("worst day", time.DateOnly, t.WorstDay)
}

func (p *leasePage) expiries() {
	r, q := p.r, p.r.Question
	if r.PerDay != nil {
		period := rate.For(q.Budget)
		p.fact("losses a "+period.Name, "%s", leaseLosses(*r.PerDay, 1, period))
		return
	}
	p.fact("expiry", "%s%s", leaseRange(r.Expiry.Estimate, text.Percent), leaseBounds(r.Expiry))
	if q.PerDay > 0 {
		p.fact("expiries a day", "%s, out of %s", leaseLosses(r.Expiry, q.PerDay, rate.Day), rate.Day.Number(q.PerDay))
	}
}

// leaseLosses writes c, which times makes a number a day, as a number in the period.
func leaseLosses(c sizing.Chance, times float64, period rate.Period) string {
	number := func(x float64) string { return period.Number(x * times) }
	if c.Low == c.Estimate.Low && c.High == c.Estimate.High {
		return leaseRange(c.Estimate, number)
	}
	return fmt.Sprintf("%s (bounds %s to %s)", leaseRange(c.Estimate, number), number(c.Low), number(c.High))
}

func (p *leasePage) duplicates() {
	d := p.r.Duplicates
	if d == nil {
		return
	}
	among := func(messages float64) string {
		return leaseRange(*d, func(x float64) string { return rate.Day.Number(x * messages) })
	}
	if p.r.Question.PerDay > 0 {
		p.fact("duplicates", "%s more deliveries a day", among(p.r.Question.PerDay))
	} else {
		p.fact("duplicates", "%s more deliveries for each 1,000 messages", among(1000))
	}
}

func (p *leasePage) sqsCap() {
	c := p.r.Cap
	if c != nil {
		p.fact(
			"12-hour cap",
			"%s: %s of tasks outlast it%s",
			leaseWord(c.Verdict),
			leaseRange(c.Expiry.Estimate, text.Percent),
			leaseBounds(c.Expiry),
		)
	}
}

// leaseSettings writes a lease with the settings that go with it.
func leaseSettings(at *sizing.Point) string {
	switch {
	case at.RenewDeadline > 0:
		return fmt.Sprintf("LeaseDuration %s, RenewDeadline %s, RetryPeriod %s",
			text.Duration(at.TTL), text.Duration(at.RenewDeadline), text.Duration(at.RenewEvery))
	case at.RenewEvery > 0:
		return text.AtLeast(at.TTL) + " renewed every " + text.Duration(at.RenewEvery)
	}
	return text.AtLeast(at.TTL)
}

// leaseAdvice names the recommended lease. A renewed one has room for a lost renewal, and so is not the shortest.
func leaseAdvice(q sizing.Question) string {
	if q.RenewEvery > 0 {
		return "recommended"
	}
	return "shortest lease"
}

// leaseLimit writes the risk or the budget, or another figure of its kind.
func leaseLimit(q sizing.Question, x float64) string {
	if q.Budget > 0 {
		return "a budget of " + rate.For(q.Budget).Write(x)
	}
	return "a risk of " + text.Percent(x)
}

// leaseDeciding returns the figure that a verdict rests on, and what it is held against.
func leaseDeciding(q sizing.Question, at sizing.Point) (c sizing.Chance, limit float64) {
	if at.PerDay != nil {
		return *at.PerDay, q.Budget
	}
	return at.Expiry, q.Risk
}

func (p *leasePage) recommendation() {
	r, q := p.r, p.r.Question
	now, limit := leaseDeciding(q, sizing.Point{Expiry: r.Expiry, PerDay: r.PerDay})
	every := ""
	if len(r.Groups) > 1 {
		every = " in every group"
	}
	best := r.Recommended
	if best != nil {
		p.fact(leaseAdvice(q), "%s meets %s%s", leaseSettings(best), leaseLimit(q, limit), every)
		p.fact("its price", "a dead holder blocks the resource for up to %s (now %s)",
			text.AtLeast(best.Recovery), text.AtLeast(r.Recovery))
		return
	}
	p.fact(leaseAdvice(q), "unknown: no lease can be shown to meet %s%s%s", leaseLimit(q, limit), every, leaseFewest(r))
	if r.Safest != nil {
		backed, _ := leaseDeciding(q, *r.Safest)
		if backed.High < now.High || q.RenewEvery > 0 {
			p.fact(
				"",
				"the best that these durations back is %s, for %s",
				leaseSettings(r.Safest),
				leaseLimit(q, backed.High),
			)
		}
	}
	p.fact("recovery", "a dead holder blocks the resource for up to %s", text.AtLeast(r.Recovery))
}

func (p *leasePage) fitted() {
	f := p.r.Fitted
	if f == nil {
		return
	}
	guess := fmt.Sprintf("a guess from the slowest %d, not evidence: expiry %s", f.Samples, text.Percent(f.Expiry))
	if f.TTL > 0 {
		guess += ", shortest lease " + text.AtLeast(f.TTL)
	}
	p.fact("fitted tail", "%s", guess)
}

// leaseFewest says how much evidence it takes before any lease can be called enough.
func leaseFewest(r *sizing.Result) string {
	q := r.Question
	if q.Budget > 0 {
		days := -math.Log(0.05) / q.Budget
		if q.Observed == 0 || q.Observed.Hours() >= 24*days {
			return ""
		}
		return " from less than " + leaseDays(days)
	}
	fewest := int64(math.Ceil(math.Log(0.05) / math.Log1p(-q.Risk)))
	tooFew := func(g sizing.GroupResult) bool { return g.N < fewest }
	if r.N == 0 || r.N >= fewest && !slices.ContainsFunc(r.Groups, tooFew) {
		return ""
	}
	return " with fewer than " + text.Count(fewest, "sample")
}

// leaseDays rounds a time of observation up.
func leaseDays(days float64) string {
	if days < 2 {
		return text.AtLeast(time.Duration(days * float64(24*time.Hour)))
	}
	return text.Count(int64(math.Ceil(min(days, 1e15))), "day")
}

func (p *leasePage) headroom(noun string) {
	r := p.r
	lease := "lease " + text.Duration(r.Question.TTL)
	if r.Deadline != r.Question.TTL {
		lease = "usable lease " + text.About(r.Deadline)
	}
	slowest := "slowest " + noun + " " + leaseSpan(r.Slowest)
	switch {
	case r.Dist != "" && r.LongestHold.High == sizing.Unbounded:
		p.fact("headroom", "none can be promised: %s has no slowest %s", r.Dist, noun)
		return
	case r.Dist != "" && r.Slowest.High == sizing.Unbounded:
		slowest = "longest hold " + leaseSpan(r.LongestHold)
	case r.LongestHold != r.Slowest:
		slowest = "longest hold " + leaseSpan(r.LongestHold) + "; " + slowest
	}
	p.fact("headroom", "%s (%s less %s)", leaseSpan(r.Headroom()), lease, slowest)
}

func (p *leasePage) needed() {
	need := p.r.Needed
	if need == nil {
		return
	}
	var ways []string
	if need.More > 0 {
		ways = append(ways, fmt.Sprintf("%s like these (%s in all) would show %s",
			text.Count(need.More, "more sample"), text.Number(p.r.N+need.More), leaseWord(need.Verdict)))
	}
	if need.IfNoneOver > 0 && (need.IfNoneOver != need.More || need.Verdict != sizing.Enough) {
		ways = append(ways, text.Count(need.IfNoneOver, "more sample")+" with none over the lease would show enough")
	}
	if need.TimeIfNoneOver > 0 {
		ways = append(
			ways,
			"another "+leaseDays(need.TimeIfNoneOver.Hours()/24)+" with none over the lease would show enough",
		)
	}
	p.fact("to settle it", "%s", strings.Join(ways, "; "))
}

func leaseConditions(q sizing.Question) []string {
	var all []string
	add := func(when bool, format string, args ...any) {
		if when {
			all = append(all, fmt.Sprintf(format, args...))
		}
	}
	add(q.Slowdown != 1, "durations times %g", q.Slowdown)
	add(q.Timeout > 0, "%s of up to %s", text.Count(q.Attempts, "attempt"), text.Duration(q.Timeout))
	add(q.Backoff > 0, "a backoff of %s, doubling", text.Duration(q.Backoff))
	add(q.Batch > 1, "%s under one grant", text.Count(q.Batch, "task"))
	add(q.Drift > 0, "the coordinator's clock %s fast", text.Percent(q.Drift))
	add(q.Drift < 0, "the coordinator's clock %s slow", text.Percent(-q.Drift))
	add(q.ReapEvery > 0, "a reaper every %s", text.Duration(q.ReapEvery))
	add(q.RenewEvery > 0, "a renewal every %s", text.Duration(q.RenewEvery))
	add(q.RenewDeadline > 0, "a RenewDeadline of %s", text.Duration(q.RenewDeadline))
	add(q.RoundTrip > 0, "a round trip of %s", text.About(q.RoundTrip))
	add(q.Observed > 0, "%s observed", text.About(q.Observed))
	return all
}
