// Package audit puts twelve questions to a design, which should all be answered
// yes before several workers may change shared state. Wherever a run can tell,
// the answer comes from running the model.
package audit

import (
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// Answer is what the audit can say to a question.
type Answer string

// The answers.
const (
	Yes Answer = "yes"
	No  Answer = "no"
	// CannotBeShown: no run can tell, or none of those that were made did.
	CannotBeShown Answer = "cannot-be-shown"
)

// Words is the answer as a report says it.
func (a Answer) Words() string {
	if a == CannotBeShown {
		return "cannot be shown by simulation"
	}
	return string(a)
}

// Result is the audit of one scenario.
type Result struct {
	Scenario spec.Scenario
	// Seed is that of every search, and Runs how many runs they made together.
	Seed string
	Runs int64
	// Notes are those of a search of the scenario as it stands.
	Notes []string
	// Findings has one entry for each question, in order.
	Findings []Finding
	// Interrupted is set if the searches were cancelled, so that no run has shown a yes.
	Interrupted bool
}

// Verdict is broken if any answer is no, and inconclusive if no run has shown a yes.
func (r *Result) Verdict() sim.Verdict {
	switch {
	case r.Count(No) > 0:
		return sim.Broken
	case r.Count(Yes) == 0:
		return sim.Inconclusive
	}
	return sim.Holds
}

// Count is how many questions got an answer.
func (r *Result) Count(a Answer) (n int) {
	for _, f := range r.Findings {
		if f.Answer == a {
			n++
		}
	}
	return n
}

// Finding is one question with its answer.
type Finding struct {
	// Number counts from 1, and Name is a fixed word for programs, such as "former-owner".
	Number   int
	Name     string
	Question string
	Answer   Answer
	// Evidence says in a sentence or two what the answer rests on.
	Evidence string

	// Failure is the run that refutes the question. It is nil unless the answer
	// is no, and nil for a no that is about something missing from the scenario.
	Failure *sim.Failure
	// Changed says how the scenario was changed for the search that found Failure,
	// such as "under every fault". If it is empty, Failure.Seed replays on the
	// scenario as it stands. Failure.Story replays in either case.
	Changed string
	// Saved is the file that holds Failure.Story, once a caller has saved it.
	Saved string

	foundIn *search
}
