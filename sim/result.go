package sim

import "github.com/fencesim/fencesim/sim/results"

// What a search shows has the same types whatever was searched. Package results describes them.
type (
	// Result is the outcome of searching one scenario.
	Result = results.Result
	// Failure is a run in which an invariant broke.
	Failure = results.Failure
	// Remedy is a change to a design, tried against a failure.
	Remedy = results.Remedy
	// Replayed is one run, in full.
	Replayed = results.Replayed
	// Verdict is what a search or a replay has shown.
	Verdict = results.Verdict
	// Expectation is a gate's judgement of a scenario against what it expects.
	Expectation = results.Expectation
	// Effect is what a change to a design does to a failure.
	Effect = results.Effect
	// Answer is what became of a saved failure when it was replayed.
	Answer = results.Answer
	// Search is a way of looking for failures.
	Search = results.Search
	// Shard is a part of a search.
	Shard = results.Shard
	// Progress is how far a search has got.
	Progress = results.Progress
)

// The verdicts.
const (
	Holds        = results.Holds
	Broken       = results.Broken
	Inconclusive = results.Inconclusive
)

// The judgements of a gate.
const (
	Met       = results.Met
	Unmet     = results.Unmet
	Undecided = results.Undecided
)

// The effects of a remedy.
const (
	Repairs       = results.Repairs
	MovesRace     = results.MovesRace
	BreaksAnother = results.BreaksAnother
	StopsWork     = results.StopsWork
	NoEffect      = results.NoEffect
)

// The answers for a saved failure.
const (
	StillFails       = results.StillFails
	FailsDifferently = results.FailsDifferently
	NowPasses        = results.NowPasses
	NoLongerApplies  = results.NoLongerApplies
)

// The searches.
const (
	Mixed      = results.Mixed
	Random     = results.Random
	Swarm      = results.Swarm
	PCT        = results.PCT
	Exhaustive = results.Exhaustive
	Scripted   = results.Scripted
)
