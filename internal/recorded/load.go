package recorded

import (
	"cmp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// world is a real system's history, or one batch of its resources, on its way to a verdict.
type world struct {
	*survey
	// partial is set if the history has other batches.
	partial bool
	// events is in the order of their stated times, and after [world.order] in
	// the order in which they are judged.
	events []*event
	// resources lists those that its lines name, the earliest first.
	resources []string
	// repeats counts the lines that were left out, and lapses the events that were derived.
	repeats, lapses int
	// contradiction says how the stated times contradict cause and effect, if they do.
	contradiction string

	history *history.History
	// budget is how many more pairs of events may be compared for one invariant.
	budget int
}

// event is a line, and what has been worked out about it.
type event struct {
	*histfile.Line
	// The event truly happened from lo to hi, and is judged as if at t.
	lo, hi, t time.Duration
	clock     *clock

	// grant is the one that it was done under.
	grant  *grant
	record *record
	// saw is the write that a read or a refusal showed, or that a commit's
	// author had read; nil stands for the state before the history began.
	saw *event

	// pos is its place in world.events, and rank its place in the record's order of versions, from 1.
	pos, rank int32
	sawKnown  bool
	// grantUncertain is set if its grant was picked by an order that the clocks do not settle.
	grantUncertain bool
	// grantAmbiguous is set if an earlier grant of the same actor would fit as well.
	grantAmbiguous bool
	// derived is set for a lapse that no line records, and repeated if another
	// line said exactly the same.
	derived, repeated bool
}

// load makes events of lines, which it changes.
func (s *survey) load(lines []histfile.Line) (*world, error) {
	w := &world{survey: s, events: make([]*event, len(lines))}
	events := make([]event, len(lines))
	workersClocks := map[clockID]*clock{}
	origin := s.origin()
	for i := range lines {
		e := &events[i]
		e.Line = &lines[i]
		err := s.complete(e.Line)
		if err != nil {
			return nil, err
		}
		id, known := clockOf(e.Line)
		if known && id.actor != "" {
			e.clock = tick(workersClocks, id, e.At)
		} else if known {
			e.clock = s.clocks[id]
		}
		e.At -= origin
		if e.HasUntil && e.Until != fence.Forever {
			e.Until -= origin
		}
		e.resetTimes()
		w.events[i] = e
	}
	slices.SortFunc(w.events, byStatedTime)
	w.dropRepeats()
	return w, w.name()
}

func byStatedTime(a, b *event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq)) }

func (e *event) resetTimes() {
	e.lo = e.At - e.Lag - e.Uncertainty
	e.hi = e.At + e.Uncertainty
	e.t = e.At
}

// dropRepeats keeps one of identical lines, which log shippers are apt to deliver.
func (w *world) dropRepeats() {
	kept := w.events[:0]
	var seen map[histfile.Fields]*event
	for _, e := range w.events {
		if len(kept) == 0 || kept[len(kept)-1].At != e.At {
			kept = append(kept, e)
			seen = nil
			continue
		}
		if seen == nil {
			seen = map[histfile.Fields]*event{kept[len(kept)-1].Fields: kept[len(kept)-1]}
		}
		// A worker's own states can truly recur within one tick of a clock.
		first := seen[e.Fields]
		if first != nil && e.Kind <= history.Effect {
			first.repeated = true
			w.repeats++
			continue
		}
		kept = append(kept, e)
		seen[e.Fields] = e
	}
	w.events = kept
}

// These name the resource and the target of a history whose lines name none.
const unnamedResource, unnamedTarget = "the resource", "the target"

// only is the one resource or target that goes with a grant, an intent or the whole history.
type only struct {
	name    string
	several bool
}

func (o only) with(name string) only {
	return only{cmp.Or(o.name, name), o.several || o.name != "" && name != "" && name != o.name}
}

// name settles which resource and target each event concerns.
func (w *world) name() error {
	ofGrant := map[string]only{}
	ofIntent := map[string]only{}
	var named table[string]
	for _, e := range w.events {
		e.Key = cmp.Or(e.Key, e.Resource)
		e.Resource = w.system.resourceOf(e.Line)
		if e.Resource != "" && !inEveryBatch(e.Kind) {
			named.number(e.Resource)
		}
		if e.Grant != "" {
			ofGrant[e.Grant] = ofGrant[e.Grant].with(e.Resource)
		}
		if e.Intent != "" {
			ofIntent[e.Intent] = ofIntent[e.Intent].with(e.Resource)
		}
	}
	w.resources = named.list
	resource := only{cmp.Or(w.resource.name, unnamedResource), w.resource.several}
	for _, e := range w.events {
		if e.Resource == "" {
			for _, o := range []only{ofGrant[e.Grant], ofIntent[e.Intent], resource} {
				if !o.several {
					e.Resource = cmp.Or(e.Resource, o.name)
				}
			}
		}
		switch {
		case e.Resource == "" && (e.Kind <= history.Deduplicated || e.Kind == history.WorkBegan):
			return e.Errorf(`the history has several resources, so a %q line needs a "resource"`, e.Kind)
		case e.Target == "" && w.target.several && (atRecord(e) || e.State == history.Committing):
			return e.Errorf(`the history has several targets, so a %q line needs a "target"`, e.Kind)
		}
		e.Resource = cmp.Or(e.Resource, ofIntent[e.Intent].name, resource.name)
		e.Target = cmp.Or(e.Target, w.target.name, unnamedTarget)
		e.Key = cmp.Or(e.Key, e.Resource)
	}
	return nil
}

func atRecord(e *event) bool {
	return e.Kind >= history.Read && e.Kind <= history.Deduplicated && !refusesGrant(e)
}
