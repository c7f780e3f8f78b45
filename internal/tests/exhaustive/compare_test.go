package exhaustive

import (
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/fencesim/fencesim/internal/model"
	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

var (
	firstDesign = flag.Uint64("first-design", 0, "the seed of the first design to compare")
	designCount = flag.Uint64("designs", 300, "how many designs to compare")
)

func search(t *testing.T, s spec.Scenario, o sim.Options) *sim.Result {
	t.Helper()
	o.Jobs = 1
	o.NoRemedies = true
	r, err := sim.Run(t.Context(), s, o)
	if err != nil {
		t.Fatalf("%v\n%s", err, designs.File(s))
	}
	return r
}

func breaks(r *sim.Result, name invariants.Name) bool {
	return slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == name })
}

// A design has at most two faults, with a budget of one each, so every seeded run is within the bounds.
func TestAnExhaustiveSearchMissesNothingThatSeedsFind(t *testing.T) {
	count := *designCount
	if testing.Short() {
		count /= 10
	}
	verdicts := compareWithSeeds(t, designs.Small, count, 600)
	t.Logf("of %d designs, these were compared: %v", count, verdicts)
	if verdicts[sim.Holds] < count/5 || verdicts[sim.Broken] < count/10 {
		t.Error("too few were compared")
	}
}

// compareWithSeeds fails if so many seeded runs of a drawn design break what its exhaustive search does not. It counts
// the verdicts of those that it could compare.
func compareWithSeeds(t *testing.T, draw func(seed uint64) spec.Scenario, count uint64, runs int64) map[sim.Verdict]uint64 {
	verdicts := map[sim.Verdict]uint64{}
	for i := range count {
		seed := *firstDesign + i
		s := draw(seed)
		all, complete := explore(t, s)
		if !complete {
			continue
		}
		seeded := search(t, s, sim.Options{Runs: runs})
		verdicts[seeded.Verdict]++
		for _, f := range seeded.Broken {
			if !slices.Contains(all, f.Invariant) {
				t.Errorf("design %d: the exhaustive search broke %v, and missed %s: %s\n%s",
					seed, all, f.Invariant, f.Why, designs.File(f.Story))
			}
		}
	}
	return verdicts
}

// explore lists what breaks in the untimed model. A whole search would go on to look for
// timed runs that do the same, with seeds, which is slow and would hide a miss.
func explore(t *testing.T, s spec.Scenario) (broken []invariants.Name, complete bool) {
	t.Helper()
	const maxStates = 30_000
	plan, err := model.Compile(s, model.Parts{})
	if err != nil {
		t.Fatal(err)
	}
	bounds, _ := plan.Bounds()
	if bounds == nil {
		return nil, false
	}
	x := model.NewExplorer(plan, bounds, nil)
	_, complete = scheduler.Exhaust(x, func(states int) bool { return states < maxStates })
	return slices.Sorted(maps.Keys(x.Found)), complete
}
