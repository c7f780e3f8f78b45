package reports

import (
	"io"
	"time"

	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/sim/sizing"
	"github.com/fencesim/fencesim/sim/spec"
)

// LeaseJSON writes the answer about a lease as one JSON object, which docs/size-a-lease.md describes.
// A figure that the durations do not fix is null.
func LeaseJSON(w io.Writer, r *sizing.Result) error {
	q := r.Question
	doc := leaseDocument{
		Format: jsonreport.Format, leaseAnswer: newLeaseAnswer(r), Dist: r.Dist,
		Question: leaseQuestion{
			q.TTL.Seconds(), q.Risk, q.PerDay, q.Attempts, q.Timeout.Seconds(), q.Backoff.Seconds(), q.Batch, q.Assume,
			q.Slowdown, q.Drift, q.ReapEvery.Seconds(), q.RenewEvery.Seconds(), q.Stalls,
			q.RoundTrip.Seconds(), q.Budget, q.Observed.Seconds(), q.Tolerance, q.System, q.RenewDeadline.Seconds(),
		},
		Curve: []leasePoint{}, Sources: []leaseSource{}, Notes: append([]string{}, r.Notes...),
	}
	for _, c := range r.Cases {
		doc.Cases = append(doc.Cases, leaseCase{c.Assume, c.Verdict, newLeaseChance(c.Expiry, 1)})
	}
	if f := r.Fitted; f != nil {
		doc.Fitted = &leaseFit{f.Samples, f.Expiry, leaseSeconds(f.TTL, f.TTL > 0)}
	}
	for _, p := range r.Curve {
		doc.Curve = append(doc.Curve, newLeasePoint(p))
	}
	if r.Safest != nil {
		doc.Safest = new(newLeasePoint(*r.Safest))
	}
	if r.Deciding != nil {
		doc.DecidingGroup = &r.Deciding.Name
	}
	if r.Cap != nil {
		doc.Cap = new(newLeaseAnswer(r.Cap))
	}
	for _, g := range r.Groups {
		doc.Groups = append(doc.Groups, leaseGroup{g.Name, newLeaseAnswer(g.Result)})
	}
	if r.Harm != nil {
		doc.Notes = append(doc.Notes, r.Harm.Notes...)
		for _, d := range r.Harm.Designs {
			doc.Designs = append(doc.Designs, leaseDesign{
				d.Name,
				d.Runs,
				d.Grants,
				d.Expiries,
				leaseDamage(d.LostUpdates),
				leaseDamage(d.StaleWrites),
				d.ExpirySeed,
				d.Scenario,
			})
		}
	}
	for _, s := range r.Sources {
		source := leaseSource{
			s.Name,
			s.Format,
			s.Selected,
			s.Unit,
			s.Count,
			s.CutOff,
			s.Unreadable,
			s.Times,
			[]leaseSkip{},
			append([]string{}, s.Notes...),
		}
		for _, skip := range s.Skipped {
			source.Skipped = append(source.Skipped, leaseSkip(skip))
		}
		doc.Sources = append(doc.Sources, source)
	}
	return jsonreport.Write(w, doc)
}

func newLeaseAnswer(r *sizing.Result) leaseAnswer {
	known := r.LongestHold.Exact() && r.LongestHold.High != sizing.Unbounded
	a := leaseAnswer{
		Verdict: r.Verdict, Reason: r.Reason, Tolerated: r.Tolerated, N: r.N, Over: [2]int64{r.Over.Low, r.Over.High},
		Slowest:     leaseSeconds(r.Slowest.High, r.Slowest.Exact()),
		LongestHold: leaseSeconds(r.LongestHold.High, known),
		Headroom:    leaseSeconds(r.Headroom().High, known),
		WorstHold:   leaseSeconds(r.WorstHold, r.WorstHold > 0),
		Deadline:    r.Deadline.Seconds(), Recovery: r.Recovery.Seconds(),
		Expiry: newLeaseChance(r.Expiry, 1),
	}
	switch {
	case r.PerDay != nil:
		a.PerDay = new(newLeaseChance(*r.PerDay, 1))
	case r.Question.PerDay > 0:
		a.PerDay = new(newLeaseChance(r.Expiry, r.Question.PerDay))
	}
	if r.Timeline != nil {
		t := r.Timeline
		a.Timeline = &leaseTimeline{newLeasePeriod(t.WorstHour), newLeasePeriod(t.WorstDay), t.DesignEffect}
	}
	if r.Duplicates != nil {
		a.Duplicates = &[2]float64{r.Duplicates.Low, r.Duplicates.High}
	}
	if r.Needed != nil {
		a.Needed = &leaseNeeded{r.Needed.More, r.Needed.Verdict, r.Needed.IfNoneOver, r.Needed.TimeIfNoneOver.Seconds()}
	}
	p := r.Recommended
	if p != nil {
		a.Recommended = leaseSeconds(p.TTL, true)
		a.RecommendedRecovery = leaseSeconds(p.Recovery, true)
		a.RecommendedRenewEvery = leaseSeconds(p.RenewEvery, p.RenewEvery > 0)
		a.RecommendedRenewDeadline = leaseSeconds(p.RenewDeadline, p.RenewDeadline > 0)
	}
	return a
}

func newLeasePoint(p sizing.Point) leasePoint {
	point := leasePoint{
		TTL: p.TTL.Seconds(), Verdict: p.Verdict, Expiry: newLeaseChance(p.Expiry, 1), Recovery: p.Recovery.Seconds(),
		RenewEvery: p.RenewEvery.Seconds(), RenewDeadline: p.RenewDeadline.Seconds(),
	}
	if p.PerDay != nil {
		point.PerDay = new(newLeaseChance(*p.PerDay, 1))
	}
	return point
}

func newLeasePeriod(p sizing.Period) leasePeriod {
	return leasePeriod{p.Start.Format(time.RFC3339), p.N, [2]int64{p.Over.Low, p.Over.High}}
}

func leaseSeconds(d time.Duration, known bool) *float64 {
	if !known || d == sizing.Unbounded {
		return nil
	}
	// One division rounds once, where Duration.Seconds can print 8.989 as 8.988999999999999.
	return new(float64(d) / 1e9)
}

func newLeaseChance(c sizing.Chance, times float64) leaseChance {
	out := leaseChance{
		EstimateRange: [2]float64{c.Estimate.Low * times, c.Estimate.High * times},
		Low:           c.Low * times, High: c.High * times, Method: c.Method,
	}
	if c.Estimate.Exact() {
		out.Estimate = new(c.Estimate.Low * times)
	}
	return out
}

type leaseDocument struct {
	Format int `json:"format"`
	leaseAnswer
	Question      leaseQuestion `json:"question"`
	Dist          string        `json:"dist,omitempty"`
	Cases         []leaseCase   `json:"cases,omitempty"`
	Fitted        *leaseFit     `json:"fitted_tail,omitempty"`
	Safest        *leasePoint   `json:"safest,omitempty"`
	Cap           *leaseAnswer  `json:"cap,omitempty"`
	DecidingGroup *string       `json:"deciding_group,omitempty"`
	Groups        []leaseGroup  `json:"groups,omitempty"`
	Curve         []leasePoint  `json:"curve"`
	Designs       []leaseDesign `json:"designs,omitempty"`
	Sources       []leaseSource `json:"sources"`
	Notes         []string      `json:"notes"`
}

type leaseAnswer struct {
	Verdict             sizing.Verdict `json:"verdict"`
	Reason              string         `json:"reason"`
	Tolerated           bool           `json:"tolerated,omitempty"`
	N                   int64          `json:"n"`
	Over                [2]int64       `json:"over"`
	Slowest             *float64       `json:"slowest_s"`
	LongestHold         *float64       `json:"longest_hold_s"`
	WorstHold           *float64       `json:"worst_hold_s,omitempty"`
	Deadline            float64        `json:"deadline_s"`
	Headroom            *float64       `json:"headroom_s"`
	Expiry              leaseChance    `json:"expiry"`
	PerDay              *leaseChance   `json:"expiries_per_day,omitempty"`
	Needed              *leaseNeeded   `json:"samples_needed,omitempty"`
	Recovery            float64        `json:"recovery_s"`
	Recommended         *float64       `json:"recommended_ttl_s"`
	RecommendedRecovery *float64       `json:"recommended_recovery_s"`

	RecommendedRenewEvery    *float64       `json:"recommended_renew_every_s,omitempty"`
	RecommendedRenewDeadline *float64       `json:"recommended_renew_deadline_s,omitempty"`
	Timeline                 *leaseTimeline `json:"timeline,omitempty"`
	Duplicates               *[2]float64    `json:"duplicates_per_message,omitempty"`
}

type leaseTimeline struct {
	WorstHour    leasePeriod `json:"worst_hour"`
	WorstDay     leasePeriod `json:"worst_day"`
	DesignEffect float64     `json:"design_effect"`
}

type leasePeriod struct {
	Start string   `json:"start"`
	N     int64    `json:"n"`
	Over  [2]int64 `json:"over"`
}

type leaseQuestion struct {
	TTL        float64           `json:"ttl_s"`
	Risk       float64           `json:"risk"`
	PerDay     float64           `json:"rate_per_day,omitempty"`
	Attempts   int               `json:"attempts"`
	Timeout    float64           `json:"timeout_s,omitempty"`
	Backoff    float64           `json:"backoff_s,omitempty"`
	Batch      int               `json:"batch"`
	Assume     sizing.Assumption `json:"assume"`
	Slowdown   float64           `json:"slowdown"`
	Drift      float64           `json:"drift"`
	ReapEvery  float64           `json:"reap_every_s,omitempty"`
	RenewEvery float64           `json:"renew_every_s,omitempty"`
	Stalls     bool              `json:"stalls,omitempty"`

	RoundTrip     float64     `json:"round_trip_s,omitempty"`
	Budget        float64     `json:"budget_per_day,omitempty"`
	Observed      float64     `json:"observed_s,omitempty"`
	Tolerance     float64     `json:"tolerance,omitempty"`
	System        spec.System `json:"system,omitempty"`
	RenewDeadline float64     `json:"renew_deadline_s,omitempty"`
}

type leaseChance struct {
	Estimate      *float64      `json:"estimate"`
	EstimateRange [2]float64    `json:"estimate_range"`
	Low           float64       `json:"low"`
	High          float64       `json:"high"`
	Method        sizing.Method `json:"method"`
}

type leaseNeeded struct {
	More           int64          `json:"more,omitempty"`
	Verdict        sizing.Verdict `json:"verdict,omitempty"`
	IfNoneOver     int64          `json:"more_if_none_over,omitempty"`
	TimeIfNoneOver float64        `json:"more_s_if_none_over,omitempty"`
}

type leaseCase struct {
	Assume  sizing.Assumption `json:"assume"`
	Verdict sizing.Verdict    `json:"verdict"`
	Expiry  leaseChance       `json:"expiry"`
}

type leaseFit struct {
	Samples int      `json:"samples"`
	Expiry  float64  `json:"expiry"`
	TTL     *float64 `json:"ttl_s"`
}

type leaseGroup struct {
	Name string `json:"name"`
	leaseAnswer
}

type leasePoint struct {
	TTL      float64        `json:"ttl_s"`
	Verdict  sizing.Verdict `json:"verdict"`
	Expiry   leaseChance    `json:"expiry"`
	Recovery float64        `json:"recovery_s"`

	PerDay        *leaseChance `json:"expiries_per_day,omitempty"`
	RenewEvery    float64      `json:"renew_every_s,omitempty"`
	RenewDeadline float64      `json:"renew_deadline_s,omitempty"`
}

type leaseDesign struct {
	Name        string      `json:"name"`
	Runs        int         `json:"runs"`
	Grants      int         `json:"grants"`
	Expiries    int         `json:"expiries"`
	LostUpdates leaseDamage `json:"lost_updates"`
	StaleWrites leaseDamage `json:"stale_writes"`
	ExpirySeed  string      `json:"expiry_seed,omitempty"`
	Scenario    string      `json:"scenario,omitempty"`
}

type leaseDamage struct {
	Count int    `json:"count"`
	Seed  string `json:"seed,omitempty"`
}

type leaseSource struct {
	Name       string      `json:"name"`
	Format     string      `json:"format"`
	Selected   string      `json:"selected"`
	Unit       string      `json:"unit"`
	N          int64       `json:"n"`
	CutOff     int64       `json:"cut_off"`
	Unreadable int64       `json:"unreadable"`
	Times      string      `json:"times,omitempty"`
	Skipped    []leaseSkip `json:"skipped"`
	Notes      []string    `json:"notes"`
}

type leaseSkip struct {
	Reason    string `json:"reason"`
	Count     int64  `json:"count"`
	FirstLine int    `json:"first_line"`
}
