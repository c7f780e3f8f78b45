package aim

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// Trial is one place with one length of wait. A subject whose runs are too slow to be swept makes a run of each.
type Trial struct {
	Change
	// IsFirst is set for the first length that is tried at its place.
	IsFirst bool
	// cost is higher the more the trial is like one that comes before it.
	cost  int
	class class
}

// Standing is what an actor has to do with locks, when a choice is made about it.
type Standing uint8

// The standings.
const (
	// Idle: it holds no lock, and nor does another.
	Idle Standing = iota
	// Waiting: only others hold one.
	Waiting
	Holding
)

// Scene is what a subject knows of the moment at which it asks some questions.
type Scene struct {
	// Standing is that of the actor whom they are about.
	Standing Standing
	// Decisive is set if they are about a request that takes, renews or gives up a lock, or that writes.
	Decisive bool
	// Settled is set unless a fault is still playing out.
	Settled bool
}

// Situation is a kind of point in a program. Whatever a fault does at one, it is likely to do at the others.
type Situation struct {
	operation, service string
	// after is the request that came before a timer, which has no name of its own.
	after    string
	reply    bool
	decisive bool
	standing Standing
}

// class is one way of a fault, in one situation.
type class struct {
	Situation
	verb    uint8
	variant int32
}

func (p *Place) class() class { return class{p.situation, p.Verb, p.Variant} }

// Situations is the set of those that some places are in.
func Situations(places []Place) map[Situation]bool {
	set := map[Situation]bool{}
	for _, p := range places {
		set[p.situation] = true
	}
	return set
}

// lengths are the waits to try, in hundredths of a lease and the most telling first.
var lengths = []time.Duration{125, 40, 200, 10, 80}

// Rank lists every trial at some places, so that any first part of the list has as many kinds of fault, and of point in
// the program, as it can. Situations that are not familiar come sooner. The seed orders trials that are alike.
func Rank(places []Place, lease time.Duration, familiar map[Situation]bool, seed uint64) []Trial {
	hasPauses := slices.ContainsFunc(places, func(p Place) bool { return p.fault() == history.LeaseExpiry })
	earlier := map[class]uint{}
	var trials []Trial
	for _, p := range places {
		c := p.class()
		cost := p.cost(hasPauses) + 2*bits.Len(earlier[c])
		earlier[c]++
		if familiar[p.situation] {
			cost += 3
		}
		for i, wait := range p.waits(lease) {
			trials = append(trials, Trial{Change{p.Verb, p.Nth, p.Variant, wait}, i == 0, cost + 2*i, c})
		}
	}
	lot := func(t Trial) uint64 {
		return scheduler.Mix(seed+uint64(t.Wait), uint64(t.Verb)<<48|uint64(t.Variant)<<32|uint64(t.Nth))
	}
	slices.SortFunc(trials, func(a, b Trial) int { return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(lot(a), lot(b))) })
	return takeTurns(trials)
}

// takeTurns puts off a way of a fault the more often it has come already, since some have many more places than others.
func takeTurns(trials []Trial) []Trial {
	type way struct {
		verb    uint8
		variant int32
		reply   bool
	}
	earlier := map[way]uint{}
	for i := range trials {
		t := &trials[i]
		w := way{t.Verb, t.Variant, t.class.reply}
		t.cost += bits.Len(earlier[w])
		earlier[w]++
	}
	slices.SortStableFunc(trials, func(a, b Trial) int { return cmp.Compare(a.cost, b.cost) })
	return trials
}

func (p *Place) fault() history.Fault { return story.Verb(p.Verb).Fault() }

// cost puts off the places that are the less likely to show something that no other does.
func (p *Place) cost(hasPauses bool) int { return p.costOfFault(hasPauses) + p.situation.cost() }

// costOfFault is zero for one way of each thing that a client must survive: that it is frozen or stopped, that a message
// is late, that it never learns what came of a request, and that it is cut off. Most other faults come to one of those.
func (p *Place) costOfFault(hasPauses bool) int {
	switch fault := p.fault(); {
	case story.Verb(p.Verb) == story.Travel:
		return 8
	case story.Verb(p.Verb) == story.Slow: // which leaves no time for another fault
		return 1
	case fault == history.LeaseExpiry && !p.situation.reply && p.situation.decisive: // the plainest story of all
		return -1
	case fault == history.Stall && hasPauses: // a pause that outlasts the lease has been tried
		return 4
	case fault == history.ClockSkew, fault == history.Partition && p.Variant > 0:
		return 3
	case fault == history.Failover, fault == history.LeaseExpiry && p.situation.reply:
		return 1
	}
	return 0
}

// cost is the lower the more is at stake.
func (s *Situation) cost() (cost int) {
	if !s.decisive {
		cost++
	}
	if s.standing != Holding {
		cost++
	}
	if s.standing == Waiting || s.standing == Idle && !s.decisive {
		cost++
	}
	return cost
}

// waits lists the different lengths to try at a place.
func (p *Place) waits(lease time.Duration) (waits []time.Duration) {
	add := func(wait time.Duration) {
		if wait = min(max(wait, p.Wait), p.Longest); !slices.Contains(waits, wait) {
			waits = append(waits, wait)
		}
	}
	if p.fault() == history.Partition { // what a client does when it is cut off, it does within the longest cut too
		add(p.Longest)
	}
	if p.fault() == history.LeaseExpiry { // which counts from the lapse, and should end while the next holder is at work
		add(lease / 100 * lengths[1])
	}
	for _, share := range lengths {
		add(lease / 100 * share)
	}
	add(p.Longest)
	return waits
}
