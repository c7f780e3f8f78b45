package scheduler

// planSwarm leaves out some of the faults and raises the rates of the rest. A
// race that needs two faults is often hidden by a third, so a run with fewer
// kinds, struck often, finds what a run with all of them does not.
func (s *Seeded) planSwarm(plan *stream) {
	s.stagger = [...]uint64{0, certain / 2}[plan.below(2)]
	if len(s.levers) == 0 {
		return
	}
	always := plan.below(len(s.levers))
	eighths := 4 + plan.below(4)
	for i, l := range s.levers {
		if i == always || l.Fixed || plan.below(8) < eighths {
			s.arm(l, min(l.Chance<<(1+plan.below(2)), certain/2))
		}
	}
}
