// Package results is what a search or a replay has shown. Package sim has the same types under the same names.
package results

import (
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// NoPanic is checked wherever runs include the user's code.
const NoPanic invariants.Name = "no-panic"

// Verdict is what a search or a replay has shown.
type Verdict string

// The verdicts.
const (
	// Holds: no invariant broke in what was covered.
	Holds Verdict = "holds"
	// Broken: an invariant broke.
	Broken Verdict = "broken"
	// Inconclusive: nothing broke, but too little was exercised to say so.
	Inconclusive Verdict = "inconclusive"
)

// Expectation is a gate's judgement of a scenario against its [spec.Expect].
type Expectation string

// The judgements. Outside a gate there is none.
const (
	Met   Expectation = "met"
	Unmet Expectation = "unmet"
	// Undecided: nothing contradicts the expectation, but too little was exercised.
	Undecided Expectation = "undecided"
)

// Search is a way of looking for failures.
type Search string

// The searches.
const (
	// Mixed takes each run's faults from Random, Swarm or PCT, and gives most runs
	// the priorities of PCT. It is the default.
	Mixed Search = "mixed"
	// Random draws every choice on its own, with every fault at its usual rate. It makes no aimed runs.
	Random Search = "random"
	// Swarm gives each run its own subset of the faults, and its own rates.
	Swarm Search = "swarm"
	// PCT gives workers priorities, and spreads some faults evenly over each run.
	PCT Search = "pct"
	// Exhaustive visits every interleaving and fault placement within its bounds.
	Exhaustive Search = "exhaustive"
	// Scripted is only reported: a scenario with a script has one run.
	Scripted Search = "script"
)

// Shard is a part of a search: the runs whose number is Index modulo Count. The
// zero value is the whole.
type Shard struct{ Index, Count int }

// Progress is how far a search has got.
type Progress struct {
	// Runs is how many have been made, of Budget, which is zero if unknown.
	Runs, Budget int64
	// States is how many an exhaustive search has seen.
	States int64
	// Broken is how many invariants have broken.
	Broken int
}

// Result is the outcome of searching one scenario.
type Result struct {
	Scenario spec.Scenario
	// Fingerprint is equal for equal scenarios, so that a merge can tell that
	// shards belong together.
	Fingerprint history.Digest
	Verdict     Verdict
	Expectation Expectation
	// Reasons says why the verdict is inconclusive, or the expectation is not met.
	Reasons []string
	// Doubts lists what the search has left unshown, whatever its verdict.
	Doubts []Doubt
	// Notes says what a reader should know besides. No note decides a verdict.
	Notes []string
	// Broken has the first failure of each invariant that broke.
	Broken []Failure

	// Search is [Scripted] for a scenario with a script.
	Search Search
	Seed   string
	Shard  Shard
	// Budget is how many runs the whole search, over all its shards, was to make.
	// It is zero for a search that was limited by time.
	Budget       int64
	Runs, Events int64
	// Unfinished counts the runs that were cut off by a limit on events or on
	// virtual time.
	Unfinished int64
	// Interrupted is set if the search was cancelled before its budget was spent.
	Interrupted bool
	// Digest covers every run, and is the same for any Jobs or sharding.
	Digest history.Digest

	// Aimed counts the further runs that a seeded search aims at narrow windows. No other count includes them.
	Aimed Aimed

	// Checked and Faults say what was looked for, and under what.
	Checked  []invariants.Name
	Faults   []history.Fault
	Coverage stats.Coverage
	// Metrics has an entry for each resource class and workflow that ran a task.
	Metrics []stats.Slice

	// States, Complete and Bounds describe an exhaustive search. Bounds are
	// phrases that say what it covered.
	States   int64
	Complete bool
	Bounds   []string
}

// Aimed counts aimed runs.
type Aimed struct {
	Runs, Events int64
	// Digest covers each of them, and is the same for any Jobs or sharding.
	Digest history.Digest
	// Places counts the steps that could be put into a run in which nothing else happens, and Swept those of them that
	// were tried at each length that gives another order of events or, for programs, at any length. A small budget
	// leaves some out.
	Places, Swept int64
}

// Doubt is something that a search has left unshown.
type Doubt struct {
	Cause Cause
	// About is the fault, invariant, key or sight concerned, if there is one.
	About string
	// Text says it to a person, with the way out.
	Text string
}

// Cause is the type of a [Doubt].
type Cause string

// The causes.
const (
	// Refused: a named system would refuse the scenario's settings.
	Refused Cause = "refused-settings"
	// CannotStrike: a fault has nothing to act on.
	CannotStrike Cause = "cannot-strike"
	// NeverStruck: a fault could have struck, and did not.
	NeverStruck Cause = "never-struck"
	// NothingJudged: no write landed, and nothing else happened that an invariant judges.
	NothingJudged Cause = "nothing-judged"
	// NeverEvaluated: an invariant of the user's own was declared, and never asked.
	NeverEvaluated Cause = "never-evaluated"
	// NeverSeen: something that the verdict needs to have happened did not.
	NeverSeen Cause = "never-seen"
	// RarelyMet: the workers seldom had tasks on one resource at once.
	RarelyMet Cause = "rarely-met"
	// Unplayed: a step of a script did not happen.
	Unplayed Cause = "unplayed"
	// CutOff: a run reached a limit before it had settled.
	CutOff Cause = "cut-off"
	// Incomplete: the search was interrupted, ran out of time or memory, or cannot cover the design.
	Incomplete Cause = "incomplete"
)

// Failure is a run in which an invariant broke.
type Failure struct {
	Invariant invariants.Name
	// Seed replays the run as it was found, whose digest is Digest.
	Seed   string
	Digest history.Digest
	// Run is its place in the search, from 0, and Count how many runs broke the invariant.
	Run, Count int64
	// Aimed is set if only aimed runs broke it or, for programs, if any did. Count is then of those, and Run the place
	// of its sweep, or of its run, among them.
	Aimed bool

	// Story is the shortest form of the run that was found: a scenario with a
	// script, ready to be saved. The fields below describe its run.
	Story   spec.Scenario
	History *history.History
	// Event indexes the event that broke the invariant, and Why says how.
	Event int
	Why   string
	// Steps is how many sentences it takes to tell.
	Steps int
	// Remedies says what each single change to the design does to it. Where none repairs it, it also has the
	// smallest sets of changes that do.
	Remedies []Remedy
}

// Effect is what a change to a design does to a failure.
type Effect string

// The effects.
const (
	// Repairs: the story passes, and a fresh search breaks neither the invariant nor any that held before.
	Repairs Effect = "repairs"
	// MovesRace: the story passes, but a fresh search breaks the invariant another way.
	MovesRace Effect = "moves-the-race"
	// BreaksAnother: the story passes, but a fresh search breaks an invariant that held before.
	BreaksAnother Effect = "breaks-another"
	// StopsWork: nothing breaks, but under half as many tasks commit as before.
	StopsWork Effect = "stops-the-work"
	// NoEffect: the story still fails.
	NoEffect Effect = "no-effect"
)

// Remedy is a change to a design, or a few together, tried against a failure.
type Remedy struct {
	// Change is a phrase such as "add generation to target.checks".
	Change string
	Effect Effect
	// Breaks is the other invariant, for [BreaksAnother].
	Breaks invariants.Name
	// StoppedBy says why the story now passes. Story is that story on the changed design, and History its run.
	StoppedBy string
	Story     *spec.Scenario
	History   *history.History
	// Runs is the size of the fresh search, and Seed the run of the changed
	// design in which an invariant breaks.
	Runs int64
	Seed string
}

// Answer is what became of a saved failure when it was replayed.
type Answer string

// The answers.
const (
	StillFails Answer = "still-fails"
	// FailsDifferently: its invariant holds now, but another that it did not expect breaks.
	FailsDifferently Answer = "fails-differently"
	NowPasses        Answer = "now-passes"
	// NoLongerApplies: the story cannot be played as written, so it shows nothing.
	NoLongerApplies Answer = "no-longer-applies"
)

// Replayed is one run, in full.
type Replayed struct {
	Scenario spec.Scenario
	// Seed is empty for a scenario with a script.
	Seed    string
	Verdict Verdict
	// Reasons says why the verdict is inconclusive.
	Reasons []string
	Checked []invariants.Name
	Broken  []invariants.Violation
	History *history.History
	Digest  history.Digest

	// Answer is set for a saved failure. With [NowPasses], StoppedBy says why.
	Answer    Answer
	StoppedBy string
}
