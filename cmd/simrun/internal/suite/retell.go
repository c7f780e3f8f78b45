package suite

import (
	"errors"
	"fmt"

	"github.com/fencesim/fencesim/sim"
)

// On moves a saved failure, or any story, to another design.
func (e Entry) On(design Entry) (Entry, error) {
	if e.Scenario.Script == nil {
		return e, e.Locate(
			errors.New("this has no script to play against another design; give a saved failure, or leave out --scenario"),
		)
	}
	e.Scenario = sim.Retell(e.Scenario, design.Scenario)
	e.Design = design.Source
	if err := e.Scenario.Validate(); err != nil {
		return e, e.Locate(err)
	}
	return e, nil
}

// Pair makes each saved failure a regression test of the current design: the one
// that is given, or else the entry with the failure's name. A failure with
// neither keeps the design that it was saved with.
func Pair(entries []Entry, given *Entry) ([]Entry, error) {
	designs := map[string][]Entry{}
	for _, e := range entries {
		if e.Scenario.Failure == nil {
			designs[e.Scenario.Name] = append(designs[e.Scenario.Name], e)
		}
	}
	var paired []Entry
	var errs []error
	for _, e := range entries {
		var err error
		switch named := designs[e.Scenario.Name]; {
		case e.Scenario.Failure == nil:
		case given != nil:
			e, err = e.On(*given)
		case len(named) == 1:
			e, err = e.On(named[0])
		case len(named) > 1:
			err = e.Locate(
				fmt.Errorf(
					"this failure belongs to the scenario %q, and both %s and %s have that name; rename one, or choose with --scenario",
					e.Scenario.Name,
					named[0].Source,
					named[1].Source,
				),
			)
		}
		errs = append(errs, err)
		if err == nil {
			paired = append(paired, e)
		}
	}
	return paired, errors.Join(errs...)
}
