package histfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

var (
	errTooManyTargets = fmt.Errorf(`a history can have at most %d targets; name the rest as part of "resource"`, MaxTargets)
	errTooUncertain   = errors.New("a clock's uncertainty can be at most 24h")
	errTooLate        = errors.New(`"logged_within" can be at most a year`)
)

// Translator lets an application's own log be read as a history.
type Translator interface {
	// Header stands for the header that the log lacks.
	Header() Header
	// Zone is that of times which name none, or nil.
	Zone() *time.Location
	// Translate gives the members of an event's line, valid until the next call, or none for a line that is no event.
	Translate(place Place, line []byte) ([]Member, error)
}

// Read adds a file, which may be gzipped, UTF-16, or have CRLF line ends, blank
// lines and comments that start with # or //.
func (log *Log) Read(name string, source io.Reader) error {
	r := newReader(log, name, Header{})
	return r.eachLine(source, r.historyLine)
}

// ReadTranslated is like Read, for an application's own log. Terminal colour codes are ignored.
func (log *Log) ReadTranslated(name string, source io.Reader, t Translator) error {
	r := newReader(log, name, t.Header())
	r.zone = t.Zone()
	return r.eachLine(source, func(place Place, line []byte) error {
		line = bytes.TrimSpace(textfile.StripColour(line))
		if len(line) == 0 {
			return nil
		}
		members, err := t.Translate(place, line)
		if err != nil || len(members) == 0 {
			return err
		}
		return r.event(place, members)
	})
}

type reader struct {
	*Log
	file *File
	unit time.Duration
	zone *time.Location
	// These are reused for every line.
	members []Member
	source  bytes.Buffer
	decoder jsontext.Decoder
	line    Line
	record  []byte
	words   map[string]string
}

func newReader(log *Log, name string, h Header) *reader {
	log.Names = append(log.Names, name)
	r := &reader{Log: log, words: map[string]string{}}
	r.begin(Place{File: name}, h)
	return r
}

func (r *reader) begin(start Place, h Header) {
	if r.file != nil && r.file.Start.Line == 0 && r.file.lines == 0 {
		r.Files = r.Files[:len(r.Files)-1]
	}
	r.file = &File{Start: start, Header: h}
	r.Files = append(r.Files, r.file)
	unit, _ := text.Unit(h.TimeUnit)
	r.unit = cmp.Or(unit, r.Unit, time.Second)
}

// eachLine visits the lines that are neither blank nor comments, and puts the place before any error.
func (r *reader) eachLine(source io.Reader, visit func(Place, []byte) error) error {
	place := r.file.Start
	content := textfile.NewReader(source)
	lines := textfile.NewLines(content, MaxLineBytes)
	defer func() { r.bytes += content.Size() }()

	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		place.Line = lines.Number
		if r.bytes+content.Size() > MaxBytes {
			return place.Errorf("the history is larger than %d GiB; check it a few resources at a time", MaxBytes>>30)
		}
		// Joined files leave their byte order marks at the start of a line.
		line = bytes.TrimSpace(bytes.TrimLeft(line, "\ufeff\x1e\x1a"))
		if len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		err := visit(place, line)
		if err != nil {
			return place.Errorf("%w", err)
		}
	}
	place.Line = lines.Number
	switch {
	case errors.Is(lines.Err, textfile.ErrLongLine):
		return place.Errorf("the line is longer than %d MiB; a history has one event on each line", MaxLineBytes>>20)
	case lines.Err != nil:
		return place.Errorf("cannot read on: %w", lines.Err)
	case r.file.Start.Line == 0 && r.file.lines == 0:
		// A failed export must not pass for a worker that did nothing.
		r.Notes = append(r.Notes, fmt.Sprintf("The file %s has no events.", r.file.Start))
	}
	return nil
}

func (r *reader) historyLine(place Place, line []byte) error {
	err := r.split(line)
	if err != nil {
		return err
	}
	has := func(key string) bool {
		return slices.ContainsFunc(r.members, func(m Member) bool { return m.Key == key })
	}
	if has("event") || !has("format") {
		return r.event(place, r.members)
	}
	if len(r.Files) > maxHeaders {
		return fmt.Errorf("the history has more than %s; one for each file is enough", text.Count(maxHeaders, "header"))
	}
	h, err := parseHeader(line, r.members)
	r.begin(place, h)
	return err
}

func (r *reader) event(place Place, members []Member) error {
	if r.events == MaxEvents {
		return fmt.Errorf(
			"the history has more than %s; check it a few resources at a time",
			text.Count(MaxEvents, "event"),
		)
	}
	r.line = Line{Place: place, FileIndex: int32(len(r.Files) - 1), Fields: r.file.Header.defaults()}
	err := r.parseLine(&r.line, members)
	if err != nil {
		return err
	}
	r.events++
	r.file.lines++
	r.record = pack(r.record[:0], &r.line)
	return r.lines.add(r.record)
}

// intern shares the words that lines repeat. The table is emptied now and then,
// since most ids are used by a few neighbouring lines and never again.
func (r *reader) intern(word []byte) string {
	s, ok := r.words[string(word)]
	if !ok {
		if len(r.words) > 1<<14 {
			clear(r.words)
		}
		s = string(word)
		r.words[s] = s
	}
	return s
}

func (r *reader) ignore(key string, place Place) {
	if len(r.Ignored) < maxIgnored && !slices.ContainsFunc(r.Ignored, func(i Ignored) bool { return i.Key == key }) {
		r.Ignored = append(r.Ignored, Ignored{key, place})
	}
}
