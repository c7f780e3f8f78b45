package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fencesim/fencesim/internal/host/command"
	"github.com/fencesim/fencesim/sim/spec"
)

// needsProcesses reports whether a scenario's commands are allowed, and not yet provided for.
func (o *Options) needsProcesses(s *spec.Scenario) bool {
	return o.AllowCommands && o.Parts.processes == nil && len(s.Commands()) > 0
}

// withProcesses lends an entry point the processes of a scenario's commands, and
// ends them all. A command that fails cancels the rest of the work.
func withProcesses[R any](ctx context.Context, s spec.Scenario, o Options, entry func(context.Context, spec.Scenario, Options) (*R, error)) (*R, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	o.Parts.processes = command.NewPool(cancel)
	defer o.Parts.processes.Close()
	r, err := entry(ctx, s, o)
	if _, told := errors.AsType[*command.Error](err); !told && o.Parts.processes.Err() != nil {
		return nil, fmt.Errorf("while the search of seed %s was checking or shrinking what it had found, %w", cmp.Or(o.Seed, DefaultSeed), o.Parts.processes.Err())
	}
	return r, err
}
