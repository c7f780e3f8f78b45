package histfile

import (
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

// The limits, which count over all the files of one history.
const (
	MaxEvents = 20_000_000
	// MaxBytes is counted after decompression.
	MaxBytes     = 16 << 30
	MaxLineBytes = 32 << 20
	// MaxHeld and maxHeldBytes bound the lines that are in memory at once.
	MaxHeld      = 2_000_000
	maxHeldBytes = 2 << 30
	// MaxTargets is how many fit in the checkers' masks.
	MaxTargets     = 8
	MaxUncertainty = 24 * time.Hour

	maxLag     = 365 * 24 * time.Hour
	maxHeaders = 100_000
	maxIgnored = 50
)

// File is a header, and stands for the lines that follow it. A stream of files that were
// joined end to end is read as the files that it was made of.
type File struct {
	// Start is the header's place, or the file as a whole if it has none.
	Start  Place
	Header Header

	lines int
}

// Ignored is a key that the format does not have, and where it first stood.
type Ignored struct {
	Key   string
	Place Place
}

// Log gathers the files of one history. It keeps their lines packed, in a temporary file if there are many,
// so it must be closed. The zero Log is ready for use.
type Log struct {
	// Unit is what a numeric time counts in a file whose header does not say. Zero means seconds.
	Unit time.Duration

	Names []string
	Files []*File
	// Ignored lists the first few unknown keys. Real logs carry many, so they are no error.
	Ignored []Ignored
	// Notes says what was left out or not found in reading.
	Notes []string

	lines  spool
	events int
	bytes  int64
}

// Len counts the lines that are events.
func (log *Log) Len() int { return log.events }

// Close frees the temporary file.
func (log *Log) Close() error { return log.lines.close() }

// Each visits every line, in the order read. The Line is reused for the next.
func (log *Log) Each(visit func(*Line) error) error {
	var l Line
	return log.lines.each(everyLine, func(seq int, record []byte) error {
		log.unpack(seq, record, &l)
		return visit(&l)
	})
}

// Lines returns every line, in the order read.
func (log *Log) Lines() ([]Line, error) { return log.Select(everyLine) }

// Select returns the lines whose Seq is wanted, in the order read.
func (log *Log) Select(wanted func(seq int) bool) ([]Line, error) {
	count := 0
	for seq := range log.events {
		if wanted(seq) {
			count++
		}
	}
	lines := make([]Line, 0, min(count, MaxHeld))
	var size int64
	err := log.lines.each(wanted, func(seq int, record []byte) error {
		var l Line
		log.unpack(seq, record, &l)
		size += int64(len(record))
		if len(lines) == MaxHeld || size > maxHeldBytes {
			return l.Errorf("more than %s or %d GiB would have to be judged together; check a shorter period",
				text.Count(MaxHeld, "event"), maxHeldBytes>>30)
		}
		lines = append(lines, l)
		return nil
	})
	return lines, err
}

func everyLine(int) bool { return true }

func (log *Log) unpack(seq int, record []byte, l *Line) {
	unpack(record, l)
	l.Seq = int32(seq)
	l.File = log.Files[l.FileIndex].Start.File
}
