package recorded

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// world is a real system's history on its way to a verdict.
type world struct {
	system system
	// events is in the order of their stated times, and after [world.order] in
	// the order in which they are judged.
	events      []*event
	origin      time.Time
	uncertainty time.Duration
	notes       []string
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
	// seq is its place among the lines read, and pos its place in world.events.
	seq, pos int32
	clock    *clock

	// grant is the one that it was done under.
	grant *grant
	// grantUncertain is set if that was picked by an order that the clocks do not settle.
	grantUncertain bool
	// grantAmbiguous is set if an earlier grant of the same actor would fit as well.
	grantAmbiguous bool
	// derived is set for a lapse that no line records, and repeated if another
	// line said exactly the same.
	derived, repeated bool

	record *record
	// saw is the write that a read or a refusal showed, or that a commit's
	// author had read; nil stands for the state before the history began.
	saw      *event
	sawKnown bool
	// rank is its place in the record's order of versions, from 1.
	rank int32
}

// clock is a source of times that are in the right order, however wrong they are.
type clock struct {
	last *event
	// shuffled is set if its lines are not in order, so that their order cannot settle a tie.
	shuffled bool
}

func load(files []*histfile.File, uncertainty time.Duration) (*world, error) {
	s, err := describe(files)
	if err != nil {
		return nil, err
	}
	w := &world{system: s}
	stated := uncertainty != 0
	for _, f := range files {
		events := make([]event, len(f.Lines))
		clocks := map[[2]string]*clock{}
		for i := range f.Lines {
			l, e := f.Lines[i], &events[i]
			stated = stated || l.HasUncertainty
			if !l.HasUncertainty {
				l.Uncertainty = uncertainty
			}
			if err := complete(l); err != nil {
				return nil, err
			}
			w.system.records[l.Kind] = true
			w.uncertainty = max(w.uncertainty, l.Uncertainty)
			e.Line = l
			e.seq = int32(len(w.events))
			e.joinClock(clocks)
			w.events = append(w.events, e)
		}
	}
	if !stated && len(w.events) > 1 {
		w.notes = append(
			w.notes,
			"No clock uncertainty was given, so the times were taken as exact. If they come from more than one clock, give --clock-uncertainty.",
		)
	}
	if err := w.rebase(); err != nil {
		return nil, err
	}
	slices.SortFunc(w.events, byStatedTime)
	w.dropRepeats()
	return w, w.name()
}

func byStatedTime(a, b *event) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.seq, b.seq)) }

// complete refuses a line that lacks what its kind is about, and fills in its defaults.
func complete(l *histfile.Line) error {
	switch {
	case l.Kind == history.Finished && !l.HasOutcome:
		return l.Errorf(`a "finished" line needs an "outcome", such as committed, conflict or unknown`)
	case l.Kind == history.Entered && l.State == 0:
		return l.Errorf(`an "entered" line needs a "state", such as PROPOSED or COMMITTING`)
	case l.Actor == "" && slices.Contains([]history.Kind{history.WorkBegan, history.WorkEnded, history.Began, history.Ended, history.Died, history.Restarted}, l.Kind):
		return l.Errorf(`a %q line needs an "actor"`, l.Kind)
	case l.HasTTL && l.HasUntil:
		return l.Errorf(`the line has both "ttl" and "until"; keep one`)
	case l.HasTTL:
		l.Until = l.At + min(l.TTL, fence.Forever-l.At)
		l.UntilDated = l.Dated
		l.HasUntil = true
	}
	if l.Kind <= history.Renewed && l.HasUntil && l.Until <= l.At {
		return l.Errorf(`the lease's deadline is not after "at"; "until" is a moment, and "ttl" a length of time`)
	}
	if l.Site == 0 && (l.Kind == history.Refused || l.Kind == history.Told) {
		l.Site = history.CommitRequest
	}
	return nil
}

// joinClock gives the event the clock of its file that it shares, if that is
// known: one that its line names, true time, or that of a worker speaking of itself.
func (e *event) joinClock(clocks map[[2]string]*clock) {
	var id [2]string
	switch {
	case e.Clock != "":
		id[0] = e.Clock
	case e.Uncertainty == 0:
	case e.Actor != "" && e.Kind >= history.Assigned && e.Kind <= history.Finished:
		id[1] = e.Actor
	default:
		return
	}
	e.clock = clocks[id]
	if e.clock == nil {
		e.clock = &clock{last: e}
		clocks[id] = e.clock
	}
	e.clock.shuffled = e.clock.shuffled || e.At < e.clock.last.At
	e.clock.last = e
}

// rebase makes dates and Unix times count from the first event.
func (w *world) rebase() error {
	// A count of seconds this large is a Unix time, from the year 2001 on.
	const unixTime, longest = 1e9 * time.Second, 250 * 365 * 24 * time.Hour
	if len(w.events) == 0 {
		return nil
	}
	absolute := func(e *event) bool { return e.Dated || e.At >= unixTime }
	first, origin := w.events[0], fence.Forever
	for _, e := range w.events {
		switch {
		case absolute(e) != absolute(first):
			return e.Errorf(
				"one of this line and %s gives a date or a Unix time, and the other a time since some start; use one kind throughout",
				first.Place,
			)
		case e.At > longest:
			return e.Errorf(
				`"at" is more than 250 years from its start; if it counts a smaller unit, give --unit, or a header with "time_unit"`,
			)
		case e.UntilDated && !absolute(e):
			return e.Errorf(`"until" is a date and "at" is not; use one kind throughout`)
		}
		origin = min(origin, e.At)
	}
	if !absolute(first) {
		origin = 0
	} else {
		w.origin = time.Unix(0, int64(origin)).UTC()
	}
	for _, e := range w.events {
		e.At -= origin
		if e.HasUntil && e.Until != fence.Forever {
			e.Until -= origin
		}
		e.resetTimes()
	}
	return nil
}

func (e *event) resetTimes() {
	e.lo = e.At - e.Uncertainty
	e.hi = e.At + e.Uncertainty
	e.t = e.At
}

// dropRepeats keeps one of identical lines, which log shippers are apt to deliver.
func (w *world) dropRepeats() {
	kept, dropped := w.events[:0], 0
	var seen map[histfile.Fields]*event
	for _, e := range w.events {
		if len(kept) == 0 || kept[len(kept)-1].At != e.At {
			kept, seen = append(kept, e), nil
			continue
		}
		if seen == nil {
			seen = map[histfile.Fields]*event{kept[len(kept)-1].Fields: kept[len(kept)-1]}
		}
		// A worker's own states can truly recur within one tick of a clock.
		if first := seen[e.Fields]; first != nil && e.Kind <= history.Effect {
			first.repeated = true
			dropped++
			continue
		}
		kept = append(kept, e)
		seen[e.Fields] = e
	}
	w.events = kept
	if dropped > 0 {
		w.notes = append(w.notes, fmt.Sprintf("Left out %s that repeated another exactly.", text.Count(dropped, "line")))
	}
}

// name settles which resource and target each event concerns.
func (w *world) name() error {
	// The one resource or target that goes with a grant, an intent or the whole history.
	type only struct {
		name    string
		several bool
	}
	var resource, target only
	note := func(o only, name string) only {
		return only{cmp.Or(o.name, name), o.several || o.name != "" && name != "" && name != o.name}
	}
	ofGrant := map[string]only{}
	ofIntent := map[string]only{}
	targets := map[string]bool{}
	for _, e := range w.events {
		e.Resource = cmp.Or(e.Resource, e.Key)
		if real, ok := w.system.aliases[e.Resource]; ok {
			e.Key = cmp.Or(e.Key, e.Resource)
			e.Resource = real
		}
		resource = note(resource, e.Resource)
		target = note(target, e.Target)
		if e.Grant != "" {
			ofGrant[e.Grant] = note(ofGrant[e.Grant], e.Resource)
		}
		if e.Intent != "" {
			ofIntent[e.Intent] = note(ofIntent[e.Intent], e.Resource)
		}
		if e.Target != "" {
			targets[e.Target] = true
			if len(targets) > histfile.MaxTargets {
				return e.Errorf(
					`a history can have at most %d targets; name the rest as part of "resource"`,
					histfile.MaxTargets,
				)
			}
		}
	}
	resource.name = cmp.Or(resource.name, "the resource")
	target.name = cmp.Or(target.name, "the target")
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
		case e.Target == "" && target.several && (atRecord(e) || e.State == history.Committing):
			return e.Errorf(`the history has several targets, so a %q line needs a "target"`, e.Kind)
		}
		e.Resource = cmp.Or(e.Resource, ofIntent[e.Intent].name, resource.name)
		e.Target = cmp.Or(e.Target, target.name)
		e.Key = cmp.Or(e.Key, e.Resource)
	}
	return nil
}

func atRecord(e *event) bool { return e.Kind >= history.Read && e.Kind <= history.Deduplicated }
