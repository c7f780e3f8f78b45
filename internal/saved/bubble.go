package saved

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/goccy/go-yaml"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/spec"
)

// bubbleFormat is the latest. In 1 a call's operation had no quotes, and those sentences still parse.
const bubbleFormat = 2

// bubbleFailure is a failure of unmodified code. Its world is in the test, so the file holds only the story.
type bubbleFailure struct {
	// Format is under a key that no scenario has, so that neither is taken for the other.
	Format    int             `yaml:"bubble"`
	Invariant invariants.Name `yaml:"invariant"`
	// Seed seeds the global sources of the code under test.
	Seed   string      `yaml:"seed"`
	Script []spec.Step `yaml:"script"`
}

// MarshalBubble writes the story of a failure of unmodified code.
func MarshalBubble(s spec.Scenario) ([]byte, error) {
	return yaml.Marshal(bubbleFailure{bubbleFormat, s.Failure.Invariant, s.Failure.Seed, s.Script})
}

// LoadBubble reads one.
func LoadBubble(path string) (*spec.Failure, []story.Step, error) {
	body, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	var file bubbleFailure
	if err := yaml.UnmarshalWithOptions(body, &file, yaml.DisallowUnknownField()); err != nil {
		return nil, nil, errors.New(yaml.FormatError(err, false, false))
	}
	if file.Format < 1 || file.Format > bubbleFormat {
		return nil, nil, fmt.Errorf(
			`it has "bubble: %d", and this release reads up to "bubble: %d"`,
			file.Format,
			bubbleFormat,
		)
	}
	steps, err := story.ParseAll(file.Script)
	if err != nil {
		return nil, nil, err
	}
	for i, step := range steps {
		if step.Until.Worker != "" || step.Task != 0 {
			return nil, nil, fmt.Errorf(
				"step %d: unmodified code has no tasks or states to speak of; give a length of time",
				i+1,
			)
		}
		if slices.ContainsFunc(steps[:i], func(earlier story.Step) bool { return earlier.Place() == step.Place() }) {
			return nil, nil, fmt.Errorf("step %d makes the same choice as an earlier one", i+1)
		}
	}
	return &spec.Failure{Invariant: file.Invariant, Seed: file.Seed}, steps, nil
}
