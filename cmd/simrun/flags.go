package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/internal/text"
)

// parsedFlag adds a flag whose value is checked as it is read.
func parsedFlag[T any](cmd *cobra.Command, into *T, name, usage string, parse func(string) (T, error)) {
	cmd.Flags().Func(name, usage, func(s string) (err error) {
		*into, err = parse(s)
		return err
	})
}

func choiceFlag[T ~string](cmd *cobra.Command, into *T, name, usage string, choices ...T) {
	var words []string
	for _, c := range choices {
		words = append(words, string(c))
	}
	parsedFlag(cmd, into, name, usage, func(s string) (T, error) {
		if slices.Contains(words, s) {
			return T(s), nil
		}
		return "", fmt.Errorf("unknown value %q; use one of %s", s, strings.Join(words, ", "))
	})
	_ = cmd.RegisterFlagCompletionFunc(
		name,
		cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp),
	) // the flag exists
}

// notEmpty catches a shell variable that was not set.
func notEmpty(s string) (string, error) {
	if strings.TrimSpace(s) == "" {
		return "", errors.New("the value is empty; give one, or leave the flag out")
	}
	return s, nil
}

func countUpTo[N int | int64](most N) func(string) (N, error) {
	return func(s string) (N, error) {
		n, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
		if err != nil || !(n >= 1 && n <= float64(most)) || n != float64(N(n)) {
			return 0, fmt.Errorf("%q is not a whole number from 1 to %s", s, text.Number(most))
		}
		return N(n), nil
	}
}

func parseTimeLimit(s string) (time.Duration, error) {
	d, err := text.ParseDuration(s)
	if err == nil && d <= 0 {
		err = errors.New("the time must be above zero, as in 30s")
	}
	return d, err
}

func parseMemory(s string) (int64, error) {
	digits := strings.TrimRight(s, "KMGTiBkmgtb ")
	n, err := strconv.ParseFloat(digits, 64)
	unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(s[len(digits):])), "B"), "I")
	n *= map[string]float64{"M": 1 << 20, "G": 1 << 30, "T": 1 << 40}[unit]
	if err != nil || !(n >= 1<<20 && n <= 1<<50) {
		return 0, fmt.Errorf("%q is not a size of 1MiB or more, such as 512MiB or 8GiB", s)
	}
	return int64(n), nil
}
