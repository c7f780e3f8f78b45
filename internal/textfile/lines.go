package textfile

import (
	"bufio"
	"errors"
	"io"
)

// ErrLongLine is the error of Lines when a line is over its limit.
var ErrLongLine = errors.New("the line is too long")

// Lines splits the text of a Reader into lines. Unlike bufio.Scanner, it does not search a long line again
// after each read, and it never returns the half line that a failed read leaves.
type Lines struct {
	// Number is that of the last line, from 1. After ErrLongLine it is that of the long line.
	Number int
	// Ended says whether the last line had a line end. A file that was cut short has none.
	Ended bool
	// Err is what stopped the reading, or nil at the end of the text.
	Err error

	text  *bufio.Reader
	limit int
	long  []byte // holds a line that does not fit in the buffer of text
}

// NewLines reads lines of up to limit bytes.
func NewLines(text io.Reader, limit int) *Lines {
	return &Lines{text: bufio.NewReaderSize(text, 64<<10), limit: limit}
}

// Next returns a line without its end, valid until the following call. It returns false at the end or an error.
func (l *Lines) Next() ([]byte, bool) {
	if l.Err != nil {
		return nil, false
	}
	line, err := l.text.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		l.long = append(l.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) && len(l.long) <= l.limit {
			line, err = l.text.ReadSlice('\n')
			l.long = append(l.long, line...)
		}
		line = l.long
	}
	if err == nil {
		line = line[:len(line)-1]
	}
	switch {
	case len(line) > l.limit:
		l.Number++
		l.Err = ErrLongLine
		return nil, false
	case err != nil && !errors.Is(err, io.EOF):
		l.Err = err
		return nil, false
	case err != nil && len(line) == 0:
		return nil, false
	}
	l.Number++
	l.Ended = err == nil
	return line, true
}
