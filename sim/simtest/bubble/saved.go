package bubble

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/goccy/go-yaml"

	"github.com/fencesim/fencesim/internal/search/seeds"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest/internal/gotest"
	"github.com/fencesim/fencesim/sim/spec"
)

const savedFormat = 1

// savedFailure is a file under testdata. The world is in the test, so it holds only the story.
type savedFailure struct {
	// Format is under a key that no scenario has, so that neither is taken for the other.
	Format    int             `yaml:"bubble"`
	Invariant invariants.Name `yaml:"invariant"`
	// Seed seeds the global sources of the code under test.
	Seed   string      `yaml:"seed"`
	Script []spec.Step `yaml:"script"`
}

// save keeps each failure, and says where.
func (s *search) save(r *Result) string {
	var paths []string
	for i, f := range r.Broken {
		if slices.ContainsFunc(r.Broken[:i], func(g sim.Failure) bool { return slices.Equal(g.Story.Script, f.Story.Script) }) {
			continue // one story broke both
		}
		comments := append([]string{fmt.Sprintf("A failure of %s, found by %s.", f.Invariant, s.t.Name()), f.Why, ""}, gotest.Told(f.History, f.Event)...)
		if rerun := r.Reruns[i]; !rerun.Exact() && rerun.First != f.History {
			comments = append(append(comments, "", "Its seed "+rerun.String(), "This is the run as it was found:", ""), gotest.Told(rerun.First, -1)...)
		}
		var path string
		body, err := yaml.Marshal(savedFailure{savedFormat, f.Invariant, f.Story.Failure.Seed, f.Story.Script})
		if err == nil {
			path, err = gotest.Save(s.t.Name(), string(f.Invariant), append(comments, "", "Replay it: "+gotest.Command(s.t.Name(), "")), body)
		}
		if err != nil {
			return gotest.Advice("It could not be saved", err.Error())
		}
		paths = append(paths, filepath.ToSlash(path))
	}
	return gotest.Advice("Saved, to run first from now on", paths...)
}

func (s *search) load(path string) (driver, error) {
	var saved savedFailure
	body, err := os.ReadFile(path)
	if err != nil {
		return driver{}, err
	}
	if err := yaml.UnmarshalWithOptions(body, &saved, yaml.DisallowUnknownField()); err != nil {
		return driver{}, fmt.Errorf("%s", yaml.FormatError(err, false, false))
	}
	if saved.Format != savedFormat {
		return driver{}, fmt.Errorf(`it has "bubble: %d", and this release reads "bubble: %d"`, saved.Format, savedFormat)
	}
	var steps []story.Step
	for i, sentence := range saved.Script {
		step, err := story.ParseCall(string(sentence))
		if err != nil {
			return driver{}, fmt.Errorf("step %d: %w", i+1, err)
		}
		if step.Until.Worker != "" || step.Task != 0 {
			return driver{}, fmt.Errorf("step %d: unmodified code has no tasks or states to speak of; give a length of time", i+1)
		}
		if slices.ContainsFunc(steps, func(earlier story.Step) bool { return earlier.Place() == step.Place() }) {
			return driver{}, fmt.Errorf("step %d makes the same choice as an earlier one", i+1)
		}
		steps = append(steps, step)
	}
	return seeded(seeds.Parse(saved.Seed, string(s.Search))).telling(steps), nil
}

// replaySaved plays each saved failure against today's code.
func (s *search) replaySaved() (report string, passed bool) {
	paths, err := gotest.Saved(s.t.Name())
	s.err, passed = err, true
	for _, path := range paths {
		d, err := s.load(path)
		if path = text.Terminal(filepath.ToSlash(path)); err != nil {
			s.err = fmt.Errorf("%s: %w\nRepair the file, or delete it", path, err)
		}
		if s.halted() {
			break
		}
		switch o := s.untilBroken(d); {
		case s.err != nil:
		case len(o.broken) > 0:
			report, passed = report+"\n"+path+" still fails"+s.retell(o, "")+gotest.Advice("Replay it", gotest.Command(s.t.Name(), "")), false
		case o.player != nil && len(o.player.Unplayed()) > 0:
			report += fmt.Sprintf("\n%s no longer applies, and can be deleted: the run never came to %q", path, s.named(o.player.Unplayed())[0])
		default:
			report += "\n" + path + " now passes."
		}
	}
	return report, passed
}

// replaySeed tells one run in full. A run that breaks nothing passes, whatever it exercised.
func (s *search) replaySeed(name string) (report string, passed bool) {
	seed := seeds.Parse(name, string(s.Search))
	s.prepare(seed)
	o := s.untilBroken(seeded(seed))
	o = cmp.Or(s.stall, o)
	return s.retell(o, seed.String()), len(o.broken) == 0
}
