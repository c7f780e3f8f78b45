package logmap

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
)

// skipped counts the lines that are no events, and keeps their first few different messages.
type skipped struct {
	count    int
	first    histfile.Place
	examples []example
}

type example struct {
	message string
	place   histfile.Place
}

const keptExamples, shownExamples = 100, 3

func (s *skipped) add(place histfile.Place, message string) {
	if s.count == 0 {
		s.first = place
	}
	s.count++
	if message == "" || len(s.examples) == keptExamples {
		return
	}
	message = text.Shorten(message, 60)
	if !slices.ContainsFunc(s.examples, func(e example) bool { return e.message == message }) {
		s.examples = append(s.examples, example{message, place})
	}
}

// Notes says, once the logs have been read, what the mapping left out or did not find. It is an error if no line had
// the field that names a resource or a target, since they would all be judged as one.
func (m *Mapping) Notes() ([]string, error) {
	var notes, unused []string
	if m.skipped.count > 0 {
		notes = append(notes, m.skippedNote())
	}
	var templates []*template
	for _, r := range m.rules {
		if !r.used {
			unused = append(unused, strconv.Itoa(r.pos.Line))
		}
		for _, t := range r.templates {
			if !t.filled && t.missing != nil && !slices.Contains(templates, t) {
				templates = append(templates, t)
			}
		}
	}
	if len(unused) > 0 {
		notes = append(notes, fmt.Sprintf("No line met %s of %s, at line %s.",
			text.Count(len(unused), "rule"), text.Terminal(m.name), text.And(unused)))
	}
	for _, t := range templates {
		note := fmt.Sprintf("%s takes %q from the field %q, which none of its events' lines has",
			m.place(t.pos), t.key, text.Shorten(t.missing.name, 60))
		if t.key == "resource" || t.key == "key" || t.key == "target" {
			return nil, fmt.Errorf("%s; correct the name", note)
		}
		notes = append(notes, note+".")
	}
	return notes, nil
}

// skippedNote shows first the messages that are nearly those of a rule.
func (m *Mapping) skippedNote() string {
	var wanted []string
	for _, r := range m.rules {
		for _, c := range r.conditions {
			wanted = append(wanted, c.oneOf...)
		}
	}
	var near, others []string
	for _, e := range m.skipped.examples {
		shown := fmt.Sprintf("%q (%s)", e.message, e.place)
		if text.Suggest(e.message, wanted) != "" {
			near = append(near, shown)
		} else {
			others = append(others, shown)
		}
	}
	note := fmt.Sprintf("Skipped %s that met no rule of %s", text.Count(m.skipped.count, "line"), text.Terminal(m.name))
	shown := slices.Concat(near, others)
	if len(shown) == 0 {
		return fmt.Sprintf("%s, the first at %s.", note, m.skipped.first)
	}
	return fmt.Sprintf("%s, such as %s.", note, text.And(shown[:min(len(shown), shownExamples)]))
}
