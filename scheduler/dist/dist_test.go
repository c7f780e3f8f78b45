package dist

import (
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

const s = time.Second

var examples = []Dist{
	{},
	Constant(4 * s),
	Uniform(s, 5*s),
	Uniform(0, math.MaxInt64),
	Exponential(10 * s),
	Lognormal(4*s, 1),
	Lognormal(time.Hour, 0.01),
	Lognormal(time.Hour, 100),
	Exponential(math.MaxInt64),
	Samples("a, b.csv", []time.Duration{3 * s, s, 2 * s}),
}

// TestGoldenDraws pins the draws: if they change, every seed that anyone has noted gives another run.
func TestGoldenDraws(t *testing.T) {
	h := fnv.New64a()
	for _, d := range examples {
		for i := range uint64(20_000) {
			h.Write(strconv.AppendInt(nil, int64(d.At(i*0x9e3779b97f4a7c15)), 10))
			h.Write(strconv.AppendInt(nil, int64(d.At(math.MaxUint64-i<<(i%40))), 10))
		}
	}
	if got := h.Sum64(); got != 0xc66de292dfdc325 {
		t.Errorf("digest = %#x", got)
	}
}

func TestAtNeverFalls(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, d := range examples {
		for i := range 50_000 {
			u := rng.Uint64() >> rng.IntN(40)
			if i%2 == 0 {
				u = ^u
			}
			if next := u + 1<<24; next > u && (d.At(next) < d.At(u) || d.At(u) < 0) {
				t.Fatalf("%v falls from %v to %v at %d", d, d.At(u), d.At(next), u)
			}
		}
	}
}

func TestAtInvertsSurvival(t *testing.T) {
	for _, d := range []Dist{Uniform(s, 500*s), Exponential(10 * s), Lognormal(4*s, 1), Lognormal(time.Hour, 0.2)} {
		for _, share := range []float64{0.999999, 0.95, 0.9, 0.5, 0.1, 0.05, 1e-3, 1e-6} {
			if got := d.Survival(d.At(uint64((1 - share) * 0x1p64))); math.Abs(got-share) > 1e-9 {
				t.Errorf("%v: survival at the quantile for %g is %g", d, share, got)
			}
		}
	}
	d := Samples("", []time.Duration{3, 1, 2, 2})
	if d.At(0) != 1 || d.At(math.MaxUint64) != 3 || d.Survival(2) != 0.25 || Constant(2).Survival(2) != 0 ||
		Constant(2).Survival(1) != 1 {
		t.Error("wrong at a step")
	}
}

func TestPortableFunctionsAreAccurate(t *testing.T) {
	for p := 0x1p-41; p < 0.5; p *= 1.01 {
		z := inverseNormal(p)
		for name, ratio := range map[string]float64{"log": log(p) / math.Log(p), "exp": exp(z*5) / math.Exp(z*5), "inverseNormal": math.Erfc(-z/math.Sqrt2) / 2 / p} {
			if math.Abs(ratio-1) > 1e-13 {
				t.Fatalf("%s is off by %g at %g", name, ratio-1, p)
			}
		}
	}
}

func TestStringRoundTrips(t *testing.T) {
	load := func(source string) ([]time.Duration, error) {
		if source != "a, b.csv" {
			return nil, errors.New("no such file")
		}
		return []time.Duration{s, 2 * s, 3 * s}, nil
	}
	for i, d := range examples {
		got, err := Parse(d.String(), load)
		if err != nil || !got.Equal(d) || got.Equal(examples[(i+1)%len(examples)]) {
			t.Errorf("%v came back as %v, %v", d, got, err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for expr, want := range map[string]string{
		"4": "no unit", "": "not a duration", "uniform(5s, 1s)": "shorter time comes first", "uniform(1s)": "shortest and the longest",
		"exponental(1s)": `unknown distribution "exponental"; write 4s`, "lognormal(4s, NaN)": "sigma", "lognormal(4s, 1s)": "sigma", "exponential(1s": "parenthesis",
		"file(x)": "cannot be read here", "file()": "needs a path", "gamma(1s)": "unknown distribution", "exponential(-1s)": "negative",
	} {
		if _, err := Parse(expr, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", expr, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, d := range examples {
		f.Add(d.String())
	}
	f.Fuzz(func(t *testing.T, expr string) {
		if d, err := Parse(expr, nil); err == nil {
			if again, err := Parse(d.String(), nil); err != nil || !again.Equal(d) || d.At(0) < 0 ||
				d.At(math.MaxUint64) < d.At(0) {
				t.Errorf("%q gave %v, which gave %v, %v", expr, d, again, err)
			}
		}
	})
}

func BenchmarkAt(b *testing.B) {
	for _, d := range []Dist{Uniform(s, 5*s), Exponential(s), Lognormal(s, 1)} {
		b.Run(d.String(), func(b *testing.B) {
			for u := uint64(0); b.Loop(); u += 0x9e3779b97f4a7c15 {
				d.At(u)
			}
		})
	}
}
