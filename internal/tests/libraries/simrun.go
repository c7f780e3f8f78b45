package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fencesim/fencesim/internal/jsonreport"
)

// simrun is the command, built from this checkout.
type simrun struct {
	path string
	// flags are given to every search.
	flags []string
}

func buildSimrun(ctx context.Context, o options) (simrun, error) {
	dir, err := os.MkdirTemp("", "fencesim-libraries")
	if err != nil {
		return simrun{}, err
	}
	s := simrun{path: filepath.Join(dir, "simrun")}
	if o.jobs > 0 {
		s.flags = append(s.flags, "--jobs", strconv.Itoa(o.jobs))
	}
	if o.runs > 0 {
		s.flags = append(s.flags, "--runs", strconv.Itoa(o.runs))
	}
	if printed, err := exec.CommandContext(ctx, "go", "build", "-o", s.path, "./cmd/simrun").CombinedOutput(); err != nil {
		s.remove()
		return s, fmt.Errorf("building simrun: %w\n%s", err, printed)
	}
	return s, nil
}

func (s simrun) remove() { _ = os.RemoveAll(filepath.Dir(s.path)) }

// searched is the result of one search.
type searched struct{ jsonreport.Scenario }

// search makes the default search, but for some flags. It saves failures in the copy's own stories.
func (s simrun) search(ctx context.Context, at installed, scenario string, flags ...string) (searched, error) {
	args := []string{"run", scenario, "--allow-commands", "--no-remedies", "--json", "--out", "stories"}
	args = slices.Concat(args, s.flags, flags)
	if err := os.RemoveAll(filepath.Join(at.dir, "stories")); err != nil {
		return searched{}, err
	}
	var complaints bytes.Buffer
	cmd := at.command(ctx, s.path, args...)
	cmd.Stderr = &complaints
	printed, exit := cmd.Output()
	var report jsonreport.Searches
	if json.Unmarshal(printed, &report) != nil || len(report.Errors) > 0 || len(report.Scenarios) != 1 {
		return searched{}, fmt.Errorf("simrun gave no verdict (%w):\n%s%s", exit, printed, &complaints)
	}
	return searched{report.Scenarios[0]}, ctx.Err()
}

// allRuns counts the runs of every kind.
func (s searched) allRuns() int64 { return s.Runs + s.Aimed.Runs }

func (s searched) broken() (names []string) {
	for _, f := range s.Broken {
		names = append(names, string(f.Invariant))
	}
	slices.Sort(names)
	return names
}

// breaksOnly reports whether something broke, and nothing but some of these invariants.
func (s searched) breaksOnly(expected []string) bool {
	isOther := func(name string) bool { return !slices.Contains(expected, name) }
	return len(s.Broken) > 0 && !slices.ContainsFunc(s.broken(), isOther)
}
