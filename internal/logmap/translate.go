package logmap

import (
	"fmt"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/text"
)

// Translate implements [histfile.Translator]. The first rule that applies makes the event.
func (m *Mapping) Translate(place histfile.Place, line []byte) ([]histfile.Member, error) {
	unreadable := m.fields.scan(place.File, line)
	r, err := m.ruleThatApplies()
	switch {
	case unreadable != nil && (r != nil && len(r.conditions) > 0 || m.fields.mentioned(line)):
		// It may be an event that was cut short or prefixed. A stack trace, which names no field, is not.
		return nil, fmt.Errorf("%s says that each line is %s, and this one is not: %s; mend it or remove it",
			text.Terminal(m.name), m.fields.syntax.name, text.Terminal(text.Shorten(unreadable.Error(), 120)))
	case err != nil:
		return nil, err
	case unreadable == nil && r != nil:
		return m.event(r)
	}
	m.skipped.add(place, m.message())
	return nil, nil
}

func (m *Mapping) ruleThatApplies() (*rule, error) {
	for _, r := range m.rules {
		applies, err := r.applies()
		if applies || err != nil {
			return r, err
		}
	}
	return nil, nil
}

func (m *Mapping) event(r *rule) ([]histfile.Member, error) {
	r.used = true
	r.capture(&m.fields)
	m.members = m.members[:0]
	m.values = m.values[:0]
	for _, t := range r.templates {
		start := len(m.values)
		var err error
		m.values, err = t.appendValue(m.values)
		switch {
		case err != nil:
			return nil, err
		case len(m.values) > start:
			m.members = append(m.members, histfile.Member{Key: t.key, Value: m.values[start:]})
		case t.key == "at" || t.key == "event":
			return nil, fmt.Errorf("the line has no field %q, from which %s takes %q",
				text.Shorten(t.missing.name, 60), m.place(t.pos), t.key)
		}
	}
	return m.members, nil
}

// message is the line's value of the first field that a rule tests.
func (m *Mapping) message() string {
	for _, r := range m.rules {
		if len(r.conditions) > 0 {
			return r.conditions[0].field.text
		}
	}
	return ""
}
