// Package textfile reads the files that users bring, however they were saved: gzipped or not, in UTF-8 or in
// UTF-16 with a byte order mark, and with any line ends.
package textfile

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns r's text as UTF-8, without a byte order mark. Bytes that follow no mark pass unchanged.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Reader gives a file's text as UTF-8 whose lines end in \n. After an error, every Read returns that error.
type Reader struct {
	stored      counter
	text        io.Reader
	size        int64
	afterReturn bool // the last byte read was \r, so a \n that follows belongs to the same line end
	err         error
}

// NewReader unpacks and decodes source.
func NewReader(source io.Reader) *Reader {
	r := &Reader{stored: counter{source: source}}
	buffered := bufio.NewReaderSize(&r.stored, 64<<10)
	magic, err := buffered.Peek(2)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		r.err = err
	case string(magic) == "\x1f\x8b":
		unzipped, err := gzip.NewReader(buffered)
		r.text = Decode(unzipped)
		r.err = explain(err)
	default:
		r.text = Decode(buffered)
	}
	return r
}

// Size returns how many bytes of text have been read so far, for a caller that limits them.
func (r *Reader) Size() int64 { return r.size }

// StoredSize returns how many bytes have been taken from the source so far.
func (r *Reader) StoredSize() int64 { return r.stored.size }

func (r *Reader) Read(p []byte) (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	n, err := r.text.Read(p)
	r.size += int64(n)
	r.err = explain(err)
	return len(r.unifyLineEnds(p[:n])), r.err
}

// unifyLineEnds turns both \r and \r\n into \n, in place.
func (r *Reader) unifyLineEnds(p []byte) []byte {
	if !r.afterReturn && bytes.IndexByte(p, '\r') < 0 {
		return p
	}
	unified := p[:0]
	for _, c := range p {
		if c == '\r' {
			unified = append(unified, '\n')
		} else if c != '\n' || !r.afterReturn {
			unified = append(unified, c)
		}
		r.afterReturn = c == '\r'
	}
	return unified
}

func explain(err error) error {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the gzip data stops short, so the file is truncated; copy or export it again")
	case corrupt, errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return errors.New("the gzip data is damaged; copy or export it again")
	}
	return err
}

type counter struct {
	source io.Reader
	size   int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.size += int64(n)
	return n, err
}

// RealPath is the same for every spelling of a path: absolute, and through no link.
func RealPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
