package sim

import (
	"context"

	"github.com/fencesim/fencesim/internal/design"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
)

// Errors that are not the fault of the input.
var (
	// ErrNotDeterministic: one seed gave two different runs.
	ErrNotDeterministic = search.ErrNotDeterministic
	// ErrInternal: the simulator is at fault.
	ErrInternal = search.ErrInternal
)

// Run searches a scenario for failures, shrinks the first of each invariant,
// and tries changes to the design against them. A scenario with a script has
// one run, which is told as written.
//
// If ctx is cancelled, Run returns what it has found so far, with Interrupted set.
func Run(ctx context.Context, s spec.Scenario, o Options) (*Result, error) {
	return host(ctx, s, o, func(ctx context.Context, subject search.Subject, so search.Options) (*Result, error) {
		r, err := search.Search(ctx, subject, so)
		described, isDesign := subject.(*design.Subject)
		if err != nil || !isDesign || o.States == nil || r.Verdict == Inconclusive {
			return r, err
		}
		notes, err := described.NoteDefaults(ctx, o.States, so)
		if err != nil {
			return nil, err
		}
		r.Notes = append(r.Notes, notes...)
		return r, nil
	})
}

// Gate holds a scenario to its [spec.Expect]: the listed invariants must break,
// every other must hold, and enough tasks must commit.
//
// The expected breaks are looked for on the scenario's pinned seed with a fixed
// budget, so that no option can make them flaky. A saved failure has to show only
// its own invariant, and only if that is expected.
func Gate(ctx context.Context, s spec.Scenario, o Options) (*Result, error) {
	return host(ctx, s, o, search.Gate)
}

// Replay plays one run in full: the scenario's script if it has one, and
// otherwise the run of o.Seed. Of the other options it uses only Search, Parts,
// Patience, AllowCommands, Status and Breakpoint.
func Replay(s spec.Scenario, o Options) (*Replayed, error) {
	return host(context.Background(), s, o, search.Replay)
}

// Merge joins the shards of one scenario's search into the result that one
// machine would have given. A missing, repeated or mismatched shard is an error.
func Merge(shards []*Result) (*Result, error) { return search.Merge(shards) }

// Retell puts the workers, the tasks and the script of a saved failure on another design.
func Retell(saved, onto spec.Scenario) spec.Scenario { return design.Retell(saved, onto) }

// Drive lets a source of your own make the choices of one run, among the faults
// and within the budgets that the scenario allows. It returns the scenario with
// those choices as its script, for [Replay] or [Run] to judge. The source must
// not panic, or answer with [scheduler.Parked]. Of the options it uses only Parts and Patience.
func Drive(s spec.Scenario, source scheduler.Source, o Options) (*spec.Scenario, error) {
	s = s.Clone()
	s.Script = nil
	s.Failure = nil
	s.Expect.Sees = nil
	o.AllowCommands = false
	return host(
		context.Background(),
		s,
		o,
		func(ctx context.Context, subject search.Subject, o search.Options) (*spec.Scenario, error) {
			s.Script = story.Script[spec.Step](search.Drive(ctx, subject, source, o))
			return &s, nil
		},
	)
}
