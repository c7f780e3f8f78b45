package durations

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestGapsThatDwarfTheOthersAreNotObserved(t *testing.T) {
	const hour, day = time.Hour, 24 * time.Hour
	monday := time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	// captures has a row every ten minutes for so long, from the start of each of the days.
	captures := func(length time.Duration, days ...int) []string {
		var rows []string
		for _, d := range days {
			for at := time.Duration(0); at <= length; at += 10 * time.Minute {
				rows = append(rows, monday.AddDate(0, 0, d).Add(at).Format(time.RFC3339)+",5ms")
			}
		}
		return rows
	}
	strays := []string{"1970-01-01T00:00:00Z,5ms", "9999-12-31T00:00:00Z,5ms"}
	for name, c := range map[string]struct {
		rows []string
		want time.Duration
	}{
		"a stray date":       {append(captures(day, 0), strays[0]), day},
		"two stray dates":    {append(captures(day, 0), strays...), day},
		"two captures":       {captures(day, 180, 0), 2 * day},
		"monthly captures":   {captures(day, 0, 30, 60, 90, 120), 5 * day},
		"office hours":       {captures(8*hour, 0, 1, 2, 3, 4, 7, 8, 9, 10, 11), 11*day + 8*hour},
		"one quiet night":    {captures(10*day-6*hour, 0, 10), 20*day - 6*hour},
		"a few rare records": {captures(0, 0, 1, 40), 40 * day},
	} {
		for range 2 {
			data, err := readString("ts,pause\n"+strings.Join(c.rows, "\n"), Options{Timeline: true})
			if err != nil {
				t.Fatal(err)
			}
			if data.Files[0].Observed != c.want {
				t.Errorf("%s: observed %v, want %v", name, data.Files[0].Observed, c.want)
			}
			slices.Reverse(c.rows)
		}
	}
}

func zipkinSpan(id int, more string) string {
	return fmt.Sprintf(`{"traceId":"a","id":"%d","name":"job","localEndpoint":{},"timestamp":1767600000000000%s}`, id, more)
}

func TestRepeatsCountOnce(t *testing.T) {
	spans := func(ids ...int) string {
		var all []string
		for _, id := range ids {
			all = append(all, zipkinSpan(id, `,"duration":1000000`))
		}
		return "[" + strings.Join(all, ",") + "]"
	}
	long := strings.Repeat("1s\n", headSize/2)
	for name, c := range map[string]struct {
		files []string
		want  int64
	}{
		"spans in a file":     {[]string{spans(1, 2, 1, 2)}, 2},
		"overlapping exports": {[]string{spans(1, 2), spans(2, 3), spans(3)}, 3},
		"copies":              {[]string{"1s\n2s\n", "1s\n2s\n", gzipped("1s\n2s\n")}, 2},
		"a different end":     {[]string{long + "2s\n", long + "3s\n"}, headSize + 2},
	} {
		var paths []string
		for _, content := range c.files {
			path := filepath.Join(t.TempDir(), "input")
			paths = append(paths, path)
			err := os.WriteFile(path, []byte(content), 0o600)
			if err != nil {
				t.Fatal(err)
			}
		}
		data, err := Read(paths, nil, Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := int64(len(data.Groups[0].Exact))
		if got != c.want {
			t.Errorf("%s: %d tasks, want %d", name, got, c.want)
		}
	}
}

func TestASpanWithNoDurationMayHaveHung(t *testing.T) {
	for more, want := range map[string]bool{"": true, `,"duration":7`: false} {
		data, err := readString("["+zipkinSpan(1, `,"duration":5`)+","+zipkinSpan(2, more)+"]", Options{})
		if err != nil || strings.Contains(fmt.Sprint(data.Files[0].Notes), "If they hung") != want {
			t.Errorf("got %+v, %v; want a note: %v", data, err, want)
		}
	}
}

func TestALogLineThatTimedOutNeedsItsLength(t *testing.T) {
	const log, refusal = "took=1s\nlevel=error msg=\"job timed out\"\n", "!does not say after how long"
	match := regexp.MustCompile(`in (\S+)`)
	outcomes{
		{log, Options{}, refusal},
		{log, Options{CutOff: 60 * sec}, "1s 1*>1m"},
		{log, Options{CutOff: Unbounded}, "1s"},
		{"took=1s\nERROR job timeout\n", Options{}, refusal},
		{"took=1s\nlevel=info msg=\"the timeout is a minute\"\n", Options{CutOff: 60 * sec}, "1s"},
		{"took=1s queue=a\nqueue=b msg=\"timed out\"\n", Options{Select: `{queue="a"}`}, "1s"},
		{`{"took":"1s"}` + "\n" + `{"msg":"job timed out"}`, Options{}, refusal},
		{`{"took":"1s","msg":"set the timeout"}`, Options{}, "1s"},
		{"done in 1s\njob timed out\n", Options{Match: match}, refusal},
		{"job timed out\ndone in 1s\n", Options{Match: match, CutOff: 60 * sec}, "1s 1*>1m"},
	}.check(t)
}

func TestMatchTakesAWholeValue(t *testing.T) {
	o := Options{Match: regexp.MustCompile(`took (\d+)`), Unit: ms}
	outcomes{
		{"took 100ms\ntook 65s\n", o, "!input:2: --unit ms contradicts"},
		{"took 2 minutes\n", o, "!--unit ms contradicts"},
		{"took 1.9ms\n", o, `!takes only "1" of "1.9"`},
		{"took 100ms\ntook 7 ms.\ntook 8 so far\ntook 9 s=1\ntook 5.\n", o, "100ms 7ms 8ms 9ms 5ms"},
		{"\x1b[2mtook\x1b(B\x1b[m \x1b[K4\n", o, "4ms"},
	}.check(t)
}
