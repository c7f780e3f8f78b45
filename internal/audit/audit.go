package audit

import (
	"context"
	"fmt"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// Run searches a scenario and some harsher variants of it, and answers each question.
func Run(ctx context.Context, s spec.Scenario, o sim.Options) (*Result, error) {
	if len(s.Programs) > 0 {
		return nil, &spec.Error{Key: "programs", Cause: "an audit changes a design's keys, which programs lack; use simrun run"}
	}
	all, err := gather(ctx, s, o)
	if err != nil {
		return nil, err
	}
	r := &Result{
		Scenario:    s,
		Seed:        all.written.Seed,
		Runs:        all.runs,
		Notes:       all.written.Notes,
		Interrupted: ctx.Err() != nil,
	}
	for i, q := range questions {
		f := q.answer(all)
		if f.Answer == Yes && r.Interrupted {
			f = open("The audit was interrupted.")
		}
		f.Number = i + 1
		f.Name = q.name
		f.Question = q.asks
		r.Findings = append(r.Findings, f)
	}
	if o.NoRemedies {
		return r, nil
	}
	return r, addRemedies(ctx, r.Findings, o)
}

// addRemedies makes each search behind a no again, this time with remedies. The other searches need none.
func addRemedies(ctx context.Context, findings []Finding, o sim.Options) error {
	o.States = nil
	again := map[*search]*search{}
	for _, f := range findings {
		if f.Failure == nil || ctx.Err() != nil {
			continue
		}
		if again[f.foundIn] == nil {
			r, err := sim.Run(ctx, f.foundIn.Scenario, o)
			if err != nil {
				return err
			}
			again[f.foundIn] = &search{Result: r}
		}
		if same := again[f.foundIn].first(f.Failure.Invariant); same != nil {
			f.Failure.Remedies = same.Remedies
		}
	}
	return nil
}

func open(evidence string) Finding { return Finding{Answer: CannotBeShown, Evidence: evidence} }

func refutedBy(f *sim.Failure, in *search) Finding {
	return Finding{
		Answer:   No,
		Evidence: fmt.Sprintf("%s is broken: %s", f.Invariant, f.Why),
		Failure:  f,
		Changed:  in.changed,
		foundIn:  in,
	}
}

// refuted looks for a break of these invariants, first in the scenario as it
// stands, whose seeds replay on the user's own file.
func (all *searches) refuted(names ...invariants.Name) (Finding, bool) {
	for _, s := range []*search{all.written, all.harsh} {
		if f := s.first(names...); f != nil {
			return refutedBy(f, s), true
		}
	}
	return Finding{}, false
}

// shownBy is a yes, unless the search left a gap.
func shownBy(s *search, evidence string) Finding {
	if gap := s.gap(); gap != "" {
		return open(gap)
	}
	return Finding{Answer: Yes, Evidence: evidence}
}

// decide answers no if one of the invariants broke. Otherwise it answers yes, if
// what would have broken them was tried: it happened this many times.
func (all *searches) decide(names []invariants.Name, times int64, tried, untried string) Finding {
	if no, ok := all.refuted(names...); ok {
		return no
	}
	if times == 0 && all.harsh.gap() == "" {
		return open(untried)
	}
	return shownBy(
		all.harsh,
		fmt.Sprintf(
			"Under every fault, none of %s broke %s. %s: %s.",
			text.Count(all.harsh.Runs, "run"),
			strings.Replace(text.And(names), " and ", " or ", 1),
			tried,
			text.Number(times),
		),
	)
}
