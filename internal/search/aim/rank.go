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
	cost int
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

// Situation is a kind of point in a program. Whatever a fault does at one, it is likely to do at the others.
type Situation struct {
	operation, service string
	// after is the request that came before a timer, which has no name of its own.
	after    string
	reply    bool
	standing Standing
}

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
	type class struct {
		Situation
		verb    uint8
		variant int32
	}
	hasPauses := slices.ContainsFunc(places, func(p Place) bool { return p.fault() == history.LeaseExpiry })
	earlier := map[class]uint{}
	var trials []Trial
	for _, p := range places {
		c := class{p.situation, p.Verb, p.Variant}
		cost := p.cost(hasPauses) + 2*bits.Len(earlier[c])
		earlier[c]++
		if familiar[p.situation] {
			cost += 3
		}
		for i, wait := range p.waits(lease) {
			trials = append(trials, Trial{Change{p.Verb, p.Nth, p.Variant, wait}, i == 0, cost + i})
		}
	}
	lot := func(t Trial) uint64 {
		return scheduler.Mix(seed+uint64(t.Wait), uint64(t.Verb)<<48|uint64(t.Variant)<<32|uint64(t.Nth))
	}
	slices.SortFunc(trials, func(a, b Trial) int { return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(lot(a), lot(b))) })
	return takeTurns(trials)
}

// takeTurns lets the verbs alternate among the trials of one cost, since some have many more places than others.
func takeTurns(trials []Trial) []Trial {
	type group struct {
		cost int
		verb uint8
	}
	taken := map[group]int{}
	turn := map[Change]int{}
	for _, t := range trials {
		turn[t.Change] = taken[group{t.cost, t.Verb}]
		taken[group{t.cost, t.Verb}]++
	}
	slices.SortStableFunc(trials, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(turn[a.Change], turn[b.Change]))
	})
	return trials
}

func (p *Place) fault() history.Fault { return story.Verb(p.Verb).Fault() }

// cost puts off the places that are the less likely to show something that no other does.
func (p *Place) cost(hasPauses bool) (cost int) {
	switch fault := p.fault(); {
	case story.Verb(p.Verb) == story.Travel:
		cost = 5
	case fault == history.LeaseExpiry && !p.situation.reply && p.situation.service != "": // the plainest story of all
		cost = -1
	case fault == history.Stall && hasPauses: // a pause that outlasts the lease has been tried
		cost = 2
	case fault == history.ClockSkew, fault != history.Crash && p.Variant > 0:
		cost = 1
	}
	if p.situation.standing == Waiting {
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
	for _, share := range lengths {
		add(lease / 100 * share)
	}
	add(p.Longest)
	return waits
}
