// Package stats counts what histories contain: which faults, states and
// refusals were reached, and the metrics that an operator would watch.
//
// Everything is a count or a sum, so the parts of a search add up to the same
// whole in any order.
package stats

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Coverage is what a search reached. What was never reached has no entry.
type Coverage struct {
	// Strikes counts each fault at each site.
	Strikes map[history.Fault]map[history.Site]int64 `json:"strikes"`
	// Seen counts worker states, refusal reasons, outcomes and the other sights.
	Seen map[spec.Sight]int64 `json:"seen"`
	// Commits counts the commits that reached a target, accepted or refused.
	Commits int64 `json:"commits"`
	// Accepted counts those of them that landed.
	Accepted int64 `json:"accepted"`
	// Meetings counts the runs in which two workers had tasks on one resource at once.
	Meetings int64 `json:"meetings"`
	// Evaluated counts how often each invariant of the user's own was evaluated. It has zero for one that never was.
	// For exclusive-work it counts the guarded work that took time.
	Evaluated map[invariants.Name]int64 `json:"evaluated,omitempty"`
	// OwnCalls counts the user's own requests and messages that arrived, if the user has an invariant to judge them.
	OwnCalls int64 `json:"own_calls,omitempty"`
	// Guarded counts the pieces of the user's work that exclusive-work judged.
	Guarded int64 `json:"guarded,omitempty"`
}

// Idle reports whether nothing happened that an invariant could have judged.
func (c Coverage) Idle() bool { return c.Commits == 0 && c.OwnCalls == 0 && c.Guarded == 0 }

// Struck is how often a fault struck anywhere.
func (c Coverage) Struck(f history.Fault) (n int64) {
	for _, count := range c.Strikes[f] {
		n += count
	}
	return n
}

// Add counts other in as well.
func (c *Coverage) Add(other Coverage) {
	c.Commits += other.Commits
	c.Accepted += other.Accepted
	c.Meetings += other.Meetings
	c.OwnCalls += other.OwnCalls
	c.Guarded += other.Guarded
	for name, n := range other.Evaluated {
		if c.Evaluated == nil {
			c.Evaluated = map[invariants.Name]int64{}
		}
		c.Evaluated[name] += n
	}
	for fault, sites := range other.Strikes {
		for site, n := range sites {
			c.strike(fault, site, n)
		}
	}
	for sight, n := range other.Seen {
		c.see(sight, n)
	}
}

func (c *Coverage) strike(f history.Fault, s history.Site, n int64) {
	if n == 0 {
		return
	}
	if c.Strikes == nil {
		c.Strikes = map[history.Fault]map[history.Site]int64{}
	}
	if c.Strikes[f] == nil {
		c.Strikes[f] = map[history.Site]int64{}
	}
	c.Strikes[f][s] += n
}

func (c *Coverage) see(s spec.Sight, n int64) {
	if n == 0 {
		return
	}
	if c.Seen == nil {
		c.Seen = map[spec.Sight]int64{}
	}
	c.Seen[s] += n
}

// Spans sums up some lengths of time, in milliseconds.
type Spans struct {
	Count   int64 `json:"count"`
	TotalMS int64 `json:"total_ms"`
	MaxMS   int64 `json:"max_ms"`
}

func (s *Spans) record(d time.Duration) { s.add(Spans{1, d.Milliseconds(), d.Milliseconds()}) }

func (s *Spans) add(o Spans) {
	s.Count += o.Count
	s.TotalMS += min(o.TotalMS, math.MaxInt64-s.TotalMS)
	s.MaxMS = max(s.MaxMS, o.MaxMS)
}

// Slice holds the counts for the tasks of one workflow on one class of resource.
type Slice struct {
	Class    string `json:"class"`
	Workflow string `json:"workflow"`

	Tasks int64 `json:"tasks"`
	// Accepted and Refused count commits.
	Accepted int64 `json:"accepted"`
	Refused  int64 `json:"refused"`
	// Conflicts are commits refused for their version, and NeedlessConflicts
	// those of them where only an empty write had raised it.
	Conflicts         int64 `json:"conflicts"`
	NeedlessConflicts int64 `json:"needless_conflicts"`
	// SerializationRetries are attempts that followed a serialization failure.
	SerializationRetries int64 `json:"serialization_retries"`
	Grants               int64 `json:"grants"`
	Reclaims             int64 `json:"reclaims"`
	// StaleRejections are reads and commits refused for their token.
	StaleRejections int64 `json:"stale_rejections"`
	// Fenced are accepted commits whose token the target checked.
	Fenced       int64 `json:"fenced"`
	ManualMerges int64 `json:"manual_merges"`
	// Unconditional are accepted commits that carried no version and no token.
	Unconditional int64 `json:"unconditional"`

	// LockWait runs from the start of an attempt to its grant.
	LockWait Spans `json:"lock_wait"`
	// QueueAge is how long requests waited for a single writer.
	QueueAge Spans `json:"queue_age"`
	// ReconciliationAge runs from RECONCILIATION_REQUIRED until the outcome is
	// known, or else until the run ends.
	ReconciliationAge Spans `json:"reconciliation_age"`
	// TwoBelievers is how long two workers both believed that they held a resource.
	TwoBelievers Spans `json:"two_believers"`
}

func (s *Slice) add(o *Slice) {
	s.Tasks += o.Tasks
	s.Accepted += o.Accepted
	s.Refused += o.Refused
	s.Conflicts += o.Conflicts
	s.NeedlessConflicts += o.NeedlessConflicts
	s.SerializationRetries += o.SerializationRetries
	s.Grants += o.Grants
	s.Reclaims += o.Reclaims
	s.StaleRejections += o.StaleRejections
	s.Fenced += o.Fenced
	s.ManualMerges += o.ManualMerges
	s.Unconditional += o.Unconditional
	s.LockWait.add(o.LockWait)
	s.QueueAge.add(o.QueueAge)
	s.ReconciliationAge.add(o.ReconciliationAge)
	s.TwoBelievers.add(o.TwoBelievers)
}

// Sum adds up the slices that have the same class and workflow, and sorts them by those.
func Sum(parts []Slice) []Slice {
	order := func(a, b Slice) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Workflow, b.Workflow))
	}
	var sums []Slice
	for _, s := range slices.SortedFunc(slices.Values(parts), order) {
		if n := len(sums); n > 0 && order(sums[n-1], s) == 0 {
			sums[n-1].add(&s)
		} else {
			sums = append(sums, s)
		}
	}
	return sums
}
