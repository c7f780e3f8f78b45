package scenarios

import (
	"strconv"

	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// Some keys decide the defaults of the keys that follow them in keys.go. Each
// function here is called just after its key is set, by the reader and the writer
// alike, and before any later key that the file gives.

func contractDefaults(s, _ *spec.Scenario) {
	usual := spec.Default(s.Contract, spec.Colocated)
	usual.Version = s.Version
	usual.Name = s.Name
	usual.About = s.About
	usual.Programs = s.Programs
	usual.Servers = s.Servers
	usual.Duration = s.Duration
	usual.Finally = s.Finally
	*s = usual
}

func jobDefaults(s, _ *spec.Scenario) {
	if s.Jobs == spec.SharedJobs {
		s.Work.SkipWrite = 0
	}
}

// follow sets the defaults that follow from a decision, which depend on the named
// systems. Every target starts from s.Targets[0].
func follow[T any](d systems.Decision) func(*spec.Scenario, *T) {
	return func(s *spec.Scenario, in *T) {
		t, _ := any(in).(*spec.Target)
		systems.Follow(s, t, d)
	}
}

// startTargets gives n targets their defaults, with a name each.
func startTargets(s *spec.Scenario, n int) {
	usual := s.Targets[0]
	s.Targets = make([]spec.Target, n)
	for i := range s.Targets {
		s.Targets[i] = usual
		if i > 0 {
			s.Targets[i].Name += "-" + strconv.Itoa(i+1)
		}
	}
}
