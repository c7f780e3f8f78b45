package durations

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// span is what the trace formats have in common.
type span struct {
	name, service     string
	line              int
	trace, id, parent string
	server            bool // it is the server's half of a call
	start             *node
	attribute         func(key string) string
	duration          func() (time.Duration, error)
	timedOut          bool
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

// spanTask is a selected span. It is held until the end, since its other half may come later.
type spanTask struct {
	name, group       string
	trace, id, parent string
	line              int
	start             time.Time
	duration          time.Duration
	timed             bool // it has a duration
	server, timedOut  bool
}

// spanReader selects and groups the spans of any trace format.
type spanReader struct {
	in             *input
	selector       selector
	numbers        cellReader
	names, labels  names
	named, matched bool
	hasBy          bool
	tasks          []spanTask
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

func (r *spanReader) selects(s *span) bool {
	r.names.add(s.name)
	if s.name == r.in.Select && s.name != "" {
		return true
	}
	if r.selector.name != "" && s.name != r.selector.name {
		r.in.skip(s.line, "another span name")
		return false
	}
	r.named = true
	if !r.selector.accepts(s.label) {
		r.selector.remember(&r.labels, s.label)
		r.in.skip(s.line, "other attributes")
		return false
	}
	return true
}

func (r *spanReader) add(s span) error {
	in := r.in
	if !r.selects(&s) {
		return nil
	}
	task := spanTask{
		name: s.name, trace: s.trace, id: s.id, parent: s.parent, line: s.line,
		start: sinceEpoch([]byte(s.start.string())), server: s.server, timedOut: s.timedOut,
	}
	if in.By != "" {
		task.group = s.label(in.By)
	}
	r.matched = true
	r.hasBy = r.hasBy || task.group != ""
	var err error
	task.duration, err = s.duration()
	task.timed = err == nil
	neverEnded := errors.Is(err, errMissing) && s.timedOut && in.heedsMarks()
	if r.isRepeat(task) {
		in.repeats = true
		in.skip(s.line, "a repeat of another span")
		return nil
	}
	if err != nil && !neverEnded {
		if errors.Is(err, errMissing) {
			in.note("Spans with no duration were left out. If they hung or were still running, they are the slow ones.")
		}
		return in.rejectIn([]byte(task.group), s.line, err)
	}
	if len(r.tasks) == in.limits.spans {
		return fmt.Errorf("more than %s spans are selected; narrow them with --select", text.Number(in.limits.spans))
	}
	r.tasks = append(r.tasks, task)
	return nil
}

// spanDigest stands for a span, in far less memory.
type spanDigest [16]byte

// isRepeat reports whether a span has been read before, from any file: exporters resend, and queries overlap.
// Its ids alone would not do, since Zipkin gives them to both halves of a call.
func (r *spanReader) isRepeat(t spanTask) bool {
	if t.trace == "" || t.id == "" {
		return false
	}
	sum := sha256.Sum256(fmt.Appendln(nil, t.trace, t.id, t.name, t.server, t.start.UnixNano(), int64(t.duration)))
	key := spanDigest(sum[:])
	repeat := r.in.out.spans[key]
	r.in.out.spans[key] = true
	return repeat
}

// joinHalves counts a call once if both the client's and the server's span were selected: Zipkin gives them one id,
// and elsewhere the server's is a child of the same name. The longer one stands for the call.
func (r *spanReader) joinHalves() {
	type key struct{ trace, id, group string }
	clients := map[key]*spanTask{}
	for i, t := range r.tasks {
		if !t.server && t.id != "" {
			clients[key{t.trace, t.id, t.group}] = &r.tasks[i]
		}
	}
	joined := make([]bool, len(r.tasks))
	for i, t := range r.tasks {
		client := clients[key{t.trace, t.id, t.group}]
		parent := clients[key{t.trace, t.parent, t.group}]
		if client == nil && parent != nil && parent.name == t.name {
			client = parent
		}
		if !t.server || client == nil {
			continue
		}
		client.duration = max(client.duration, t.duration)
		client.timed = client.timed || t.timed
		client.timedOut = client.timedOut || t.timedOut
		joined[i] = true
		r.in.skip(t.line, "the server's half of a call")
	}
	kept := r.tasks[:0]
	for i, t := range r.tasks {
		if !joined[i] {
			kept = append(kept, t)
		}
	}
	r.tasks = kept
}

// checkOneName refuses to mix a job's span with those of its steps, unless the user has asked for several names.
func (r *spanReader) checkOneName() error {
	if r.selector.testsLabel("name") {
		return nil
	}
	var all names
	nameOf := map[string]string{}
	mixed := false
	for _, t := range r.tasks {
		all.add(t.name)
		earlier, seen := nameOf[t.group]
		mixed = mixed || seen && earlier != t.name
		nameOf[t.group] = t.name
	}
	if !mixed {
		return nil
	}
	return fmt.Errorf(`%w, compare them with --by name, or take several with --select '{name=~"a|b"}'`,
		mustSelect("span name", all.list))
}

func (r *spanReader) finish() error {
	in := r.in
	switch {
	case len(r.names.list) == 0:
		return errors.New("the file holds no spans; export traces, not logs or metrics")
	case !r.matched && !r.named:
		return notFound("--select", r.selector.name, "span name", r.names.list)
	case !r.matched:
		return noMatch(in.Select, r.labels.list)
	case in.By != "" && !r.hasBy && !in.byPeriod():
		return fmt.Errorf("--by %s: no span has this attribute; try name or service", quote(in.By))
	}
	r.joinHalves()
	err := r.checkOneName()
	if err != nil {
		return err
	}
	for _, t := range r.tasks {
		in.at(t.start)
		if t.timed {
			err = in.add([]byte(t.group), t.duration, t.timedOut)
		} else {
			err = in.addTimeouts([]byte(t.group), 1)
		}
		if err != nil {
			return in.errorf(t.line, "%w", err)
		}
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

// pairsMarkTimeout looks through such a list. OTLP wraps each value, as in {"stringValue": "x"}.
func pairsMarkTimeout(pairs *node) bool {
	for _, pair := range pairs.all() {
		value := pair.get("value")
		if len(value.all()) > 0 {
			value = &value.children[0]
		}
		if labelMarksTimeout(pair.get("key").string(), value.string()) {
			return true
		}
	}
	return false
}
