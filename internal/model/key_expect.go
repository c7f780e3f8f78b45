package model

import (
	"slices"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// installExpectedPlaces is for the entries of expect.breaks that say where. Each splits its checker in two, so that a
// break that is expected cannot hide one that is not: a run reports only the first break of each checker.
func installExpectedPlaces(plan *Plan) {
	for i, whole := range plan.checkers {
		name := invariants.Name(whole.Name)
		places, confined := plan.Scenario.Expect.Where[name]
		if !confined {
			continue
		}
		part := func(name invariants.Name, inside bool) monitor.Checker {
			c := whole
			c.Name = string(name)
			c.Check = func(f *monitor.Facts, e *history.Event) string {
				if plan.isAt(e, places) != inside {
					return ""
				}
				return whole.Check(f, e)
			}
			return c
		}
		plan.checkers[i] = part(name, true)
		plan.checkers = append(plan.checkers, part(spec.Elsewhere(name), false))
	}
}

// isAt reports whether an event concerns one of the named resources, or takes place at one of the named servers.
func (p *Plan) isAt(e *history.Event, places []string) bool {
	switch {
	case slices.Contains(places, p.entryOf(e.Resource).Name):
		return true
	case e.Kind == history.Effect:
		return slices.Contains(places, spec.Outside)
	}
	return slices.Contains(places, p.targets[e.Target].Name)
}
