package sizing

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/spec"
)

const monthly = 1.0 / 30

func stallsOf(d time.Duration) Durations { return Durations{Dist: new(dist.Constant(d))} }

func TestHarmlessPausesDoNotMoveABudget(t *testing.T) {
	q := Question{TTL: 15 * s, RenewEvery: 2 * s, Stalls: true, Budget: monthly, Observed: 7 * day}
	for _, logged := range []int{3, 1000, 100_000} {
		r := mustJudge(t, q, samples(3, logged))
		// The chi-squared table gives 0.8177 and 7.7537 for a count of 3.
		near(t, "lower bound", r.PerDay.Low*7, 0.8177, 1e-4)
		near(t, "upper bound", r.PerDay.High*7, 7.7537, 1e-4)
		if r.Verdict != TooShort || r.Recommended != nil || r.Safest.TTL != 62*s || r.Safest.RenewEvery != 2*s {
			t.Errorf("among %d pauses: %s, %+v, %+v", logged, r.Verdict, r.Recommended, r.Safest)
		}
	}
}

func TestABudgetIsMetOnlyAfterLongEnough(t *testing.T) {
	q := Question{TTL: 15 * s, RenewEvery: 2 * s, Stalls: true, Budget: monthly, Observed: 7 * day}
	week := mustJudge(t, q, samples(0, 100_000))
	near(t, "days more", week.Needed.TimeIfNoneOver.Hours()/24, -30*math.Log(alpha)-7, 1e-4)
	q.Observed = 90 * day
	quarter := mustJudge(t, q, samples(0, 5))
	if week.Verdict != CannotTell || quarter.Verdict != Enough || quarter.Recommended.TTL != 6*s {
		t.Errorf("after a week %s; after a quarter %s, %+v", week.Verdict, quarter.Verdict, quarter.Recommended)
	}
}

func TestABudgetWithAReaperOrADistribution(t *testing.T) {
	q := Question{TTL: 55 * s, ReapEvery: 10 * s, Budget: 1, Observed: day}
	r := mustJudge(t, q, samples(40, 1000))
	c := r.PerDay
	if c.Estimate.Low != 20 || c.Low < 10 || c.Low > 13.3 || c.High < 29 || c.High > 34 {
		t.Errorf("40 tasks that are each reclaimed half of the time: %+v", c)
	}
	q = Question{TTL: 30 * s, Budget: 5, PerDay: 100}
	r = mustJudge(t, q, Durations{Dist: new(dist.Exponential(10 * s))})
	near(t, "shortest lease", r.Recommended.TTL.Seconds(), 10*math.Log(20), 1e-6)
}

func TestWithoutABudgetTheAdviceOutlastsEveryStall(t *testing.T) {
	q := Question{TTL: 30 * s, RenewEvery: 20 * s, RoundTrip: s / 2, Stalls: true}
	r := mustJudge(t, q, samples(28, 100_000))
	if r.Deadline != 9500*time.Millisecond || r.Recommended.TTL != 70500*time.Millisecond ||
		r.Recommended.RenewEvery != 10*s {
		t.Errorf("usable %v, recommended %+v", r.Deadline, r.Recommended)
	}
	if !strings.Contains(r.Reason, "lost 28 times") || !strings.Contains(r.Notes[0], "--budget") {
		t.Errorf("the reason is %q, and the first note %q", r.Reason, r.Notes[0])
	}
}

func TestAKubernetesLeaderStepsDownBeforeItsLeaseEnds(t *testing.T) {
	q := Question{TTL: 15 * s, System: Kubernetes, Stalls: true}
	for stall, want := range map[time.Duration]Verdict{8 * s: Enough, 9 * s: TooShort, 12 * s: TooShort} {
		r := mustJudge(t, q, stallsOf(stall))
		if r.Verdict != want {
			t.Errorf("a stall of %v: %s", stall, r.Reason)
		}
	}
	best := mustJudge(t, q, stallsOf(12*s)).Recommended
	if best.TTL != 21*s || best.RenewDeadline != 14*s || best.RenewEvery != 2*s {
		t.Fatalf("recommended %+v", best)
	}
	q = Question{
		TTL:           best.TTL,
		RenewDeadline: best.RenewDeadline,
		RenewEvery:    best.RenewEvery,
		System:        Kubernetes,
		Stalls:        true,
	}
	r := mustJudge(t, q, stallsOf(12*s))
	if r.Verdict != Enough {
		t.Errorf("the recommended settings fail: %s", r.Reason)
	}
}

func TestKubernetesSettingsThatAllowTwoLeaders(t *testing.T) {
	for _, stalls := range []bool{true, false} {
		q := Question{TTL: 15 * s, RenewDeadline: 14 * s, RenewEvery: 2 * s, System: Kubernetes, Stalls: stalls}
		r := mustJudge(t, q, stallsOf(time.Millisecond))
		if r.Verdict != TooShort || !strings.Contains(r.Reason, "works on for 16s") {
			t.Errorf("%s: %s", r.Verdict, r.Reason)
		}
	}
}

func TestAScenarioGivesItsSystem(t *testing.T) {
	scenario := spec.Default(spec.Leased, spec.Remote)
	scenario.Coordinator.System = Kubernetes
	scenario.Lease = spec.Lease{TTL: 15 * s, RenewEvery: 2 * s, TrustClock: true, Margin: 5 * s}
	scenario.Network.Latency = dist.Constant(s / 10)
	q, err := Question{}.Within(scenario)
	if err != nil || q.System != Kubernetes || q.RenewDeadline != 10*s || q.RoundTrip != s/5 {
		t.Errorf("got %+v, %v", q, err)
	}
}

func TestSQSCountsDuplicateDeliveries(t *testing.T) {
	q := Question{TTL: 25 * s, System: SQS}
	r := mustJudge(t, q, samples(10, 100))
	near(t, "duplicates of tasks of a minute", r.Duplicates.High, 0.2, 1e-9)
	r = mustJudge(t, q, Durations{Dist: new(dist.Exponential(10 * s))})
	near(t, "duplicates of exponential tasks", r.Duplicates.High, 1/math.Expm1(2.5), 1e-8)
	if r.Recommended.TTL != 70*s {
		t.Errorf("recommended %v, where 69.08s is rounded up", r.Recommended.TTL)
	}
	r = mustJudge(t, q, stallsOf(13*time.Hour))
	if r.Recommended != nil {
		t.Errorf("recommended %v, which SQS refuses", r.Recommended.TTL)
	}
}

func TestSQSStopsExtendingAfterTwelveHours(t *testing.T) {
	for task, want := range map[time.Duration]Verdict{11 * time.Hour: Enough, 13 * time.Hour: TooShort} {
		r := mustJudge(t, Question{TTL: 30 * s, RenewEvery: 10 * s, Stalls: true, System: SQS}, stallsOf(s))
		err := r.JudgeCap(Durations{Exact: slices.Repeat([]time.Duration{task}, 3000)})
		if err != nil || r.Verdict != want {
			t.Errorf("tasks of %v: %s, %v", task, r.Verdict, err)
		}
	}
}

func TestSettingsThatASystemOrABudgetCannotHave(t *testing.T) {
	for want, q := range map[string]Question{
		"whole seconds, as a Kubernetes": {TTL: 1500 * time.Millisecond, System: Kubernetes},
		"shorter than --ttl, or client":  {TTL: 15 * s, RenewDeadline: 15 * s, System: Kubernetes},
		"1.2 times":                      {TTL: 15 * s, RenewEvery: 9 * s, System: Kubernetes},
		"add --system kubernetes":        {TTL: 15 * s, RenewDeadline: 10 * s},
		"at most 12h":                    {TTL: 13 * time.Hour, System: SQS},
		"--system must":                  {TTL: s, System: "redis"},
		"--observed 7d":                  {TTL: s, Budget: 1},
		"add --budget":                   {TTL: s, Observed: day},
		"add --renew-every":              {TTL: s, RoundTrip: 1},
		"--tolerance":                    {TTL: s, Tolerance: 0.5},
	} {
		_, err := Judge(q, samples(0, 1))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
