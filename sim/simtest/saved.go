package simtest

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
)

func (c *check) command(seed string) string { return gotest.Command(c.t.Name(), seed) }

// must ends the test on an error, with the command that replays it if it has a seed.
func (c *check) must(err error) {
	c.t.Helper()
	if err != nil {
		err = c.env.ReportError(c.t.Name(), err)
	}
	if stuck, ok := errors.AsType[*sim.StuckError](err); ok {
		c.t.Fatal(err.Error() + "\n" + gotest.Advice("Replay it", c.command(stuck.Seed)))
	}
	if err != nil {
		c.t.Fatal(err)
	}
}

// save keeps each failure, and says how to see it again.
func (c *check) save(r *sim.Result) string {
	if r.Search == sim.Scripted {
		return gotest.Advice("Replay it", c.command(""))
	}
	var paths []string
	for _, f := range r.Broken {
		path, err := gotest.Save(c.t.Name(), &f, scenarios.Marshal)
		if err != nil {
			return gotest.Advice("It could not be saved", err.Error()) + gotest.Advice("Replay it", c.command(f.Seed))
		}
		paths = append(paths, path)
	}
	return gotest.Advice("Saved, to run first from now on", paths...) +
		gotest.Advice(
			"Replay the story, or the whole run in which it was found",
			c.command(""),
			c.command(r.Broken[0].Seed),
		)
}

// replaySaved plays each saved failure against today's design and code. It
// returns the first that still breaks something, or nil.
func (c *check) replaySaved() (first *sim.Replayed) {
	c.t.Helper()
	paths, err := gotest.Saved(c.t.Name())
	c.must(err)
	c.must(c.scenario.Validate())
	for _, path := range paths {
		saved, err := scenarios.Load(path)
		if err == nil && saved.Failure == nil {
			err = fmt.Errorf("%s is not a saved failure", path)
		}
		if err != nil {
			c.t.Errorf("%v\nRepair the file, or delete it.", err)
			continue
		}
		path = filepath.ToSlash(path)
		retold := sim.Retell(saved, c.scenario)
		if err := retold.Validate(); err != nil {
			c.t.Logf("%s no longer applies, and can be deleted: %v", path, err)
			continue
		}
		r, err := sim.Replay(retold, c.Options)
		c.must(err)
		switch r.Answer {
		case sim.NowPasses:
			c.t.Logf("%s now passes. %s", path, r.StoppedBy)
		case sim.NoLongerApplies:
			c.t.Logf("%s no longer applies, and can be deleted: %s", path, strings.Join(r.Reasons, "; "))
		default:
			c.t.Errorf(
				"%s %s\n%s%s",
				path,
				strings.ReplaceAll(string(r.Answer), "-", " "),
				gotest.ReplayReport(r),
				gotest.Advice("Replay it", c.command("")),
			)
			if first == nil {
				first = r
			}
		}
	}
	return first
}

// replaySeed tells one run in full. A run that breaks nothing passes, whatever it exercised.
func (c *check) replaySeed(seed string) *sim.Replayed {
	c.t.Helper()
	c.Seed = seed
	r, err := sim.Replay(c.scenario, c.Options)
	c.must(err)
	if r.Verdict == sim.Broken {
		c.t.Error("\n" + gotest.ReplayReport(r))
	} else {
		c.t.Log("\n" + gotest.ReplayReport(r))
	}
	return r
}
