package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/sim"
)

// checkAll prints a line for each row, and then the tally.
func checkAll(ctx context.Context, s simrun, rows []row, o options) error {
	passed := 0
	for _, r := range rows {
		began := time.Now()
		outcome, err := check(ctx, s, r, o)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			fmt.Printf("FAIL  %s: %v\n", r, err)
			continue
		}
		passed++
		fmt.Printf("ok    %s: %s (%s)\n", r, outcome, time.Since(began).Round(time.Second))
	}
	tally := fmt.Sprintf("%d of %d rows have their expected verdict", passed, len(rows))
	if passed < len(rows) {
		return errors.New(tally)
	}
	fmt.Println(tally)
	return nil
}

// check searches up to the first failure, which counts the runs to it, and then again if the row expects more.
func check(ctx context.Context, s simrun, r row, o options) (outcome string, err error) {
	at, err := install(ctx, r)
	if err != nil {
		return "", err
	}
	first, err := s.search(ctx, at, r.scenario, "--fail-fast")
	if err != nil {
		return "", err
	}
	whole := first
	isPartial := first.breaksOnly(r.breaks) && len(first.Broken) < len(r.breaks)
	if isPartial && !o.quick {
		isPartial = false
		whole, err = s.search(ctx, at, r.scenario)
		if err != nil {
			return "", err
		}
	}
	if !isPartial {
		if err := compare(r, whole); err != nil {
			return "", fmt.Errorf("%w\n      in %s", err, at.dir)
		}
	}
	if o.update {
		err = record(r, at, whole, first.allRuns())
	}
	if r.breaks == nil {
		return fmt.Sprintf("holds in %d runs", whole.allRuns()), err
	}
	return fmt.Sprintf("breaks %s, first in run %d", strings.Join(whole.broken(), ", "), first.allRuns()), err
}

// compare says how a search differs from what its row expects.
func compare(r row, got searched) error {
	if got.Verdict != sim.Inconclusive && slices.Equal(got.broken(), r.breaks) {
		return nil
	}
	lines := []string{fmt.Sprintf("the verdict is %s %v, and the row expects %v to break", got.Verdict, got.broken(), r.breaks)}
	lines = append(lines, got.Reasons...)
	for _, f := range got.Broken {
		lines = append(lines, f.Why)
	}
	return errors.New(strings.Join(lines, "\n      "))
}
