package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// Simulation says how to run durations through the simulator. The zero value runs the standard designs.
type Simulation struct {
	// Scenario is a team's own design. It is run as written and with each kind of check.
	Scenario *spec.Scenario
	// Runs is the number for each design. By default there are enough for about 6,000 tasks.
	Runs int
	// Seed is any text. Every design gets the same seeds, and so nearly the same expiries.
	Seed string
}

// Simulate counts what becomes of expiries with no check, a version check and a fence, and sets
// r.Harm. It injects no faults, so the durations alone make grants expire.
func (r *Result) Simulate(ctx context.Context, how Simulation) error {
	if r.sample == nil && r.dist == nil {
		return errors.New("there are no durations to simulate; a renewed lease needs those of stalls")
	}
	if r.sample != nil && r.N == 0 {
		r.Notes = append(r.Notes, "Nothing was simulated, since percentiles do not say which durations to draw.")
		return nil
	}
	if how.Scenario != nil && len(how.Scenario.Paths()) > 0 {
		return errors.New(
			"the harm of an expiry is measured on the built-in worker and target; give a scenario that names no command",
		)
	}
	base, harm := r.workload(how.Scenario)
	// A large batch takes a draw for each call, so it gets fewer tasks.
	tasks := min(6000, 1_000_000/base.Work.Batch)
	runs := cmp.Or(how.Runs, max(tasks/max(base.Workers*base.Tasks, 1), 1))
	all := designs(base, how.Scenario != nil)
	failed := make([]error, len(all))
	var running sync.WaitGroup
	for i := range all {
		running.Go(func() { failed[i] = all[i].run(ctx, runs, how.Seed) })
	}
	running.Wait()
	expiries := 0
	for i, design := range all {
		switch err := failed[i]; {
		case err == nil:
			harm.Designs = append(harm.Designs, design)
			expiries += design.Expiries
		case len(harm.Designs) > 0 && errors.As(err, new(*spec.Error)):
			harm.Notes = append(harm.Notes, fmt.Sprintf("The scenario cannot be run with %q: %v.", design.Name, err))
		default:
			return err
		}
	}
	if expiries == 0 {
		harm.Notes = append(
			harm.Notes,
			"No grant expired in these runs, so they say nothing about the checks. Try a shorter --ttl, or more --runs.",
		)
	} else {
		harm.Notes = append(harm.Notes, "A check changes the harm that an expiry does, not how often one happens.")
	}
	r.Harm = harm
	return nil
}

func designs(base spec.Scenario, asWritten bool) []DesignHarm {
	var all []DesignHarm
	if asWritten {
		all = append(all, DesignHarm{Name: "as written", Spec: base})
	}
	for checks, name := range []string{"no check", "version check", "fence"} {
		s := base.Clone()
		for i, t := range s.Targets {
			fence := spec.CheckGeneration
			if t.Placement == spec.Remote {
				fence = spec.CheckHighestToken
			}
			s.Targets[i] = t.Checking([]spec.Check{spec.CheckVersion, fence}[:checks]...)
		}
		all = append(all, DesignHarm{Name: name, Spec: s})
	}
	return all
}

func (d *DesignHarm) run(ctx context.Context, runs int, seed string) error {
	checkers := invariants.Checkers([]invariants.Name{invariants.NoLostUpdate, invariants.NoStaleApply})
	damage := map[invariants.Name]*Damage{invariants.NoLostUpdate: &d.LostUpdates, invariants.NoStaleApply: &d.StaleWrites}
	for d.Runs < runs {
		if err := ctx.Err(); err != nil {
			return err
		}
		d.Runs++
		// The other searches favour extreme durations, which finds bugs sooner but would distort a rate.
		o := sim.Options{Seed: strconv.Itoa(d.Runs), Search: sim.Random}
		if seed != "" {
			o.Seed = seed + "/" + o.Seed
		}
		run, err := sim.Replay(d.Spec, o)
		if err != nil {
			return err
		}
		// A run's verdict names only the first violation, and every one counts here.
		m := monitor.New(&run.History.Setup, checkers)
		for i := range run.History.Events {
			e := &run.History.Events[i]
			switch e.Kind {
			case history.Granted:
				d.Grants++
			case history.Reclaimed:
				d.Expiries++
				d.ExpirySeed = cmp.Or(d.ExpirySeed, run.Seed)
			}
			m.Observe(e)
			for _, f := range m.Findings {
				done := damage[invariants.Name(checkers[f.Checker].Name)]
				done.Count++
				done.Seed = cmp.Or(done.Seed, run.Seed)
			}
			m.ClearFindings()
		}
	}
	return nil
}
