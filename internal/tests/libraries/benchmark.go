package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// randomBudget is where a random search is given up. It then counts as that many runs, which flatters it.
const randomBudget = 2000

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

// benchmark fails if the default search misses a bug from any seed.
func benchmark(ctx context.Context, s simrun, rows []row, seeds int) error {
	if seeds < 1 {
		return errors.New("--seeds must be at least 1")
	}
	const line = "%-44s %21v   %21v\n"
	fmt.Printf(line, fmt.Sprintf("runs to the first failure, from %d seeds", seeds), "default search", "random search")
	fmt.Printf(line, "", "mean  worst misses", "mean  worst misses")
	var allDefault, allRandom sample
	for _, r := range rows {
		byDefault, err := measure(ctx, s, r, seeds)
		if err != nil {
			return err
		}
		atRandom, err := measure(ctx, s, r, seeds, "--search", "random", "--runs", strconv.Itoa(randomBudget))
		if err != nil {
			return err
		}
		fmt.Printf(line, r, byDefault, atRandom)
		allDefault.add(byDefault)
		allRandom.add(atRandom)
	}
	fmt.Printf(line, "all", allDefault, allRandom)
	ratio := allDefault.geometricMean() / allRandom.geometricMean()
	fmt.Printf("the default search takes %.2f times the runs of random search, in the geometric mean\n", ratio)
	if allDefault.misses > 0 {
		return fmt.Errorf("%d default searches missed their bug", allDefault.misses)
	}
	return nil
}

func measure(ctx context.Context, s simrun, r row, seeds int, flags ...string) (measured sample, err error) {
	at, err := install(ctx, r)
	if err != nil {
		return measured, err
	}
	for seed := 1; seed <= seeds; seed++ {
		got, err := s.search(ctx, at, r.scenario, append([]string{"--fail-fast", "--seed", strconv.Itoa(seed)}, flags...)...)
		if err != nil {
			return measured, fmt.Errorf("%s, seed %d: %w", r, seed, err)
		}
		measured.runs = append(measured.runs, float64(got.allRuns()))
		if !got.breaksOnly(r.breaks) {
			measured.misses++
		}
	}
	return measured, nil
}
