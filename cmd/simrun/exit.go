package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
)

type exitCode int

const (
	exitOK exitCode = iota
	exitBroken
	exitBadInput
	exitCannotTell
	exitOurFault
)

// gravity orders the codes. Where several apply, the gravest is given.
var gravity = []exitCode{exitOK, exitCannotTell, exitBroken, exitBadInput, exitOurFault}

// exitWith sets the exit code, unless it is graver already.
func (a *app) exitWith(code exitCode) {
	if slices.Index(gravity, code) > slices.Index(gravity, a.code) {
		a.code = code
	}
}

func verdictCode(v sim.Verdict) exitCode {
	switch v {
	case sim.Holds:
		return exitOK
	case sim.Broken:
		return exitBroken
	}
	return exitCannotTell
}

var errPanic = errors.New("this is a bug in simrun; please report it with the lines below")

// fail reports the errors joined in err, and any failure to write the report.
func (a *app) fail(err error) {
	if err != nil && a.json && !a.stdout.used {
		_ = jsonreport.Write(a.stdout, jsonreport.Refusal(err)) // stdout remembers its error
	}
	if lost := a.stdout.err; lost != nil && !errors.Is(err, lost) {
		err = errors.Join(err, lost)
	}
	for _, one := range jsonreport.Split(err) {
		lines := strings.Split(strings.TrimSpace(one.Error()), "\n")
		for i := range lines {
			lines[i] = text.Terminal(strings.ReplaceAll(lines[i], "\t", "  "))
		}
		// The prefix keeps a user's text from starting a line, where a CI runner would obey it.
		fmt.Fprintln(a.stderr, "simrun: "+strings.Join(lines, "\n      | "))
		if ourFault(one) {
			a.exitWith(exitOurFault)
		}
		a.exitWith(exitBadInput)
	}
}

func ourFault(err error) bool {
	return errors.Is(err, errPanic) || errors.Is(err, sim.ErrInternal) || errors.Is(err, sim.ErrNotDeterministic)
}

// note tells the user something that is not part of the report.
func (a *app) note(format string, args ...any) {
	fmt.Fprintln(a.stderr, "simrun: "+text.Terminal(fmt.Sprintf(format, args...)))
}

func flagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if near := text.Suggest(unknown.GetSpecifiedName(), names); near != "" && unknown.GetSpecifiedShortnames() == "" {
			return fmt.Errorf("%w; did you mean --%s?", err, near)
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	return fmt.Errorf(`%w; see "%s --help"`, err, cmd.CommandPath())
}

// arguments accepts from least to most arguments, and otherwise says what is wanted.
func arguments(least, most int, wanted string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf(
				`%s takes %s, and was given %s; see "%s --help"`,
				cmd.Name(),
				wanted,
				text.Count(len(args), "argument"),
				cmd.CommandPath(),
			)
		}
		return nil
	}
}

// output is standard output. It remembers its first error, so that a full disk
// or a closed pipe cannot pass for success.
type output struct {
	to   io.Writer
	used bool
	err  error
}

func (o *output) Write(p []byte) (int, error) {
	if o.err != nil {
		return 0, o.err
	}
	o.used = true
	n, err := o.to.Write(p)
	if plain, ok := errors.AsType[*fs.PathError](err); ok {
		err = plain.Err
	}
	if err != nil {
		o.err = fmt.Errorf("cannot write to standard output: %w", err)
	}
	return n, o.err
}

// status tells of something slow.
func (a *app) status(message string) { a.note("%s", message) }
