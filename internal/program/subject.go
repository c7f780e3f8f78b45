package program

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/faultplan"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

const (
	defaultRuns = 300
	// effortOfRun makes the steps of a story count for little, beside a run, in the effort of shrinking.
	effortOfRun = 10_000
	shrinkRuns  = 250
)

// Subject is a scenario of programs, as a [search.Subject].
type Subject struct {
	*plan
	host *Host
	// ctx ends the builds and the runs that make a changed subject.
	ctx    context.Context
	info   search.Info
	levers []scheduler.Lever
	quiet  quietRuns
}

// NewSubject builds a scenario's programs, and runs them with no fault to learn what they do.
func (h *Host) NewSubject(ctx context.Context, s spec.Scenario) (*Subject, error) {
	return h.newSubject(ctx, s, (*Subject).learnLibraries)
}

func (h *Host) newSubject(ctx context.Context, s spec.Scenario, preload func(*Subject) error) (*Subject, error) {
	if err := errors.Join(process.Supported(), s.Validate()); err != nil {
		return nil, err
	}
	script, err := parseScript(&s)
	if err != nil {
		return nil, err
	}
	p, err := h.newPlan(ctx, s)
	if err != nil {
		return nil, err
	}
	p.spelledOut = spelledOut(&s, script)
	subject := &Subject{plan: p, host: h, ctx: ctx}
	if err := preload(subject); err != nil {
		return nil, err
	}
	if err := subject.calibrate(); err != nil {
		return nil, err
	}
	subject.info = search.Info{
		Scenario:     p.scenario,
		Script:       script,
		Actors:       p.setup.Actors,
		Checked:      p.checked,
		Doubts:       subject.quiet.doubts(p),
		Notes:        subject.quiet.notes(p),
		DefaultRuns:  defaultRuns,
		Lease:        p.lease,
		FailsQuietly: subject.quiet.broken || subject.quiet.failure != "" || subject.quiet.cutOff != "",
		BatchSize:    1,
		ShrinkEffort: shrinkRuns * effortOfRun,
		OwnCode:      true,
		IfStateLeaks: "A search reuses the processes of a Node program; to start each afresh, set FENCESIM_FRESH: 1 under its env",
	}
	subject.listFaults()
	subject.info.Survey = subject.quiet.survey.Places(subject.info.Armed)
	return subject, nil
}

// parseScript refuses a step for a process that does not exist, and one that waits for a worker to come to some point,
// since a program has none that we know of.
func parseScript(s *spec.Scenario) ([]story.Step, error) {
	steps, err := story.ParseAll(s.Script)
	if i := slices.IndexFunc(steps, func(step story.Step) bool { return step.Until.Worker != "" }); i >= 0 {
		return nil, &spec.Error{Key: fmt.Sprintf("script[%d]", i), Cause: "a step for a program needs a length of time"}
	}
	var processes []string
	for i := range s.Programs {
		processes = append(processes, s.Programs[i].Processes()...)
	}
	// A saved failure may have been found with more processes.
	isStranger := func(step story.Step) bool { return step.Worker != "" && !slices.Contains(processes, step.Worker) }
	if i := slices.IndexFunc(steps, isStranger); i >= 0 && s.Failure == nil {
		cause := fmt.Sprintf("there is no process %s; there are %s", steps[i].Worker, strings.Join(processes, ", "))
		return nil, &spec.Error{Key: fmt.Sprintf("script[%d]", i), Cause: cause}
	}
	return steps, err
}

// spelledOut has the operations that the user has named. A saved failure's were named by a search, in which none was.
func spelledOut(s *spec.Scenario, script []story.Step) map[string]bool {
	named := map[string]bool{}
	for _, f := range s.Faults {
		for _, operation := range f.Calls {
			named[operation] = true
		}
	}
	for _, step := range script {
		named[step.Operation] = named[step.Operation] || s.Failure == nil
	}
	return named
}

// listFaults gives each fault a rate that suits how often it could have struck in a quiet run.
func (s *Subject) listFaults() {
	for number, f := range faultTable {
		name := history.Fault(number)
		settings := faultplan.Settings(s.scenario.Faults, name)
		isListed := settings.Name != 0
		switch {
		case isListed && f.ways == nil:
			s.info.Doubts = append(s.info.Doubts,
				search.CannotStrike(name, "a design: TCP neither reorders nor duplicates, and a program picks its own names"))
		case isListed && faultplan.SizedToNothing(settings):
			s.info.Doubts = append(s.info.Doubts, search.CannotStrike(name, "a size above zero"))
		case s.scenario.AllFaults && (settings.Budget != nil && *settings.Budget == 0 || settings.Rate != nil && *settings.Rate == 0):
		case isListed || s.scenario.AllFaults && s.quiet.openings[name] > 0:
			openings := max(s.quiet.openings[name], 2)
			s.levers = append(s.levers, faultplan.Lever(name, settings, openings, scheduler.Chance(f.perRun/float64(openings))))
			s.info.Faults = append(s.info.Faults, name)
			if s.faults[name].Budget > 0 {
				s.info.Armed |= 1 << name
			}
		}
	}
}

// Info implements [search.Subject].
func (s *Subject) Info() *search.Info { return &s.info }

// NewSeeded implements [search.Subject].
func (s *Subject) NewSeeded() *scheduler.Seeded {
	return scheduler.NewSeeded(len(s.processes), s.quiet.openings[history.Delay]/len(s.processes), s.levers)
}

// NewRunner implements [search.Subject].
func (s *Subject) NewRunner(ctx context.Context) search.Runner { return &runner{Subject: s, ctx: ctx} }

type runner struct {
	*Subject
	ctx      context.Context
	coverage stats.Coverage
}

func (r *runner) Run(c search.Choices, detail search.Detail) search.Run {
	if c.Player == nil {
		c.Armed &= r.info.Armed
	}
	made, err := r.play(r.ctx, c, func(made *run) {
		made.traced = detail&search.Traced != 0
		made.fresh = detail&search.Fresh != 0
		made.beforeStep = r.host.BeforeStep
	})
	if err != nil {
		return search.Run{Err: err}
	}
	if detail&search.Counted != 0 {
		r.coverage.Add(made.judge.Coverage)
	}
	return made.result()
}

func (r *runner) Counts() (stats.Coverage, []stats.Slice) {
	coverage := r.coverage
	r.coverage = stats.Coverage{}
	return coverage, nil
}

// play makes one run on borrowed servers. After a run that failed, they may be in any state, and are stopped.
func (s *Subject) play(ctx context.Context, c search.Choices, prepare func(*run)) (*run, error) {
	borrowed, err := s.host.borrow(s.ctx, &s.scenario)
	if err != nil {
		return nil, err
	}
	r := newRun(s.plan, borrowed, c)
	prepare(r)
	r.play(ctx)
	if r.err != nil {
		return r, borrowed.close()
	}
	s.host.giveBack(borrowed)
	return r, nil
}
