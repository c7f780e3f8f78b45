package main

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/suite"
	"github.com/fencesim/fencesim/sim"
)

func runCommand(a *app) *cobra.Command {
	s := newSearch(a)
	cmd := &cobra.Command{
		Use:   "run [SCENARIO...]",
		Short: "Search scenarios for runs that break an invariant",
		Long: `Search scenarios for runs that break an invariant. A scenario is a file, a folder
of files or a built-in name; with none, those in ./fencesim/ are searched.

The first failure of each invariant is shrunk, told as a story, and saved as a file
that replays it. Ctrl-C prints and saves what has been found so far.`,
		Example: `  simrun run thursday-version-only
  simrun run orders.yaml --seed "$(git rev-parse HEAD)" --time 1m
  simrun run orders.yaml --search exhaustive`,
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				args = defaultPaths()
				if args == nil {
					return errors.New(
						`no scenario was named, and there is no ./fencesim/ folder; try "simrun run thursday-version-only", or start your own with "simrun init"`,
					)
				}
			}
			entries, unread := suite.Collect(args)
			entries, unpaired := suite.Pair(entries, nil)
			s.failed = errors.Join(unread, unpaired)
			s.each(cmd.Context(), entries, sim.Run)
			return s.report(strings.Join(args, ", "))
		},
	}
	s.searchFlags(cmd)
	s.reportFlags(cmd)
	return cmd
}

// defaultPaths is the repository's folder of scenarios, if it has one.
func defaultPaths() []string {
	if info, err := os.Stat(suite.DefaultDir); err != nil || !info.IsDir() {
		return nil
	}
	return []string{suite.DefaultDir}
}
