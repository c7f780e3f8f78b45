package recorded

import (
	"slices"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// HeaderOf is what a run's file must say, beside its events, to be given the run's own verdict.
func HeaderOf(run *sim.Replayed) histfile.Header {
	header := histfile.Header{Scenario: run.Scenario.Name, Seed: run.Seed, Checked: run.Checked}
	if run.Verdict == sim.Inconclusive {
		header.Inconclusive = run.Reasons
	}
	for _, v := range run.Broken {
		if !slices.Contains(invariants.Names(), v.Invariant) {
			header.Reported = append(header.Reported, histfile.Violation(v))
		}
	}
	return header
}

// checkSimulated gives the verdict that replay gave: the simulator's record is
// complete and its times are true, so there is nothing to weigh.
func (r *Result) checkSimulated(files []*histfile.File, o Options) error {
	f := files[slices.IndexFunc(files, func(f *histfile.File) bool { return f.Header.Setup != nil })]
	switch {
	case len(files) > 1:
		return f.Start.Errorf(
			"this is the whole history of a simulated run, and cannot be joined with another; check it on its own",
		)
	case o.Uncertainty != 0:
		return f.Start.Errorf("the times of a simulated run are exact; leave out --clock-uncertainty")
	}
	h, err := f.Simulated()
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
	r.Broken = invariants.Check(h, asked)
	r.Simulated = true
	r.History = h
	r.Reasons = f.Header.Inconclusive
	counts := map[history.Kind]int{}
	for i := range f.Lines {
		r.Places = append(r.Places, f.Lines[i].Place)
		counts[f.Lines[i].Kind]++
	}
	for _, name := range invariants.Names() {
		finding := Finding{name, NotApplicable, notAsked, -1}
		if slices.Contains(asked, name) {
			finding = r.simulatedFinding(name, counts)
		}
		r.Findings = append(r.Findings, finding)
	}
	for _, name := range asked {
		if slices.Contains(invariants.Names(), name) {
			continue
		}
		finding := Finding{name, NotApplicable, "Only the run itself could judge it, and it reported no violation.", -1}
		if i := slices.IndexFunc(
			f.Header.Reported,
			func(v histfile.Violation) bool { return v.Invariant == name },
		); i >= 0 {
			v := invariants.Violation(f.Header.Reported[i])
			finding = Finding{name, Broken, v.Why, v.Event}
			r.Broken = append(r.Broken, v)
		}
		r.Findings = append(r.Findings, finding)
	}
	if len(h.Events) == 0 && len(r.Reasons) == 0 {
		r.Reasons = []string{"The history has no events."}
	}
	return nil
}

func (r *Result) simulatedFinding(name invariants.Name, counts map[history.Kind]int) Finding {
	if i := slices.IndexFunc(r.Broken, func(v invariants.Violation) bool { return v.Invariant == name }); i >= 0 {
		return Finding{name, Broken, r.Broken[i].Why, r.Broken[i].Event}
	}
	judged := 0
	for _, kind := range invariants.Checkers([]invariants.Name{name})[0].On {
		judged += counts[kind]
	}
	bounded := func(r history.ResourceInfo) bool { return r.HasMin || r.HasMax }
	switch s := &r.History.Setup; {
	case name == invariants.BoundedHold && (s.MaxHold == 0 || counts[history.Began] == 0):
		return Finding{name, NotApplicable, "The run has no transaction with a max_hold.", -1}
	case name == invariants.ResourceRule && !slices.ContainsFunc(s.Resources, bounded):
		return Finding{name, NotApplicable, "No resource has a min or a max.", -1}
	case judged == 0:
		return Finding{name, NotApplicable, "The run has no event that could break it.", -1}
	}
	return Finding{name, Holds, "Judged " + text.Count(judged, "event") + ".", -1}
}
