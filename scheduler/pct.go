package scheduler

// pace is an actor's priority, as it shows in virtual time: an actor of high
// priority draws its waits from the short end of their distributions.
type pace uint8

const (
	ordinary pace = iota
	quick
	slow
	paces
)

// planPCT adapts probabilistic concurrency testing (Burckhardt and others,
// 2010) to timed runs. Priorities bias each wait within its distribution rather
// than overrule it, so every run is one that the scenario allows. A run draws
// one to twelve faults, and each draw strikes about four times, equally likely at
// any of its openings.
func (s *Seeded) planPCT(plan *stream) {
	s.stagger = certain / 4
	s.prioritize()
	if len(s.levers) == 0 {
		return
	}
	var picks [MaxLevers]uint64
	for range 1 + plan.below(12) {
		picks[plan.below(len(s.levers))]++
	}
	for i, l := range s.levers {
		s.arm(l, min(picks[i]*4*certain/uint64(max(l.Openings, 1)), certain/2))
	}
}

// prioritize gives each actor a pace, and a point at which it changes.
func (s *Seeded) prioritize() {
	s.biased = true
	for i := range s.actors {
		a := &s.actors[i]
		a.pace = pace(a.below(int(paces)))
		a.changeIn = a.below(s.length)
	}
}

// pacedDraw is a quantile from the part of the range that suits the actor's pace.
func (a *actorDraws) pacedDraw() uint64 {
	a.changeIn--
	if a.changeIn == -1 {
		a.pace = (a.pace + 1 + pace(a.below(int(paces)-1))) % paces
	}
	u := a.next()
	switch a.pace {
	case quick:
		return u >> 3
	case slow:
		return ^(u >> 3)
	}
	return u
}
