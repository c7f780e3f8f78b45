package scheduler

import "time"

// Strategy is a way of turning a seed into choices.
type Strategy uint8

// The strategies.
const (
	// Mixed lets each seed pick its faults as one of the others would, and gives
	// most runs the priorities of PCT as well.
	Mixed Strategy = iota
	// Random draws every choice on its own, with every fault at its usual rate.
	Random
	// Swarm gives each run its own subset of the faults and its own rates.
	Swarm
	// PCT gives actors priorities, changes them at a few random points, and
	// spreads some faults evenly over the run.
	PCT
)

// MaxLevers is how many faults a source can tell apart.
const MaxLevers = 32

// Lever is a fault that a seeded source may pull.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Lever struct {
	// ID is the [Question.Lever] of the questions about it.
	ID uint8
	// Chance is how likely it is to strike each time that it could.
	Chance uint64
	// Fixed is set if no strategy may change the chance.
	Fixed bool
	// Openings is roughly how many times in a run it could strike.
	Openings int
}

// Seeded is the [Source] that a seed drives. Each actor draws from its own
// stream, so an edit to one leaves the draws of the others alone.
type Seeded struct {
	levers []Lever
	length int // roughly how many waits an actor draws in a run
	actors []actorDraws
	chance [MaxLevers]uint64
	armed  uint32
	// stagger is the chance that a Hold is answered yes.
	stagger uint64
	biased  bool

	seed     uint64
	strategy Strategy
}

type actorDraws struct {
	stream
	// pace and changeIn are used by PCT alone.
	pace     pace
	changeIn int
}

// NewSeeded returns a source for a model with the given number of actors, each
// of which draws roughly length waits in a run.
func NewSeeded(actors, length int, levers []Lever) *Seeded {
	return &Seeded{levers: levers, length: max(length, 1), actors: make([]actorDraws, actors)}
}

// Reset prepares the source for the run that seed and strategy name.
func (s *Seeded) Reset(seed uint64, strategy Strategy) {
	s.seed = seed
	s.strategy = strategy
	var plan stream
	plan.seed(seed, 0)
	for i := range s.actors {
		s.actors[i].seed(seed, uint64(i)+1)
	}
	s.armed = 0
	s.stagger = 0
	s.biased = false
	if strategy == Mixed {
		strategy = mix[plan.below(len(mix))]
		if strategy != PCT && plan.below(4) > 0 {
			s.prioritize()
		}
	}
	switch strategy {
	case Swarm:
		s.planSwarm(&plan)
	case PCT:
		s.planPCT(&plan)
	default:
		for _, l := range s.levers {
			s.arm(l, l.Chance)
		}
	}
}

// Seed returns what Reset was last given.
func (s *Seeded) Seed() (uint64, Strategy) { return s.seed, s.strategy }

// mix is what Mixed picks from. BenchmarkRunsToFailure is the evidence for it.
var mix = [...]Strategy{Swarm, Swarm, Swarm, Swarm, Swarm, Swarm, PCT, Random}

func (s *Seeded) arm(l Lever, chance uint64) {
	if l.Fixed {
		chance = l.Chance
	}
	s.chance[l.ID] = chance
	if chance > 0 {
		s.armed |= 1 << l.ID
	}
}

// Armed has bit i set if lever i can be pulled in this run. A model need not
// ask about the others.
func (s *Seeded) Armed() uint32 { return s.armed }

// Wait is the answer of Choose to a HowLong question, without the cost of a label.
func (s *Seeded) Wait(actor int32, q *Question) time.Duration {
	a := &s.actors[actor]
	if s.biased {
		return q.Waits[0].At(a.pacedDraw())
	}
	return q.Waits[0].At(a.next())
}

// Choose implements [Source].
func (s *Seeded) Choose(at Label, q *Question) Answer {
	a := &s.actors[at.Actor]
	chance := q.Chance
	switch q.Form {
	case HowLong:
		return Answer{Wait: s.Wait(at.Actor, q)}
	case Which:
		return Answer{Variant: int32(a.below(len(q.Variants)))}
	case Strike:
		chance = s.chance[q.Lever]
	case Hold:
		chance = s.stagger
		if len(q.Waits) == 0 {
			return Answer{}
		}
	}
	if chance == 0 || !a.happens(chance) {
		return Answer{}
	}
	return a.yes(q)
}

// FirstStrike puts Strike questions to Choose in turn, without the cost of labels. It skips those whose lever is not
// among the bits given, and returns the index of the first that is answered yes, or -1.
func (s *Seeded) FirstStrike(actor int32, questions []*Question, among uint32) (int, Answer) {
	a := &s.actors[actor]
	draws := a.stream // a copy stays in registers
	among &= s.armed
	for i, q := range questions {
		lever := q.Lever % MaxLevers
		if among&(1<<lever) == 0 {
			continue
		}
		draws = draws.advanced()
		if draws.output()>>11 < s.chance[lever] {
			a.stream = draws
			return i, a.yes(q)
		}
	}
	a.stream = draws
	return -1, Answer{}
}

// yes draws the way in which something happens, and its length.
func (a *actorDraws) yes(q *Question) Answer {
	var variant int
	if len(q.Variants) > 1 {
		variant = a.below(len(q.Variants))
	}
	var wait time.Duration
	if len(q.Waits) > 0 {
		wait = q.Waits[a.below(len(q.Waits))].At(a.next())
	}
	return Answer{Yes: true, Variant: int32(variant), Wait: wait}
}
