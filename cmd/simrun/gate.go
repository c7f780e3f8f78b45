package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/suite"
	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/sim"
)

func gateCommand(a *app) *cobra.Command {
	s := newSearch(a)
	var builtin bool
	var design string
	var files byFile
	cmd := &cobra.Command{
		Use:   "gate [PATH...]",
		Short: "Check scenarios and saved failures against what they expect",
		Long: `Check scenarios and saved failures against their "expect" keys: the invariants
listed there must break, and all others must hold. With no path, those in
./fencesim/ are checked. Finding none exits 3.

A saved failure is played against the scenario that has its name, so it fails
while the bug is there and passes once the design is fixed.`,
		Example: `  simrun gate
  simrun gate --seed "$GITHUB_SHA" --runs 100000
  simrun gate fencesim-failures --scenario fencesim/orders.yaml`,
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 && !builtin {
				paths = defaultPaths()
			}
			entries, unread := suite.Collect(paths)
			s.failed = unread
			if builtin {
				ours, err := suite.Builtins()
				entries = append(entries, ours...)
				s.failed = errors.Join(unread, err)
			}
			var given *suite.Entry
			if design != "" {
				e, err := a.open(design)
				if err == nil && len(entries) > 0 &&
					!slices.ContainsFunc(entries, func(e suite.Entry) bool { return e.Scenario.Failure != nil }) {
					err = errors.New(
						"--scenario names the design for saved failures, and none is among the paths; to gate that scenario, give it as a path",
					)
				}
				if err != nil {
					return errors.Join(s.failed, err)
				}
				given = &e
			}
			entries, unpaired := suite.Pair(entries, given)
			s.failed = errors.Join(s.failed, unpaired)
			if files.list {
				return jsonreport.Write(a.stdout, filesOf(entries, s.failed))
			}
			if files.only != "" {
				entries = slices.DeleteFunc(entries, func(e suite.Entry) bool { return e.Source != files.only })
				s.failed = errorsOf(files.only, s.failed)
			}
			s.each(cmd.Context(), entries, sim.Gate)
			return s.report(cmp.Or(strings.Join(paths, ", "), "./"+suite.DefaultDir+"/"))
		},
	}
	cmd.Flags().BoolVar(&builtin, "builtin", false, "check the built-in scenarios")
	parsedFlag(cmd, &design, "scenario", "play every saved failure against the design in `FILE`", notEmpty)
	files.flags(cmd)
	s.searchFlags(cmd)
	s.reportFlags(cmd)
	return cmd
}
