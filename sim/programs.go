package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/program"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/sim/spec"
)

// Breakpoint stops a [Replay] of programs before one step of one process, so that a debugger can be attached to it.
type Breakpoint struct {
	// Process is its name, such as worker-1. The step is its last that is not after At.
	Process string
	At      time.Duration
	// Wait is given the step's time and the real ID of the process. The replay goes on when it returns.
	Wait func(at time.Duration, pid int)
}

// hostPrograms is host for a scenario of programs. It builds them, and starts and stops their servers.
func hostPrograms[R any](ctx context.Context, s spec.Scenario, o Options, do entry[R]) (result *R, err error) {
	switch parts := o.Parts.internal(); {
	case !o.AllowCommands:
		first := cmp.Or(s.Programs[0].Go, strings.Join(s.Programs[0].Command, " "))
		cause := fmt.Sprintf("this scenario would run %q; if you trust it, pass --allow-commands", first)
		return nil, &spec.Error{Key: "programs", Cause: cause}
	case parts.Any():
		return nil, &spec.Error{Key: "programs", Cause: "programs cannot be mixed with Parts"}
	}
	h := &program.Host{Status: func(string) {}}
	if o.Status != nil {
		h.Status = o.Status
	}
	defer func() { err = errors.Join(err, h.Close()) }()
	subject, err := h.NewSubject(ctx, s)
	if err != nil {
		return nil, err
	}
	if o.Breakpoint != nil {
		if err := setBreakpoint(ctx, h, subject, o); err != nil {
			return nil, err
		}
	}
	return do(ctx, subject, o.search(nil))
}

// setBreakpoint makes the run once to find the step, and has the next run stop before it.
func setBreakpoint(ctx context.Context, h *program.Host, subject search.Subject, o Options) error {
	stop := o.Breakpoint
	at := time.Duration(-1)
	h.BeforeStep = func(step program.Step) {
		if step.Process == stop.Process && step.At <= stop.At {
			at = max(at, step.At)
		}
	}
	if _, err := search.Replay(ctx, subject, o.search(nil)); err != nil {
		return err
	}
	if at < 0 {
		return fmt.Errorf("no process named %q has run by %s", stop.Process, stop.At)
	}
	reached := false
	h.BeforeStep = func(step program.Step) {
		if step.Process == stop.Process && step.At == at && !reached {
			reached = true
			stop.Wait(at, step.Debug())
		}
	}
	return nil
}
