package sizing

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
)

const s = time.Second

func mustJudge(t testing.TB, q Question, d Durations) *Result {
	t.Helper()
	r, err := Judge(q, d)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// samples returns n durations, of which k take a minute and the rest a second.
func samples(k, n int) Durations {
	return Durations{Exact: append(slices.Repeat([]time.Duration{60 * s}, k), slices.Repeat([]time.Duration{s}, n-k)...)}
}

func draws(rng *rand.Rand, d dist.Dist, n int) Durations {
	exact := make([]time.Duration, n)
	for i := range exact {
		exact[i] = d.At(rng.Uint64())
	}
	return Durations{Exact: exact}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.10g, want %.10g within %g", what, got, want, tolerance)
	}
}

// knownChances have closed forms, for a 30s lease.
var knownChances = []struct {
	name string
	dist dist.Dist
	q    Question
	want float64
}{
	{"exponential", dist.Exponential(10 * s), Question{}, 0.049787068},
	{"lognormal", dist.Lognormal(5*s, 1), Question{}, 0.036585752},
	{"retries", dist.Exponential(10 * s), Question{Attempts: 3, Timeout: 12 * s, Backoff: s}, 0.067205513},
	{
		"equally slow retries",
		dist.Exponential(10 * s),
		Question{Attempts: 3, Timeout: 12 * s, Backoff: s, Assume: EquallySlow},
		0.301194212,
	},
	{"batch", dist.Exponential(2 * s), Question{Batch: 10}, 0.069853661},
	{"reaper", dist.Exponential(10 * s), Question{ReapEvery: 10 * s}, 0.031471429},
	{"fast clock", dist.Exponential(10 * s), Question{Drift: 0.1}, 0.065397403},
	{"slowdown", dist.Exponential(5 * s), Question{Slowdown: 2}, 0.049787068},
	{"equally slow batch", dist.Exponential(2 * s), Question{Batch: 10, Assume: EquallySlow}, 0.223130160},
	{"stalls", dist.Exponential(10 * s), Question{RenewEvery: 10 * s, Stalls: true}, 0.135335283},
	{"worst case", dist.Constant(s), Question{Attempts: 3, Timeout: 12 * s, Assume: WorstCase}, 1},
	{"batch that just fits", dist.Constant(3 * s), Question{Batch: 10}, 0},
	{"batch that just does not", dist.Constant(3*s + 1), Question{Batch: 10}, 1},
	{"fast clock that just fits", dist.Constant(24 * s), Question{Drift: 0.25}, 0},
	{"uniform batch", dist.Uniform(0, 20*s), Question{Batch: 2}, 0.125},
	{"constant under a reaper", dist.Constant(33 * s), Question{ReapEvery: 10 * s}, 0.3},
}

func TestKnownChances(t *testing.T) {
	for _, c := range knownChances {
		c.q.TTL = 30 * s
		e := mustJudge(t, c.q, Durations{Dist: &c.dist}).Expiry
		near(t, c.name, e.Estimate.Low, c.want, 1e-9)
		var gridError float64
		if c.q.Batch > 1 {
			gridError = c.want / 5
		}
		if !e.Estimate.Exact() || e.Low > e.Estimate.Low || e.High < e.Estimate.Low || e.High-e.Low > gridError {
			t.Errorf("%s: a given distribution has no sampling error, but got %+v", c.name, e)
		}
	}
}

func TestShortestLeaseForADistribution(t *testing.T) {
	d := dist.Exponential(10 * s)
	r := mustJudge(t, Question{TTL: 30 * s}, Durations{Dist: &d})
	near(t, "shortest lease", r.Recommended.TTL.Seconds(), 69.0776, 5e-5)
	r = mustJudge(t, Question{TTL: 30 * s, ReapEvery: 10 * s}, Durations{Dist: &d})
	if r.Recovery != 40*s || r.Recommended.Recovery != r.Recommended.TTL+10*s {
		t.Errorf(
			"a dead holder blocks for %v, and %v with a lease of %v",
			r.Recovery,
			r.Recommended.Recovery,
			r.Recommended.TTL,
		)
	}
}

func TestClopperPearson(t *testing.T) {
	for _, c := range []struct {
		k, n    int
		high    float64
		verdict Verdict
	}{{0, 100, 0.0295130, CannotTell}, {2, 150, 0.0413750, TooShort}, {10, 145, 0.1141728, TooShort}, {0, 2994, 0.0010001, CannotTell}, {0, 2995, 0.0009997, Enough}, {5, 5, 1, TooShort}} {
		r := mustJudge(t, Question{TTL: 30 * s}, samples(c.k, c.n))
		near(t, "upper bound", r.Expiry.High, c.high, 5e-8)
		if r.Verdict != c.verdict || r.Over.Low != int64(c.k) || r.N != int64(c.n) {
			t.Errorf("%d of %d: got %s with %v of %d", c.k, c.n, r.Verdict, r.Over, r.N)
		}
	}
}

// TestBoundsAgainstTheBinomial checks the bounds' definition by summing the binomial terms one by one.
func TestBoundsAgainstTheBinomial(t *testing.T) {
	atMost := func(k, n, p float64) float64 {
		logTerm := n * math.Log1p(-p)
		sum := math.Exp(logTerm)
		for i := 1.0; i <= k; i++ {
			logTerm += math.Log((n - i + 1) / i * p / (1 - p))
			sum += math.Exp(logTerm)
		}
		return sum
	}
	for _, c := range [][2]float64{{1, 2}, {1, 10}, {9, 10}, {76, 199}, {15325, 1091324}, {3, 1e7}, {1e4, 1e7}, {2, 1e11}} {
		k, n := c[0], c[1]
		tolerance := max(2e-6, n*2e-16) // the beta function loses digits as n grows
		near(t, "chance of so few", atMost(k, n, upperBound(k, n, alpha)), alpha, tolerance)
		near(t, "chance of so many", 1-atMost(k-1, n, lowerBound(k, n, alpha)), alpha, tolerance)
	}
}

func TestSamplesNeeded(t *testing.T) {
	q := Question{TTL: 30 * s}
	if need := mustJudge(t, q, samples(0, 100)).Needed; *need != (Needed{More: 2895, Verdict: Enough, IfNoneOver: 2895}) {
		t.Errorf("after 100 clean samples: %+v", need)
	}
	need := mustJudge(t, q, samples(1, 500)).Needed
	if need.Verdict != TooShort || need.More < 1000 {
		t.Errorf("1 of 500 is above the risk, so more of the same should show too-short: %+v", need)
	}
	for extra, want := range map[int64]Verdict{need.IfNoneOver - 1: CannotTell, need.IfNoneOver: Enough} {
		if got := mustJudge(t, q, samples(1, 500+int(extra))).Verdict; got != want {
			t.Errorf("with %d more clean samples: %s, want %s", extra, got, want)
		}
	}
	q.Batch = 10
	need = mustJudge(t, q, samples(0, 100)).Needed
	if got := mustJudge(t, q, samples(0, 100+int(need.More))).Verdict; got != Enough || need.More < 29_000 {
		t.Errorf("a batch of 10 with %d more samples: %s", need.More, got)
	}
}

func TestRangesGiveIntervals(t *testing.T) {
	d := Durations{Ranges: []Range{{-1, 10 * s, 99_000}, {10 * s, 60 * s, 990}, {60 * s, Unbounded, 10}}}
	for ttl, want := range map[time.Duration]struct {
		over    Interval[int64]
		verdict Verdict
	}{10 * s: {Interval[int64]{1000, 1000}, TooShort}, 30 * s: {Interval[int64]{10, 1000}, CannotTell}, 60 * s: {Interval[int64]{10, 10}, Enough}, 90 * s: {Interval[int64]{0, 10}, Enough}} {
		r := mustJudge(t, Question{TTL: ttl}, d)
		if r.Over != want.over || r.Verdict != want.verdict || r.Recommended.TTL != 60*s || r.Headroom().Low != -Unbounded {
			t.Errorf(
				"%v: %s with %v over, headroom %v, shortest %v",
				ttl,
				r.Verdict,
				r.Over,
				r.Headroom(),
				r.Recommended.TTL,
			)
		}
	}
}

func TestCutOffTasksNeverEarnEnough(t *testing.T) {
	d := samples(0, 5000)
	d.Ranges = []Range{{10 * s, Unbounded, 50}}
	if r := mustJudge(t, Question{TTL: time.Hour}, d); r.Verdict != CannotTell || r.Recommended != nil {
		t.Errorf("got %s, and the lease %+v", r.Verdict, r.Recommended)
	}
	if r := mustJudge(t, Question{TTL: 30 * s, Attempts: 2, Timeout: 10 * s}, d); r.Verdict != Enough ||
		r.Headroom().Low != 10*s ||
		r.Expiry.High != 0 {
		t.Errorf("timeouts bound the hold, but got %s with headroom %v", r.Verdict, r.Headroom())
	}
}

func TestAPileUpIsPointedOut(t *testing.T) {
	d := draws(rand.New(rand.NewPCG(1, 1)), dist.Exponential(5*s), 4000)
	warns := func() bool {
		return strings.Contains(strings.Join(mustJudge(t, Question{TTL: time.Hour}, d).Notes, ""), "--cut-off 20s")
	}
	if warns() {
		t.Error("warned about a smooth tail")
	}
	for i := range d.Exact {
		d.Exact[i] = min(d.Exact[i], 20*s)
	}
	if !warns() {
		t.Error("no warning about durations capped at 20s")
	}
}

func TestAFittedTailNeverEarnsEnough(t *testing.T) {
	r := mustJudge(t, Question{TTL: 10 * time.Minute}, draws(rand.New(rand.NewPCG(2, 2)), dist.Exponential(10*s), 2000))
	if r.Verdict != CannotTell || r.Recommended != nil || r.Fitted.Expiry > 1e-5 {
		t.Fatalf("got %s, %+v, %+v", r.Verdict, r.Recommended, r.Fitted)
	}
	near(t, "fitted lease", r.Fitted.TTL.Seconds(), 69, 15)
}

func TestARenewedLeaseAsksForStalls(t *testing.T) {
	r := mustJudge(t, Question{TTL: 30 * s, RenewEvery: 10 * s}, samples(100, 100))
	if r.Verdict != CannotTell || !strings.Contains(r.Reason, "--stalls") {
		t.Errorf("%s: %s", r.Verdict, r.Reason)
	}
}

func TestTheWorstGroupDecides(t *testing.T) {
	r, err := JudgeGroups(
		Question{TTL: 30 * s},
		[]Group{{"many", samples(0, 50_000)}, {"few", samples(0, 10)}, {"slow", samples(5, 10)}},
	)
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, g := range r.Groups {
		order = append(order, g.Name+" "+string(g.Verdict))
	}
	if got := strings.Join(order, ", "); r.Verdict != TooShort || r.Expiry.High > DefaultRisk ||
		got != "slow too-short, few cannot-tell, many enough" {
		t.Errorf("%s (%s), from %s", r.Verdict, r.Reason, got)
	}
}

// TestCoverage draws many samples from known distributions. Each bound may miss the truth in 5% of them.
func TestCoverage(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, c := range knownChances[:7] {
		c.q.TTL = 30 * s
		trials, missed := 300, [2]int{}
		if c.q.severalDraws() {
			trials = 20
		}
		for range trials {
			d := draws(rng, c.dist, 150)
			sample, _ := newSample(d)
			e := newModel(c.q.withDefaults(), d, sample).point(30 * s).Expiry
			if e.Low > c.want {
				missed[0]++
			}
			if e.High < c.want {
				missed[1]++
			}
			if e.High > 12*c.want {
				t.Fatalf("%s: the upper bound %g says nothing about %g", c.name, e.High, c.want)
			}
		}
		if allowed := 0.05*float64(trials) +
			2.5*math.Sqrt(0.05*float64(trials)); float64(max(missed[0], missed[1])) > allowed {
			t.Errorf("%s: the bounds missed %v of %d times", c.name, missed, trials)
		}
	}
}

// TestWhatIfsTogether plays random combinations out task by task, sharing no code with the laws.
func TestWhatIfsTogether(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range 12 {
		q := Question{
			Attempts: 2 + rng.IntN(
				3,
			),
			Timeout: time.Duration(3+rng.IntN(6)) * s,
			Backoff: time.Duration(rng.IntN(900)) * time.Millisecond,
			Batch: 1 + rng.IntN(
				4,
			),
			Slowdown:  1 + rng.Float64(),
			Drift:     rng.Float64()/2 - 0.25,
			ReapEvery: time.Duration(rng.IntN(3)) * 4 * s,
			Assume:    []Assumption{Independent, Independent, EquallySlow}[rng.IntN(3)],
			Risk:      0.5,
		}
		q.TTL = time.Duration(q.Batch) * 7 * s
		d := draws(rng, dist.Lognormal(3*s, 0.8), 50)
		const grants = 40_000
		expired := 0
		for range grants {
			var held float64
			first := d.Exact[rng.IntN(50)]
			for range q.Batch {
				for attempt := range q.Attempts {
					x := first
					if q.Assume == Independent {
						x = d.Exact[rng.IntN(50)]
					}
					if attempt > 0 {
						held += float64(q.Backoff << (attempt - 1))
					}
					if held += min(float64(x)*q.Slowdown, float64(q.Timeout)); float64(x)*q.Slowdown < float64(q.Timeout) {
						break
					}
				}
			}
			if held*(1+q.Drift) > float64(q.TTL)+rng.Float64()*float64(q.ReapEvery) {
				expired++
			}
		}
		sample, _ := newSample(d)
		near(t, "chance", q.expiry(q.hold(sample.slow), q.TTL), float64(expired)/grants, 0.011)
	}
}

func TestTheShortestLeaseIsTheFirstThatIsEnough(t *testing.T) {
	d := draws(rand.New(rand.NewPCG(5, 5)), dist.Lognormal(2*s, 1), 3000)
	for _, q := range []Question{{}, {Drift: 0.1, Slowdown: 1.5}, {ReapEvery: 5 * s}, {Attempts: 3, Timeout: 10 * s, Backoff: s}, {Batch: 3}, {RenewEvery: 5 * s, Stalls: true, Budget: 30, Observed: day}} {
		q.TTL, q.Risk = 30*s, 0.01
		r := mustJudge(t, q, d)
		for _, p := range r.Curve {
			if (p.Verdict == Enough) != (p.TTL >= r.Recommended.TTL) {
				t.Errorf("%+v: %v is %s, but the shortest lease is %v", q, p.TTL, p.Verdict, r.Recommended.TTL)
			}
		}
		sample, _ := newSample(d)
		if p := newModel(r.Question, d, sample).point(r.Recommended.TTL - 1); p.Verdict == Enough {
			t.Errorf("%+v: a shorter lease than %v is enough", q, r.Recommended.TTL)
		}
	}
}

func TestNonsenseIsRefused(t *testing.T) {
	for flag, q := range map[string]Question{
		"--risk": {Risk: math.NaN()}, "--attempts needs --timeout": {Attempts: 2}, "--backoff": {Backoff: s}, "--batch": {Batch: -1},
		"--assume must": {Assume: "hope"}, "worst-case needs": {Assume: WorstCase}, "--slowdown": {Slowdown: -1}, "--drift": {Drift: 10},
		"--renew-every must": {RenewEvery: 30 * s}, "--stalls": {Stalls: true}, "renewed lease": {RenewEvery: s, Batch: 2}, "--rate": {PerDay: -1},
	} {
		q.TTL = 30 * s
		if _, err := Judge(q, samples(0, 1)); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("want an error about %s, got %v", flag, err)
		}
	}
	for _, d := range []Durations{{}, {Exact: []time.Duration{-1}}, {Ranges: []Range{{s, s, 1}}}, {Exact: []time.Duration{s}, Dist: &dist.Dist{}}} {
		if _, err := Judge(Question{TTL: s}, d); err == nil {
			t.Errorf("accepted %+v", d)
		}
	}
}

func TestExtremesStayInRange(t *testing.T) {
	wild := dist.Lognormal(time.Hour, 100)
	for _, d := range []Durations{{Exact: []time.Duration{0}}, {Exact: []time.Duration{0, 1, Unbounded}}, {Dist: &wild}, {Dist: &dist.Dist{}}} {
		for _, q := range []Question{
			{TTL: 1}, {TTL: maxLease, Drift: -0.9, ReapEvery: maxLease, Slowdown: 1e-3}, {TTL: s, ReapEvery: 1, Risk: minRisk, Slowdown: 1e3},
			{TTL: s, Attempts: maxAttempts, Timeout: maxLease, Backoff: maxLease, Batch: 2},
		} {
			for _, p := range mustJudge(t, q, d).Curve {
				if e := p.Expiry; !(0 <= e.Low && e.Low <= e.Estimate.Low && e.Estimate.High <= e.High && e.High <= 1) ||
					p.Recovery <= 0 {
					t.Fatalf("%+v on %+v: %+v", q, d, p)
				}
			}
		}
	}
}

func TestSortDurations(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 6))
	for _, d := range []dist.Dist{dist.Lognormal(s, 3), dist.Uniform(0, 7), dist.Uniform(0, Unbounded), dist.Constant(s)} {
		got := draws(rng, d, 50_000).Exact
		want := slices.Sorted(slices.Values(got))
		if sortDurations(got); !slices.Equal(got, want) {
			t.Errorf("draws from %v were not sorted", d)
		}
	}
}

func TestABoundIsNeverCertain(t *testing.T) {
	r := mustJudge(t, Question{TTL: 30 * s, Batch: 10_001}, samples(2, 10))
	if r.Expiry.Low >= 1 || !strings.Contains(r.Reason, "at least 99.9% ") {
		t.Errorf("got %v: %s", r.Expiry.Low, r.Reason)
	}
}
