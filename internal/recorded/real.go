package recorded

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// judgement gathers what the batches of a real system's history show.
type judgement struct {
	*survey
	asked  []invariants.Name
	limits batchLimits
	// contradiction is that of any batch. It shows the clocks to be worse than stated, for all of them.
	contradiction string

	// tallies and leadUps have an entry for each of [invariants.Names].
	tallies    []tally
	leadUps    [][]*event
	affected   affectedList
	lookalikes lookalikes
	// whole is the only batch, if there is only one.
	whole  *world
	digest history.Digest

	resources, repeats, lapses, ungranted int
}

func (r *Result) checkReal(log *histfile.Log, o Options, limits batchLimits) error {
	s, err := surveyOf(log, o.Uncertainty)
	if err != nil {
		return err
	}
	parts := batches{count: 1}
	if log.Len() > limits.whole {
		parts, err = s.split(log, limits.batch)
		if err != nil {
			return err
		}
	}
	j := &judgement{survey: s, limits: limits, asked: either(len(o.Invariants) > 0, o.Invariants, s.system.checked)}
	err = j.judgeBatches(log, parts)
	if err != nil {
		return err
	}
	r.describeHistory(j, log.Len())
	r.conclude(j)
	r.Notes = append(r.Notes, j.notes(r)...)
	return nil
}

func (j *judgement) judgeBatches(log *histfile.Log, parts batches) error {
	j.tallies = make([]tally, len(invariants.Names()))
	j.leadUps = make([][]*event, len(j.tallies))
	for batch := range parts.count {
		lines, err := parts.lines(log, batch)
		if err != nil {
			return err
		}
		if j.limits.holding != nil {
			j.limits.holding(len(lines))
		}
		w, err := j.load(lines)
		if err != nil {
			return err
		}
		w.partial = parts.count > 1
		w.link()
		w.order()
		if batch > 0 && j.contradiction == "" && w.contradiction != "" {
			*j = judgement{survey: j.survey, asked: j.asked, limits: j.limits, contradiction: w.contradiction}
			return j.judgeBatches(log, parts)
		}
		j.contradiction = cmp.Or(j.contradiction, w.contradiction)
		w.contradiction = j.contradiction
		w.build()
		j.add(w)
	}
	return nil
}

func (j *judgement) add(w *world) {
	found := victims{}
	for i, name := range invariants.Names() {
		wanted := slices.Contains(j.asked, name)
		t := &j.tallies[i]
		if !wanted && len(j.asked) > 0 {
			t.absent = notAsked
			continue
		}
		worse := t.merge(w.judge(name, wanted, found))
		if worse && w.partial {
			j.leadUps[i] = w.leadUp(t.worst.event)
			t.worst.event = j.leadUps[i][len(j.leadUps[i])-1]
		}
	}
	if len(found) > 0 {
		j.affected.add(found, w.replacedWrites())
	}
	j.lookalikes.add(w)
	j.resources += len(w.resources)
	j.repeats += w.repeats
	j.lapses += w.lapses
	j.ungranted += w.ungrantedWrites()
	j.digest = j.digest*0x100000001b3 + w.history.Digest()
	if !w.partial {
		j.whole = w
	}
}

func (r *Result) describeHistory(j *judgement, lines int) {
	w := j.whole
	if w == nil {
		w = j.excerpt(j.leadUps)
		r.Excerpt = true
	}
	r.History = w.history
	r.events = w.events
	r.Places = make([]histfile.Place, len(w.events))
	for i, e := range w.events {
		r.Places[i] = e.Place
	}
	r.Digest = j.digest
	r.EventCount = lines - j.repeats + j.lapses
	r.ResourceCount = max(j.resources, min(lines, 1))
	r.Span = j.end - j.start
	r.Uncertainty = j.largest
	if j.origin() != 0 {
		r.Origin = time.Unix(0, int64(j.origin())).UTC()
	}
}

func (r *Result) conclude(j *judgement) {
	judged := false
	for i, name := range invariants.Names() {
		f := j.tallies[i].finding(name)
		f.ClientTimes = f.ClientTimes && j.stampers.anyClient()
		r.Findings = append(r.Findings, f)
		judged = judged || f.Answer != NotApplicable
		switch {
		case f.Answer == Broken:
			r.Broken = append(r.Broken, invariants.Violation{Invariant: name, Event: f.Event, Why: f.Why})
		case f.Answer == CannotTell, f.Answer == NotApplicable && slices.Contains(j.asked, name):
			r.Reasons = append(r.Reasons, string(name)+": "+f.Why)
		}
	}
	slices.SortStableFunc(r.Broken, func(a, b invariants.Violation) int { return cmp.Compare(a.Event, b.Event) })
	if !judged && len(r.Reasons) == 0 {
		r.Reasons = []string{"The history records nothing that an invariant speaks of."}
	}
	r.Affected = j.affected.sorted()
	r.AffectedLeftOff = j.affected.leftOff
	r.Lookalikes = j.lookalikes.sets
	r.Ungranted = j.ungranted
}

func (j *judgement) notes(r *Result) []string {
	notes := j.lookalikes.notes()
	if !j.uncertaintyGiven && r.EventCount > 1 {
		notes = append(notes, "No clock uncertainty was given, so the times were taken as exact. "+
			"If they come from more than one clock, give --clock-uncertainty.")
	}
	var timed []invariants.Name
	for _, f := range r.Findings {
		if f.ClientTimes {
			timed = append(timed, f.Invariant)
		}
	}
	notes = append(notes, j.stampers.notes(timed)...)
	if j.repeats > 0 {
		notes = append(notes, fmt.Sprintf("Left out %s that repeated another exactly.", text.Count(j.repeats, "line")))
	}
	if j.lapses > 0 {
		notes = append(notes, text.Count(j.lapses, "lease")+
			" reached the deadline with no recorded reclaim, and may have been reclaimed at any time from then on.")
	}
	if r.Excerpt {
		notes = append(notes, "The history was judged a few resources at a time, "+
			"and only the events that lead up to a finding were kept.")
	}
	return notes
}
