package placement

import (
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
)

// MaxResources is among how many of the first resources a step can move a task.
const MaxResources = 16

// Source is the [scheduler.Source] of one run of a placement.
type Source struct {
	// Places has, after the run, every place for another step that comes after the placement's last.
	Places []Place

	resource int32
	// steps are those still to come.
	steps   []Step
	asked   int32
	listing bool
}

// Place is a step that could be taken, with any length from its Wait to Longest.
type Place struct {
	Step
	Longest time.Duration
}

// NewSource returns a source for a placement. It fills in its Places only if listing is set.
func NewSource(p Placement, listing bool) *Source {
	return &Source{resource: p.Resource, steps: p.Steps, listing: listing}
}

// Choose implements [scheduler.Source].
func (s *Source) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	question := s.asked
	s.asked++
	if len(s.steps) > 0 && s.steps[0].Question == question {
		step := s.steps[0]
		s.steps = s.steps[1:]
		if int(step.Variant) < max(len(q.Variants), 1) {
			isYesOrNo := q.Form != scheduler.HowLong && q.Form != scheduler.Which
			return scheduler.Answer{Yes: isYesOrNo, Variant: step.Variant, Wait: step.Wait}
		}
	}
	usual := s.usualAnswer(at, q)
	if s.listing && len(s.steps) == 0 {
		s.list(question, at, q, usual)
	}
	return usual
}

func (s *Source) usualAnswer(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	switch {
	case story.Verb(at.Verb) == story.Take:
		return scheduler.Answer{Variant: s.resource % int32(len(q.Variants))}
	case q.Form == scheduler.Whether && q.Chance == scheduler.Chance(1):
		shortest, _ := waits(q)
		return scheduler.Answer{Yes: true, Wait: shortest}
	}
	return q.UsualAnswer()
}

// list adds a place for each other answer that a question could have.
func (s *Source) list(question int32, at scheduler.Label, q *scheduler.Question, usual scheduler.Answer) {
	shortest, longest := waits(q)
	isFixed := shortest == longest && (q.Form == scheduler.HowLong || usual.Yes)
	if isFixed || q.Form == scheduler.Whether && q.Chance == 0 {
		return
	}
	variants := max(len(q.Variants), 1)
	if story.Verb(at.Verb) == story.Take {
		variants = min(variants, MaxResources)
	}
	for variant := range int32(variants) {
		if q.Form != scheduler.Which || variant != usual.Variant {
			s.Places = append(s.Places, Place{Step{question, variant, shortest}, longest})
		}
	}
}

// waits is the range of a question's wait, without what is rarer than one in a billion.
func waits(q *scheduler.Question) (shortest, longest time.Duration) {
	if len(q.Waits) == 0 {
		return 0, 0
	}
	shortest = longestWait
	longest = q.Longest
	for i := range q.Waits {
		shortest = min(shortest, q.Waits[i].At(0))
		longest = max(longest, q.Waits[i].At(story.Rarest))
	}
	return shortest, min(longest, longestWait)
}
