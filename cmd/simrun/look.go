package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fencesim/fencesim/reports"
)

// look holds the flags that say how text is written.
type look struct {
	verbose, lanes bool
	color          string
}

// styleFlags gives a command the flags that style reads.
func (a *app) styleFlags(cmd *cobra.Command) {
	cmd.Flags().
		BoolVarP(&a.look.verbose, "verbose", "v", false, "show more: coverage and metrics of a search, every event of a run")
	cmd.Flags().BoolVar(&a.look.lanes, "lanes", false, "also draw each story, with a column for each actor")
	a.colorFlag(cmd)
}

func (a *app) colorFlag(cmd *cobra.Command) {
	choiceFlag(
		cmd,
		&a.look.color,
		"color",
		"`WHEN` to use colour: auto (on a terminal, unless NO_COLOR is set), always or never",
		"auto",
		"always",
		"never",
	)
}

func (a *app) style() reports.Style {
	width, onTerminal := terminalWidth(a.stdout.to)
	auto := a.look.color != "never" && onTerminal && os.Getenv("NO_COLOR") == ""
	return reports.Style{
		Color:   auto || a.look.color == "always",
		Width:   min(width, 110),
		Verbose: a.look.verbose,
		Lanes:   a.look.lanes,
	}
}

// terminalWidth is 0 unless w is a terminal that understands escape codes.
func terminalWidth(w io.Writer) (int, bool) {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0, false
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width, true
	}
	return 80, true
}
