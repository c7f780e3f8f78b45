package recorded

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
)

// gravity orders what can be found at an event.
type gravity uint8

const (
	// undecided: a field is missing, or an order that matters is open.
	undecided gravity = iota + 1
	// suspected: there is a sign of a violation, but no proof.
	suspected
	violated
)

// witness is an event that keeps an invariant from holding.
type witness struct {
	gravity gravity
	event   *event
	why     string
	// timed is set for a violation that depends on the order of events.
	timed bool
}

// tally is what has been shown of one invariant so far.
type tally struct {
	// worst is the first of the gravest witnesses.
	worst witness
	// covered has an entry for each part of the invariant's rule.
	covered []coverage
	unsure  int
	// timed is set if some pass depends on the order of events.
	timed bool
	// absent is the sentence for a history in which nothing was judged.
	absent string
}

type coverage struct {
	noun  string
	count int
}

// endState is the noun of the parts that judge the "settled" line, which every batch has.
const endState = "end state"

func (t *tally) add(found witness) {
	earlierViolation := found.gravity == violated && t.worst.gravity == violated && found.event.pos < t.worst.event.pos
	if found.gravity > t.worst.gravity || earlierViolation {
		t.worst = found
	}
	t.unsure++
}

// merge adds the tally of another batch, and reports whether that has the worst witness.
func (t *tally) merge(batch tally) bool {
	if t.covered == nil {
		t.covered = slices.Clone(batch.covered)
	} else {
		for i, c := range batch.covered {
			before := t.covered[i].count
			t.covered[i].count = either(c.noun == endState, max(before, c.count), before+c.count)
		}
	}
	t.unsure += batch.unsure
	t.timed = t.timed || batch.timed
	t.absent = batch.absent
	worst := batch.worst
	worse := worst.gravity > t.worst.gravity ||
		worst.event != nil && worst.gravity == t.worst.gravity && worst.event.t < t.worst.event.t
	if worse {
		t.worst = worst
	}
	return worse
}

// finding gives the verdict. Its ClientTimes says whether that depends on any times.
func (t *tally) finding(name invariants.Name) Finding {
	judged := 0
	var covered []string
	for _, c := range t.covered {
		if c.count > 0 {
			judged += c.count
			covered = append(covered, text.Count(c.count, c.noun))
		}
	}
	switch {
	case judged == 0:
		return notJudged(name, t.absent)
	case t.worst.event == nil:
		why := "Judged " + strings.Join(covered, " and ") + "."
		return Finding{Invariant: name, Answer: Holds, Why: why, Event: -1, ClientTimes: t.timed}
	}
	f := Finding{Invariant: name, Answer: CannotTell, Why: t.worst.why, Event: int(t.worst.event.pos)}
	switch {
	case t.worst.gravity == violated:
		f.Answer = Broken
		f.ClientTimes = t.worst.timed
	case t.worst.gravity == undecided && judged > 1:
		f.Why += fmt.Sprintf(" That and the like leave %s of %s open.",
			text.Number(min(t.unsure, judged)), text.Count(judged, "event"))
	}
	return f
}

func notJudged(name invariants.Name, why string) Finding {
	return Finding{Invariant: name, Answer: NotApplicable, Why: why, Event: -1}
}
