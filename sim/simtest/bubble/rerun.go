package bubble

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

const rerunTries = 20

// Rerun says how faithfully a failing seed replays.
type Rerun struct {
	// First is the run as it was found. It is evidence even if no rerun fails.
	First *history.History
	// Of the Tries, Failed broke the same invariant and Same had the same history.
	// A hang is not tried again.
	Tries, Failed, Same int
	// Difference says where the first rerun that differed left First.
	Difference string
}

// Exact reports whether every rerun was the same as the first run.
func (r Rerun) Exact() bool { return r.Tries > 0 && r.Same == r.Tries }

func (r Rerun) String() string {
	switch {
	case r.Tries == 0:
		return "not run again, because of the hang"
	case r.Exact():
		return fmt.Sprintf("exact (%d reruns gave the same history)", r.Tries)
	}
	return fmt.Sprintf("failed again %d of %d; %s", r.Failed, r.Tries, r.Difference)
}

func (s *search) rerun(first *outcome, name invariants.Name) Rerun {
	r := Rerun{First: first.history}
	for range rerunTries {
		o := s.run(first.driver)
		if s.halted() {
			break
		}
		r.Tries++
		if o.violation(name) != nil {
			r.Failed++
		}
		if d := difference(first.history, o.history); d == "" {
			r.Same++
		} else if r.Difference == "" {
			r.Difference = d
		}
	}
	return r
}

// untilBroken gives a replay several tries, since one that passes may owe that to
// a choice of Go's own.
func (s *search) untilBroken(d driver) *outcome {
	o := s.run(d)
	for try := 1; try < rerunTries && len(o.broken) == 0 && !o.cutOff && !s.halted(); try++ {
		o = s.run(d)
	}
	return o
}

// difference describes the first event at which two histories differ, or is "".
func difference(a, b *history.History) string {
	for i := range max(len(a.Events), len(b.Events)) {
		if i < min(len(a.Events), len(b.Events)) && a.Events[i] == b.Events[i] && textOf(a, i) == textOf(b, i) {
			continue
		}
		return fmt.Sprintf("first difference at event %d, which was %s and then %s", i+1, quote(a, i), quote(b, i))
	}
	return ""
}

func textOf(h *history.History, i int) string {
	if e := &h.Events[i]; e.Kind == history.Noted || e.Site == history.UserRequest {
		return h.Setup.Texts[e.Text]
	}
	return ""
}

func quote(h *history.History, i int) string {
	if i >= len(h.Events) {
		return "the end of the run"
	}
	return fmt.Sprintf(`"%ss %s"`, narrate.Seconds(h.Events[i].At, 9), narrate.Sentence(h, i))
}
