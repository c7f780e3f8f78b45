package aim

import "slices"

const (
	// followers is how many trials a tour looks out for after its lead. It will not come to them all.
	followers = 8
	// setback is how far down the ranking a trial moves once it has followed another, which may have hidden its effect.
	setback = 12
)

// Guide picks the faults of tours. A tour is a quiet run with several faults, each of which waits until the one before
// it has played out, so that it does the work of several runs. The best trial that is left leads it, and the next best
// follow wherever the run comes to a place of their class.
type Guide struct {
	left []stop
	// lead is the first fault of the tour under way. It is nil once it has struck.
	lead *Trial
}

type stop struct {
	Trial
	hasFollowed bool
}

// NewGuide returns a guide through some trials, the best first.
func NewGuide(ranked []Trial) *Guide {
	g := &Guide{}
	for _, t := range ranked {
		g.left = append(g.left, stop{Trial: t})
	}
	return g
}

// Next begins a tour, and reports false if there is nothing left to try.
func (g *Guide) Next() bool {
	if len(g.left) == 0 {
		return false
	}
	g.lead = new(g.left[0].Trial)
	g.left = g.left[1:]
	return true
}

// pick is given the places of one question, and may choose one.
func (g *Guide) pick(places []Place) (Change, bool) {
	if g.lead != nil {
		change, ok := g.lead.among(places)
		if ok {
			g.lead = nil
		}
		return change, ok
	}
	for i, s := range g.left[:min(followers, len(g.left))] {
		if change, ok := s.among(places); ok {
			g.left = slices.Delete(g.left, i, i+1)
			if !s.hasFollowed {
				g.left = slices.Insert(g.left, min(i+setback, len(g.left)), stop{s.Trial, true})
			}
			return change, true
		}
	}
	return Change{}, false
}

// among moves a trial to one of some places, if that is of its class.
func (t *Trial) among(places []Place) (Change, bool) {
	for i := range places {
		if p := &places[i]; p.class() == t.class {
			return Change{p.Verb, p.Nth, p.Variant, t.Wait}, true
		}
	}
	return Change{}, false
}
