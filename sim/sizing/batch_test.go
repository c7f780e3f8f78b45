package sizing

import (
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/mathext"

	"github.com/fencesim/fencesim/scheduler/dist"
)

// checkBatch wants the true chance inside the bounds, and the bounds within a factor of it.
func checkBatch(t *testing.T, task law, q Question, want, factor float64) {
	t.Helper()
	q = q.withDefaults()
	hold := q.hold(task)
	low := q.expiry(atLeast(hold), q.TTL)
	high := q.expiry(atMost(hold), q.TTL)
	estimate := q.expiry(hold, q.TTL)
	const roundOff = 1 + 1e-9
	if low > want*roundOff || high*roundOff < want || high > want*factor || low < want/factor/factor {
		t.Errorf("%d tasks in %v: %g to %g, and the truth is %g", q.Batch, q.TTL, low, high, want)
	}
	if math.Abs(estimate-want) > (high-low)/2+want*1e-6 {
		t.Errorf("%d tasks in %v: the estimate is %g, and the truth %g", q.Batch, q.TTL, estimate, want)
	}
}

func TestBatchesOfExponentialTasksAgainstErlang(t *testing.T) {
	const mean = 10 * time.Millisecond
	for _, batch := range []int{2, 7, 100, 5000, 65_535, maxBatch} {
		n := float64(batch)
		for _, deviations := range []float64{0, 3.1, 4.7} {
			means := n + deviations*math.Sqrt(n)
			q := Question{TTL: time.Duration(means * float64(mean)), Batch: batch}
			checkBatch(t, given{dist.Exponential(mean)}, q, mathext.GammaIncRegComp(n, means), 2)
		}
	}
}

func TestBatchesOfTwoLengthsAgainstTheBinomial(t *testing.T) {
	const quick, slow = 1_234_567 * time.Nanosecond, 98_765_431 * time.Nanosecond
	task := newSteps(nil, []atom{{at: quick, weight: 9}, {at: slow, weight: 1}})
	for _, batch := range []int{40, 1000, maxBatch} {
		n := float64(batch)
		allowed := math.Floor(n/10 + 3*math.Sqrt(n*0.09))
		ttl := time.Duration(batch)*quick + time.Duration((allowed+0.5)*float64(slow-quick))
		checkBatch(t, task, Question{TTL: ttl, Batch: batch}, mathext.RegIncBeta(allowed+1, n-allowed, 0.1), 2)
	}
}

func TestABatchUnderAReaper(t *testing.T) {
	// Two uniform tasks of up to 20s exceed t with a chance of (40-t)²/800, whose mean from 30 to 40 is 1/24.
	checkBatch(t, given{dist.Uniform(0, 20*s)}, Question{TTL: 30 * s, Batch: 2, ReapEvery: 10 * s}, 1.0/24, 1.05)
}

func TestTwoTimeoutsThatJustOutlastTheLease(t *testing.T) {
	d := dist.Exponential(4450 * time.Millisecond)
	q := Question{TTL: 30 * s, Timeout: 15 * s, Batch: 2, Drift: 20e-6}
	r := mustJudge(t, q, Durations{Dist: &d})
	near(t, "lower bound", r.Expiry.Low, math.Exp(-30/4.45), 1e-6)
	q.Drift = 0
	fits := mustJudge(t, q, Durations{Dist: &d})
	if r.Verdict != TooShort || fits.Verdict != Enough {
		t.Errorf("got %s with a fast clock and %s without", r.Verdict, fits.Verdict)
	}
}

func TestARiskInsideTheGridsErrorIsNotSettled(t *testing.T) {
	d := dist.Exponential(2 * s)
	r := mustJudge(t, Question{TTL: 30 * s, Batch: 10, Risk: 0.069853661}, Durations{Dist: &d})
	if r.Verdict != CannotTell {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}
}
