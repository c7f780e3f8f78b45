package durations

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// lineScanner reads lines without copying them.
type lineScanner struct {
	*textfile.Lines
	limit int
}

func (in *input) lines() *lineScanner {
	return &lineScanner{textfile.NewLines(in.text, in.limits.record), in.limits.record}
}

// next returns a line that is valid until the following call, or false at the end or an error.
func (s *lineScanner) next() ([]byte, bool) {
	line, ok := s.Next()
	if !ok && errors.Is(s.Err, textfile.ErrLongLine) {
		s.Err = fmt.Errorf("line %d is longer than %s; this is not a file of durations", s.Number, size(s.limit))
	}
	return line, ok
}

// Delimiters that are not one character.
const (
	wholeLine = '\n'
	spaces    = ' '
)

// rowScanner splits lines into cells, with CSV's quoting. encoding/csv makes a string of every row,
// and that alone would take most of the time allowed for a large file.
type rowScanner struct {
	*lineScanner
	delimiter byte
	widest    int
	cells     [][]byte // valid until the next call of scan
	line      int      // where the row starts
	unquoted  []byte
	ends      []int
}

func (s *rowScanner) scan() bool {
	line, ok := s.next()
	if !ok {
		return false
	}
	s.line = s.Number
	s.cells = s.cells[:0]
	switch {
	case len(line) >= s.widest && s.delimiter != wholeLine && s.tooWide(line):
		return false
	case s.delimiter == spaces:
		s.cells = bytes.Fields(line)
	case !s.split(line):
		return s.scanQuoted(line)
	}
	return true
}

// split cuts a line that has no quotes, or reports false. It tests eight bytes at a time, which on
// short cells beats a call of bytes.IndexByte for each.
func (s *rowScanner) split(line []byte) bool {
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	zeroBytes := func(x uint64) uint64 { return ^((x&low7 + low7) | x | low7) }
	cells := s.cells
	delimiters := ones * uint64(s.delimiter)
	start := 0
	for i := 0; i < len(line); i += 8 {
		var word uint64
		switch left := len(line) - i; {
		case left >= 8:
			word = binary.LittleEndian.Uint64(line[i:])
		case i > 0:
			word = binary.LittleEndian.Uint64(line[len(line)-8:]) >> (64 - 8*left)
		default:
			for j, c := range line {
				word |= uint64(c) << (8 * j)
			}
		}
		if zeroBytes(word^ones*'"') != 0 {
			return false
		}
		for found := zeroBytes(word ^ delimiters); found != 0; found &= found - 1 {
			end := i + bits.TrailingZeros64(found)/8
			cells = append(cells, line[start:end])
			start = end + 1
		}
	}
	s.cells = append(cells, line[start:])
	return true
}

func (s *rowScanner) tooWide(line []byte) bool {
	if len(s.ends)+bytes.Count(line, []byte{s.delimiter}) < s.widest*16 {
		return false
	}
	s.Err = fmt.Errorf("line %d has far more than %s columns; write one task on each line", s.Number, text.Number(s.widest))
	return true
}

func (s *rowScanner) scanQuoted(line []byte) bool {
	s.unquoted = s.unquoted[:0]
	s.ends = s.ends[:0]
	for more := true; more; {
		start := 0
		for start < len(line) && line[start] == ' ' {
			start++
		}
		if start < len(line) && line[start] == '"' {
			var closed bool
			line, closed = s.quotedCell(line[start+1:])
			if !closed {
				return false
			}
		}
		i := bytes.IndexByte(line, s.delimiter)
		more = i >= 0
		if more {
			s.unquoted = append(s.unquoted, line[:i]...)
			line = line[i+1:]
		} else {
			s.unquoted = append(s.unquoted, line...)
		}
		s.ends = append(s.ends, len(s.unquoted))
	}
	start := 0
	for _, end := range s.ends {
		s.cells = append(s.cells, s.unquoted[start:end])
		start = end
	}
	s.ends = s.ends[:0]
	return true
}

// quotedCell copies up to the closing quote, which may be on a later line, and returns what follows.
func (s *rowScanner) quotedCell(line []byte) (rest []byte, closed bool) {
	for spansLines := false; ; {
		i := bytes.IndexByte(line, '"')
		switch {
		case i >= 0 && i+1 < len(line) && line[i+1] == '"':
			s.unquoted = append(s.unquoted, line[:i+1]...)
			line = line[i+2:]
			continue
		case i >= 0:
			s.unquoted = append(s.unquoted, line[:i]...)
			rest = line[i+1:]
			// A stray quote would otherwise swallow every row up to the next one, unseen.
			if after := bytes.TrimLeft(rest, " "); spansLines && len(after) > 0 && after[0] != s.delimiter {
				s.Err = fmt.Errorf(
					"the quote that opens on line %d is not closed before a cell ends; remove it or double it",
					s.line,
				)
			}
			return rest, s.Err == nil
		}
		s.unquoted = append(append(s.unquoted, line...), '\n')
		spansLines = true
		var ok bool
		line, ok = s.next()
		if !ok || len(s.unquoted) > s.limit || s.tooWide(line) {
			if s.Err == nil {
				s.Err = fmt.Errorf("the quote that opens on line %d is never closed; the file may be truncated", s.line)
			}
			return nil, false
		}
	}
}
