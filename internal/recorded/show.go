package recorded

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/history"
)

// Sentence tells an event. It takes the narrator's usual sentence, and replaces
// it where that would state a value, a version or a deadline that no line gave.
func (r *Result) Sentence(i int, usual string) string {
	if r.Simulated {
		return usual
	}
	e, setup := r.events[i], &r.History.Setup
	who := setup.Actors[r.History.Events[i].Actor].Name
	what := e.Resource
	if len(setup.Targets) > 1 {
		what += " at " + e.Target
	}
	var s string
	switch e.Kind {
	case history.Granted:
		s = who + " is granted " + e.Key
	case history.Renewed:
		s = who + " renews its grant of " + e.Key
	case history.Released:
		s = who + " releases " + e.Key
	case history.Reclaimed:
		s = who + "'s grant of " + e.Key + either(e.derived, " reaches its deadline", " is reclaimed")
	case history.Read:
		s = who + " reads " + what
	case history.Wrote, history.Added, history.Merged:
		s = who + "'s write lands on " + what
	case history.Refused:
		if refusesGrant(e) {
			what = e.Key
		}
		s = fmt.Sprintf(
			"%s's %s of %s is refused%s",
			who,
			e.Site,
			what,
			either(e.Refusal != 0, " with "+e.Refusal.String(), ""),
		)
	default:
		return usual
	}
	if details := e.details(); details != "" {
		s += ": " + details
	}
	return text.Terminal(s) + "."
}

func (e *event) details() string {
	var list []string
	add := func(given bool, format string, value any) {
		if given {
			list = append(list, fmt.Sprintf(format, value))
		}
	}
	add(e.Token != 0, "token %d", e.Token)
	add(e.Kind <= history.Renewed && e.HasUntil && e.Until < 1<<62, "for %s", text.About(max(0, e.Until-e.At)))
	add(hasExpected(e), "expecting version %d", e.Expected)
	add(e.Basis != "", "based on %s", text.Shorten(e.Basis, 40))
	add(e.HasVersion, either(isCommit(e), "making version %d", "at version %d"), e.Version)
	add(e.Stamp != "", "write id %s", text.Shorten(e.Stamp, 40))
	add(e.Value != "", "value %s", text.Shorten(e.Value, 40))
	add(e.Lag > max(e.Uncertainty, time.Millisecond), "timed to within %s", text.About(e.Lag))
	return strings.Join(list, ", ")
}

// HideUnrecorded takes out of the JSON form of the history the zeros that stand
// for what no line gave.
func (r *Result) HideUnrecorded(events []histfile.Event) {
	for i, e := range r.events {
		out := &events[i]
		out.Version = either(e.HasVersion, out.Version, nil)
		out.Value = either(e.Value != "", out.Value, nil)
		out.Until = either(e.HasUntil && !e.derived, out.Until, nil)
		out.Intent = either(e.Intent != "", out.Intent, 0)
		out.Basis = either(e.sawKnown, out.Basis, nil)
		out.Stamp = either(cmp.Or(e.sawKnown, isCommit(e)), out.Stamp, nil)
	}
}

// Gave says whether the line behind an event of a real system's history had a version, and a value.
func (r *Result) Gave(i int) (version, value bool) {
	return r.events[i].HasVersion, r.events[i].Value != ""
}
