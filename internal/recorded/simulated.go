package recorded

import (
	"slices"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// HeaderOf is what a run's file must say, beside its events, to be given the run's own verdict.
func HeaderOf(run *sim.Replayed) histfile.Header {
	header := histfile.Header{Scenario: run.Scenario.Name, Seed: run.Seed, Checked: run.Checked}
	if run.Verdict == sim.Inconclusive {
		header.Inconclusive = run.Reasons
	}
	for _, v := range run.Broken {
		if !canJudge(run.History, run.Checked, v.Invariant) {
			header.Reported = append(header.Reported, histfile.Violation(v))
		}
	}
	return header
}

// canJudge reports whether an invariant follows from a simulated run's events. Those of programs rest on more than the
// events show, such as when each request was sent. One that was checked in two parts rests on the scenario's places.
func canJudge(h *history.History, checked []invariants.Name, name invariants.Name) bool {
	return slices.Contains(invariants.Names(), name) && !narrate.IsOfPrograms(h) &&
		!slices.Contains(checked, spec.Elsewhere(name))
}

func isSimulated(f *histfile.File) bool { return f.Header.Setup != nil }

// checkSimulated gives the verdict that replay gave: the simulator's record is
// complete and its times are true, so there is nothing to weigh.
func (r *Result) checkSimulated(log *histfile.Log, o Options) error {
	f := log.Files[slices.IndexFunc(log.Files, isSimulated)]
	switch {
	case len(log.Files) > 1:
		return f.Start.Errorf(
			"this is the whole history of a simulated run, and cannot be joined with another; check it on its own",
		)
	case o.Uncertainty != 0:
		return f.Start.Errorf("the times of a simulated run are exact; leave out --clock-uncertainty")
	}
	lines, err := log.Lines()
	if err != nil {
		return err
	}
	h, err := f.Simulated(lines)
	if err != nil {
		return err
	}
	if was := f.Header.Digest; was != "" && was != h.Digest().String() {
		r.Notes = append(r.Notes, "The digest is not the header's, so these are not quite the events that replay wrote.")
	}
	asked := o.Invariants
	if len(asked) == 0 {
		asked = f.Header.Checked
	}
	if len(asked) == 0 {
		asked = slices.DeleteFunc(invariants.Names(), func(n invariants.Name) bool { return n == invariants.ExclusiveWork })
	}
	judged := slices.DeleteFunc(slices.Clone(asked), func(name invariants.Name) bool {
		return !canJudge(h, f.Header.Checked, name)
	})
	r.Broken = invariants.Check(h, judged)
	r.Simulated = true
	r.History = h
	r.Digest = h.Digest()
	r.EventCount = len(h.Events)
	r.ResourceCount = len(h.Setup.Resources)
	if len(h.Events) > 0 {
		r.Span = h.Events[len(h.Events)-1].At - h.Events[0].At
	}
	r.Reasons = f.Header.Inconclusive
	counts := map[history.Kind]int{}
	for i := range lines {
		r.Places = append(r.Places, lines[i].Place)
		counts[lines[i].Kind]++
	}
	for _, name := range invariants.Names() {
		switch {
		case slices.Contains(judged, name):
			r.Findings = append(r.Findings, r.simulatedFinding(name, counts))
		case !slices.Contains(asked, name):
			r.Findings = append(r.Findings, notJudged(name, notAsked))
		}
	}
	for _, name := range asked {
		if slices.Contains(judged, name) {
			continue
		}
		finding := notJudged(name, "Only the run itself could judge it, and it reported no violation.")
		if i := slices.IndexFunc(f.Header.Reported, func(v histfile.Violation) bool { return v.Invariant == name }); i >= 0 {
			v := invariants.Violation(f.Header.Reported[i])
			finding = Finding{Invariant: name, Answer: Broken, Why: v.Why, Event: v.Event}
			r.Broken = append(r.Broken, v)
		}
		r.Findings = append(r.Findings, finding)
	}
	r.listSimulatedVictims(lines, judged)
	if len(h.Events) == 0 && len(r.Reasons) == 0 {
		r.Reasons = []string{"The history has no events."}
	}
	return nil
}

func (r *Result) simulatedFinding(name invariants.Name, counts map[history.Kind]int) Finding {
	if i := slices.IndexFunc(r.Broken, func(v invariants.Violation) bool { return v.Invariant == name }); i >= 0 {
		return Finding{Invariant: name, Answer: Broken, Why: r.Broken[i].Why, Event: r.Broken[i].Event}
	}
	judged := 0
	for _, kind := range invariants.Checkers([]invariants.Name{name})[0].On {
		judged += counts[kind]
	}
	bounded := func(r history.ResourceInfo) bool { return r.HasMin || r.HasMax }
	switch s := &r.History.Setup; {
	case name == invariants.BoundedHold && (s.MaxHold == 0 || counts[history.Began] == 0):
		return notJudged(name, "The run has no transaction with a max_hold.")
	case name == invariants.ResourceRule && !slices.ContainsFunc(s.Resources, bounded):
		return notJudged(name, "No resource has a min or a max.")
	case judged == 0:
		return notJudged(name, "The run has no event that could break it.")
	}
	return Finding{Invariant: name, Answer: Holds, Why: "Judged " + text.Count(judged, "event") + ".", Event: -1}
}

// listSimulatedVictims finds every event that breaks one of the invariants that are broken.
func (r *Result) listSimulatedVictims(lines []histfile.Line, judged []invariants.Name) {
	if len(r.Broken) == 0 {
		return
	}
	h := r.History
	events := make([]*event, len(lines))
	previousWrite := map[*event]*event{}
	lastWrite := map[[2]string]*event{}
	for i := range lines {
		e := &event{Line: &lines[i], pos: int32(i)}
		e.Resource = h.Setup.Resources[h.Events[i].Resource].Name
		events[i] = e
		if isCommit(e) {
			record := [2]string{e.Resource, e.Target}
			previousWrite[e] = lastWrite[record]
			lastWrite[record] = e
		}
	}
	found := victims{}
	for _, v := range r.Broken {
		checkers := invariants.Checkers([]invariants.Name{v.Invariant})
		if !slices.Contains(judged, v.Invariant) {
			found.add(v.Invariant, witness{gravity: violated, event: events[v.Event], why: v.Why})
			continue
		}
		m := monitor.New(&h.Setup, checkers)
		b := blamer{victims: found, events: events, history: h, checker: checkers[0]}
		for i, e := range events {
			m.ClearFindings()
			m.Observe(&h.Events[i])
			for _, f := range m.Findings {
				b.blame(witness{gravity: violated, event: e, why: f.Why}, &m.Facts)
			}
		}
	}
	var list affectedList
	list.add(found, func(e *event) *event { return previousWrite[e] })
	r.Affected = list.sorted()
	r.AffectedLeftOff = list.leftOff
}
