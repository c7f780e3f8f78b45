// Package search looks for failures in a [Subject], shrinks them, tries remedies, and gives the verdict. It knows
// nothing of leases, goroutines or processes: only that a run answers to its choices, and leaves a history.
package search

import (
	"context"
	"time"

	"github.com/fencesim/fencesim/internal/search/aim"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// Subject is something whose runs can be searched. It may also be [Scalable], [Editable], [Explorable], [Drafter]
// or [Inexact].
type Subject interface {
	Info() *Info
	// NewSeeded returns a source of random choices for its runs.
	NewSeeded() *scheduler.Seeded
	// NewRunner is called once for each job. A long run should give up when ctx ends.
	NewRunner(ctx context.Context) Runner
	// Shrink tries simpler forms of a failing story that only the subject can think of, such as one with fewer workers.
	Shrink(*Draft)
}

// Info is what stays the same in every run of a subject.
type Info struct {
	// Scenario names it in results, and becomes the story of a failure once it is given a script.
	Scenario spec.Scenario
	// Script is that scenario's own, parsed.
	Script  []story.Step
	Actors  []history.ActorInfo
	Checked []invariants.Name
	// Faults are those that a search is to inject, and Armed has a bit for each that a seed can.
	Faults []history.Fault
	Armed  uint32
	// Doubts and Notes are those that no run is needed to see.
	Doubts []results.Doubt
	Notes  []string

	// DefaultRuns is the budget of a search that is given none.
	DefaultRuns int64
	// Lease is set by a subject whose runs are too slow to be swept. Its aimed runs come early, and try each place at a
	// few lengths that are in proportion to this.
	Lease time.Duration
	// Survey is what such a subject has seen of its places in a run with no fault, and FailsQuietly is set if that run
	// went wrong.
	Survey       []aim.Place
	FailsQuietly bool
	// BatchSize is how many runs a job is handed at once.
	BatchSize int64
	// ShrinkEffort is how much [Run.Effort] the shrinking of one failure may spend. It is a count and not a time, so
	// that every machine ends at the same story.
	ShrinkEffort int64
	// OwnCode is set if runs include the user's code, which may be slow, hang, or fail to repeat.
	OwnCode bool
	// IfStateLeaks is advice for when a [Fresh] run differs from the run that it was to confirm.
	IfStateLeaks string
}

// Runner makes runs, one at a time.
type Runner interface {
	Run(Choices, Detail) Run
	// Counts returns what the counted runs have added up to since it was last called.
	Counts() (stats.Coverage, []stats.Slice)
}

// Choices says what drives a run.
type Choices struct {
	Source scheduler.Source
	// Armed has a bit for each fault that Source must be asked about.
	Armed uint32
	// Player is Source again if that tells a story. Its faults may then strike anywhere, and however often.
	Player *story.Player
	// Aimed lets a server also fail between applying a request and answering it.
	Aimed bool
	// SetScene, if it is not nil, may be told what the next questions are about.
	SetScene func(aim.Scene)

	// Random seeds any randomness of the user's own code.
	Random uint64
	// Seed names the run in messages. It is empty for a story, and may be for a subject without OwnCode.
	Seed string
}

// Detail says what a run must keep, beyond its digest and its violations.
type Detail uint8

// The details. They can be combined.
const (
	// Counted adds the run to the runner's Counts.
	Counted Detail = 1 << iota
	// Events gives it a History that shows the order of its events, and lasts until the runner's next run.
	Events
	// Traced gives it a whole History, to keep.
	Traced
	// Fresh makes it without the processes of earlier runs, which a subject may otherwise reuse. That can be slow, so
	// it is for the runs that confirm a result.
	Fresh
)

// Run is what one run showed. Its Broken lasts until the runner's next run.
type Run struct {
	Events int64
	// Effort is what it cost, on the scale of [Info.ShrinkEffort].
	Effort  int64
	Digest  history.Digest
	Broken  []invariants.Violation
	History *history.History
	// Steps is its story, if the subject is [Inexact].
	Steps []story.Step

	// Notes are for the report of the whole search.
	Notes []string
	// CutOff completes the sentence "The run ...", if it reached a limit before it had settled.
	CutOff string
	// Last is set if it did harm, such as leaving goroutines behind, that a search should not repeat.
	Last bool
	// Abandoned is set if it was given up, or never begun. It then shows nothing.
	Abandoned bool
	// Err is set if it could not be made.
	Err error
}

// violation is the run's violation of an invariant, or nil.
func (r *Run) violation(name invariants.Name) *invariants.Violation {
	for i := range r.Broken {
		if r.Broken[i].Invariant == name {
			return &r.Broken[i]
		}
	}
	return nil
}

// Scalable is a subject whose races also happen among fewer workers and tasks, where runs are quicker.
type Scalable interface {
	// Scale has at most so many workers and tasks, unless it needs more to keep a worker of every kind.
	Scale(workers, tasks int) (Subject, error)
	// IsLarge reports whether writing one of its runs down would cost more than all the shrinking.
	IsLarge() bool
	// Places has a number for each kind of resource, which picks one of that kind among all the resources.
	Places() []uint64
	// IsSparse reports whether it has so many resources that seeds seldom bring two workers to one.
	IsSparse() bool
}

// Editable is a subject whose scenario can be changed in search of a remedy.
type Editable interface {
	// With is the same code under another scenario.
	With(spec.Scenario) (Subject, error)
	// Changes lists the single edits that might repair a scenario.
	Changes(*spec.Scenario) []Change
	// CanBecome reports whether the real systems have everything that a changed scenario asks for.
	CanBecome(*spec.Scenario) bool
}

// Change is one edit to a scenario.
type Change struct {
	// Key is what it changes. One remedy changes each thing once.
	Key    string
	Phrase string
	Apply  func(*spec.Scenario)
	// Alone keeps it out of remedies that make several changes.
	Alone bool
}

// Explorable is a subject whose states may be few enough to visit them all.
type Explorable interface {
	// NewSpace returns its states before anything has happened, or else says what stands in the way.
	NewSpace() (space Space, obstacle string)
}

// Space is a subject without time, in which anything that can happen next may.
type Space interface {
	scheduler.Space
	// Found has a few short paths to each invariant that has broken.
	Found() map[invariants.Name][]Counterexample
	// Summary is for the end of a search.
	Summary() Explored
	// Story follows a path in a new space, and writes it down with times. It reports false if that leaves out a cause.
	Story(path []int32) ([]story.Step, bool)
}

// Counterexample is a path to a violation.
type Counterexample struct {
	Why  string
	Path []int32
}

// Explored is what the moves through a space have added up to.
type Explored struct {
	// Bounds says in words what the space covers.
	Bounds []string
	// Subsumed lists the faults that need not be seen to strike, because other moves do what they can.
	Subsumed     []history.Fault
	Ends, Events int64
	// Sum adds up the fingerprints of the states.
	Sum      uint64
	Coverage stats.Coverage
}

// Drafter is a subject that can give up on a waiting task early, which is good enough for a draft of a story.
type Drafter interface {
	// Draft is nil if that would change nothing.
	Draft() Subject
	// Final puts such a draft's scenario under the usual limit again.
	Final(spec.Scenario) (Subject, error)
}

// Inexact is a subject whose code makes choices that no seed decides. Its runs always have a whole History and their
// Steps, since a run that has failed may not fail again.
type Inexact interface {
	// Compare is given two runs of one seed. For any other subject it is an error if they differ.
	Compare(first, again *history.History)
}
