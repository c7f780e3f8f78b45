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
	// changes counts those of the seed, to which guide, if it is set, adds as the run goes.
	changes int
	guide   *Guide
	// asked counts the questions so far that had each verb.
	asked [256]int32
	// places has the choices that could be changed, if listing is set.
	places  []Place
	listing bool
	// listsWhatFollows sets listing once the seed's change has been made.
	listsWhatFollows bool
	// scene is that of the next questions, and latest has each actor's latest request.
	scene  Scene
	latest map[int32]string
}

// Place is a choice that can be changed, with every length from Wait to Longest.
type Place struct {
	Change
	Longest time.Duration
	// Visit counts the earlier times that its actor came to the same site, in this task or any before it.
	Visit int
	// Taken is set if the base has a fault, or a late start, here already.
	Taken     bool
	situation Situation
}

// NewSource returns a source whose bases are drawn by seeded, and whose faults are among those allowed.
func NewSource(seeded *scheduler.Seeded, allowed uint32) *Source {
	return &Source{seeded: seeded, allowed: allowed, latest: map[int32]string{}}
}

// Reset prepares for the run of a seed, and returns the faults that the run must ask about.
func (s *Source) Reset(seed Seed) (armed uint32) {
	s.seed = seed
	s.changes = seed.changes()
	s.guide = nil
	s.scene = Scene{}
	s.places = nil
	s.listing = seed.Verb == 0
	s.listsWhatFollows = false
	clear(s.asked[:])
	clear(s.latest)
	if seed.Kind == Seeded {
		s.seeded.Reset(seed.Number, scheduler.Mixed)
		armed = s.seeded.Armed()
	}
	if s.listing {
		return s.allowed
	}
	for i := range s.changes {
		if fault := story.Verb(seed.change(i).Verb).Fault(); fault != 0 {
			armed |= 1 << fault
		}
	}
	return armed & s.allowed
}

// ListWhatFollows has the next run list the places that follow its change. That run must ask about every fault.
func (s *Source) ListWhatFollows() { s.listsWhatFollows = true }

// Follow makes the next run, which must be of a base, a tour whose changes a guide picks. With nil it does nothing.
func (s *Source) Follow(guide *Guide) { s.guide = guide }

// Seed names the run that has just been made.
func (s *Source) Seed() Seed { return s.seed }

// SetScene says what the next questions are about.
func (s *Source) SetScene(scene Scene) { s.scene = scene }

// Places lists what could be changed in the run that has just been made, if that was a base or listed what follows.
func (s *Source) Places() []Place { return s.places }

// Choose implements [scheduler.Source].
func (s *Source) Choose(at scheduler.Label, q *scheduler.Question) scheduler.Answer {
	answer := s.baseAnswer(at, q)
	nth := s.asked[at.Verb]
	s.asked[at.Verb]++
	if s.listing {
		s.list(at, nth, q, answer)
	}
	if s.guide != nil {
		s.consultGuide()
	}
	for i := range s.changes {
		if c := s.seed.change(i); at.Verb == c.Verb && nth == c.Nth && int(c.Variant) < max(len(q.Variants), 1) {
			s.listing = s.listsWhatFollows || s.guide != nil
			isYesOrNo := q.Form != scheduler.HowLong && q.Form != scheduler.Which
			return scheduler.Answer{Yes: isYesOrNo, Variant: c.Variant, Wait: c.Wait}
		}
	}
	return answer
}

// consultGuide offers the guide the places of the latest question, unless an earlier change is still playing out.
func (s *Source) consultGuide() {
	if s.scene.Settled && s.changes < maxChanges {
		if change, ok := s.guide.pick(s.places); ok {
			*s.seed.change(s.changes) = change
			s.changes++
			s.scene.Settled = false
		}
	}
	s.places = s.places[:0]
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
	place := Place{Change: Change{Verb: at.Verb, Nth: nth}, Visit: int(at.Nth) + int(at.Task), situation: s.situationAt(at)}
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

func (s *Source) situationAt(at scheduler.Label) Situation {
	situation := Situation{operation: at.Operation, service: at.Service, reply: at.Reply}
	situation.standing = s.scene.Standing
	situation.decisive = s.scene.Decisive
	switch at.Operation {
	case "":
	case story.Timer:
		situation.after = s.latest[at.Actor]
	default:
		s.latest[at.Actor] = at.Operation
	}
	return situation
}
