package aim

import (
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
)

// Source is the [scheduler.Source] of aimed runs. It can be reset for any number of them.
type Source struct {
	seeded *scheduler.Seeded
	// allowed has a bit for each fault that the subject may have.
	allowed uint32

	seed Seed
	// asked counts the questions so far that had each verb.
	asked [256]int32
	// places has the choices that could be changed, if listing is set.
	places  []Place
	listing bool
}

// Place is a choice that can be changed, with every length from Wait to Longest.
type Place struct {
	Change
	Longest time.Duration
	// Visit counts the earlier times that its actor came to the same site, in this task or any before it.
	Visit int
	// Taken is set if the base has a fault, or a late start, here already.
	Taken bool
}

// NewSource returns a source whose bases are drawn by seeded, and whose faults are among those allowed.
func NewSource(seeded *scheduler.Seeded, allowed uint32) *Source {
	return &Source{seeded: seeded, allowed: allowed}
}

// Reset prepares for the run of a seed, and returns the faults that the run must ask about.
func (s *Source) Reset(seed Seed) (armed uint32) {
	s.seed = seed
	s.places = nil
	s.listing = seed.Verb == 0
	clear(s.asked[:])
	if seed.Kind == Seeded {
		s.seeded.Reset(seed.Number, scheduler.Mixed)
		armed = s.seeded.Armed()
	}
	switch fault := story.Verb(seed.Verb).Fault(); {
	case s.listing:
		armed = s.allowed
	case fault != 0:
		armed |= 1 << fault
	}
	return armed & s.allowed
}

// Places lists what could be changed in the run that has just been made, if that was a base.
func (s *Source) Places() []Place { return s.places }

// Choose implements [scheduler.Source].
func (s *Source) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	answer := s.baseAnswer(at, q)
	nth := s.asked[at.Verb]
	s.asked[at.Verb]++
	if s.listing {
		s.list(at, nth, q, answer)
	}
	if at.Verb != s.seed.Verb || nth != s.seed.Nth || int(s.seed.Variant) >= max(len(q.Variants), 1) {
		return answer
	}
	isYesOrNo := q.Form != scheduler.HowLong && q.Form != scheduler.Which
	return scheduler.Answer{Yes: isYesOrNo, Variant: s.seed.Variant, Wait: s.seed.Wait}
}

func (s *Source) baseAnswer(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	switch {
	case story.Verb(at.Verb) == story.Take:
		return scheduler.Answer{Variant: int32(s.seed.Number % uint64(len(q.Variants)))}
	case s.seed.Kind != Seeded && q.Form == scheduler.Whether && q.Chance == scheduler.Chance(1):
		shortest, _ := story.Range(q)
		return scheduler.Answer{Yes: true, Wait: shortest}
	case s.seed.Kind == Slow && q.Form == scheduler.HowLong && at.Nth == 0:
		return scheduler.Answer{Wait: q.Waits[0].At(story.NinthDecile)}
	case s.seed.Kind != Seeded, q.Form == scheduler.Strike && s.seeded.Armed()&(1<<q.Lever) == 0:
		return q.UsualAnswer()
	}
	return s.seeded.Choose(at, q)
}

// list adds a place for each other answer that a question could have had.
func (s *Source) list(at scheduler.Label, nth int32, q *scheduler.Question, answer scheduler.Answer) {
	const maxVariants = 16
	if story.Verb(at.Verb) == story.Take || q.Form == scheduler.Whether && q.Chance == 0 {
		return
	}
	place := Place{Change: Change{Verb: at.Verb, Nth: nth}, Visit: int(at.Nth) + int(at.Task)}
	for i := range q.Waits {
		if shortest := q.Waits[i].At(0); i == 0 || shortest < place.Wait {
			place.Wait = shortest
		}
		place.Longest = max(place.Longest, q.Longest, q.Waits[i].At(story.Rarest))
	}
	if q.Form == scheduler.HowLong && place.Wait == place.Longest {
		return
	}
	for variant := range int32(min(max(len(q.Variants), 1), maxVariants)) {
		if q.Form == scheduler.Which && variant == answer.Variant {
			continue
		}
		place.Variant = variant
		place.Taken = answer.Yes && variant == answer.Variant
		s.places = append(s.places, place)
	}
}
