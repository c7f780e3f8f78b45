package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fencesim/fencesim/internal/program"
	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/results"
)

// randomBudget keeps the benchmark within an hour. A search that spends it counts as that many runs, which flatters it.
const randomBudget = 100

// sample has the runs to the first failure, from each seed.
type sample struct {
	runs   []float64
	misses int
}

func (s *sample) add(other sample) {
	s.runs = append(s.runs, other.runs...)
	s.misses += other.misses
}

func (s sample) geometricMean() float64 {
	sum := 0.0
	for _, runs := range s.runs {
		sum += math.Log(runs)
	}
	return math.Exp(sum / float64(len(s.runs)))
}

func (s sample) String() string {
	return fmt.Sprintf("%7.1f %6.0f %6d", s.geometricMean(), slices.Max(s.runs), s.misses)
}

// comparison has the samples of the two searches.
type comparison struct{ byDefault, atRandom sample }

func (c *comparison) add(other comparison) {
	c.byDefault.add(other.byDefault)
	c.atRandom.add(other.atRandom)
}

func (c comparison) String() string {
	return fmt.Sprintf("%v   %v   %5.2f", c.byDefault, c.atRandom, c.byDefault.geometricMean()/c.atRandom.geometricMean())
}

// benchmark fails if the default search misses a bug from any seed.
func benchmark(ctx context.Context, rows []row, o options) error {
	if o.seeds < 1 {
		return errors.New("--seeds must be at least 1")
	}
	const heading, line = "%-44s %21s   %21s   %5s\n", "%-44s %v\n"
	fmt.Printf(heading, fmt.Sprintf("runs to the first failure, from %d seeds", o.seeds), "default search", "random search", "")
	fmt.Printf(heading, "", "mean  worst misses", "mean  worst misses", "ratio")
	var all comparison
	for _, r := range rows {
		one, err := compareSearches(ctx, r, o)
		if err != nil {
			return fmt.Errorf("%s: %w", r, err)
		}
		fmt.Printf(line, r, one)
		all.add(one)
	}
	fmt.Printf(line, "all", all)
	if all.byDefault.misses > 0 {
		return fmt.Errorf("%d default searches missed their bug", all.byDefault.misses)
	}
	return nil
}

// compareSearches builds a row's programs and starts its servers once, for all its searches.
func compareSearches(ctx context.Context, r row, o options) (c comparison, err error) {
	at, err := install(ctx, r)
	if err != nil {
		return c, err
	}
	path := os.Getenv("PATH")
	host := &program.Host{Status: func(string) {}}
	defer func() { err = errors.Join(err, host.Close(), os.Setenv("PATH", path)) }()
	if err := os.Setenv("PATH", at.path()); err != nil {
		return c, err
	}
	scenario, err := scenarios.Load(filepath.Join(at.dir, r.scenario))
	if err != nil {
		return c, err
	}
	subject, err := host.NewSubject(ctx, scenario)
	if err != nil {
		return c, err
	}
	byDefault := search.Options{Jobs: o.jobs, Runs: int64(o.runs)}
	atRandom := search.Options{Jobs: o.jobs, Runs: randomBudget, Search: results.Random}
	for seed := 1; seed <= o.seeds && err == nil; seed++ {
		err = errors.Join(c.byDefault.measure(ctx, r, subject, byDefault, seed), c.atRandom.measure(ctx, r, subject, atRandom, seed))
	}
	return c, err
}

// measure adds one search. It is a miss if nothing breaks, or if something else breaks first.
func (s *sample) measure(ctx context.Context, r row, subject search.Subject, o search.Options, seed int) error {
	o.Seed = strconv.Itoa(seed)
	got, err := search.First(ctx, subject, o)
	if err != nil {
		return fmt.Errorf("seed %d: %w", seed, err)
	}
	s.runs = append(s.runs, float64(got.Runs+got.Aimed.Runs))
	if !slices.ContainsFunc(got.Broken, func(f results.Failure) bool { return slices.Contains(r.breaks, string(f.Invariant)) }) {
		s.misses++
	}
	return nil
}
