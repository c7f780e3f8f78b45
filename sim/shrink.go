package sim

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
)

// shrinkEffort is how many events the shrinking of one failure may spend. It is a
// count and not a time, so that every machine ends at the same story.
const shrinkEffort = 3_000_000

// draft is a story that breaks the invariant, on a cast that may have shrunk.
type draft struct {
	plan  *model.Plan
	world *model.World
	steps []story.Step
}

type shrinker struct {
	ctx       context.Context
	parts     model.Parts
	invariant invariants.Name
	effort    int64
	draft
}

// shrinkSeed shrinks a seed's run. Writing down a very large run costs more than
// all the effort, so the same failure is first looked for on a small cast.
func (j *job) shrinkSeed(ctx context.Context, f *Failure) error {
	s := j.plan.Scenario
	if max(s.Workers*s.Tasks, len(j.plan.Setup.Resources)) > fullBudgetUpTo {
		cast := smaller(s, 4, 4)
		if small, err := prepare(cast, Options{Jobs: j.Jobs, Parts: j.Parts}); err == nil && len(cast.Groups) == len(s.Groups) {
			again, err := small.find(context.WithoutCancel(ctx), f.Invariant)
			if err != nil {
				return err
			}
			if again != nil {
				return small.shrink(ctx, f, parseSeed(again.Seed, Mixed).steps(small.plan))
			}
		}
	}
	return j.shrink(ctx, f, parseSeed(f.Seed, Mixed).steps(j.plan))
}

// find searches until an invariant breaks, and returns nil if it does not.
func (j *job) find(ctx context.Context, name invariants.Name) (*Failure, error) {
	r, err := j.sample(ctx, func(r *Result) bool { return r.failure(name) != nil })
	if err != nil {
		return nil, err
	}
	return r.failure(name), nil
}

// shrink gives a failure the shortest story that it can find, starting from steps.
func (j *job) shrink(ctx context.Context, f *Failure, steps []story.Step) error {
	if j.shrinkInHaste(ctx, f, steps) {
		return nil
	}
	s := &shrinker{ctx: ctx, parts: j.Parts.internal(), invariant: f.Invariant, effort: shrinkEffort}
	if j.Parts.any() {
		s.effort /= 10
	} else {
		s.ctx = context.WithoutCancel(ctx) // our own parts take a moment, which is worth waiting for even after Ctrl-C
	}
	s.draft = draft{j.plan, model.New(j.plan, nil), steps}
	if !s.fails(s.draft) {
		blame := ErrInternal
		if j.Parts.any() {
			blame = ErrNotDeterministic
		}
		return fmt.Errorf("%w: seed %s broke %s, and the same choices made again do not", blame, f.Seed, f.Invariant)
	}
	s.shrink()
	s.restage()

	scenario := s.plan.Scenario
	scenario.Script = story.Script[spec.Step](s.steps)
	run, _ := s.world.Tell(s.steps, true)
	v := violation(&run, f.Invariant)
	if v == nil {
		return fmt.Errorf("%w: the story of seed %s broke %s once, and not again", ErrNotDeterministic, f.Seed, f.Invariant)
	}
	f.tell(scenario, run.History, *v)
	return nil
}

func (s *shrinker) spent() bool { return s.effort <= 0 || s.ctx.Err() != nil }

func (s *shrinker) fails(d draft) bool {
	run, _ := d.world.Tell(d.steps, false)
	s.effort -= run.Events + int64(len(d.steps))
	return violation(&run, s.invariant) != nil
}

// try adopts steps if they still fail.
func (s *shrinker) try(steps []story.Step) bool {
	if s.spent() || !s.fails(draft{s.plan, s.world, steps}) {
		return false
	}
	s.steps = steps
	return true
}

// tryCast adopts another cast, with steps, if they still fail.
func (s *shrinker) tryCast(scenario spec.Scenario, steps []story.Step) bool {
	d, ok := s.stage(scenario)
	if d.steps = steps; !ok || !s.fails(d) {
		return false
	}
	s.draft = d
	return true
}

func (s *shrinker) stage(scenario spec.Scenario) (draft, bool) {
	// A story that lost a whole group could not be retold on the design that it came from.
	if s.spent() || len(scenario.Groups) != len(s.plan.Scenario.Groups) {
		return draft{}, false
	}
	plan, err := model.Compile(scenario, s.parts)
	if err != nil {
		return draft{}, false
	}
	s.effort -= int64(100 + 5*len(plan.Setup.Keys) + 5*scenario.Workers)
	return draft{plan: plan, world: model.New(plan, nil)}, true
}

func (s *shrinker) shrink() {
	// Most of a recorded run is the exact time of each message, which rarely matters.
	s.try(slices.DeleteFunc(slices.Clone(s.steps), func(step story.Step) bool { return step.Verb == story.Travel }))
	for before := (cost{math.MaxInt}); !s.spent() && s.cost().less(before); {
		before = s.cost()
		s.fewerTasks()
		s.fewerWorkers()
		s.steps = scheduler.Minimize(s.steps, func(steps []story.Step) bool {
			return !s.spent() && s.fails(draft{s.plan, s.world, steps})
		})
		s.fewerTasks()
		s.fewerWorkers()
		s.earlierWorkers()
		s.roundTimes()
	}
}

// cost orders stories: by workers, tasks, faults, steps, and the length of their telling.
type cost [5]int

func (c cost) less(other cost) bool { return slices.Compare(c[:], other[:]) < 0 }

func (s *shrinker) cost() cost {
	run, _ := s.world.Tell(s.steps, true)
	told := math.MaxInt
	if v := violation(&run, s.invariant); v != nil {
		told = len(narrate.Story(run.History, v.Event))
	}
	faults := count(s.steps, func(step story.Step) bool { return step.Verb.Fault() != 0 })
	return cost{s.plan.Scenario.Workers, s.plan.Scenario.Tasks, faults, len(s.steps), told}
}

// roundTimes gives each wait the roundest value that its distribution allows.
func (s *shrinker) roundTimes() {
	_, player := s.world.Tell(s.steps, false)
	player.RoundWaits(s.try)
}

// restage looks for the same failure on the smallest cast. Shrinking removes one
// thing at a time, and can stop at a story that needs several changes at once to
// get shorter. The faults of the story are tried first, to stay with its cause.
func (s *shrinker) restage() {
	const runs, tries, shortEnough = 400, 4, 12
	best, bestCost := s.draft, s.cost()
	small := smaller(s.plan.Scenario, 2, 1)
	ideal := cost{small.Workers, small.Tasks, 1, 2, shortEnough}
	good := func() bool {
		return slices.EqualFunc(bestCost[:], ideal[:], func(have, want int) bool { return have <= want })
	}
	if good() {
		return
	}
	stage, ok := s.stage(small)
	if !ok {
		return
	}
	source := stage.plan.NewSeeded()
	for _, armed := range []uint32{story.NewPlayer(best.steps, nil).Armed(), math.MaxUint32} {
		for n, found := uint64(0), 0; n < runs && found < tries && !good() && !s.spent(); n++ {
			source.Reset(n, scheduler.Mixed)
			recorder := &story.Recorder{Source: source, Actors: stage.plan.Setup.Actors}
			run := stage.world.Play(recorder, source.Armed()&armed, false)
			if s.effort -= run.Events; violation(&run, s.invariant) == nil {
				continue
			}
			found++
			s.draft = draft{stage.plan, stage.world, recorder.Steps}
			if s.shrink(); s.cost().less(bestCost) {
				best, bestCost = s.draft, s.cost()
			}
		}
	}
	s.draft = best
}
