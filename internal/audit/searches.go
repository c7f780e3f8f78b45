package audit

import (
	"context"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
	"github.com/fencesim/fencesim/sim/systems"
)

// search is one search of the scenario, or of a variant of it.
type search struct {
	*sim.Result
	// changed says how the variant differs, as in "under every fault".
	changed string
}

// first is the failure of the first of these invariants that broke, or nil.
func (s *search) first(names ...invariants.Name) *sim.Failure {
	if s == nil {
		return nil
	}
	for _, name := range names {
		if i := slices.IndexFunc(s.Broken, func(f sim.Failure) bool { return f.Invariant == name }); i >= 0 {
			return &s.Broken[i]
		}
	}
	return nil
}

// total adds up one count over every resource class and workflow.
func (s *search) total(count func(stats.Slice) int64) (n int64) {
	for _, slice := range s.Metrics {
		n += count(slice)
	}
	return n
}

// gap says why the search shows nothing by holding, or is empty.
func (s *search) gap() string {
	switch {
	case s.Interrupted:
		return "The search was interrupted."
	case s.Unfinished > 0:
		return text.Count(s.Unfinished, "run") + " did not end."
	case s.Coverage.Commits == 0:
		return "No commit was attempted."
	}
	for _, doubt := range s.Doubts {
		switch doubt.Cause {
		case results.Refused:
			return "The system would refuse these settings: " + doubt.Text + "."
		case results.NothingJudged:
			return "No write was accepted."
		case results.CutOff:
			return "A run did not end."
		}
	}
	return ""
}

// searches is everything that the answers rest on. A nil search could not be made.
type searches struct {
	// written is the scenario as it stands, and harsh the same design under every fault.
	written, harsh *search
	// aliased has only the alias fault. slow has no fault, and calls that last up to slowCall.
	aliased, slow *search
	slowCall      time.Duration
	// calm has neither faults nor slow calls. It is made only if writers collided in slow.
	calm *search
	// uniform has a search for each target alone, with all workers alike. It is
	// empty if the design has only one way to write, or if nothing broke.
	uniform []*search
	runs    int64
}

func gather(ctx context.Context, s spec.Scenario, o sim.Options) (*searches, error) {
	o.NoRemedies = true
	written, err := sim.Run(ctx, s, o)
	if err != nil {
		return nil, err
	}
	o.States = nil
	all := &searches{written: &search{Result: written}, runs: written.Runs}
	variant := func(v spec.Scenario, changed string) *search {
		if err != nil || systems.Validate(&v) != nil {
			return nil
		}
		var r *sim.Result
		r, err = sim.Run(ctx, v, o)
		if err != nil {
			return nil
		}
		all.runs += r.Runs
		return &search{r, changed}
	}
	design := underEveryFault(s)
	all.harsh = all.written
	if !s.AllFaults || len(s.Faults) > 0 || s.Script != nil || len(s.Invariants.Except) > 0 || s.Workers != design.Workers {
		all.harsh = variant(design, "under every fault")
		if all.harsh == nil && err == nil {
			err = systems.Validate(&design)
		}
	}
	if err != nil {
		return nil, err
	}
	if slices.Contains(all.harsh.Faults, history.Alias) {
		all.aliased = variant(under(design, spec.Fault{Name: history.Alias}), "under the alias fault alone")
	}
	all.slowCall = min(max(s.Lease.TTL, 10*s.Network.Timeout), 24*time.Hour) * 4
	all.slow = variant(
		withSlowCalls(design, all.slowCall),
		"with no fault, and calls of up to "+text.Duration(all.slowCall),
	)
	if all.slow.first(safety...) != nil {
		quick := under(design)
		quick.Work = spec.Work{
			Duration:  dist.Uniform(0, min(s.Lease.TTL/4, s.Network.Timeout)),
			SkipWrite: s.Work.SkipWrite,
			Attempts:  1,
			Batch:     1,
		}
		all.calm = variant(quick, "with no fault, and quick calls")
	}
	if all.harsh.first(safety...) != nil && waysToWrite(&s) > 1 {
		for _, target := range design.Targets {
			v := design.Clone()
			v.Groups = nil
			v.Targets = []spec.Target{target}
			all.uniform = append(all.uniform, variant(v, "with all workers alike, writing only "+target.Name))
		}
	}
	return all, err
}

// underEveryFault keeps the design, and drops whatever spares it. It also drops
// exclusive-work, which no lease can promise under long pauses.
func underEveryFault(s spec.Scenario) spec.Scenario {
	s = s.Clone()
	s.Workers = max(s.Workers, 2)
	s.AllFaults = true
	s.Faults = nil
	s.Script = nil
	s.Failure = nil
	s.Expect = spec.Expect{}
	s.Invariants = spec.Invariants{}
	return s
}

func under(s spec.Scenario, faults ...spec.Fault) spec.Scenario {
	s.AllFaults = false
	s.Faults = faults
	return s
}

// withSlowCalls lets a call outlast any lease, and any transaction that does not wait for it.
func withSlowCalls(s spec.Scenario, longest time.Duration) spec.Scenario {
	// Most calls stay as they were, so that a story names each slow one and replays on the design itself.
	calls := slices.Repeat([]time.Duration{story.Usual(&s.Work.Duration)}, 40)
	for i := range time.Duration(10) {
		calls = append(calls, longest*(i+1)/10)
	}
	s.Work = spec.Work{Duration: dist.Samples("slow calls", calls), SkipWrite: s.Work.SkipWrite, Attempts: 1, Batch: 1}
	if s.Contract == spec.Transactional && s.Transaction.MaxHold == 0 {
		s.Transaction.MaxHold = longest / 2
	}
	return under(s)
}

// waysToWrite counts the targets, and the groups of workers that write in a way of their own.
func waysToWrite(s *spec.Scenario) int {
	n := len(s.Targets)
	for _, g := range s.Groups {
		if g.Contract != "" || g.Release != "" || g.Precondition != "" || g.BypassAdapter || g.TTL != 0 {
			n++
		}
	}
	return n
}
