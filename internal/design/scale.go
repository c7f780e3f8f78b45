package design

import (
	"encoding/json"
	"slices"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/spec"
)

// Scale implements [search.Scalable].
func (d *Subject) Scale(workers, tasks int) (search.Subject, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	size := [2]int{workers, tasks}
	if d.scaled[size] == nil {
		scaled, err := New(Smaller(d.info.Scenario, workers, tasks), d.parts)
		if err != nil {
			return nil, err
		}
		if d.scaled == nil {
			d.scaled = map[[2]int]*Subject{}
		}
		d.scaled[size] = scaled
	}
	return d.scaled[size], nil
}

// IsLarge implements [search.Scalable].
func (d *Subject) IsLarge() bool {
	s := &d.info.Scenario
	return max(s.Workers*s.Tasks, len(d.plan.Setup.Resources)) > largeAbove
}

// IsSparse implements [search.Scalable].
func (d *Subject) IsSparse() bool {
	s := &d.info.Scenario
	workers := s.Workers * s.TasksAtOnce
	meantToMeet := s.Contract != spec.Partitioned || s.Coordinator.Keys == spec.AsGiven
	return meantToMeet && workers > 1 && len(d.plan.Setup.Resources) > workers
}

// Places implements [search.Scalable]. Two entries of resources are of one kind if they differ only in their names.
func (d *Subject) Places() (places []uint64) {
	var kinds []string
	first := 0
	for _, r := range d.info.Scenario.Resources {
		if kind := kindOf(r); !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
			places = append(places, uint64(first))
		}
		first += max(r.Count, 1)
	}
	return places
}

func kindOf(r spec.Resource) string {
	r.Name = ""
	r.Class = ""
	r.Count = 0
	r.Aliases = make([]string, len(r.Aliases))
	kind, _ := json.Marshal(r) // a resource has nothing that JSON cannot hold
	return string(kind)
}

// Smaller is a scenario without its script, cut down to so many workers, and so many tasks for each slot, on few enough
// resources for them to meet. It has more workers if that is what it takes to keep one of each group and one of none.
func Smaller(s spec.Scenario, workers, tasks int) spec.Scenario {
	kept := representatives(&s, workers)
	s = withWorkers(s.Clone(), len(kept), func(i int) int { return slices.Index(kept, i) })
	s.Tasks = min(s.Tasks, tasks*s.TasksAtOnce)
	s.Script = nil
	s.Failure = nil
	for i := range s.Resources {
		s.Resources[i].Count = min(s.Resources[i].Count, workers)
	}
	return s
}

// representatives lists, in order, the first worker of each kind, and as many of the first others as make n.
func representatives(s *spec.Scenario, n int) (kept []int) {
	groupOf := map[string]int{}
	for i, g := range s.Groups {
		for _, name := range g.Workers {
			groupOf[name] = i + 1
		}
	}
	seen := map[int]bool{}
	for i := 0; i < s.Workers && len(seen) <= len(s.Groups); i++ {
		if group := groupOf[story.WorkerName(i, 1)]; !seen[group] {
			seen[group] = true
			kept = append(kept, i)
		}
	}
	for i := 0; i < s.Workers && len(kept) < n; i++ {
		if !slices.Contains(kept, i) {
			kept = append(kept, i)
		}
	}
	slices.Sort(kept)
	return kept
}

// Retell puts the workers, the tasks and the script of a saved failure on another design.
func Retell(saved, design spec.Scenario) spec.Scenario {
	s := design.Clone()
	if len(s.Programs) > 0 {
		s.Script = saved.Script
		s.Failure = saved.Failure
		s.Expect.Sees = nil
		return s
	}
	s.Tasks = saved.Tasks
	s.TasksAtOnce = saved.TasksAtOnce
	s.Script = saved.Script
	s.Failure = saved.Failure
	s.Expect.Sees = nil
	if s.Contract == spec.Transactional && s.Transaction.MaxHold == 0 {
		s.Transaction.MaxHold = saved.Transaction.MaxHold // having no limit repairs nothing
	}
	// Shrinking renames workers, so the saved groups say who is in which.
	if len(saved.Groups) == len(s.Groups) {
		for i := range s.Groups {
			s.Groups[i].Workers = slices.Clone(saved.Groups[i].Workers)
		}
	}
	return withWorkers(s, saved.Workers, func(i int) int { return i })
}
