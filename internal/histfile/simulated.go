package histfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

// Marshal gives the file of a simulated run. It fills in the header's format,
// count, digest and setup.
func Marshal(header Header, h *history.History) ([]byte, error) {
	n := namesOf(&h.Setup)
	header.Format = Format
	header.Events = new(len(h.Events))
	header.Digest = h.Digest().String()
	header.Setup = encodeSetup(&h.Setup, n)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(header)
	for i := 0; err == nil && i < len(h.Events); i++ {
		err = encoder.Encode(n.event(h.Events[i]))
	}
	return out.Bytes(), err
}

// IsSimulated reports whether a file starts as those of [Marshal] do.
func IsSimulated(r io.Reader) bool {
	var h Header
	return json.NewDecoder(io.LimitReader(r, MaxLineBytes)).Decode(&h) == nil && h.Setup != nil
}

// Simulated rebuilds the history of a file whose header has a setup. The file's lines
// are taken in the order in which they stand, and nothing is derived.
func (f *File) Simulated(lines []Line) (*history.History, error) {
	if want := f.Header.Events; want != nil && *want != len(lines) {
		return nil, f.Start.Errorf(
			`the header promises %s and the file has %d, so it was cut short or changed; if that was meant, remove "events" from the header`,
			text.Count(*want, "event"),
			len(lines),
		)
	}
	setup, err := f.Header.Setup.decode()
	if err != nil {
		return nil, f.Start.Errorf("%w", err)
	}
	for _, v := range f.Header.Reported {
		if v.Event < 0 || v.Event >= len(lines) || v.Why == "" {
			return nil, f.Start.Errorf(`each entry of "reported" needs a "why", and the index of an "event" of the file`)
		}
	}
	n := namesOf(&setup)
	r := resolver{
		actors: indexOf(
			n.actors,
		),
		resources: indexOf(n.resources),
		keys:      indexOf(n.keys),
		targets:   indexOf(n.targets),
		texts:     indexOf(n.texts),
		granted:   map[fence.GrantID]bool{},
	}
	h := &history.History{Setup: setup, Events: make([]history.Event, len(lines))}
	for i := range lines {
		l := &lines[i]
		if i > 0 && l.At < lines[i-1].At && !l.Kind.Detail() && !lines[i-1].Kind.Detail() {
			return nil, l.Errorf(
				"time goes back, but a history with a setup is in order; to have the lines sorted, remove the header",
			)
		}
		h.Events[i] = r.event(l)
		if r.err != nil {
			return nil, l.Errorf("%w", r.err)
		}
	}
	return h, nil
}

func indexOf(list []string) map[string]int {
	index := make(map[string]int, len(list))
	for i := len(list) - 1; i >= 0; i-- {
		index[list[i]] = i
	}
	return index
}

// resolver turns names back into indexes, and keeps the first error.
type resolver struct {
	actors, resources, keys, targets, texts map[string]int
	granted                                 map[fence.GrantID]bool
	err                                     error
}

func (r *resolver) event(l *Line) history.Event {
	e := l.Event()
	e.Actor = history.Actor(r.index(r.actors, "actor", l.Actor))
	e.Peer = history.Actor(r.index(r.actors, "actor", l.Peer))
	e.Resource = fence.Resource(r.index(r.resources, "resource", l.Resource))
	e.Key = fence.Key(r.index(r.keys, "key", l.Key))
	e.Target = uint8(r.index(r.targets, "target", l.Target))
	e.Text = int32(r.index(r.texts, "text", l.Text))
	// The checkers keep a table as long as the highest grant and intent.
	e.Grant = fence.GrantID(r.number("grant", l.Grant, 0, MaxHeld))
	e.Intent = fence.Intent(r.number("intent", l.Intent, 0, MaxHeld))
	e.Stamp = uint32(r.number("stamp", l.Stamp, 0, 1<<32-1))
	e.Basis = uint32(r.number("basis", l.Basis, 0, 1<<32-1))
	e.Value = r.number("value", l.Value, -1<<63, 1<<63-1)
	if e.Kind == history.Granted && r.err == nil {
		if e.Grant == 0 || r.granted[e.Grant] {
			r.err = fmt.Errorf(`each "granted" line of a history with a setup needs a "grant" number of its own`)
		}
		r.granted[e.Grant] = true
	}
	return e
}

func (r *resolver) index(known map[string]int, what, name string) int {
	i, ok := known[name]
	if !ok && name != "" && r.err == nil {
		r.err = fmt.Errorf("the header's setup lists no %s %q", what, text.Shorten(name, 60))
	}
	return i
}

func (r *resolver) number(key, word string, low, high int64) int64 {
	n, err := strconv.ParseInt(word, 10, 64)
	if word != "" && (err != nil || n < low || n > high) && r.err == nil {
		r.err = fmt.Errorf(
			"%q is %q, but in a history with a setup it is a whole number from %d to %d",
			key,
			text.Shorten(word, 60),
			low,
			high,
		)
	}
	return n
}
