// Package gotest is what every harness that runs under "go test" has in common:
// the settings in the environment, the command that runs a test again, and the
// files under testdata that keep its failures.
package gotest

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim"
)

// The environment variables.
const (
	SeedVar     = "FENCESIM_SEED"
	RunsVar     = "FENCESIM_RUNS"
	ReplayVar   = "FENCESIM_REPLAY"
	PatienceVar = "FENCESIM_PATIENCE"
	TimeVar     = "FENCESIM_TIME"
	ShardVar    = "FENCESIM_SHARD"
	ReportsVar  = "FENCESIM_REPORTS"
)

// Env is what the environment asks for. A zero field asks for nothing.
type Env struct {
	// Seed starts the search, and Replay names the only run to make.
	Seed, Replay string
	Runs         int64
	Time         time.Duration
	Shard        sim.Shard
	// Reports is the folder for pages and JUnit XML.
	Reports string
	// Patience is negative if the watchdog is turned off.
	Patience time.Duration
}

// ReadEnv reads the environment. "go test" sees the reads, so it caches no
// result across a change to them.
func ReadEnv() (env Env, err error) {
	env.Seed = os.Getenv(SeedVar)
	env.Replay = os.Getenv(ReplayVar)
	if runs := os.Getenv(RunsVar); runs != "" {
		env.Runs, err = strconv.ParseInt(runs, 10, 64)
		if err != nil || env.Runs < 1 {
			return env, fmt.Errorf("%s is %q; give a whole number of runs, 1 or more", RunsVar, runs)
		}
	}
	env.Reports = os.Getenv(ReportsVar)
	if limit := os.Getenv(TimeVar); limit != "" {
		env.Time, err = time.ParseDuration(limit)
		if err != nil || env.Time <= 0 {
			return env, fmt.Errorf("%s is %q; give a length of time such as 30s", TimeVar, limit)
		}
	}
	if shard := os.Getenv(ShardVar); shard != "" {
		env.Shard, err = search.ParseShard(shard)
		if err != nil {
			return env, fmt.Errorf("%s: %w", ShardVar, err)
		}
	}
	switch patience := os.Getenv(PatienceVar); patience {
	case "":
	case "off":
		env.Patience = -1
	default:
		env.Patience, err = time.ParseDuration(patience)
		if err != nil || env.Patience <= 0 {
			return env, fmt.Errorf(`%s is %q; give a length of time such as 2m, or "off"`, PatienceVar, patience)
		}
	}
	return env, nil
}

// Override puts what the environment asks of a search in the place of what its test does. A time with no number of
// runs is the whole budget.
func (env Env) Override(seed *string, runs *int64, limit *time.Duration, shard *sim.Shard) {
	*seed = cmp.Or(env.Seed, *seed)
	if env.Runs > 0 || env.Time > 0 {
		*runs = env.Runs
	}
	*limit = env.Time
	*shard = env.Shard
}

// Command runs the named test and no other, from anywhere in its module. With
// a seed, the test makes that one run.
func Command(test, seed string) string {
	levels := strings.Split(test, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	command := "go test " + packageUnderTest() + " -run " + text.ShellQuote(strings.Join(levels, "/"))
	if seed != "" {
		command = ReplayVar + "=" + text.ShellQuote(seed) + " " + command
	}
	return command
}

// packageUnderTest has the build tags too, without which the test may not exist.
func packageUnderTest() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "."
	}
	path, isTest := strings.CutSuffix(info.Path, ".test")
	if !isTest || path == "command-line-arguments" {
		path = "."
	}
	for _, setting := range info.Settings {
		if setting.Key == "-tags" {
			return "-tags " + text.ShellQuote(setting.Value) + " " + text.ShellQuote(path)
		}
	}
	return text.ShellQuote(path)
}
