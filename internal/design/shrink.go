package design

import (
	"cmp"
	"slices"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/sim/spec"
)

// Shrink implements [search.Subject].
func (d *Subject) Shrink(draft *search.Draft) {
	s := shrinker{draft, d}
	s.fewerTasks()
	s.fewerWorkers()
	if draft.Minimal {
		s.earlierWorkers()
	}
}

// shrinker tries a story among other workers and tasks.
type shrinker struct {
	*search.Draft
	design *Subject
}

func (s shrinker) scenario() spec.Scenario { return s.Subject().Info().Scenario }

// compile is nil if the story could not be told on the scenario.
func (s shrinker) compile(scenario spec.Scenario) search.Subject {
	// A story that lost a whole group could not be retold on the design that it came from.
	if s.Spent() || len(scenario.Groups) != len(s.scenario().Groups) {
		return nil
	}
	subject, err := New(scenario, s.design.parts)
	if err != nil {
		return nil
	}
	s.Spend(int64(100 + 5*len(subject.plan.Setup.Keys) + 5*scenario.Workers))
	return subject
}

func (s shrinker) try(scenario spec.Scenario, steps []story.Step) bool {
	subject := s.compile(scenario)
	return subject != nil && s.TryOn(subject, steps)
}

// fewerTasks cuts tasks off the end of every worker's list, and off the front of each one's.
func (s shrinker) fewerTasks() {
	for cut := s.scenario().Tasks - 1; cut > 0 && !s.Spent(); {
		if !s.cutTasks(cut) {
			cut /= 2
		}
		cut = min(cut, s.scenario().Tasks-1)
	}
}

func (s shrinker) cutTasks(cut int) bool {
	scenario := s.scenario()
	scenario.Tasks -= cut
	atOnce := scenario.TasksAtOnce
	each := (scenario.Tasks + atOnce - 1) / atOnce
	first := map[string]int{}
	last := map[string]int{}
	for _, step := range s.Steps() {
		if _, seen := first[step.Worker]; !seen {
			first[step.Worker] = step.Task
		}
		first[step.Worker] = min(first[step.Worker], step.Task)
		last[step.Worker] = max(last[step.Worker], step.Task)
	}
	// Each of these says how many tasks to skip at the front of a worker's list.
	for _, skip := range []func(worker string) int{
		func(string) int { return 0 },
		func(worker string) int { return first[worker] },
		func(worker string) int { return max(last[worker]+1-each, 0) },
		func(string) int { return (cut + atOnce - 1) / atOnce },
	} {
		if s.try(scenario, keepTasks(s.Steps(), skip, each)) {
			return true
		}
	}
	return false
}

// keepTasks keeps the steps of n tasks of each worker, after those that it skips.
func keepTasks(steps []story.Step, skip func(worker string) int, n int) (kept []story.Step) {
	for _, step := range steps {
		step.Task -= skip(step.Worker)
		if step.Task >= 0 && step.Task < n {
			kept = append(kept, step)
		}
	}
	return kept
}

// fewerWorkers stops at two, since a race has two sides: a story with one
// worker would leave out whoever the late write harms.
func (s shrinker) fewerWorkers() {
	for size := s.scenario().Workers - 2; size > 0 && !s.Spent(); size /= 2 {
		for end := s.scenario().Workers; end >= size && s.scenario().Workers-size >= 2 && !s.Spent(); end -= size {
			s.try(s.renamed(s.scenario().Workers-size, func(i int) int {
				switch {
				case i >= end:
					return i - size
				case i >= end-size:
					return -1
				}
				return i
			}))
		}
	}
}

// earlierWorkers gives the steps to the earliest workers, who start first.
func (s shrinker) earlierWorkers() {
	for other := 1; other < min(s.scenario().Workers, 8); other++ {
		scenario, steps := s.renamed(s.scenario().Workers, func(i int) int {
			switch i {
			case 0:
				return other
			case other:
				return 0
			}
			return i
		})
		if subject := s.compile(scenario); subject != nil {
			s.TryIfShorter(subject, steps)
		}
	}
}

// renamed is the story with each worker i moved to rename(i), or dropped if that is negative.
func (s shrinker) renamed(workers int, rename func(int) int) (spec.Scenario, []story.Step) {
	scenario := s.scenario()
	names := renaming(scenario.Workers, scenario.TasksAtOnce, workers, rename)
	var steps []story.Step
	for _, step := range s.Steps() {
		if name, isWorker := names[step.Worker]; !isWorker || name != "" {
			step.Worker = cmp.Or(name, step.Worker)
			steps = append(steps, step)
		}
	}
	return withWorkers(scenario, workers, rename), steps
}

// renaming maps each worker's name to its new one, or to "" if it is dropped.
func renaming(was, atOnce, workers int, rename func(int) int) map[string]string {
	names := map[string]string{}
	for i := range was * atOnce {
		name := ""
		if to := rename(i / atOnce); to >= 0 && to < workers {
			name = story.WorkerName(to*atOnce+i%atOnce, atOnce)
		}
		names[story.WorkerName(i, atOnce)] = name
	}
	return names
}

// withWorkers is a scenario with that many workers, and its groups to match.
func withWorkers(s spec.Scenario, workers int, rename func(int) int) spec.Scenario {
	names := renaming(max(s.Workers, workers), 1, workers, rename)
	s.Faults = slices.Clone(s.Faults)
	for i, f := range s.Faults {
		if name, isWorker := names[f.Who]; isWorker {
			s.Faults[i].Who = cmp.Or(name, story.WorkerName(workers-1, 1))
		}
	}
	groups := s.Groups
	s.Workers = workers
	s.Groups = nil
	for _, g := range groups {
		members := g.Workers
		g.Workers = nil
		for _, name := range members {
			if names[name] != "" {
				g.Workers = append(g.Workers, names[name])
			}
		}
		if g.Workers != nil {
			s.Groups = append(s.Groups, g)
		}
	}
	return s
}
