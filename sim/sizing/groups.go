package sizing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// JudgeGroups answers q for each group and for all of them together. The groups come back worst first. The verdict,
// the curve and the recommended lease are the worst among them all.
func JudgeGroups(q Question, groups []Group) (*Result, error) {
	if q.Budget > 0 {
		return nil, errors.New("--budget is for all durations together; drop --by, or choose one group with --select")
	}
	r, pooled, err := judgeInFull(q, pool(groups))
	if err != nil || pooled == nil {
		return r, err
	}
	for _, g := range groups {
		part, _, err := judge(r.Question, g.Durations, len(groups))
		if err != nil {
			return nil, fmt.Errorf("group %q: %w", g.Name, err)
		}
		r.Groups = append(r.Groups, GroupResult{g.Name, part})
	}
	slices.SortStableFunc(r.Groups, func(a, b GroupResult) int { return worseFirst(a.point(), b.point()) })
	r.adoptWorstGroup()
	r.recommendForAll(pooled)
	r.Notes = notes(r, pooled.sample)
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
		all.Hours = append(all.Hours, g.Durations.Hours...)
	}
	all.Exact = slices.Concat(exact...)
	return all
}

func (v Verdict) severity() int { return slices.Index([]Verdict{Enough, CannotTell, TooShort}, v) }

func (r *Result) point() Point { return Point{Verdict: r.Verdict, Expiry: r.Expiry} }

func worseFirst(a, b Point) int {
	return cmp.Or(
		b.Verdict.severity()-a.Verdict.severity(),
		cmp.Compare(b.Expiry.Low, a.Expiry.Low),
		cmp.Compare(b.Expiry.High, a.Expiry.High),
	)
}

// adoptWorstGroup lets the first group decide, unless all durations together are worse.
func (r *Result) adoptWorstGroup() {
	worst := r.Groups[0]
	passes := r.Verdict == Enough || r.Tolerated
	alike := 0
	for _, g := range r.Groups {
		passes = passes && (g.Verdict == Enough || g.Tolerated)
		if g.Verdict == worst.Verdict {
			alike++
		}
	}
	if worst.Verdict.severity() >= r.Verdict.severity() {
		r.Deciding = &r.Groups[0]
		r.Verdict = worst.Verdict
		r.Reason = fmt.Sprintf("in group %q, %s; that is the verdict for %s of %s",
			worst.Name, worst.Reason, text.Number(alike), text.Count(len(r.Groups), "group"))
		r.Needed = nil
		worst.Profile = profile(Durations{Dist: worst.dist}, worst.sample)
	}
	r.Tolerated = passes && r.Verdict == CannotTell
}

// recommendForAll replaces the curve and the recommended lease by ones that hold for every group.
func (r *Result) recommendForAll(pooled *model) {
	r.Fitted = nil
	for _, g := range r.Groups {
		r.Recommended = longer(r.Recommended, g.Recommended)
	}
	r.Safest = nil
	if r.Recommended == nil {
		r.Safest = pooled.safest()
	}
	r.Curve = pooled.curve(r)
	worsen := func(p *Point, m *model) {
		if p == nil {
			return
		}
		here := m.point(p.TTL)
		if worseFirst(here, *p) < 0 {
			*p = here
		}
	}
	for _, g := range r.Groups {
		// A model holds large grids, so each is made again rather than kept.
		m := newModel(r.Question, Durations{Dist: g.dist}, g.sample)
		m.groups = len(r.Groups)
		for i := range r.Curve {
			worsen(&r.Curve[i], m)
		}
		worsen(r.Recommended, m.advising())
		worsen(r.Safest, m.advising())
	}
	// Clustering can widen a group's bounds at a lease that is longer than its own shortest.
	if r.Recommended != nil && r.Recommended.Verdict != Enough {
		r.Recommended = nil
	}
}

// longer returns a copy of the longer lease, or nil if either is unknown.
func longer(a, b *Point) *Point {
	switch {
	case a == nil || b == nil:
		return nil
	case b.TTL > a.TTL:
		return new(*b)
	}
	return new(*a)
}
