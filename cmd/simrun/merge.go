package main

import (
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/shards"
	"github.com/fencesim/fencesim/reports"
)

func mergeCommand(a *app) *cobra.Command {
	s := newSearch(a)
	cmd := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join the results of a search's shards",
		Long: `Join what the shards of "simrun run --json" or "simrun gate --json" printed, into
the report, digest, saved failures and exit code of one machine. A folder stands for
its .json files, and "-" for standard input. A missing, repeated or mismatched shard
is an error.`,
		Example: `  simrun run orders.yaml --shard 0/2 --json > 0.json
  simrun run orders.yaml --shard 1/2 --json > 1.json
  simrun merge 0.json 1.json`,
		Args: arguments(1, math.MaxInt, "the files that the shards printed"),
		RunE: func(_ *cobra.Command, paths []string) error {
			merged, err := shards.Merge(paths, a.stdin, s.options.AllowCommands)
			s.failed = err
			a.deferInterrupts()
			for _, m := range merged {
				savedAs := s.save(m.Source, m.Result)
				s.add(reports.Searched{Result: m.Result, Source: m.Source, Design: m.Design, Line: m.Line, Saved: savedAs})
			}
			return s.report(strings.Join(paths, ", "))
		},
	}
	commandsFlag(cmd, &s.options.AllowCommands)
	s.reportFlags(cmd)
	return cmd
}
