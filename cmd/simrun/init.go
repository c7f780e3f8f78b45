package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/suite"
	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/internal/starter"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

func initCommand(a *app) *cobra.Command {
	var force, toStdout, program bool
	var coordinator, target string
	cmd := &cobra.Command{
		Use:   "init [NAME]",
		Short: "Write a commented starter scenario",
		Long: `Write a commented starter scenario to fencesim/NAME.yaml, where "simrun gate" finds
it, and beside it the JSON Schema that lets an editor complete and check the keys.
NAME is "scenario" unless given; "-" is the same as --stdout.

With --coordinator or --target it starts from real systems, with their usual
timings and the safest checks that they allow. "simrun list" shows them.
With --program it runs a Go program of your own, in place of a design.`,
		Example: `  simrun init orders
  simrun init orders --coordinator etcd --target postgres
  simrun init orders --program
  simrun init --stdout > orders.yaml`,
		Args:              arguments(0, 1, "at most one name"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			name := "scenario"
			if len(args) == 1 && args[0] == "-" {
				toStdout = true
			} else if len(args) == 1 {
				name = args[0]
			}
			content, notes, err := starter.For(spec.System(coordinator), spec.System(target))
			if err != nil {
				return err
			}
			next := "Edit it to match your design, then:\n\n    simrun run"
			if program {
				content = starter.Program()
				next = "Edit it to match your program and its keys, then:\n\n    simrun run --allow-commands"
			}
			var path string
			if !toStdout {
				path, err = starter.Write(suite.DefaultDir, name, content, force)
				if err != nil {
					return err
				}
			}
			switch {
			case a.json:
				err = jsonreport.Write(a.stdout, jsonreport.Started(path, content))
			case toStdout:
				_, err = a.stdout.Write(content)
			default:
				for _, note := range notes {
					fmt.Fprintf(a.stdout, "%s\n\n", note)
				}
				_, err = fmt.Fprintf(a.stdout, "Wrote %s. %s %s\n", path, next, text.ShellQuote(path))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if it exists")
	cmd.Flags().BoolVar(&toStdout, "stdout", false, "print the scenario, and write no file")
	systemFlag(cmd, &coordinator, "coordinator", "the `SYSTEM` that grants the lease", systems.Coordinators())
	systemFlag(cmd, &target, "target", "the `SYSTEM` where writes land", systems.Targets())
	cmd.Flags().BoolVar(&program, "program", false, "start from a Go program of your own, and its servers")
	cmd.MarkFlagsMutuallyExclusive("program", "coordinator")
	cmd.MarkFlagsMutuallyExclusive("program", "target")
	return cmd
}

func systemFlag(cmd *cobra.Command, into *string, flag, usage string, list []systems.System) {
	var names []string
	for _, s := range list {
		names = append(names, string(s.Name))
	}
	cmd.Flags().StringVar(into, flag, string(spec.Generic), usage+": "+strings.Join(names, ", "))
	_ = cmd.RegisterFlagCompletionFunc(
		flag,
		cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp),
	) // fails only for an unknown flag
}
