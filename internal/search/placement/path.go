// Package placement names and drives the runs of a search by replay, for code whose state cannot be copied. Each is
// the run in which nothing remarkable happens, but for a few steps.
package placement

import (
	"math"
	"time"
)

// Placement names a run.
type Placement struct {
	// Resource is the one that every task takes, unless a step says otherwise.
	Resource int32
	// Steps are in the order of their questions.
	Steps []Step
}

// Step is an unusual answer: a fault, another length for a wait, or another choice.
type Step struct {
	// Question counts those that the run asks before this one.
	Question int32
	Variant  int32
	Wait     time.Duration
}

// With is the placement with one more step.
func (p Placement) With(s Step) Placement {
	return Placement{p.Resource, append(p.Steps[:len(p.Steps):len(p.Steps)], s)}
}

const (
	// numbersInStep are the question, the variant, and the seconds and nanoseconds of the wait.
	numbersInStep = 4
	// longestWait is the most that a path can hold. It is 68 years.
	longestWait = math.MaxInt32 * time.Second
)

// Path gives the placement as numbers, for a seed.
func (p Placement) Path() []int32 {
	path := []int32{p.Resource}
	for _, s := range p.Steps {
		path = append(path, s.Question, s.Variant, int32(s.Wait/time.Second), int32(s.Wait%time.Second))
	}
	return path
}

// FromPath reads what Path gives, and reports false for any other numbers.
func FromPath(path []int32) (Placement, bool) {
	if len(path)%numbersInStep != 1 {
		return Placement{}, false
	}
	p := Placement{Resource: path[0]}
	for rest := path[1:]; len(rest) > 0; rest = rest[numbersInStep:] {
		wait := time.Duration(rest[2])*time.Second + time.Duration(rest[3])
		p.Steps = append(p.Steps, Step{Question: rest[0], Variant: rest[1], Wait: wait})
	}
	return p, true
}
