package bubble

import (
	"cmp"
	"slices"

	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// shrinkEffort is how many calls the shrinking of one failure may spend. It is a
// count and not a time, so that every machine ends at the same story.
const shrinkEffort = 150_000

type shrinker struct {
	*search
	invariant invariants.Name
	effort    int
	// best is always a run that did fail, so code that is not deterministic can make
	// the story less short, but never false.
	best *outcome
}

func (s *search) shrink(first *outcome, name invariants.Name) *outcome {
	k := &shrinker{search: s, invariant: name, effort: shrinkEffort, best: first}
	// Most of a recorded run is the exact time of each message, which rarely matters.
	if !k.try(slices.DeleteFunc(slices.Clone(first.steps), func(step story.Step) bool { return step.Verb == story.Travel })) {
		k.restage()
	}
	for before := -1; before != len(k.best.steps) && !k.spent(); {
		before = len(k.best.steps)
		scheduler.Minimize(k.best.steps, k.try)
		k.swapRoles()
		k.earlier()
		if k.try(k.best.steps) && k.best.player != nil {
			k.best.player.RoundWaits(func(steps []story.Step) bool { return !slices.ContainsFunc(steps, instantCut) && k.try(k.named(steps)) })
		}
	}
	return k.best
}

// instantCut is a partition that loses the one call at which it strikes, but reads as doing nothing.
func instantCut(s story.Step) bool { return s.Verb.Fault() == history.Partition && s.Wait == 0 }

func (k *shrinker) spent() bool { return k.effort <= 0 || k.halted() }

func (k *shrinker) try(steps []story.Step) bool {
	return k.adopt(k.best.driver.telling(slices.Clone(steps)))
}

func (k *shrinker) adopt(d driver) bool {
	if k.spent() {
		return false
	}
	o := k.run(d)
	if k.effort -= 50 + o.calls; o.littered {
		k.effort -= 1000 // each leaves its goroutines behind for good
	}
	if o.violation(k.invariant) == nil {
		return false
	}
	k.best = o
	return true
}

// restage looks for the same failure, under the same faults, where every message
// takes its usual time. A step counts calls, so it seldom survives a change to the
// timing that decides who makes them.
func (k *shrinker) restage() {
	d := k.best.driver
	d.told, d.calm = false, story.NewPlayer(k.best.steps, nil).Armed()|1
	for n := uint64(0); k.effort > shrinkEffort/2 && !k.halted(); n++ {
		if d.seed = (seeds.Seed{Search: string(sim.Mixed), Number: n}); k.adopt(d) {
			return
		}
	}
}

// swapRoles drops a step that serves only to let one process go before another, by
// giving each the other's part.
func (k *shrinker) swapRoles() {
	const worthTrying = 8
	steps := k.best.steps
	if len(steps) > worthTrying {
		return
	}
	actors := k.best.history.Setup.Actors
	for i, a := range actors {
		for _, b := range actors[:i] {
			if a.Role != history.Worker || b.Role != history.Worker {
				continue
			}
			swapped, other := slices.Clone(steps), map[string]string{a.Name: b.Name, b.Name: a.Name}
			for s := range swapped {
				swapped[s].Worker = cmp.Or(other[swapped[s].Worker], swapped[s].Worker)
			}
			for drop := range swapped {
				if k.try(slices.Concat(swapped[:drop], swapped[drop+1:])) {
					return
				}
			}
		}
	}
}

// earlier moves each fault to as early a call as will do, which shortens the history.
func (k *shrinker) earlier() {
	for i := 0; i < len(k.best.steps); i++ {
		was := k.best.steps[i].Nth
		for _, nth := range slices.Compact([]int{0, 1, 2, was / 4, was / 2}) {
			steps := slices.Clone(k.best.steps)
			if steps[i].Nth = nth; nth < was && k.try(steps) {
				break
			}
		}
	}
}
