package aim

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim/history"
)

func TestASeedReadsBack(t *testing.T) {
	for _, seed := range []Seed{
		{Base: Base{Size: Size{3, 2}, Number: 1<<64 - 1}},
		{Base: Base{Size: Size{2, 1}, Kind: Slow, Number: 4}, Change: Change{Verb: 11, Nth: 3, Variant: 2, Wait: time.Hour + 1}},
		{Base{Size: Size{2, 1}, Kind: Quiet}, Change{Verb: 1, Wait: 5}, [5]Change{{Verb: 2, Nth: 7, Variant: 1}, {Verb: 3}}},
	} {
		if got, ok := Parse(seed.String()); !ok || got != seed {
			t.Errorf("%s read back as %+v", seed, got)
		}
	}
	for _, text := range []string{"aimed:", "aimed:2x1.quiet0.11", "aimed:2x1.quiet0.300.0.0.0", "7"} {
		if _, ok := Parse(text); ok {
			t.Errorf("%s was read", text)
		}
	}
}

// One write moves with the wait, at some speed, past three that stay. Two of those are nanoseconds apart.
func TestASweepFindsEveryOrderHoweverBrief(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		first := time.Second + time.Duration(random.Int64N(int64(time.Hour)))
		fixed := []time.Duration{first, first + 50, first + time.Minute}
		speed := 1 + time.Duration(random.IntN(3))
		seen, runs := map[int]bool{}, 0
		Sweep(0, 2*time.Hour, func(wait time.Duration) (Shape, bool) {
			runs++
			place, _ := slices.BinarySearch(fixed, wait*speed)
			seen[place] = true
			var h history.History
			for _, at := range fixed {
				h.Events = append(h.Events, history.Event{Kind: history.Wrote, At: at})
			}
			h.Events = slices.Insert(h.Events, place, history.Event{Kind: history.Wrote, At: wait * speed, Actor: 1})
			return ShapeOf(&h, false), true
		})
		if len(seen) != 4 || runs > 24 {
			t.Fatalf("at speed %d past %v, %d runs had the orders %v", speed, fixed, runs, seen)
		}
	}
}
