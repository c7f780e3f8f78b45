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

// The limits, which count over all the files of one history.
const (
	MaxEvents = 2_000_000
	// MaxBytes is counted after decompression.
	MaxBytes     = 2 << 30
	MaxLineBytes = 32 << 20
	// MaxTargets is how many fit in the checkers' masks.
	MaxTargets     = 8
	MaxUncertainty = 24 * time.Hour

	maxHeaders = 100_000
	maxIgnored = 50
)

var (
	errTooManyTargets = fmt.Errorf(`a history can have at most %d targets; name the rest as part of "resource"`, MaxTargets)
	errTooUncertain   = errors.New("a clock's uncertainty can be at most 24h")
)

// File is a header and the lines that follow it. A stream of files that were
// joined end to end is read as the files that it was made of.
type File struct {
	// Start is the header's place, or the file as a whole if it has none.
	Start  Place
	Header Header
	// Lines are allocated one by one, since growing a slice of them would need several times their size.
	Lines []*Line
}

// Ignored is a key that the format does not have, and where it first stood.
type Ignored struct {
	Key   string
	Place Place
}

// Log gathers the files of one history. The zero Log is ready for use.
type Log struct {
	// Unit is what a numeric time counts in a file whose header does not say. Zero means seconds.
	Unit time.Duration

	Names []string
	Files []*File
	// Ignored lists the first few unknown keys. Real logs carry many, so they are no error.
	Ignored []Ignored

	events int
	bytes  int64
}

// Read adds a file, which may be gzipped, UTF-16, or have CRLF line ends, blank
// lines and comments that start with # or //.
func (log *Log) Read(name string, source io.Reader) error {
	place := Place{File: name}
	content := textfile.NewReader(source)
	lines := textfile.NewLines(content, MaxLineBytes)
	defer func() { log.bytes += content.Size() }()

	log.Names = append(log.Names, name)
	r := reader{Log: log, words: map[string]string{}}
	r.begin(place, Header{})
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		place.Line = lines.Number
		if log.bytes+content.Size() > MaxBytes {
			return place.Errorf("the history is larger than %d GiB; check it a few resources at a time", MaxBytes>>30)
		}
		if err := r.line(place, line); err != nil {
			return place.Errorf("%w", err)
		}
	}
	place.Line = lines.Number
	switch {
	case errors.Is(lines.Err, textfile.ErrLongLine):
		return place.Errorf("the line is longer than %d MiB; a history has one event on each line", MaxLineBytes>>20)
	case lines.Err != nil:
		return place.Errorf("cannot read on: %w", lines.Err)
	}
	return nil
}

type reader struct {
	*Log
	file    *File
	unit    time.Duration
	members []member
	// source and decoder are reused for every line.
	source  bytes.Buffer
	decoder jsontext.Decoder
	words   map[string]string
}

func (r *reader) begin(start Place, h Header) {
	if r.file != nil && r.file.Start.Line == 0 && len(r.file.Lines) == 0 {
		r.Files = r.Files[:len(r.Files)-1]
	}
	r.file = &File{Start: start, Header: h}
	r.Files = append(r.Files, r.file)
	unit, _ := text.Unit(h.TimeUnit)
	r.unit = cmp.Or(unit, r.Unit, time.Second)
}

func (r *reader) line(place Place, line []byte) error {
	// Joined files leave their byte order marks at the start of a line.
	line = bytes.TrimSpace(bytes.TrimLeft(line, "\ufeff\x1e\x1a"))
	if len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
		return nil
	}
	if err := r.split(line); err != nil {
		return err
	}
	has := func(key string) bool {
		return slices.ContainsFunc(r.members, func(m member) bool { return m.key == key })
	}
	if !has("event") && has("format") {
		if len(r.Files) > maxHeaders {
			return fmt.Errorf("the history has more than %s; one for each file is enough", text.Count(maxHeaders, "header"))
		}
		h, err := parseHeader(line, r.members)
		r.begin(place, h)
		return err
	}
	r.events++
	if r.events > MaxEvents {
		return fmt.Errorf(
			"the history has more than %s; check it a few resources at a time",
			text.Count(MaxEvents, "event"),
		)
	}
	h := &r.file.Header
	l := &Line{Place: place, Fields: Fields{Clock: h.Clock, Release: h.Release}}
	if h.Uncertainty != nil {
		l.Uncertainty = time.Duration(*h.Uncertainty)
		l.HasUncertainty = true
	}
	r.file.Lines = append(r.file.Lines, l)
	return r.parseLine(l, r.members)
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
