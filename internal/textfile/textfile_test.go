package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func zipped(t *testing.T, content string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(content))
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func readLines(source io.Reader, limit int) ([]string, *Lines) {
	lines := NewLines(NewReader(source), limit)
	var all []string
	for {
		line, ok := lines.Next()
		if !ok {
			return all, lines
		}
		all = append(all, string(line))
	}
}

func TestEveryWayOfSavingGivesTheSameLines(t *testing.T) {
	want := []string{"ttl é 🔧", "", strings.Repeat("x", 70_000), "last"}
	plain := strings.Join(want, "\n")
	windows := strings.Join(want, "\r\n") + "\r\n"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, saved := range map[string]string{
		"plain": plain, "mark": "\ufeff" + plain, "CRLF": windows, "CR": strings.Join(want, "\r"),
		"UTF-16LE": little, "UTF-16BE": big, "gzip": zipped(t, little),
	} {
		got, lines := readLines(iotest.OneByteReader(strings.NewReader(saved)), 70_000)
		if !slices.Equal(got, want) || lines.Err != nil || lines.Number != len(want) {
			t.Errorf("%s: got %.20q, %v", name, got, lines.Err)
		}
	}
}

func TestALongLineIsNamed(t *testing.T) {
	_, lines := readLines(strings.NewReader("a\n"+strings.Repeat("x", 200_000)), 100_000)
	if !errors.Is(lines.Err, ErrLongLine) || lines.Number != 2 {
		t.Errorf("got %v on line %d", lines.Err, lines.Number)
	}
}

func TestDamagedGzipGivesNoHalfLine(t *testing.T) {
	whole := zipped(t, "one\ntwo")
	for saved, want := range map[string]string{
		whole[:5]:                     "truncated",
		whole[:len(whole)-4]:          "truncated",
		whole[:len(whole)-1] + "\x7f": "damaged",
	} {
		got, lines := readLines(strings.NewReader(saved), 100)
		if lines.Err == nil || !strings.Contains(lines.Err.Error(), want) || slices.Contains(got, "two") {
			t.Errorf("got %q, %v; want %q", got, lines.Err, want)
		}
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2024, 2, 29, 12, 0, 0, 5e8, time.UTC)
	local := time.FixedZone("", 2*3600)
	for written, zoned := range map[string]bool{
		"2024-02-29T12:00:00.5Z":                    true,
		"2024-02-29t12:00:00.500z":                  true,
		"2024-02-29 13:00:00,5+01":                  true,
		"2024/02/29 06:30:00.5 -0530 XST":           true,
		"2024-02-29T13:00:00.5+01:00[Europe/Paris]": true,
		"2024-02-29 14:00:00.5":                     false,
	} {
		got, ok := ParseTime([]byte(written), local)
		if !ok || !got.Equal(want) || got.Zoned != zoned {
			t.Errorf("%s: got %v, %v", written, got, ok)
		}
	}
	for _, written := range []string{"2023-02-29T12:00:00Z", "2024-02-29T24:00:00Z", "2024-02-29T12:00:00 CET", "12:00"} {
		if got, ok := ParseTime([]byte(written), local); ok {
			t.Errorf("%s: got %v", written, got)
		}
	}
}
