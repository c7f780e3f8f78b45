// Package recorded judges a history that was read from files. One that the
// simulator wrote is judged as it stands. One from a real system's logs is first
// put in order and completed, and each verdict is then weighed against what the
// logs leave out and how far their clocks can be trusted.
//
// Start reading at real.go: it surveys the lines, splits a long history into batches of resources, and has each
// batch loaded, linked, ordered, built and judged.
package recorded

import (
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// Answer is the verdict on one invariant.
type Answer string

// The answers.
const (
	Holds  Answer = "holds"
	Broken Answer = "broken"
	// CannotTell: missing fields or uncertain clocks leave it open.
	CannotTell Answer = "cannot-tell"
	// NotApplicable: the history records nothing that the invariant speaks of.
	NotApplicable Answer = "not-applicable"
)

// Finding is what a history shows of one invariant.
type Finding struct {
	Invariant invariants.Name
	Answer    Answer
	// Why says what was covered, what broke, what is missing, or what was not recorded.
	Why string
	// Event indexes the event that broke the invariant or leaves it open, or is -1.
	Event int
	// ClientTimes is set if the answer rests on times that a client stamped, or may have.
	ClientTimes bool
}

// Result is the outcome of checking one history.
type Result struct {
	// Files names what was read.
	Files   []string
	Verdict sim.Verdict
	// Reasons says why the verdict is inconclusive.
	Reasons []string
	// Findings has an entry for every invariant, in the order of [invariants.Names].
	Findings []Finding
	// Broken has the first sure violation of each invariant, in the order in which they happened.
	Broken []invariants.Violation
	// Affected has every resource and event at which an invariant is broken or may be, but for AffectedLeftOff
	// events that were over the limit.
	Affected        []Affected
	AffectedLeftOff int
	// Lookalikes has sets of resources that were judged apart, and differ only in spaces, case or Unicode form.
	Lookalikes [][]string
	// Ungranted counts the writes that match no grant, in a history that records grants.
	Ungranted int

	// History is in the order in which it was judged, and Places says where each
	// of its events was read.
	History *history.History
	Places  []histfile.Place
	// Excerpt is set if the history was too long to keep, so that History has only what leads up to each finding.
	Excerpt bool
	// These describe all that was judged.
	EventCount, ResourceCount int
	Span                      time.Duration
	Digest                    history.Digest

	// Simulated is set for a history that the simulator wrote.
	Simulated bool
	// Origin is the moment that the history's times count from, if the lines gave dates.
	Origin time.Time
	// Uncertainty is the largest of any event's.
	Uncertainty time.Duration
	// Notes says what was assumed or ignored in reading.
	Notes []string

	// events is nil for a simulated history.
	events []*event
}
