package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/search/placement"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

const (
	defaultMaxMemory = 2 << 30
	// bytesInState is the worst that a state costs: while the set of fingerprints
	// grows, the old table and the new are both there.
	bytesInState = 32
	// placedMark begins the path of a placement, where a subject has paths through states too. Those begin with 0.
	placedMark = 1
)

func (j *job) newSpace() (space Space, obstacle string) {
	if subject, ok := j.subject.(Explorable); ok {
		return subject.NewSpace()
	}
	return nil, "code whose state it cannot copy"
}

// recipeOfPath reads the seed of a run that an exhaustive search found.
func (j *job) recipeOfPath(seed string, path []int32) (recipe, error) {
	space, obstacle := j.newSpace()
	if _, ok := j.replayBounds(); ok && (space == nil || len(path) > 0 && path[0] == placedMark) {
		if space != nil {
			path = path[1:]
		}
		at, ok := placement.FromPath(path)
		if !ok {
			return recipe{}, fmt.Errorf("seed %q is damaged, or is from a search of another scenario; "+
				"copy the whole of it, as the search printed it", seed)
		}
		return recipe{j.subject, seed, func() Choices { return j.placedChoices(seed, placement.NewSource(at, false)) }}, nil
	}
	if space == nil {
		return recipe{}, fmt.Errorf("seed %s is from an exhaustive search, which cannot cover %s", seed, obstacle)
	}
	steps, _ := space.Story(path)
	return recipe{j.subject, seed, func() Choices { return storyChoices(j.info, steps, 0) }}, nil
}

// exhaust searches a subject's states if it can, since that covers the most. It searches by replay if it cannot, or if
// the states leave a doubt that timers could settle.
func (j *job) exhaust(ctx context.Context) (*tally, error) {
	bounds, canReplay := j.replayBounds()
	space, obstacle := j.newSpace()
	switch {
	case space == nil && canReplay:
		return j.exhaustByReplay(ctx, bounds, nil)
	case space == nil:
		t := j.newTally(results.Exhaustive)
		t.addDoubts(results.Doubt{
			Cause: results.Incomplete,
			Text:  "an exhaustive search cannot cover " + obstacle + "; use a seeded search",
		})
		return t, nil
	}
	t, err := j.exhaustStates(ctx, space)
	switch {
	case err != nil || !t.Complete:
		return t, err
	case !canReplay || !t.needsTimers():
		return t, j.addTimedSights(ctx, t)
	}
	unproved := slices.Sorted(maps.Keys(space.Found()))
	t, err = j.exhaustByReplay(ctx, bounds, []int32{placedMark})
	if err == nil && len(t.Broken) == 0 && len(unproved) > 0 {
		t.Notes = append(slices.Clip(t.Notes), restsOnTimings(unproved))
	}
	return t, err
}

// needsTimers reports whether a whole search of states has broken nothing, and yet cannot say that all holds.
func (t *tally) needsTimers() bool {
	untimed := func(d results.Doubt) bool { return d.Cause == results.Incomplete || d.Cause == results.NeverStruck }
	return len(t.Broken) == 0 && slices.ContainsFunc(t.Doubts, untimed)
}

// addTimedSights looks in seeded runs for what expect.sees lists and no state has shown. Some sights, such as two
// believers, are spans of time.
func (j *job) addTimedSights(ctx context.Context, t *tally) error {
	unseenBy := func(t *tally) func(spec.Sight) bool {
		return func(sight spec.Sight) bool { return t.Coverage.Seen[sight] == 0 }
	}
	sights := j.info.Scenario.Expect.Sees
	if !slices.ContainsFunc(sights, unseenBy(t)) {
		return nil
	}
	seeded, err := j.helper(j.subject, j.Seed, 0).seeded(ctx, func(t *tally) bool {
		return !slices.ContainsFunc(sights, unseenBy(t))
	})
	if err != nil {
		return err
	}
	t.Interrupted = seeded.Interrupted
	for _, sight := range sights {
		if n := seeded.Coverage.Seen[sight]; n > 0 && t.Coverage.Seen[sight] == 0 {
			t.Coverage.Add(stats.Coverage{Seen: map[spec.Sight]int64{sight: n}})
		}
	}
	return nil
}

func restsOnTimings(unproved []invariants.Name) string {
	var names []string
	for _, name := range unproved {
		names = append(names, string(name))
	}
	return "With time left out, " + text.And(names) + " can break. So the verdict rests on this scenario's timings, " +
		"and the search was by replay."
}

func (j *job) exhaustStates(ctx context.Context, space Space) (*tally, error) {
	t := j.newTally(results.Exhaustive)
	incomplete := func(about, why string) {
		t.addDoubts(results.Doubt{Cause: results.Incomplete, About: about, Text: why})
	}
	const ranOut = " ran out before every state was seen; allow more, or use fewer workers, tasks or faults"
	began := time.Now()
	reported := time.Now()
	states, complete := scheduler.Exhaust(space, func(states int) bool {
		now := time.Now()
		if j.Progress != nil && now.Sub(reported) >= progressEvery {
			reported = now
			j.Progress(results.Progress{States: int64(states), Broken: len(space.Found())})
		}
		switch {
		case ctx.Err() != nil:
			t.Interrupted = true
		case j.Time > 0 && now.Sub(began) > j.Time:
			incomplete("", "the time"+ranOut)
		case int64(states)*bytesInState > cmp.Or(j.MaxMemory, defaultMaxMemory):
			incomplete("", "the memory"+ranOut)
		default:
			return !j.FailFast || len(space.Found()) == 0
		}
		return false
	})

	seen := space.Summary()
	t.States = int64(states)
	t.Complete = complete
	t.Bounds = seen.Bounds
	t.Runs = seen.Ends
	t.Events = seen.Events
	t.Digest = history.Digest(scheduler.Mix(seen.Sum, uint64(states)))
	t.Coverage = seen.Coverage
	for _, f := range t.Faults {
		if complete && !slices.Contains(seen.Subsumed, f) {
			t.addDoubts(neverStruck(&t.Result, f)...)
		}
	}
	for _, name := range t.Checked {
		found := space.Found()[name]
		if found == nil {
			continue
		}
		f, err := j.witness(ctx, space, name, found)
		switch {
		case err != nil:
			return nil, err
		case f != nil:
			t.Broken = append(t.Broken, *f)
		default:
			incomplete(string(name), fmt.Sprintf("%s breaks in the untimed model, but no run with this scenario's timings "+
				"was found that does the same (%s)", name, found[0].Why))
		}
	}
	return t, nil
}

// witness turns a path through the untimed model into a run with real timers.
// Only such a run counts as a failure, since only that can be replayed.
func (j *job) witness(
	ctx context.Context,
	space Space,
	name invariants.Name,
	found []Counterexample,
) (*results.Failure, error) {
	r := j.newRunner(context.WithoutCancel(ctx), j.subject)
	for _, c := range found {
		steps, exact := space.Story(c.Path)
		if run := r.run(storyChoices(j.info, steps, 0), 0); exact && run.violation(name) != nil {
			f := &results.Failure{Invariant: name, Seed: pathSeed(c.Path), Digest: run.Digest, Count: 1}
			return f, j.shrink(ctx, j.subject, f, steps, nil)
		}
	}
	const budgets = 10
	return j.helper(j.subject, j.Seed, budgets*DefaultRuns).find(ctx, name)
}
