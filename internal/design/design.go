// Package design makes a scenario, with any code of the user's in it, a subject for package search.
package design

import (
	"context"
	"sync"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/promises"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
	"github.com/fencesim/fencesim/sim/systems"
)

const (
	// largeAbove is the most tasks, or resources, that a scenario can have and still count as small.
	largeAbove = 250
	// shrinkEffort is in events.
	shrinkEffort = 3_000_000
)

// Subject is a compiled scenario.
type Subject struct {
	plan  *model.Plan
	parts model.Parts
	info  search.Info

	mu     sync.Mutex
	scaled map[[2]int]*Subject
}

// New checks a scenario and prepares it.
func New(s spec.Scenario, parts model.Parts) (*Subject, error) {
	plan, err := model.Compile(s, parts)
	if err != nil {
		return nil, err
	}
	tasks := int64(max(s.Workers, 1) * s.Tasks)
	d := &Subject{plan: plan, parts: parts, info: search.Info{
		Scenario:     s,
		Script:       plan.Script,
		Actors:       plan.Setup.Actors,
		Checked:      append(plan.Checked(), s.Promises.Invariants()...),
		Faults:       plan.Faults,
		Armed:        plan.Armed(),
		Doubts:       doubts(plan),
		Notes:        append(systems.Notes(&s), unused.Warnings(&s)...),
		DefaultRuns:  max(search.DefaultRuns*largeAbove/max(tasks, largeAbove), 20),
		BatchSize:    min(max(1536/tasks, 1), 128),
		ShrinkEffort: shrinkEffort,
		OwnCode:      parts.Any() || len(s.Commands()) > 0,
	}}
	if d.info.OwnCode {
		d.info.BatchSize = min(d.info.BatchSize, 16)
		d.info.ShrinkEffort /= 10
	}
	return d, nil
}

// doubts lists what no run of the plan can show.
func doubts(plan *model.Plan) (list []results.Doubt) {
	for _, refusal := range systems.Refusals(&plan.Scenario) {
		list = append(list, results.Doubt{Cause: results.Refused, About: refusal.Key, Text: refusal.Error()})
	}
	for _, f := range plan.Faults {
		if lack := plan.Lacks[f]; lack != "" {
			list = append(list, search.CannotStrike(f, lack))
		}
	}
	return list
}

// Info implements [search.Subject].
func (d *Subject) Info() *search.Info { return &d.info }

// NewSeeded implements [search.Subject].
func (d *Subject) NewSeeded() *scheduler.Seeded { return d.plan.NewSeeded() }

// With implements [search.Editable].
func (d *Subject) With(s spec.Scenario) (search.Subject, error) { return New(s, d.parts) }

// Draft implements [search.Drafter].
func (d *Subject) Draft() search.Subject {
	if !d.info.OwnCode || d.parts.Draft {
		return nil
	}
	parts := d.parts
	parts.Draft = true
	draft, err := New(d.info.Scenario, parts)
	if err != nil {
		return nil
	}
	return draft
}

// Final implements [search.Drafter].
func (d *Subject) Final(s spec.Scenario) (search.Subject, error) { return d.With(s) }

// NewRunner implements [search.Subject].
func (d *Subject) NewRunner(ctx context.Context) search.Runner {
	world := model.New(d.plan)
	world.Cancelled = func() bool { return ctx.Err() != nil }
	return &runner{subject: d, world: world}
}

type runner struct {
	subject *Subject
	world   *model.World
	// collector is made for the first run that is counted.
	collector *stats.Collector
	// promised counts what the scenario's promises have judged.
	promised stats.Coverage
}

func (r *runner) Run(c search.Choices, detail search.Detail) search.Run {
	record := model.Record{Events: detail&search.Events != 0, Details: detail&search.Traced != 0}
	if record.Events && r.subject.parts.Setup != nil {
		record.Details = true // only they show the calls to the user's own services
	}
	promised := &r.subject.info.Scenario.Promises
	hasPromises := *promised != spec.Promises{}
	record.Details = record.Details || hasPromises
	if detail&search.Counted != 0 {
		if r.collector == nil {
			r.collector = stats.NewCollector(&r.subject.plan.Setup)
		}
		record.Collector = r.collector
	}
	var run model.Run
	switch {
	case c.Player != nil:
		run = r.world.Tell(c.Player, record)
	case c.Aimed:
		run = r.world.Aim(c.Source, c.Armed, record)
	default:
		run = r.world.Play(c.Source, c.Armed, record)
	}
	if hasPromises && run.History != nil {
		broken, judged := promises.CheckDesign(promised, run.History, run.Broken)
		if len(broken) > len(run.Broken) { // each broken promise has added a note to the history
			run.Digest = run.History.Digest()
		}
		run.Broken = broken
		if record.Collector != nil {
			r.promised.Add(stats.Coverage{Evaluated: judged})
		}
	}
	return search.Run{
		Events:    run.Events,
		Effort:    run.Events,
		Digest:    run.Digest,
		Broken:    run.Broken,
		History:   run.History,
		CutOff:    r.subject.plan.WhyCutOff(run.Ending),
		Abandoned: run.Ending == model.Abandoned,
		Err:       run.Err,
	}
}

func (r *runner) Counts() (stats.Coverage, []stats.Slice) {
	coverage, metrics := r.collector.Take()
	coverage.Evaluated = r.world.TakeEvaluations()
	coverage.Add(r.promised)
	r.promised = stats.Coverage{}
	return coverage, metrics
}
