package durations

import (
	"bufio"
	"bytes"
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

	// For a table or records, Select is the name of a column and a filter.
	column    string
	filter    selector
	badFilter error // matters only there, since a span's name may have braces

	clock   clock
	pauses  pauseTimes
	repeats bool // some span was left out, since it had been read before
	grouped bool // some task had a value for By
}

func (in *input) readAll(r io.Reader) error {
	if err := in.open(r); err != nil {
		return in.errorf(0, "%w", err)
	}
	in.badFilter = in.splitSelect()
	for _, f := range formats {
		if !f.detect(in) {
			continue
		}
		in.file.Format = f.name
		err := f.read(in)
		if err == nil {
			err = in.addStalls()
		}
		if err != nil {
			return in.suggestMatch(in.errorf(0, "%w", err))
		}
		break
	}
	in.file.cover(&in.clock.covered)
	switch {
	case in.file.Count > 0 && in.byPeriod() && !in.grouped:
		return in.errorf(0, "--by %s needs the time of each task, and none was found; name it with --time-column", in.By)
	case in.file.Count > 0 || in.out.percentiles != nil || in.repeats:
		return nil
	}
	if len(in.file.Skipped) > 0 {
		first := in.file.Skipped[0]
		return in.errorf(0, "no durations were found; skipped %s: %s", text.Count(first.Count, "record"), first.Reason)
	}
	return in.errorf(0, "no durations were found in it, read as %s", in.file.Format)
}

func (in *input) open(r io.Reader) error {
	decoded := &bounded{source: textfile.NewReader(r), limits: in.limits}
	head := make([]byte, headSize)
	n, err := io.ReadFull(decoded, head)
	in.whole = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !in.whole {
		return err
	}
	in.head = head[:n]
	if kind := binaryKind(in.head); kind != "" {
		return fmt.Errorf(
			"this is %s, which cannot be read here; unpack it or export it as CSV or JSON (one layer of gzip is fine)",
			kind,
		)
	}
	if len(bytes.TrimSpace(in.head)) == 0 && in.whole {
		return errors.New("the file is empty; check the export that made it")
	}
	if bytes.Count(in.head, []byte{0}) > n/10 {
		return errors.New("this is binary data, not text; export it as CSV or JSON")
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

// bounded enforces the limits on size.
type bounded struct {
	source *textfile.Reader
	limits limits
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	switch read := b.source.Size(); {
	case read > b.limits.bytes:
		return 0, fmt.Errorf("the file holds more than %s; give a random sample of it", size(b.limits.bytes))
	case read > b.limits.bombBytes && read > b.source.StoredSize()*b.limits.bombRatio:
		return 0, fmt.Errorf("the gzip data expands more than %d times, which measurements do not; "+
			"if it is genuine, unpack it first", b.limits.bombRatio)
	}
	return n, err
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
