package sim

import (
	"time"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/search/watchdog"
)

// The defaults are fixed, so that a bare search gives the same answer every time.
const (
	DefaultSeed = search.DefaultSeed
	// DefaultRuns is lowered for a scenario of more than 250 tasks, in proportion.
	DefaultRuns = search.DefaultRuns
)

// Options says how to search. The zero value is the default search.
type Options struct {
	// Seed is a number, or any text such as a commit hash.
	Seed   string
	Search Search
	// Runs is the budget of the whole search, over all shards. Time, if set,
	// limits it by the wall clock instead, or as well. Aimed runs come on top, in proportion to Runs.
	Runs int64
	Time time.Duration
	// Jobs is how many runs are made at once. Zero means one for each processor.
	// It never changes the result.
	Jobs  int
	Shard Shard
	// FailFast stops at the first run that breaks an invariant.
	FailFast bool
	// NoRemedies skips trying changes to the design against each failure.
	NoRemedies bool
	// States, if set, reports whether the scenario's file gives a key, as [scenarios.File.States] does. [Run] then
	// searches the design again with other values for the rest, and names in a note the defaults that a pass rests on.
	States func(key string) bool
	// MaxMemory is how many bytes an exhaustive search may spend on the states
	// that it has seen. Zero means 2 GiB.
	MaxMemory int64
	// Parts replaces pieces of the simulated world with your own code.
	Parts Parts
	// AllowCommands lets the programs that a scenario names be run. Without it,
	// such a scenario is refused.
	AllowCommands bool
	// Patience is how much real time one run with Parts may take, before the
	// search ends with a [*StuckError]. Zero means no limit.
	Patience time.Duration
	// Progress, if set, is called a few times a second, from one goroutine at a time.
	Progress func(Progress)
	// Status, if set, is told of anything slow that comes before the runs, such as the first build of a program.
	Status func(message string)
	// Breakpoint is for [Replay] alone.
	Breakpoint *Breakpoint
	// Found, if set, is given the result once its failures have their stories, before any remedy is tried. It can
	// save them, but must not change or keep the result.
	Found func(*Result)
}

func (o *Options) search(watch *watchdog.Watch) search.Options {
	return search.Options{
		Seed:       o.Seed,
		Search:     o.Search,
		Runs:       o.Runs,
		Time:       o.Time,
		Jobs:       o.Jobs,
		Shard:      o.Shard,
		FailFast:   o.FailFast,
		NoRemedies: o.NoRemedies,
		MaxMemory:  o.MaxMemory,
		Progress:   o.Progress,
		Found:      o.Found,
		Watch:      watch,
	}
}
