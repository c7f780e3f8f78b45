package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/sim"
)

func checkCommand(a *app) *cobra.Command {
	var options recorded.Options
	var log histfile.Log
	var mappings []string
	cmd := &cobra.Command{
		Use:   "check HISTORY...",
		Short: "Check a history recorded from a real system",
		Long: `Check runs the invariants over a history in JSON Lines, from production, staging or
"simrun replay --history". Several files make one history, and - is standard input.
With --map, it reads an application's own logs.

Each invariant is broken, holds, does not apply to what was recorded, or cannot be
told because a field is missing or the clocks leave the order open.
Exit codes: 1 if any is surely broken, else 3 if any cannot be told, else 0.`,
		Example: `  simrun check coordinator.jsonl database.jsonl --clock-uncertainty 50ms
  simrun check --map workers.yaml pod-*.log --invariants token-order`,
		Args: arguments(1, math.MaxInt, "one or more history files, or - for standard input"),
		RunE: func(_ *cobra.Command, paths []string) error {
			defer log.Close()
			err := a.readLogs(&log, paths, mappings)
			if err != nil {
				return err
			}
			return a.check(&log, options)
		},
	}
	parsedFlag(
		cmd,
		&mappings,
		"map",
		"read an application's own logs through a mapping `FILE`; may be repeated",
		func(s string) ([]string, error) {
			path, err := notEmpty(s)
			return append(mappings, path), err
		},
	)
	parsedFlag(
		cmd,
		&options.Uncertainty,
		"clock-uncertainty",
		"how far, either way, a time may be from the truth, as a `DURATION`, where the files do not say",
		text.ParseDuration,
	)
	parsedFlag(
		cmd,
		&log.Unit,
		"unit",
		"the `UNIT` of numeric times, where the files do not say: s (the default), ms, us or ns",
		func(s string) (time.Duration, error) {
			if unit, ok := text.Unit(s); ok {
				return unit, nil
			}
			return 0, fmt.Errorf("unknown unit %q; use one of s, ms, us, ns", s)
		},
	)
	parsedFlag(
		cmd,
		&options.Invariants,
		"invariants",
		"judge only these `NAMES`, joined by commas",
		func(s string) ([]invariants.Name, error) {
			names := options.Invariants
			for name := range strings.SplitSeq(s, ",") {
				names = append(names, invariants.Name(strings.TrimSpace(name)))
			}
			return names, histfile.KnownInvariants(names)
		},
	)
	a.styleFlags(cmd)
	a.htmlFlag(cmd)
	return cmd
}

// limitMemory makes the collector work harder to stay under 1 GB, if a batch of events is small enough to fit. With a
// limit that cannot be met, it would do little else.
func limitMemory(events int) {
	const mostEvents, limit = 1_100_000, 800 << 20
	switch {
	case os.Getenv("GOMEMLIMIT") != "":
	case events <= mostEvents:
		debug.SetMemoryLimit(limit)
	default:
		debug.SetMemoryLimit(math.MaxInt64)
	}
}

func (a *app) judge(log *histfile.Log, options recorded.Options) (*recorded.Result, error) {
	listsEvents := a.json || a.style().Verbose
	if listsEvents && log.Len() <= histfile.MaxHeld {
		return recorded.Check(log, options)
	}
	return recorded.CheckBriefly(log, options, limitMemory)
}

func (a *app) check(log *histfile.Log, options recorded.Options) error {
	result, err := a.judge(log, options)
	if err != nil {
		return err
	}
	a.exitWith(verdictCode(result.Verdict))
	unwritten := a.writeHTML(func(w io.Writer) error { return reports.CheckHTML(w, result) })
	if a.json {
		return errors.Join(jsonreport.Write(a.stdout, jsonreport.CheckOf(result)), unwritten)
	}
	return errors.Join(reports.CheckText(a.stdout, result, a.style()), unwritten)
}

// historyPath is reportPath for a file that is rightly named like an input.
func (o *outputs) historyPath(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if f, err := os.Open(path); err == nil {
			defer f.Close()
			if info.Size() > 0 && !histfile.IsSimulated(f) {
				return "", fmt.Errorf(
					"%q is not a history that replay wrote, and would be replaced; name another file after the flag",
					path,
				)
			}
		}
		return path, nil
	}
	return o.reportPath(path)
}

func (a *app) writeHistory(run *sim.Replayed) error {
	return a.writeReport(a.outputs.history, func(w io.Writer) error {
		data, err := histfile.Marshal(recorded.HeaderOf(run), run.History)
		if err == nil {
			_, err = w.Write(data)
		}
		return err
	})
}
