package design

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/spec"
)

// defaultsRuns is the most runs of each search for a default that matters.
const defaultsRuns = 1000

// NoteDefaults names the defaults on which a pass rests: the keys that the file does not state, and whose other value
// breaks an invariant that holds now. It finds them by searching the design with each one changed.
func (d *Subject) NoteDefaults(ctx context.Context, states func(key string) bool, o search.Options) ([]string, error) {
	if d.info.Scenario.Script != nil {
		return nil, nil
	}
	design := Smaller(d.info.Scenario, 3, 4)
	runs := int64(defaultsRuns)
	if d.info.OwnCode {
		runs /= 10
	}
	o = search.Options{Seed: o.Seed, Runs: min(cmp.Or(o.Runs, runs), runs), Jobs: o.Jobs, Watch: o.Watch}
	breaks := func(s spec.Scenario, enough func([]invariants.Name) bool) ([]invariants.Name, error) {
		subject, err := d.With(s)
		if err != nil {
			return nil, nil //nolint:nilerr // the design cannot have that value, so its default is no assumption
		}
		return search.Breaks(ctx, subject, o, enough)
	}
	already, err := breaks(design, func([]invariants.Name) bool { return false })
	if err != nil {
		return nil, err
	}
	isNew := func(name invariants.Name) bool { return !slices.Contains(already, name) }

	var rests []string
	for _, c := range append(defaultChecks(&design), choicesOf(&design)...) {
		if !c.applies || c.makeRisky == nil || c.isRisky(&design) || states(c.key) {
			continue
		}
		risky := design.Clone()
		c.makeRisky(&risky)
		broken, err := breaks(risky, func(names []invariants.Name) bool { return slices.ContainsFunc(names, isNew) })
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(broken, isNew); i >= 0 {
			rests = append(rests, fmt.Sprintf("%s: %s (else %s breaks)", c.key, c.safe, broken[i]))
		}
	}
	if len(rests) == 0 || ctx.Err() != nil {
		return nil, nil //nolint:nilerr // an interrupted search still reports what it has found, without this note
	}
	return []string{fmt.Sprintf("What holds rests on %s that the file does not state: %s. "+
		"State each key, with the value that is true of your system.",
		text.Count(len(rests), "default"), strings.Join(rests, "; "))}, nil
}

// defaultChecks has a choice for the checks of each target, whose risky value is none.
func defaultChecks(s *spec.Scenario) (all []choice) {
	for i, t := range s.Targets {
		all = append(all, choice{
			key:       targetKey(s, i) + ".checks",
			safe:      strings.ReplaceAll(fmt.Sprint(t.Checks), " ", ", "),
			applies:   len(t.Checks) > 0,
			isRisky:   func(*spec.Scenario) bool { return false },
			makeRisky: func(s *spec.Scenario) { s.Targets[i] = s.Targets[i].Checking() },
		})
	}
	return all
}
