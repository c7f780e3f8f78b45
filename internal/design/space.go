package design

import (
	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/search/placement"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/stats"
)

// NewSpace implements [search.Explorable].
func (d *Subject) NewSpace() (search.Space, string) {
	bounds, obstacle := d.plan.Bounds()
	if bounds == nil {
		return nil, obstacle
	}
	collector := stats.NewCollector(&d.plan.Setup)
	return &space{model.NewExplorer(d.plan, bounds, collector), d.plan, bounds, collector}, ""
}

// ReplayBounds implements [search.Replayable], for the user's own code and for any design from version 2 on. A
// command's runs are too slow for it.
func (d *Subject) ReplayBounds() ([]string, bool) {
	s := &d.info.Scenario
	if !d.parts.Any() && s.Version < 2 || len(s.Commands()) > 0 {
		return nil, false
	}
	if s.Workers == 0 {
		return []string{"actors alone"}, true
	}
	bounds := []string{text.Count(s.Workers, "worker") + " x " + text.Count(s.Tasks, "task")}
	if resources := len(d.plan.Setup.Resources); resources > 1 {
		bounds = append(bounds, "all on one resource of each kind, unless a step moves a task to one of the first "+
			text.Number(min(resources, placement.MaxResources)))
	}
	return bounds, true
}

type space struct {
	*model.Explorer
	plan      *model.Plan
	bounds    *model.Bounds
	collector *stats.Collector
}

func (s *space) Found() map[invariants.Name][]search.Counterexample {
	found := map[invariants.Name][]search.Counterexample{}
	for name, paths := range s.Explorer.Found {
		for _, c := range paths {
			found[name] = append(found[name], search.Counterexample{Why: c.Why, Path: c.Path})
		}
	}
	return found
}

func (s *space) Summary() search.Explored {
	coverage, _ := s.collector.Take() // metrics are about time, which this search does not have
	return search.Explored{
		Bounds:   s.bounds.Phrases,
		Subsumed: s.bounds.Subsumed,
		Ends:     s.Ends,
		Events:   s.Events,
		Sum:      s.Sum,
		Coverage: coverage,
	}
}

func (s *space) Story(path []int32) ([]story.Step, bool) {
	return model.NewExplorer(s.plan, s.bounds, nil).Story(path)
}
