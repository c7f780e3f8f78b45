package scheduler

import (
	"time"

	"github.com/fencesim/fencesim/scheduler/dist"
)

// Source makes every choice in a run. A seed, a search strategy, a story and a
// saved failure are all sources.
type Source interface {
	Choose(at Label, q *Question) Answer
}

// Label says where in a run a choice is made: the Nth time that Actor comes to
// Site in its Task. It names no time and no other actor, so a choice keeps its
// label when other choices, or the design, change.
type Label struct {
	Actor int32
	Task  int32
	Nth   uint32
	Site  uint8
	// Verb tells apart the questions that are asked at one site.
	Verb  uint8
	Reply bool
	// Operation and Service name a call that users' own code makes. Nth then counts only such calls.
	Operation, Service string
}

// Form is the type of a question.
type Form uint8

// The forms of question.
const (
	// HowLong asks for a Wait. The usual answer is [Question.Usual].
	HowLong Form = iota
	// Which asks for a Variant. The usual answer is the first.
	Which
	// Whether asks for Yes, with probability [Question.Chance]. The usual answer is no.
	Whether
	// Strike asks whether a fault strikes; the source decides how often. The usual answer is no.
	Strike
	// Hold asks whether an actor waits for no reason. The usual answer is no.
	Hold
)

// Question is what is asked, wherever it is asked.
type Question struct {
	Form Form
	// Lever numbers the fault that a Strike asks about, below [MaxLevers].
	Lever uint8
	// Chance is a probability made by [Chance].
	Chance uint64
	// Variants names the ways in which the thing can happen, if there are several.
	Variants []string
	// Waits are the distributions of the wait, each as likely as the next.
	Waits []dist.Dist
	Usual time.Duration
	// Longest is the longest wait that may be chosen on purpose, where that is more than Waits would draw.
	Longest time.Duration
}

// Answer is a choice.
type Answer struct {
	Wait    time.Duration
	Variant int32
	Yes     bool
}

// Parked is the Wait of something that stays pending until its source lets it go.
const Parked = time.Duration(-1)

// UsualAnswer is the answer of a run in which nothing remarkable happens.
func (q *Question) UsualAnswer() Answer {
	if q.Form == HowLong {
		return Answer{Wait: q.Usual}
	}
	return Answer{}
}

// certain is the Chance of what always happens.
const certain = 1 << 53

// Chance turns a probability into the integer form that questions carry.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func Chance(p float64) uint64 { return uint64(min(max(p, 0), 1) * certain) }
