package scheduler

import "slices"

// Space is a model whose states can be saved, restored and told apart.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Space interface {
	// Save copies the current state into a numbered slot, and Restore back out.
	Save(slot int)
	Restore(slot int)
	// Moves is how many things can happen next. Zero marks an end state.
	Moves() int
	// Move makes one of them happen, and takes any further decisions from path.
	Move(move int, path *Path)
	// Fingerprint is equal for states that have the same futures.
	Fingerprint() uint64
}

// Path is the list of decisions that leads to a state.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
type Path struct {
	taken, of []int32
	at        int
}

// NewPath returns a path that repeats decisions, and then takes the first way at every fork.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func NewPath(decisions []int32) *Path {
	return &Path{taken: slices.Clone(decisions), of: make([]int32, len(decisions))}
}

// Decide returns a number below n.
func (p *Path) Decide(n int) int {
	if p.at == len(p.taken) {
		p.taken = append(p.taken, 0)
		p.of = append(p.of, 0)
	}
	p.of[p.at] = int32(n)
	p.at++
	return min(int(p.taken[p.at-1]), n-1)
}

// Decisions lists what has been decided so far.
func (p *Path) Decisions() []int32 { return slices.Clone(p.taken[:p.at]) }

// Done reports whether every decision that the path was given has been used.
func (p *Path) Done() bool { return p.at >= len(p.taken) }

// advance turns to the next untried way among the decisions from index from on.
func (p *Path) advance(from int) bool {
	for i := len(p.taken) - 1; i >= from; i-- {
		if p.taken[i]+1 < p.of[i] {
			p.taken[i]++
			p.taken = p.taken[:i+1]
			p.of = p.of[:i+1]
			p.at = from
			return true
		}
	}
	p.taken = p.taken[:from]
	p.of = p.of[:from]
	p.at = from
	return false
}

// Exhaust visits, depth first, every state that can be reached from the current
// one. It calls proceed now and then with the number of states so far, and
// stops early, reporting false, if that says so.
//
// Deprecated: this is a part of the engine, which stays exported for compatibility. Use package sim.
func Exhaust(space Space, proceed func(states int) bool) (states int, complete bool) {
	s := exhaustion{space: space, proceed: proceed}
	s.seen.add(space.Fingerprint())
	complete = s.visit(0)
	return s.seen.size, complete
}

type exhaustion struct {
	space   Space
	proceed func(states int) bool
	seen    fingerprints
	path    Path
	moves   int
}

func (s *exhaustion) visit(depth int) bool {
	moves := s.space.Moves()
	if moves == 0 {
		return true
	}
	s.space.Save(depth)
	for from := s.path.at; ; s.space.Restore(depth) {
		s.space.Move(s.path.Decide(moves), &s.path)
		s.moves++
		if s.moves%1024 == 0 && !s.proceed(s.seen.size) {
			return false
		}
		if s.seen.add(s.space.Fingerprint()) && !s.visit(depth+1) {
			return false
		}
		if !s.path.advance(from) {
			return true
		}
	}
}

// fingerprints is an open-addressed set that spends 11 to 21 bytes on a state.
type fingerprints struct {
	slots []uint64
	size  int
}

// add reports whether the fingerprint is new.
func (f *fingerprints) add(x uint64) bool {
	if f.size*4 >= len(f.slots)*3 {
		old := f.slots
		f.slots = make([]uint64, max(2*len(old), 1<<10))
		f.size = 0
		for _, y := range old {
			if y != 0 {
				f.add(y)
			}
		}
	}
	x = max(x, 1) // zero marks an empty slot
	for i, mask := x, uint64(len(f.slots)-1); ; i++ {
		switch f.slots[i&mask] {
		case x:
			return false
		case 0:
			f.slots[i&mask] = x
			f.size++
			return true
		}
	}
}
