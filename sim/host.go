package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/design"
	"github.com/fencesim/fencesim/internal/host/command"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/search/watchdog"
	"github.com/fencesim/fencesim/sim/spec"
)

// entry is one of the things that package search can do with a subject.
type entry[R any] func(context.Context, search.Subject, search.Options) (*R, error)

// host makes a scenario a subject for an entry point. It starts and ends the scenario's commands, and puts the
// user's code under a watchdog.
func host[R any](ctx context.Context, s spec.Scenario, o Options, do entry[R]) (*R, error) {
	if len(s.Programs) > 0 {
		return hostPrograms(ctx, s, o, do)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	parts := o.Parts.internal()
	processes := command.NewPool(cancel) // a command that fails cancels the rest of the work
	defer processes.Close()
	if o.AllowCommands && len(s.Commands()) > 0 {
		parts.Host = processes.Host
	}

	var result *R
	var err error
	work := func(ctx context.Context, watch *watchdog.Watch) {
		parts.Watch = watch
		var subject *design.Subject
		subject, err = design.New(s, parts)
		if err == nil {
			result, err = do(ctx, subject, o.search(watch))
		}
	}
	if !parts.Any() && parts.Host == nil {
		work(ctx, nil)
	} else if stuck := watchdog.Run(ctx, o.Patience, work); stuck != nil {
		return nil, stuckError(stuck, o.Patience)
	}

	if _, told := errors.AsType[*command.Error](err); !told && processes.Err() != nil {
		return nil, fmt.Errorf("while the search of seed %s was checking or shrinking what it had found, %w",
			cmp.Or(o.Seed, DefaultSeed), processes.Err())
	}
	return result, err
}

// StuckError says that your own code never gave control back: it ran past
// [Options.Patience], or it called [runtime.Goexit], as t.Fatal does. Such a run
// cannot be shrunk. Go cannot stop a goroutine, so one that hangs is left behind.
type StuckError struct {
	// Seed replays the run. It is empty if the run was a script or a step in
	// shrinking, or if [Parts.Setup] was stuck before any run.
	Seed string
	// Cause says what the code did.
	Cause string
	// Stack shows where it hangs.
	Stack string

	inSetup bool
}

func (e *StuckError) Error() string {
	run := "a run told by a story"
	if e.Seed != "" {
		run = "the run of seed " + e.Seed
	} else if e.inSetup {
		run = "Setup, which should only declare"
	}
	return strings.TrimSpace(fmt.Sprintf("in %s, the code under test %s\n%s", run, e.Cause, e.Stack))
}

func stuckError(stuck *watchdog.Stuck, patience time.Duration) *StuckError {
	cause := fmt.Sprintf("hung or spun for %s of real time; it must wait only through the simulator", patience)
	if stuck.Exited {
		cause = "called runtime.Goexit, as t.Fatal and t.Skip do; panic instead, and the run will be shrunk"
	}
	return &StuckError{Seed: stuck.Seed, Cause: cause, Stack: stuck.Stack, inSetup: stuck.InSetup}
}
