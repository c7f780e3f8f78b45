package recorded

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
)

// Options is what the caller knows that the files do not say.
type Options struct {
	// Uncertainty is how far from true time an event may be stamped, where
	// neither its line nor its file's header says.
	Uncertainty time.Duration
	// Invariants, if any, are judged in place of those that the headers list.
	Invariants []invariants.Name
}

// Check judges the history that the files of a log make up between them. It
// may change the log's lines.
func Check(log *histfile.Log, o Options) (*Result, error) {
	if err := histfile.KnownInvariants(o.Invariants); err != nil {
		return nil, err
	}
	if o.Uncertainty < 0 || o.Uncertainty > histfile.MaxUncertainty {
		return nil, fmt.Errorf("a clock's uncertainty is from 0 to %s", text.Duration(histfile.MaxUncertainty))
	}
	r := &Result{Files: log.Names}
	for _, i := range log.Ignored {
		note := fmt.Sprintf(
			"The key %q is not part of the format, and was ignored (first at %s)",
			text.Shorten(i.Key, 60),
			i.Place,
		)
		if near := text.Suggest(text.Shorten(i.Key, 60), histfile.Keys); near != "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s; did you mean %q?", note, near))
		} else {
			r.Notes = append(r.Notes, note+".")
		}
	}
	check := r.checkReal
	if slices.ContainsFunc(log.Files, func(f *histfile.File) bool { return f.Header.Setup != nil }) {
		check = r.checkSimulated
	}
	if err := check(log.Files, o); err != nil {
		return nil, err
	}
	r.Digest = r.History.Digest()
	switch {
	case len(r.Broken) > 0:
		r.Verdict = sim.Broken
		r.Reasons = nil
	case len(r.Reasons) > 0:
		r.Verdict = sim.Inconclusive
	default:
		r.Verdict = sim.Holds
	}
	return r, nil
}

const notAsked = "It was not among the invariants asked for."

func (r *Result) checkReal(files []*histfile.File, o Options) error {
	w, err := load(files, o.Uncertainty)
	if err != nil {
		return err
	}
	w.link()
	w.order()
	w.build()
	r.History = w.history
	r.Origin = w.origin
	r.Uncertainty = w.uncertainty
	r.Notes = append(r.Notes, w.notes...)
	r.Places = make([]histfile.Place, len(w.events))
	r.events = w.events
	for i, e := range w.events {
		r.Places[i] = e.Place
	}

	asked := o.Invariants
	if len(asked) == 0 {
		asked = w.system.checked
	}
	judged := false
	for _, name := range invariants.Names() {
		f := Finding{name, NotApplicable, notAsked, -1}
		wanted := slices.Contains(asked, name)
		if wanted || len(asked) == 0 {
			f = w.judge(name, wanted)
		}
		r.Findings = append(r.Findings, f)
		judged = judged || f.Answer != NotApplicable
		switch {
		case f.Answer == Broken:
			r.Broken = append(r.Broken, invariants.Violation{Invariant: name, Event: f.Event, Why: f.Why})
		case f.Answer == CannotTell, f.Answer == NotApplicable && wanted:
			r.Reasons = append(r.Reasons, string(name)+": "+f.Why)
		}
	}
	slices.SortStableFunc(r.Broken, func(a, b invariants.Violation) int { return cmp.Compare(a.Event, b.Event) })
	if !judged && len(r.Reasons) == 0 {
		r.Reasons = []string{"The history records nothing that an invariant speaks of."}
	}
	return nil
}
