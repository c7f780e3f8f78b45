package bench

import (
	"math/bits"
	"math/rand/v2"
	"time"
)

// floor is the least that a simulator of this workload could do: three bare
// state machines and a lease timer on a heap, with no history, no faults, one
// key, and one comparison for an invariant. A refused claim backs off for 1 to
// 10 s, and a refused commit is dropped.
type floor struct {
	pcg    rand.PCG
	clock  time.Duration
	agenda [16]due
	size   int
	events int64

	owned                      bool
	generation, version, total uint32
	clients                    [3]client
}

type due struct {
	at   time.Duration
	what phase
	who  uint32
}

type client struct {
	left, token, version, total uint32
	granted                     bool
}

// phase is what happens when an event falls due. Each request's arrival is
// followed by its reply's.
type phase uint8

const (
	claimArrives phase = iota
	claimReturns
	readArrives
	readReturns
	planEnds
	commitArrives
	commitReturns
	releaseArrives
	releaseReturns
	backoffEnds
	leaseEnds
)

func (f *floor) draw(lo, hi time.Duration) time.Duration {
	span, _ := bits.Mul64(f.pcg.Uint64(), uint64(hi-lo))
	return lo + time.Duration(span)
}

func (f *floor) hop(what phase, who uint32) {
	f.push(f.draw(time.Millisecond, 200*time.Millisecond), what, who)
}

func (f *floor) push(wait time.Duration, what phase, who uint32) {
	at, hole := f.clock+wait, f.size
	for f.size++; hole > 0 && f.agenda[(hole-1)>>1].at > at; hole = (hole - 1) >> 1 {
		f.agenda[hole] = f.agenda[(hole-1)>>1]
	}
	f.agenda[hole] = due{at, what, who}
}

func (f *floor) take() due {
	f.size--
	first, moved, hole := f.agenda[0], f.agenda[f.size], 0
	for child := 1; child < f.size; hole, child = child, 2*child+1 {
		if child+1 < f.size && f.agenda[child+1].at < f.agenda[child].at {
			child++
		}
		if f.agenda[child].at >= moved.at {
			break
		}
		f.agenda[hole] = f.agenda[child]
	}
	f.agenda[hole] = moved
	return first
}

func (f *floor) run(seed uint64) (events int64) {
	*f = floor{}
	f.pcg.Seed(seed, 1)
	for who := range uint32(len(f.clients)) {
		f.clients[who].left = 4
		f.hop(claimArrives, who)
	}
	for ; f.size > 0; f.events++ {
		e := f.take()
		if f.clock = e.at; e.what == leaseEnds {
			f.owned = f.owned && e.who != f.generation
			continue
		}
		f.step(e, &f.clients[e.who])
	}
	return f.events
}

func (f *floor) step(e due, c *client) {
	switch e.what {
	case claimArrives:
		if c.granted = !f.owned; c.granted {
			f.generation++
			f.owned, c.token = true, f.generation
			f.push(30*time.Second, leaseEnds, c.token)
		}
	case claimReturns:
		if !c.granted {
			f.push(f.draw(time.Second, 10*time.Second), backoffEnds, e.who)
			return
		}
	case backoffEnds:
		f.hop(claimArrives, e.who)
		return
	case readArrives:
		c.version, c.total = f.version, f.total
	case readReturns:
		if f.draw(0, 5) == 0 {
			f.push(f.draw(30*time.Second, 45*time.Second), planEnds, e.who)
		} else {
			f.push(f.draw(time.Second, 20*time.Second), planEnds, e.who)
		}
		return
	case commitArrives:
		if f.owned && c.token == f.generation && c.version == f.version {
			if f.version, f.total = f.version+1, c.total+1; f.total != f.version {
				panic("the floor lost an update")
			}
		}
	case releaseArrives:
		f.owned = f.owned && c.token != f.generation
	case releaseReturns:
		if c.left--; c.left > 0 {
			f.hop(claimArrives, e.who)
		}
		return
	}
	f.hop(e.what+1, e.who)
}
