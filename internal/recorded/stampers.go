package recorded

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim/history"
)

// stampers counts the lines about a coordinator or a target that it is not known to have stamped itself.
type stampers struct {
	// The lines of client and unknown give no interval.
	client, unknown, intervals someLines
}

type someLines struct {
	count int
	first histfile.Place
}

func (l someLines) String() string {
	return fmt.Sprintf("%s, the first at %s", text.Count(l.count, "line"), l.first)
}

func (s *stampers) add(l *histfile.Line) {
	lines := &s.unknown
	switch {
	case l.Kind > history.Effect || l.StampedBy == histfile.Server:
		return
	case l.HasLag:
		lines = &s.intervals
	case l.StampedBy == histfile.Client:
		lines = &s.client
	}
	if lines.count == 0 {
		lines.first = l.Place
	}
	lines.count++
}

func (s *stampers) anyClient() bool { return *s != stampers{} }

// notes says what the verdicts on some invariants assume about the lines' times.
func (s *stampers) notes(names []invariants.Name) []string {
	if len(names) == 0 {
		return nil
	}
	const late = `A client that is paused logs an event long after it happened, which can hide a zombie or blame ` +
		`the wrong worker; give "at_earliest" or "logged_within"`
	rests := "What is said of " + text.And(names) + " rests on "
	var notes []string
	if s.client.count > 0 {
		notes = append(notes, fmt.Sprintf("%stimes that clients stamped (%s). %s.", rests, s.client, late))
	}
	if s.unknown.count > 0 {
		notes = append(notes, fmt.Sprintf(`%stimes that clients may have stamped (%s). %s, or "stamped_by": "server".`,
			rests, s.unknown, late))
	}
	if len(notes) == 0 {
		notes = append(notes, fmt.Sprintf("%sintervals that clients stamped (%s).", rests, s.intervals))
	}
	return notes
}
