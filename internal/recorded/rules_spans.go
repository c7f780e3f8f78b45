package recorded

import (
	"cmp"
	"fmt"

	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// spans pairs each actor's opening lines with the lines that close them.
type spans struct {
	end, start map[*event]*event
	// tangled says why some actor's lines cannot be paired, or is empty.
	tangled string
}

func (w *world) spans(opens history.Kind, closes func(*event) bool) spans {
	s := spans{end: map[*event]*event{}, start: map[*event]*event{}}
	open := map[string]*event{}
	last := map[string]*event{}
	for _, e := range w.events {
		if e.Kind != opens && !closes(e) {
			continue
		}
		began := open[e.Actor]
		switch previous := last[e.Actor]; {
		case s.tangled != "":
		case previous != nil && !sure(previous, e):
			s.tangled = unordered(previous, e)
		case began != nil && e.Kind == opens:
			s.tangled = fmt.Sprintf(
				`The %q at %s has not been closed by its actor's next, at %s; record every end, and give each thread its own "actor".`,
				opens,
				began.Place,
				e.Place,
			)
		}
		last[e.Actor] = e
		if e.Kind == opens {
			open[e.Actor] = e
		} else if began != nil {
			s.end[began] = e
			s.start[e] = began
			open[e.Actor] = nil
		}
	}
	return s
}

func exclusiveWork(w *world) ([]part, string) {
	s := w.spans(history.WorkBegan, kinds(history.WorkEnded, history.Died))
	began := lanes(w, byResource, kinds(history.WorkBegan))
	startOf := func(e *event) *event { return cmp.Or(s.start[e], e) }
	edges := lanes(
		w,
		func(e *event) string { return startOf(e).Resource },
		func(e *event) bool { return startOf(e).Kind == history.WorkBegan },
	)
	// mayBeOver says why the work that began at a is not surely going on at b.
	mayBeOver := func(a, b *event) string {
		switch end := s.end[a]; {
		case end == nil:
			return fmt.Sprintf(`No "work-ended" or "died" line ends the work that began at %s.`, a.Place)
		case !sure(b, end):
			return unordered(b, end)
		}
		return ""
	}
	return []part{{
		noun: "work period", subject: kinds(history.WorkBegan),
		lack: func(*event) string { return s.tangled },
		doubtViolation: func(e *event) (why string) {
			for other := range began(e).earlier(e) {
				if end := s.end[other]; other.Actor == e.Actor || end != nil && end.pos < e.pos {
					continue
				}
				doubt := mayBeOver(other, e)
				if doubt == "" && !sure(other, e) {
					doubt = mayBeOver(e, other)
				}
				if doubt == "" {
					return ""
				}
				why = cmp.Or(why, doubt)
			}
			return cmp.Or(why, tooFarBack)
		},
		doubtPass: func(e *event) string {
			return w.near(edges(e), e, func(x *event) bool { return x.Actor != e.Actor })
		},
	}}, `No "work-began" line records guarded work.`
}

func boundedHold(w *world) ([]part, string) {
	limit := w.system.maxHold
	if limit == 0 {
		return nil, `No header gives a "max_hold".`
	}
	s := w.spans(history.Began, kinds(history.Ended))
	closeCall := func(e *event) string {
		began := s.start[e]
		measured := began.clock != nil && began.clock == e.clock && began.Lag == 0 && e.Lag == 0
		if measured || e.lo-began.hi > limit && e.At-began.At > limit ||
			e.hi-began.lo <= limit && e.At-began.At <= limit {
			return ""
		}
		return fmt.Sprintf("The transaction that ends at %s lasted from %s to %s, and the limit is %s.",
			e.Place, text.Duration(max(0, e.lo-began.hi)), text.Duration(e.hi-began.lo), text.Duration(limit))
	}
	return []part{{
		noun:    "transaction",
		subject: func(e *event) bool { return e.Kind == history.Ended || e.Kind == history.Began && s.end[e] == nil },
		view: func(e *event, out *history.Event, _ *monitor.Facts) bool {
			out.At = e.At // a length is best measured on the clock that took it
			return true
		},
		lack: func(e *event) string {
			if s.start[e] == nil {
				return fmt.Sprintf(`The history has only one end of the transaction at %s.`, e.Place)
			}
			return s.tangled
		},
		doubtViolation: closeCall, doubtPass: closeCall,
	}}, "No transaction is recorded."
}
