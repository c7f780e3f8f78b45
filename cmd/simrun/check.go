package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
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
	cmd := &cobra.Command{
		Use:   "check HISTORY...",
		Short: "Check a history recorded from a real system",
		Long: `Check runs the invariants over a history in JSON Lines, from production, staging or
"simrun replay --history". Several files make one history, and - is standard input.

Each invariant is broken, holds, does not apply to what was recorded, or cannot be
told because a field is missing or the clocks leave the order open.
Exit codes: 1 if any is surely broken, else 3 if any cannot be told, else 0.`,
		Example: `  simrun check coordinator.jsonl database.jsonl --clock-uncertainty 50ms
  jq -c -f to-history.jq app.log | simrun check - --invariants token-order`,
		Args: arguments(1, math.MaxInt, "one or more history files, or - for standard input"),
		RunE: func(_ *cobra.Command, paths []string) error {
			for _, path := range paths {
				if err := a.readHistory(&log, path); err != nil {
					return err
				}
			}
			result, err := recorded.Check(&log, options)
			if err != nil {
				return err
			}
			a.exitWith(verdictCode(result.Verdict))
			unwritten := a.writeHTML(func(w io.Writer) error { return reports.CheckHTML(w, result) })
			if a.json {
				return errors.Join(jsonreport.Write(a.stdout, jsonreport.CheckOf(result)), unwritten)
			}
			return errors.Join(reports.CheckText(a.stdout, result, a.style()), unwritten)
		},
	}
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

func (a *app) readHistory(log *histfile.Log, path string) error {
	if path == "-" {
		return log.Read("standard input", a.stdin)
	}
	f, err := os.Open(path)
	if plain, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", path, plain.Err)
	} else if err != nil {
		return err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name the history files in it", path)
	}
	return log.Read(path, f)
}
