package sizing

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
)

var monday = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

// week has 1,000 tasks in each hour, of which overruns(hour) take a minute.
func week(overruns func(hour int) int) Durations {
	var d Durations
	for hour := range 168 {
		start := monday.Add(time.Duration(hour) * time.Hour)
		d.Hours = append(d.Hours, Hour{Start: start, Exact: samples(overruns(hour), 1000).Exact})
	}
	return d
}

// byChance counts overruns among n independent tasks.
func byChance(rng *rand.Rand, n int, chance float64) int {
	count := 0
	for at := rng.ExpFloat64() / chance; at < float64(n); at += rng.ExpFloat64() / chance {
		count++
	}
	return count
}

func TestOneBadHourIsNotIndependentEvidence(t *testing.T) {
	q := Question{TTL: 30 * s}
	r := mustJudge(t, q, week(func(hour int) int { return map[int]int{38: 90}[hour] }))
	want := Period{Start: monday.Add(38 * time.Hour), N: 1000, Over: Interval[int64]{90, 90}}
	if r.Verdict != CannotTell || r.Timeline.WorstHour != want || r.Timeline.WorstDay.Start != monday.Add(day) {
		t.Errorf("%s, with %+v", r.Verdict, r.Timeline)
	}
	near(t, "design effect", r.Timeline.DesignEffect, 90, 0.1)
	if r.Recommended.TTL != 60*s || strings.Contains(strings.Join(r.Notes, " "), "to be independent") {
		t.Errorf("recommended %v, with the notes %q", r.Recommended.TTL, r.Notes)
	}
	spread := mustJudge(t, q, week(func(hour int) int { return hour % 2 }))
	if spread.Verdict != Enough {
		t.Errorf("as many overruns, spread over the week: %s", spread.Reason)
	}
}

func TestIndependentOverrunsAreNotSaidToCluster(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for trial := range 300 {
		var hours []Period
		for hour := range 168 {
			over := int64(byChance(rng, 1000, float64(1+trial%5)/2000))
			hours = append(hours, Period{monday.Add(time.Duration(hour) * time.Hour), 1000, Interval[int64]{over, over}})
		}
		if dispersion(hours) != 1 || dispersion(joinPeriods(hours, day)) != 1 {
			t.Errorf("trial %d clusters", trial)
		}
	}
}

func TestTheRecommendedLeaseIsEnoughForEveryGroup(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 8))
	groups := []Group{
		{"mail", draws(rng, dist.Lognormal(s, 0.5), 50_000)},
		{"export", draws(rng, dist.Lognormal(10*s, 0.5), 4000)},
	}
	r, err := JudgeGroups(Question{TTL: 30 * s}, groups)
	if err != nil || !strings.HasPrefix(r.Reason, `in group "export"`) || r.Recommended.TTL != r.Deciding.Recommended.TTL {
		t.Fatalf("got %+v, %v", r, err)
	}
	for _, p := range r.Curve {
		again, err := JudgeGroups(Question{TTL: p.TTL}, groups)
		if err != nil || again.Verdict != p.Verdict || (p.Verdict == Enough) != (p.TTL >= r.Recommended.TTL) {
			t.Errorf("%v is %s on the curve and %s when judged (%v)", p.TTL, p.Verdict, again.Verdict, err)
		}
	}
	r, err = JudgeGroups(Question{TTL: 30 * s}, append(groups, Group{"rare", samples(0, 10)}))
	if err != nil || r.Recommended != nil {
		t.Errorf("recommended %+v for a group of ten (%v)", r.Recommended, err)
	}
}

func TestNoneOfManyGoodGroupsIsBlamedByChance(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 9))
	var groups []Group
	for range 168 {
		groups = append(groups, Group{"hour", samples(byChance(rng, 1000, 0.0008), 1000)})
	}
	r, err := JudgeGroups(Question{TTL: 30 * s}, groups)
	if err != nil || r.Verdict == TooShort {
		t.Errorf("%s, %v", r.Reason, err)
	}
}

// TestAToleranceSteadiesADailyCheck judges days of 5,000 tasks, whose verdicts flap.
func TestAToleranceSteadiesADailyCheck(t *testing.T) {
	rng := rand.New(rand.NewPCG(10, 10))
	outcomes := func(chance float64) (enough, passed int) {
		for range 100 {
			r, _, err := judge(
				Question{TTL: 30 * s, Tolerance: 5}.withDefaults(),
				samples(byChance(rng, 5000, chance), 5000),
				0,
			)
			switch {
			case err != nil:
				t.Fatal(err)
			case r.Verdict == Enough:
				enough++
				passed++
			case r.Tolerated:
				passed++
			}
		}
		return enough, passed
	}
	enough, passed := outcomes(0.0004)
	if enough < 20 || enough > 80 || passed != 100 {
		t.Errorf("a good lease was enough on %d days of 100, and passed on %d", enough, passed)
	}
	_, passed = outcomes(0.01)
	if passed != 0 {
		t.Errorf("a bad lease passed on %d days", passed)
	}
	if mustJudge(t, Question{TTL: 30 * s, Tolerance: 5}, samples(0, 100)).Tolerated {
		t.Error("a hundred samples passed")
	}
}

func TestPercentilesGiveBounds(t *testing.T) {
	d := Durations{Percentiles: []Percentile{{99, 40 * s}, {50, 4 * s}, {99.9, 90 * s}, {100, 180 * s}}}
	for _, c := range []struct {
		ttl       time.Duration
		low, high float64
		verdict   Verdict
	}{{s, 0.5, 1, TooShort}, {20 * s, 0.01, 0.5, TooShort}, {60 * s, 0.001, 0.01, CannotTell}, {90 * s, 0, 0.001, Enough}} {
		r := mustJudge(t, Question{TTL: c.ttl}, d)
		if r.Verdict != c.verdict || r.Expiry.Low != c.low || r.Expiry.High != c.high || r.N != 0 ||
			r.Recommended.TTL != 90*s {
			t.Errorf("%v: %s, %+v", c.ttl, r.Verdict, r.Expiry)
		}
	}
	r := mustJudge(t, Question{TTL: time.Hour}, Durations{Percentiles: d.Percentiles[:2]})
	if r.Verdict != CannotTell {
		t.Errorf("nothing is known above p99, but got %s", r.Reason)
	}
}
