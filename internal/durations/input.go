package durations

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// headSize is how much of a file is used to detect its format, header and style of numbers.
const headSize = 256 << 10

// input is one file while it is being read.
type input struct {
	Options
	limits limits
	out    *collector
	file   File

	text  *bufio.Reader // UTF-8, with lines that end in \n
	head  []byte        // a copy of the start of text
	whole bool          // head is all of it
	table *layout       // set by layout
}

func (in *input) readAll(r io.Reader) error {
	if err := in.open(r); err != nil {
		return in.errorf(0, "%w", err)
	}
	for _, f := range formats {
		if !f.detect(in) {
			continue
		}
		in.file.Format = f.name
		if err := f.read(in); err != nil {
			return in.errorf(0, "%w", err)
		}
		break
	}
	if in.file.Count > 0 {
		return nil
	}
	if len(in.file.Skipped) > 0 {
		first := in.file.Skipped[0]
		return in.errorf(0, "no durations were found; skipped %s: %s", text.Count(first.Count, "record"), first.Reason)
	}
	return in.errorf(0, "no durations were found in it, read as %s", in.file.Format)
}

func (in *input) open(r io.Reader) error {
	stored := &counter{source: r}
	raw := bufio.NewReader(stored)
	r = raw
	if magic, _ := raw.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return explainRead(err)
		}
		r = unzipped
	}
	plain := bufio.NewReader(&bounded{source: r, stored: stored, limits: in.limits})
	magic, _ := plain.Peek(512)
	if kind := binaryKind(magic); kind != "" {
		return fmt.Errorf("this is %s, which cannot be read here; unpack it or export it as CSV or JSON (one layer of gzip is fine)", kind)
	}
	decoded := textfile.Decode(plain)
	head := make([]byte, headSize)
	n, err := io.ReadFull(decoded, head)
	if in.whole = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); err != nil && !in.whole {
		return err
	}
	in.head = head[:n]
	if len(bytes.TrimSpace(in.head)) == 0 && in.whole {
		return errors.New("the file is empty; check the export that made it")
	}
	if bytes.Count(in.head, []byte{0}) > n/10 {
		return errors.New("this is binary data, not text; export it as CSV or JSON")
	}
	if hasBareReturn(in.head) {
		ends := &newlines{source: decoded}
		in.head, decoded = ends.convert(in.head), ends
	}
	in.text = bufio.NewReaderSize(io.MultiReader(bytes.NewReader(in.head), decoded), 64<<10)
	return nil
}

func binaryKind(start []byte) string {
	for _, k := range []struct{ magic, kind string }{
		{"PK\x03\x04", "a zip archive or an Excel workbook"},
		{"\xd0\xcf\x11\xe0", "an Excel workbook"},
		{"\x28\xb5\x2f\xfd", "zstd data"},
		{"\xfd7zXZ", "xz data"},
		{"BZh9", "bzip2 data"},
		{"PAR1", "a Parquet file"},
		{"SQLite format 3", "a SQLite database"},
		{"\x1f\x8b", "gzip inside gzip"},
	} {
		if bytes.HasPrefix(start, []byte(k.magic)) {
			return k.kind
		}
	}
	if len(start) > 262 && string(start[257:262]) == "ustar" && start[99] == 0 {
		return "a tar archive"
	}
	return ""
}

type counter struct {
	source io.Reader
	n      int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.n += int64(n)
	return n, err
}

// bounded enforces the limits on size. Its errors stick, because bufio forgets one that Peek reported.
type bounded struct {
	source io.Reader
	stored *counter
	limits limits
	n      int64
	err    error
}

func (b *bounded) Read(p []byte) (n int, _ error) {
	if b.err != nil {
		return 0, b.err
	}
	n, err := b.source.Read(p)
	switch b.n += int64(n); {
	case b.n > b.limits.bytes:
		b.err = fmt.Errorf("the file holds more than %s; give a random sample of it", size(b.limits.bytes))
	case b.n > b.limits.bombBytes && b.n > b.stored.n*b.limits.bombRatio:
		b.err = fmt.Errorf("the gzip data expands more than %d times, which measurements do not; "+
			"if it is genuine, unpack it first", b.limits.bombRatio)
	default:
		b.err = explainRead(err)
	}
	return n, b.err
}

func explainRead(err error) error {
	var corrupt flate.CorruptInputError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the gzip data stops short, so the file is truncated; copy or export it again")
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), errors.As(err, &corrupt):
		return errors.New("the gzip data is damaged; copy or export it again")
	}
	return err
}

func size[N int | int64](bytes N) string {
	switch {
	case bytes >= 1<<30:
		return fmt.Sprintf("%d GiB", bytes>>30)
	case bytes >= 1<<20:
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return text.Count(bytes, "byte")
}

// hasBareReturn reports whether some line ends in \r alone. The readers take care of \r\n themselves.
func hasBareReturn(head []byte) bool {
	for i := bytes.IndexByte(head, '\r'); i >= 0 && i+1 < len(head); i = bytes.IndexByte(head, '\r') {
		if head = head[i+1:]; head[0] != '\n' && head[0] != '\r' {
			return true
		}
	}
	return false
}

// newlines turns both \r and \r\n into \n.
type newlines struct {
	source      io.Reader
	afterReturn bool
}

func (r *newlines) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	return len(r.convert(p[:n])), err
}

func (r *newlines) convert(p []byte) []byte {
	out := p[:0]
	for _, c := range p {
		if c == '\r' {
			out = append(out, '\n')
		} else if c != '\n' || !r.afterReturn {
			out = append(out, c)
		}
		r.afterReturn = c == '\r'
	}
	return out
}
