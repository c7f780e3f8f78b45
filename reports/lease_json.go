package reports

import (
	"io"
	"time"

	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/sim/sizing"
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
		doc.Curve = append(
			doc.Curve,
			leasePoint{p.TTL.Seconds(), p.Verdict, newLeaseChance(p.Expiry, 1), p.Recovery.Seconds()},
		)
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
		Verdict: r.Verdict, Reason: r.Reason, N: r.N, Over: [2]int64{r.Over.Low, r.Over.High},
		Slowest:     leaseSeconds(r.Slowest.High, r.Slowest.Exact()),
		LongestHold: leaseSeconds(r.LongestHold.High, known),
		Headroom:    leaseSeconds(r.Headroom().High, known),
		WorstHold:   leaseSeconds(r.WorstHold, r.WorstHold > 0),
		Deadline:    r.Deadline.Seconds(), Recovery: r.Recovery.Seconds(),
		Expiry: newLeaseChance(r.Expiry, 1),
	}
	if r.Question.PerDay > 0 {
		a.PerDay = new(newLeaseChance(r.Expiry, r.Question.PerDay))
	}
	if r.Needed != nil {
		a.Needed = new(leaseNeeded(*r.Needed))
	}
	if p := r.Recommended; p != nil {
		a.Recommended = leaseSeconds(p.TTL, true)
		a.RecommendedRecovery = leaseSeconds(p.Recovery, true)
	}
	return a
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
	Question leaseQuestion `json:"question"`
	Dist     string        `json:"dist,omitempty"`
	Cases    []leaseCase   `json:"cases,omitempty"`
	Fitted   *leaseFit     `json:"fitted_tail,omitempty"`
	Groups   []leaseGroup  `json:"groups,omitempty"`
	Curve    []leasePoint  `json:"curve"`
	Designs  []leaseDesign `json:"designs,omitempty"`
	Sources  []leaseSource `json:"sources"`
	Notes    []string      `json:"notes"`
}

type leaseAnswer struct {
	Verdict             sizing.Verdict `json:"verdict"`
	Reason              string         `json:"reason"`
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
}

type leaseChance struct {
	Estimate      *float64      `json:"estimate"`
	EstimateRange [2]float64    `json:"estimate_range"`
	Low           float64       `json:"low"`
	High          float64       `json:"high"`
	Method        sizing.Method `json:"method"`
}

type leaseNeeded struct {
	More       int64          `json:"more,omitempty"`
	Verdict    sizing.Verdict `json:"verdict,omitempty"`
	IfNoneOver int64          `json:"more_if_none_over,omitempty"`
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
	Name     string      `json:"name"`
	Format   string      `json:"format"`
	Selected string      `json:"selected"`
	Unit     string      `json:"unit"`
	N        int64       `json:"n"`
	CutOff   int64       `json:"cut_off"`
	Skipped  []leaseSkip `json:"skipped"`
	Notes    []string    `json:"notes"`
}

type leaseSkip struct {
	Reason    string `json:"reason"`
	Count     int64  `json:"count"`
	FirstLine int    `json:"first_line"`
}
