// Package measured finds the distributions of a scenario that were read from files of durations.
package measured

import (
	"slices"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

// In lists them.
func In(s *spec.Scenario) []*dist.Dist {
	all := []*dist.Dist{&s.Work.Duration, &s.Network.Latency}
	for i := range s.Targets {
		all = append(all, &s.Targets[i].Gap, &s.Targets[i].ReplicationLag)
	}
	for _, f := range s.Faults {
		all = append(all, f.Size)
	}
	return slices.DeleteFunc(all, func(d *dist.Dist) bool { return d == nil || d.Measured() == nil })
}

// Detached is a scenario that needs no file, and tells a story in the same way. A story names every unusual length of
// time, so the usual one can stand for the file.
func Detached(s spec.Scenario) spec.Scenario {
	s = s.Clone()
	for i, fault := range s.Faults {
		if fault.Size != nil {
			s.Faults[i].Size = new(*fault.Size)
		}
	}
	for _, d := range In(&s) {
		*d = dist.Constant(story.Usual(d))
	}
	return s
}
