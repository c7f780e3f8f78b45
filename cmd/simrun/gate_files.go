package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/suite"
	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/scenarios"
)

// byFile lets the test runners' plugins, in packages/, make a test of each file of a gate. A file cannot
// simply be gated alone, since a saved failure is played against the design beside it.
type byFile struct {
	list bool
	only string
}

// flags are hidden: a plugin ships with its own binary, so they are no promise to anyone else.
func (b *byFile) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&b.list, "list-files", false, "print the gate's files as a JSON list, and check none")
	cmd.Flags().StringVar(&b.only, "only-file", "", "check only this `FILE` of that list")
	cmd.Flags().Lookup("list-files").Hidden = true
	cmd.Flags().Lookup("only-file").Hidden = true
}

// filesOf lists the files of a gate, with those that did not load.
func filesOf(entries []suite.Entry, failed error) []string {
	files := []string{}
	for _, e := range entries {
		files = append(files, e.Source)
	}
	for _, problem := range jsonreport.Refusal(failed).Errors {
		if problem.File != "" {
			files = append(files, problem.File)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// errorsOf leaves out the errors of other files. One that names no file is everyone's.
func errorsOf(file string, failed error) error {
	return errors.Join(slices.DeleteFunc(jsonreport.Split(failed), func(err error) bool {
		at, placed := errors.AsType[*scenarios.Error](err)
		return placed && at.File != "" && at.File != file
	})...)
}
