package wrong

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/tests/designs"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

var (
	firstDesign = flag.Uint64("first-design", 0, "the seed of the first design to draw")
	designCount = flag.Uint64("designs", 40, "how many designs to draw")
	timesAsLong = flag.Int64("times", 0, "also search each design this many times as long, and count what only that finds")
)

// oneStep answers every question in the usual way, but for one.
type oneStep struct {
	random       *rand.Rand
	chosen, seen int
}

func (s *oneStep) Choose(_ scheduler.Label, q *scheduler.Question) scheduler.Answer {
	s.seen++
	if s.seen != s.chosen || q.Form == scheduler.Whether && q.Chance == 0 {
		return q.UsualAnswer()
	}
	a := scheduler.Answer{Yes: q.Form != scheduler.HowLong && q.Form != scheduler.Which}
	a.Variant = s.random.Int32N(int32(max(len(q.Variants), 1)))
	if len(q.Waits) > 0 {
		a.Wait = q.Waits[s.random.IntN(len(q.Waits))].At(s.random.Uint64N(story.Rarest))
	}
	if q.Longest > 0 && s.random.IntN(3) == 0 {
		a.Wait = time.Duration(s.random.Int64N(int64(q.Longest)))
	}
	return a
}

// brokenByOneStep tries scripts of one step, among the design's own workers and tasks.
func brokenByOneStep(t *testing.T, s spec.Scenario, seed uint64) map[invariants.Name]spec.Scenario {
	const scripts = 400
	broken := map[invariants.Name]spec.Scenario{}
	source := &oneStep{random: rand.New(rand.NewPCG(seed, 1))}
	questions := 0
	for range scripts {
		source.seen = 0
		scripted, err := sim.Drive(s, source, sim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if questions == 0 {
			questions = source.seen
		}
		source.chosen = 1 + source.random.IntN(questions)
		run, err := sim.Replay(*scripted, sim.Options{})
		if err != nil {
			t.Fatalf("%v\n%s", err, designs.File(*scripted))
		}
		for _, v := range run.Broken {
			broken[v.Invariant] = *scripted
		}
	}
	return broken
}

func breaks(r *sim.Result, name invariants.Name) bool {
	return slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == name })
}

func TestTheGateNeverPassesWhatOneStepOrAnExhaustiveSearchBreaks(t *testing.T) {
	count := *designCount
	if testing.Short() {
		count /= 8
	}
	var held, broken, verdictsChanged, invariantsAdded uint64
	for seed := *firstDesign; seed < *firstDesign+count; seed++ {
		s := designs.Any(seed)
		if seed%2 == 1 {
			s = designs.Small(seed)
		}
		o := sim.Options{Seed: strconv.FormatUint(seed, 10), NoRemedies: true}
		gate, err := sim.Gate(t.Context(), s, o)
		if err != nil {
			t.Fatalf("design %d: %v\n%s", seed, err, designs.File(s))
		}
		if *timesAsLong > 0 {
			o.Runs = *timesAsLong * sim.DefaultRuns
			longer := search(t, s, o)
			if len(longer.Broken) > len(gate.Broken) {
				invariantsAdded++
			}
			if gate.Expectation == sim.Met && len(longer.Broken) > 0 {
				verdictsChanged++
				t.Logf("design %d breaks only in the longer search:\n%s", seed, designs.File(longer.Broken[0].Story))
			}
		}
		if gate.Expectation != sim.Met {
			broken++
			continue
		}
		held++
		for name, script := range brokenByOneStep(t, s, seed) {
			t.Errorf("design %d passed, and one step breaks %s:\n%s", seed, name, designs.File(script))
		}
		const memory = 2 << 20 // which is room for 65,000 states
		for _, f := range search(t, s, sim.Options{Search: sim.Exhaustive, MaxMemory: memory, NoRemedies: true}).Broken {
			t.Errorf("design %d passed, and an exhaustive search breaks %s:\n%s", seed, f.Invariant, designs.File(f.Story))
		}
	}
	t.Logf("of %d designs, %d passed and %d did not", count, held, broken)
	if *timesAsLong > 0 {
		t.Logf("the longer search broke %d that had passed, and more invariants in %d", verdictsChanged, invariantsAdded)
	}
	if held < count/5 {
		t.Error("too few passed for the test to show anything")
	}
}
