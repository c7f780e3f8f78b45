package sizing

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// spells has ten slow tasks in a row in every 360, the first of them at offset.
func spells(offset int) Durations {
	rng := rand.New(rand.NewPCG(1, 2))
	d := Durations{InOrder: true}
	for i := range 54_000 {
		task := s + time.Duration(rng.Int64N(int64(s)))
		if i%360 >= offset && i%360 < offset+10 {
			task += 9 * s
		}
		d.Exact = append(d.Exact, task)
	}
	return d
}

func TestSlowTasksInARowRefuteIndependence(t *testing.T) {
	for _, offset := range []int{0, 5} {
		r := mustJudge(t, Question{TTL: 80 * s, Batch: 10}, spells(offset))
		near(t, "expiry", r.Expiry.Estimate.Low, 1.0/36, 1e-3)
		if r.Verdict != TooShort || r.Expiry.Method != Consecutive || r.Recommended.TTL < 100*s {
			t.Errorf("offset %d: %s by %s, recommending %v", offset, r.Verdict, r.Expiry.Method, r.Recommended.TTL)
		}
	}
}

func TestAnOrderThatShowsNothingIsNotBlamed(t *testing.T) {
	shuffled := spells(0)
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(shuffled.Exact), func(i, j int) {
		shuffled.Exact[i], shuffled.Exact[j] = shuffled.Exact[j], shuffled.Exact[i]
	})
	sorted := spells(0)
	slices.Sort(sorted.Exact)
	unordered := spells(0)
	unordered.InOrder = false
	for name, d := range map[string]Durations{"shuffled": shuffled, "sorted": sorted, "unordered": unordered} {
		r := mustJudge(t, Question{TTL: 80 * s, Batch: 10}, d)
		if r.Verdict != Enough || r.Expiry.Method != Band {
			t.Errorf("%s: %s by %s", name, r.Verdict, r.Expiry.Method)
		}
	}
}

func TestABatchIsOneGrant(t *testing.T) {
	for want, q := range map[float64]Question{100: {Observed: day}, 500: {PerDay: 500}} {
		q.TTL = 5 * s
		q.Batch = 10
		q.Budget = 1
		r := mustJudge(t, q, Durations{Exact: slices.Repeat([]time.Duration{s}, 1000)})
		near(t, "losses a day", r.PerDay.Estimate.Low, want, 1e-6)
		if !strings.Contains(strings.Join(r.Notes, " "), "00 grants a day") {
			t.Errorf("the notes do not give the rate: %q", r.Notes)
		}
	}
}
