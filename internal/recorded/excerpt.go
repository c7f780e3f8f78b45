package recorded

import (
	"cmp"
	"slices"

	"github.com/fencesim/fencesim/sim/history"
)

// leadUpEvents is how many events of its resource are kept with a witness, when the history itself is not kept.
const leadUpEvents = 100

// leadUp copies the last events of a resource, up to and ending with e. The copies keep none of the batch in memory.
func (w *world) leadUp(e *event) []*event {
	var copies []*event
	for _, earlier := range slices.Backward(w.events[:e.pos+1]) {
		if earlier.Resource != e.Resource {
			continue
		}
		c := bareCopy(earlier)
		if earlier.grant != nil {
			c.grant = &grant{start: bareCopy(earlier.grant.start)}
		}
		if earlier.saw != nil {
			c.saw = bareCopy(earlier.saw)
		}
		copies = append(copies, c)
		if len(copies) == leadUpEvents {
			break
		}
	}
	slices.Reverse(copies)
	return copies
}

func bareCopy(e *event) *event {
	return &event{Line: new(*e.Line), t: e.t, pos: e.pos, sawKnown: e.sawKnown, derived: e.derived}
}

// excerpt joins the lead-ups into a history for the reports. It gives every copy its new position.
func (s *survey) excerpt(leadUps [][]*event) *world {
	copies := slices.Concat(leadUps...)
	slices.SortFunc(copies, func(a, b *event) int {
		return cmp.Or(cmp.Compare(a.t, b.t), byPosition(a, b), cmp.Compare(a.Seq, b.Seq))
	})
	w := &world{survey: s}
	bySeq := map[int32]*event{}
	for _, e := range copies {
		if bySeq[e.Seq] == nil {
			bySeq[e.Seq] = e
			e.pos = int32(len(w.events))
			w.events = append(w.events, e)
		}
		e.pos = bySeq[e.Seq].pos
	}
	for _, e := range w.events {
		if e.grant != nil && e.Kind != history.Granted && bySeq[e.grant.start.Seq] != nil {
			e.grant = bySeq[e.grant.start.Seq].grant
		}
		if e.saw != nil {
			e.saw = bySeq[e.saw.Seq]
			e.sawKnown = e.saw != nil
		}
	}
	w.build()
	return w
}
