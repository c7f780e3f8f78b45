package durations

import (
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// FuzzRead wants either a printable error, or durations that make sense and add up to their count.
func FuzzRead(f *testing.F) {
	for _, c := range fixtures {
		f.Add(fixture(f, c.file), c.o.Select, c.o.By, c.o.Unit != 0, false)
	}
	for _, c := range sameDurations {
		if len(c.content) < 1000 {
			f.Add(c.content, c.o.Select, "", c.o.Unit != 0, c.o.SkipInvalid)
		}
	}
	f.Fuzz(func(t *testing.T, content, selected, by string, unit, skip bool) {
		o := Options{Select: selected, By: by, SkipInvalid: skip, Timeline: true}
		if unit {
			o.Unit = ms
		}
		data, err := readString(content, o)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "standard input") || text.Terminal(message) != message {
				t.Fatalf("the error %q names no file or is not printable", message)
			}
			return
		}
		var n int64
		for _, g := range data.Groups {
			for _, h := range g.Hours {
				g.Exact = append(g.Exact, h.Exact...)
				g.Ranges = append(g.Ranges, h.Ranges...)
			}
			n += int64(len(g.Exact))
			for _, d := range g.Exact {
				if d < 0 {
					t.Fatalf("read %v", d)
				}
			}
			for _, r := range g.Ranges {
				if n += r.Count; r.Count <= 0 || r.AtMost <= r.Above || r.AtMost < 0 {
					t.Fatalf("read %+v", r)
				}
			}
		}
		if n == 0 && data.Percentiles == nil || n != data.Files[0].Count {
			t.Fatalf("read %d durations, and reported %d", n, data.Files[0].Count)
		}
	})
}

func FuzzISOTime(f *testing.F) {
	for _, seed := range []string{"2024-02-29T23:59:59.123456789Z", "1969-12-31T00:00:00-03:30", "2100-03-01T00:00:00+14:00", "0000-01-01T00:00:00Z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, ok := textfile.ParseTime([]byte(s), time.UTC)
		if want, err := time.Parse(time.RFC3339, s); err == nil && (ok || want.Format(time.RFC3339Nano) == s &&
			!strings.Contains(s[19:], "24:")) &&
			!got.Equal(want) {
			t.Errorf("%q is %v, not %v", s, want, got)
		}
	})
}
