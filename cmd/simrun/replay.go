package main

import (
	"bufio"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/suite"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
)

func replayCommand(a *app) *cobra.Command {
	var options sim.Options
	var design string
	cmd := &cobra.Command{
		Use:   "replay SCENARIO",
		Short: "Tell one run, step by step",
		Long: `Tell one run, step by step: that of a seed, a script or a saved failure.

A saved failure still fails (exit 1), now passes (exit 0), or no longer applies
because its story cannot be played as written (exit 3).`,
		Example: `  simrun replay thursday-ending-two
  simrun replay fenced --seed 7
  simrun replay fencesim-failures/orders-no-stale-apply.yaml --scenario fencesim/orders.yaml`,
		Args:              arguments(1, 1, "one scenario or saved failure"),
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, args []string) error {
			a.look.lanes = a.look.lanes || !cmd.Flags().Changed("lanes")
			e, err := a.openOn(args[0], design)
			if err != nil {
				return err
			}
			if e.Scenario.Script != nil && options.Seed != "" {
				a.note("--seed changes nothing here, since the script decides the whole run")
			}
			for _, warning := range unused.Warnings(&e.Scenario) {
				a.note("%s: %s", e.Source, warning)
			}
			if options.Breakpoint != nil && len(e.Scenario.Programs) == 0 {
				return errors.New("--stop-at is for a scenario of programs")
			}
			options.Status = a.status
			run, err := sim.Replay(e.Scenario, options)
			if err != nil {
				return e.Locate(err)
			}
			a.exitWith(verdictCode(run.Verdict))
			if a.json {
				err = reports.ReplayJSON(a.stdout, run)
			} else {
				err = reports.ReplayText(a.stdout, run, a.style())
			}
			one := reports.OneRun(run)
			one.Line = e.Line(annotatedKey(one.Result))
			one.Source = e.Source
			one.Design = e.Design
			if design != "" && a.outputs.html != "" {
				one.Before = asSaved(args[0], options.AllowCommands)
			}
			return errors.Join(err, a.writeOutputs([]reports.Searched{one}), a.writeHistory(run))
		},
	}
	parsedFlag(
		cmd,
		&options.Seed,
		"seed",
		"the `SEED` of the run, as a search printed it (default "+sim.DefaultSeed+")",
		notEmpty,
	)
	parsedFlag(cmd, &design, "scenario", "play the saved failure against the design in `FILE`", notEmpty)
	searchFlag(
		cmd,
		&options.Search,
		"read a bare number as a seed of this `KIND` of search; a printed seed such as pct:7 needs none",
	)
	commandsFlag(cmd, &options.AllowCommands)
	parsedFlag(cmd, &options.Breakpoint, "stop-at",
		"wait for a debugger before the last step of a `PROCESS@TIME`, such as worker-1@32.1s", a.parseBreakpoint)
	parsedFlag(
		cmd,
		&a.outputs.history,
		"history",
		"also write the run's history to `FILE`, as JSON Lines that \"simrun check\" reads",
		a.outputs.historyPath,
	)
	a.styleFlags(cmd)
	cmd.Flag("lanes").DefValue = "true" // the commands share the variable, so RunE sets it
	a.outputFlags(cmd)
	cmd.Flags().SortFlags = false
	return cmd
}

// asSaved plays a story against its own design, or gives nil if it cannot be.
func asSaved(source string, allowCommands bool) *sim.Replayed {
	var run *sim.Replayed
	if e, err := suite.Open(source); err == nil {
		run, _ = sim.Replay(e.Scenario, sim.Options{AllowCommands: allowCommands})
	}
	return run
}

// openOn loads a scenario, and moves its story to a design if one is named.
func (a *app) openOn(source, design string) (suite.Entry, error) {
	e, err := a.open(source)
	if design == "" {
		return e, err
	}
	other, otherErr := a.open(design)
	if err := errors.Join(err, otherErr); err != nil {
		return e, err
	}
	return e.On(other)
}

func (a *app) parseBreakpoint(given string) (*sim.Breakpoint, error) {
	process, moment, ok := strings.Cut(given, "@")
	at, err := text.ParseDuration(moment)
	if !ok || err != nil {
		return nil, errors.New("give a process and a time from the story, such as worker-1@32.1s")
	}
	wait := func(at time.Duration, pid int) {
		a.note("%s is process %d, and is about to run at %s. Attach a debugger (dlv attach %d), let it continue, "+
			"and press Enter here", process, pid, narrate.Time(at), pid)
		_, _ = bufio.NewReader(a.stdin).ReadString('\n') // the end of the input goes on as well
	}
	return &sim.Breakpoint{Process: process, At: at, Wait: wait}, nil
}
