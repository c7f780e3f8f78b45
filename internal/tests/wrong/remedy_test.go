package wrong

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/design"
	"github.com/fencesim/fencesim/internal/model"
	engine "github.com/fencesim/fencesim/internal/search"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// brittle is a design whose runs end in an error once its target checks the generation.
type brittle struct{ *design.Subject }

func (b brittle) With(s spec.Scenario) (engine.Subject, error) {
	changed, err := design.New(s, model.Parts{})
	return brittle{changed}, err
}

func (b brittle) NewRunner(ctx context.Context) engine.Runner {
	if b.Info().Scenario.Targets[0].Has(spec.CheckGeneration) {
		return failingRunner{b.Subject.NewRunner(ctx)}
	}
	return b.Subject.NewRunner(ctx)
}

type failingRunner struct{ engine.Runner }

func (r failingRunner) Run(c engine.Choices, detail engine.Detail) engine.Run {
	run := r.Runner.Run(c, detail)
	run.Err = errors.New("the store has no such column")
	return run
}

func TestARemedyThatCannotBeTriedIsReported(t *testing.T) {
	s, err := scenarios.Parse("brittle.yaml", []byte("version: 1\ntarget: {checks: [version]}\nfaults: [lease-expiry]"))
	if err != nil {
		t.Fatal(err)
	}
	subject, err := brittle{}.With(s)
	if err != nil {
		t.Fatal(err)
	}
	r, err := engine.Search(t.Context(), subject, engine.Options{Runs: 200, Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	notes := strings.Join(r.Notes, "\n")
	if r.Verdict != results.Broken || !strings.Contains(notes, "add generation") || !strings.Contains(notes, "no such column") {
		t.Errorf("it is %s, with the notes %q", r.Verdict, notes)
	}
}
