// Package simtest runs your own code under the simulator, in an ordinary test.
//
// [Check] searches a scenario with your [sim.Parts] in it. A failure prints its
// shrunk story and the command that replays it. It is saved under
// testdata/fencesim, and from then on it runs before the search.
//
// The package has no flags. It reads these environment variables:
//
//	FENCESIM_SEED      the seed of the search: a number, or any text
//	FENCESIM_RUNS      how many runs the search makes
//	FENCESIM_TIME      how long it searches, in place of that or as well
//	FENCESIM_SHARD     the part I/N of the search to make
//	FENCESIM_REPORTS   a folder for each test's HTML page and JUnit XML
//	FENCESIM_REPLAY    the seed of one run, which is made in place of all else
//	FENCESIM_PATIENCE  the real time that one run may take, or "off" for a debugger
package simtest

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
	"github.com/fencesim/fencesim/sim/spec"
)

// Scenario reads the text of a scenario file, and ends the test if it is not valid.
func Scenario(t testing.TB, yaml string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Parse("scenario", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// CheckFile is [Check] for a scenario file. It runs the programs and commands that the file names.
func CheckFile(t testing.TB, path string, options ...Option) *sim.Result {
	t.Helper()
	s, err := scenarios.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	allow := func(c *check) {
		c.AllowCommands = true
		c.Status = func(message string) { t.Log(message) }
	}
	return Check(t, s, sim.Parts{}, append([]Option{allow}, options...)...)
}

// Check fails the test if an invariant breaks, or if the search exercised too
// little to say that they hold. It returns what the search found, or the replay
// of a saved failure that still fails. An error in the scenario, a hang and
// code that is not deterministic each end the test.
func Check(t testing.TB, s spec.Scenario, parts sim.Parts, options ...Option) *sim.Result {
	t.Helper()
	c := &check{t: t, scenario: s, Options: sim.Options{Parts: parts, NoRemedies: true, Patience: 30 * time.Second}}
	for _, option := range options {
		option(c)
	}
	env, err := gotest.ReadEnv()
	if err != nil {
		t.Fatal(err)
	}
	c.env = env
	c.Patience = max(cmp.Or(env.Patience, c.Patience), 0)
	var shown reports.Searched
	switch {
	case len(c.breaks) > 0 || len(s.Expect.Breaks) > 0:
		return c.expectBreaks()
	case env.Replay != "":
		shown = reports.OneRun(c.replaySeed(env.Replay))
	default:
		shown = c.search(env)
	}
	c.must(env.WriteReports(t.Name(), shown))
	return shown.Result
}

// search plays the saved failures, and searches only if none of them still fails.
func (c *check) search(env gotest.Env) reports.Searched {
	c.t.Helper()
	if failing := c.replaySaved(); failing != nil {
		return reports.OneRun(failing)
	}
	env.Override(&c.Seed, &c.Runs, &c.Time, &c.Shard)
	c.FailFast = true
	r := c.run(c.scenario)
	switch r.Verdict {
	case sim.Holds:
		c.t.Log("\n" + report(r))
	case sim.Broken:
		c.t.Error("\n" + report(r) + c.save(r))
	default:
		c.t.Error("\n" + report(r))
	}
	return reports.Searched{Result: r}
}

// check is one call of Check.
type check struct {
	t        testing.TB
	scenario spec.Scenario
	env      gotest.Env
	sim.Options
	breaks []invariants.Name
}

func (c *check) run(s spec.Scenario) *sim.Result {
	c.t.Helper()
	r, err := sim.Run(c.t.Context(), s, c.Options)
	c.must(err)
	if r.Interrupted {
		c.t.Fatal("the search was interrupted")
	}
	if short := search.TooFewCommits(r); short != "" && len(r.Broken) <= len(s.Expect.Breaks)+len(c.breaks) {
		c.t.Error(short)
	}
	return r
}

// expectBreaks takes no seed or budget from the environment, so that neither can make it flaky.
func (c *check) expectBreaks() *sim.Result {
	c.t.Helper()
	expect := c.scenario.Expect
	wanted := append(slices.Clone(c.breaks), expect.Breaks...)
	c.Seed = cmp.Or(c.Seed, expect.Seed)
	r := c.run(c.scenario)
	for _, name := range wanted {
		switch {
		case !slices.Contains(r.Checked, name):
			c.t.Errorf("%s is expected to break, but it is not checked; these are: %v", name, r.Checked)
		case !slices.ContainsFunc(r.Broken, func(f sim.Failure) bool { return f.Invariant == name }):
			c.t.Errorf("%s was expected to break, and did not\n%s", name, report(r))
		}
	}
	for _, f := range r.Broken {
		alone := *r
		alone.Broken = []sim.Failure{f}
		alone.Scenario.Expect.Breaks = nil
		switch {
		case slices.Contains(wanted, f.Invariant):
			c.t.Log("as expected:\n" + report(&alone))
		case f.Invariant == sim.NoPanic || len(expect.Breaks) > 0:
			c.t.Error("\n" + report(&alone) + gotest.Advice("Replay it", c.command("")))
		}
	}
	return r
}

func report(r *sim.Result) string {
	var b strings.Builder
	_ = reports.Text(&b, []reports.Searched{{Result: r}}, reports.Style{}) // a Builder takes every write
	return b.String()
}
