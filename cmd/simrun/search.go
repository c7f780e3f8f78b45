package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/suite"
	"github.com/fencesim/fencesim/internal/saved"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// searcher is what run, gate and merge share: from scenarios to a report.
type searcher struct {
	*app
	options sim.Options
	folder  saved.Folder
	results []reports.Searched
	// skipped has the scenarios that --fail-fast left out.
	skipped []reports.Searched
	// failed joins the errors so far. They stop neither the other scenarios nor the report.
	failed error
}

func newSearch(a *app) *searcher {
	return &searcher{app: a, folder: saved.Folder{Dir: saved.DefaultDir}}
}

func searchFlag(cmd *cobra.Command, into *sim.Search, usage string) {
	choiceFlag(cmd, into, "search", usage, sim.Mixed, sim.Random, sim.Swarm, sim.PCT, sim.Exhaustive)
}

func commandsFlag(cmd *cobra.Command, allow *bool) {
	cmd.Flags().
		BoolVar(allow, "allow-commands", false, "run the programs and commands that a scenario names; only for files that you trust")
}

// budgetFlags are those that an audit shares with the other searches.
func (s *searcher) budgetFlags(cmd *cobra.Command) {
	o := &s.options
	parsedFlag(
		cmd,
		&o.Seed,
		"seed",
		"the `SEED` of the search: a number, or any text such as a commit hash (default "+sim.DefaultSeed+")",
		notEmpty,
	)
	parsedFlag(
		cmd,
		&o.Runs,
		"runs",
		"make `N` runs of each scenario, over all shards (default "+text.Number(sim.DefaultRuns)+"; fewer for a large one)",
		countUpTo[int64](1e15),
	)
	parsedFlag(
		cmd,
		&o.Jobs,
		"jobs",
		"make `N` runs at once; the result is the same (default: one for each processor)",
		countUpTo(1024),
	)
	commandsFlag(cmd, &o.AllowCommands)
}

func (s *searcher) searchFlags(cmd *cobra.Command) {
	o := &s.options
	s.budgetFlags(cmd)
	parsedFlag(cmd, &o.Time, "time", "search each scenario for a `DURATION`, such as 30s", parseTimeLimit)
	searchFlag(cmd, &o.Search, "the `KIND` of search: mixed (the default), random, swarm, pct or exhaustive")
	parsedFlag(cmd, &o.Shard, "shard", "make only part `I/N` of the search, with I from 0", search.ParseShard)
	parsedFlag(
		cmd,
		&o.MaxMemory,
		"max-memory",
		"the `SIZE` that an exhaustive search may spend on states (default 2GiB)",
		parseMemory,
	)
	cmd.Flags().BoolVar(&o.FailFast, "fail-fast", false, "stop at the first failure")
	s.remediesFlag(cmd)
}

func (s *searcher) remediesFlag(cmd *cobra.Command) {
	cmd.Flags().
		BoolVar(&s.options.NoRemedies, "no-remedies", false, "do not try changes to the design against each failure")
}

func (s *searcher) outFlag(cmd *cobra.Command) {
	parsedFlag(cmd, &s.folder.Dir, "out", "save failures in the folder `DIR` (default "+saved.DefaultDir+")", notEmpty)
}

func (s *searcher) reportFlags(cmd *cobra.Command) {
	s.outFlag(cmd)
	s.styleFlags(cmd)
	s.outputFlags(cmd)
	cmd.Flags().SortFlags = false
}

// each searches the entries in turn, with sim.Run or sim.Gate.
func (s *searcher) each(
	ctx context.Context,
	entries []suite.Entry,
	judge func(context.Context, spec.Scenario, sim.Options) (*sim.Result, error),
) {
	ctx = s.interruptible(ctx)
	for i, e := range entries {
		if err := s.outputs.spare(e.Inputs()...); err != nil {
			s.failed = errors.Join(s.failed, err)
			continue
		}
		bar := newProgress(s.stderr, e.Scenario.Name, i, len(entries), s.options.Time)
		options := s.options
		options.Progress = bar.update
		options.Status = s.status
		options.States = e.States
		var savedAs map[invariants.Name]string
		options.Found = func(r *sim.Result) { savedAs = s.save(e.Source, r) }
		result, err := judge(ctx, e.Scenario, options)
		bar.clear()
		if err != nil {
			s.failed = errors.Join(s.failed, e.Locate(err))
			continue
		}
		s.add(
			reports.Searched{
				Result: result,
				Source: e.Source,
				Design: e.Design,
				Line:   e.Line(annotatedKey(result)),
				Saved:  savedAs,
			},
		)
		if result.Expectation == sim.Met { // of which a gate's report shows no notes
			for _, warning := range unused.Warnings(&e.Scenario) {
				s.note("%s: %s", e.Source, warning)
			}
		}
		if e.Scenario.Failure != nil && e.Design == "" && result.Expectation == sim.Unmet {
			s.note(
				"%s was played against the design that it was saved with, since no scenario here is named %q; --scenario names another",
				e.Source,
				e.Scenario.Name,
			)
		}
		// A shard goes on, since a merge needs every scenario from every shard.
		if left := len(entries) - i - 1; options.FailFast && options.Shard.Count <= 1 && resultCode(result) == exitBroken &&
			left > 0 {
			s.note("--fail-fast leaves %s unsearched", text.Count(left, "scenario"))
			const why = "--fail-fast stopped the search before it"
			for _, e := range entries[i+1:] {
				s.skipped = append(s.skipped, reports.Skipped(e.Scenario, e.Source, why))
			}
			return
		}
	}
}

// annotatedKey is the key that a result most likely has to do with.
func annotatedKey(r *sim.Result) string {
	switch {
	case r.Scenario.Failure != nil:
		return "failure"
	case r.Expectation == sim.Unmet && len(r.Broken) == 0:
		return "expect.breaks"
	case len(r.Broken) > 0:
		return "target.checks"
	}
	return ""
}

// save keeps the failures that no gate expected, and returns where each can be replayed from.
func (s *searcher) save(source string, r *sim.Result) map[invariants.Name]string {
	paths := map[invariants.Name]string{}
	for i := range r.Broken {
		f := &r.Broken[i]
		switch {
		case r.Scenario.Failure != nil:
			paths[f.Invariant] = source
		case r.Expectation == "" || r.Expectation != sim.Met && !slices.Contains(r.Scenario.Expect.Breaks, f.Invariant):
			path, err := s.folder.Save(source, f)
			s.failed = errors.Join(s.failed, err, s.outputs.spare(path))
			if err == nil {
				paths[f.Invariant] = path
			}
		}
	}
	return paths
}

// add takes in a result.
func (s *searcher) add(one reports.Searched) {
	r := one.Result
	if r.Search == sim.Scripted {
		// A result has a history only for a failure. Without this one, the reports just tell less.
		one.Replayed, _ = sim.Replay(r.Scenario, sim.Options{AllowCommands: s.options.AllowCommands})
	}
	s.results = append(s.results, one)
	s.exitWith(resultCode(r))
}

func resultCode(r *sim.Result) exitCode {
	switch r.Expectation {
	case sim.Met:
		return exitOK
	case sim.Unmet:
		return exitBroken
	case sim.Undecided:
		return exitCannotTell
	}
	return verdictCode(r.Verdict)
}

// report prints the results, and returns every error met on the way.
func (s *searcher) report(where string) error {
	if len(s.results) == 0 && s.failed == nil {
		s.note(`found no scenario in %s; "simrun init" writes one`, where)
		s.exitWith(exitCannotTell)
	}
	var err error
	if s.json {
		err = reports.JSON(s.stdout, s.results, s.failed)
	} else if len(s.results) > 0 {
		err = reports.Text(s.stdout, s.results, s.style())
	}
	return errors.Join(s.failed, err, s.writeOutputs(append(withErrors(s.results, s.failed), s.skipped...)))
}
