// Simrun finds races in designs that use leases, version checks and fencing
// tokens, by deterministic simulation. "simrun help" lists its commands, and
// docs/commands.md describes them.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

// commands is in the order in which help lists them.
var commands = []func(*app) *cobra.Command{
	runCommand,
	replayCommand,
	gateCommand,
	mergeCommand,
	leaseCommand,
	auditCommand,
	checkCommand,
	listCommand,
	initCommand,
	schemaCommand,
}

// version is set by the linker in a release archive.
var version string

func main() {
	// A closed pipe must be an error that is reported, not a silent death.
	signal.Ignore(syscall.SIGPIPE)
	a := &app{stdin: os.Stdin, stdout: &output{to: os.Stdout}, stderr: os.Stderr}
	os.Exit(int(a.execute(rootCommand(a), os.Args[1:])))
}

// app is what the commands share. A command writes its report to stdout, calls
// exitWith for its verdict, and returns an error only for bad input or a fault of ours.
type app struct {
	stdin  io.Reader
	stdout *output
	stderr io.Writer
	// json is the --json flag.
	json    bool
	look    look
	outputs outputs
	code    exitCode
	// endInterrupts is set once a first signal no longer kills.
	endInterrupts func()
}

func rootCommand(a *app) *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "simrun",
		Short: "Find races in leases, version checks and fencing tokens",
		Long: `simrun finds races in designs that use leases, version checks and fencing tokens.
It simulates them under faults, and every run replays exactly from its seed.

Exit codes: 0 holds, 1 broken, 2 bad input, 3 cannot tell, 4 a fault in simrun.`,
		Example: `  simrun run thursday-version-only    # see a zombie write
  simrun init orders                  # describe your own design
  simrun gate                         # check it, here or in CI`,
		Version:       release(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("simrun {{.Version}}\n")
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON object in place of text")
	root.PersistentPreRunE = func(_ *cobra.Command, args []string) error { return a.spareInputs(args) }
	root.SetFlagErrorFunc(flagError)
	for _, command := range commands {
		root.AddCommand(command(a))
	}
	return root
}

func (a *app) execute(root *cobra.Command, args []string) (code exitCode) {
	defer func() {
		if cause := recover(); cause != nil {
			a.fail(fmt.Errorf("%w: %v", errPanic, cause))
			fmt.Fprintf(a.stderr, "\n%s", debug.Stack())
			code = a.code
		}
	}()
	root.SetArgs(args)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	err := root.ExecuteContext(context.Background())
	if err != nil {
		// Parsing may have stopped before it came to the flag.
		a.json = a.json || slices.Contains(args, "--json")
	}
	a.fail(err)
	if a.endInterrupts != nil {
		a.endInterrupts()
	}
	return a.code
}

func release() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
