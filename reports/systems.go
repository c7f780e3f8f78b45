package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// systemFacts gives a result's notes, and the models of real systems that it rests on.
func systemFacts(s *spec.Scenario, notes []string) (facts []labelled) {
	var models []string
	add := func(list []systems.System, name spec.System) {
		for _, system := range list {
			if model := fmt.Sprintf("%s (%s)", name, system.Mark()); system.Name == name && name != spec.Generic &&
				!slices.Contains(models, model) {
				models = append(models, model)
			}
		}
	}
	add(systems.Coordinators(), s.Coordinator.System)
	for _, t := range s.Targets {
		add(systems.Targets(), t.System)
	}
	for _, note := range notes {
		facts = append(facts, labelled{"note", note})
	}
	if models == nil {
		return facts
	}
	return append(facts, labelled{"models", strings.Join(models, ", ")})
}
