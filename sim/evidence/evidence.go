// Package evidence gathers what "simrun audit" and "simrun check" report, for programs that want to judge it themselves
// or to pass it to package reports.
package evidence

import (
	"context"
	"io"

	"github.com/fencesim/fencesim/internal/audit"
	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/recorded"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// Audited is the answers to twelve questions about a design. Its Findings have one entry for each.
type Audited = audit.Result

// Audit searches a scenario and some harsher variants of it, and answers each question.
func Audit(ctx context.Context, s spec.Scenario, o sim.Options) (*Audited, error) {
	return audit.Run(ctx, s, o)
}

// Checked is the Verdict on a recorded history. Its Findings have one entry for each invariant.
type Checked = recorded.Result

// CheckOptions is what the caller knows that a history does not say: the Uncertainty of its clocks, and the Invariants
// to judge.
type CheckOptions = recorded.Options

// Check judges a history in JSON Lines. Several files may be joined end to end. The name is for messages.
func Check(name string, history io.Reader, o CheckOptions) (*Checked, error) {
	var log histfile.Log
	defer log.Close()
	err := log.Read(name, history)
	if err != nil {
		return nil, err
	}
	return recorded.Check(&log, o)
}
