package durations

import (
	"fmt"
	"time"
)

// span is what the trace formats have in common.
type span struct {
	name, service string
	line          int
	attribute     func(key string) string
	duration      func() (time.Duration, error)
	status        string // an error's message, if any
}

func (s *span) label(key string) string {
	switch key {
	case "name":
		return s.name
	case "service", "service.name":
		return s.service
	}
	return s.attribute(key)
}

// spanReader selects and groups the spans of any trace format.
type spanReader struct {
	in             *input
	selector       selector
	numbers        cellReader
	names, labels  names
	named, matched bool
	hasBy          bool
}

func newSpanReader(in *input, unit time.Duration) (*spanReader, error) {
	unit, err := in.resolveUnit(unit, "the "+in.file.Format+" format")
	if err != nil {
		return nil, err
	}
	r := &spanReader{in: in, numbers: cellReader{unit: unit, column: "a span's time", notation: notation{mark: '.'}}}
	// Braces are common in span names, as in "GET /users/{id}", so only name{a="b"} is a selector.
	r.selector, err = parseSelector(in.Select)
	if err != nil || len(r.selector.tests) == 0 {
		r.selector = selector{name: in.Select}
	}
	in.file.Selected = "every span"
	if in.Select != "" {
		in.file.Selected = "spans " + quote(in.Select)
	}
	return r, nil
}

func (r *spanReader) number(n *node) (time.Duration, error) {
	d, _, err := r.numbers.duration([]byte(n.string()))
	return d, err
}

func (r *spanReader) add(s span) error {
	in := r.in
	r.names.add(s.name)
	if s.name != in.Select {
		if r.selector.name != "" && s.name != r.selector.name {
			in.skip(s.line, "another span name")
			return nil
		}
		r.named = true
		if !r.selector.accepts(s.label) {
			r.selector.remember(&r.labels, s.label)
			in.skip(s.line, "other attributes")
			return nil
		}
	}
	var group string
	if in.By != "" {
		group = s.label(in.By)
	}
	r.matched = true
	r.hasBy = r.hasBy || group != ""
	d, err := s.duration()
	if err != nil {
		return in.reject(s.line, err)
	}
	return in.add([]byte(group), d, saysTimeout([]byte(s.status)))
}

func (r *spanReader) finish() error {
	switch in := r.in; {
	case len(r.names.list) == 0:
		return fmt.Errorf("the file holds no spans; export traces, not logs or metrics")
	case !r.matched && !r.named:
		return notFound("--select", r.selector.name, "span name", r.names.list)
	case !r.matched:
		return noMatch(in.Select, r.labels.list)
	case in.By != "" && !r.hasBy:
		return fmt.Errorf("--by %s: no span has this attribute; try name or service", quote(in.By))
	case in.Select == "" && in.By == "" && len(r.names.list) > 1:
		in.note(
			"Every span counts, nested or not, so these are not independent tasks. Pick the one that holds the lease with --select NAME, or compare them with --by name.",
		)
	}
	return nil
}

// valueOf finds a key in a list of {"key": ..., "value": ...} objects.
func valueOf(pairs *node, key string) *node {
	for _, pair := range pairs.all() {
		if pair.get("key").string() == key {
			return pair.get("value")
		}
	}
	return nil
}
