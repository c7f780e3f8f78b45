package histfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
)

func read(content string) (*Log, error) {
	var log Log
	return &log, log.Read("h.jsonl", strings.NewReader(content))
}

func linesOf(t *testing.T, log *Log) []Line {
	t.Helper()
	lines, err := log.Lines()
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func reread(content string) (*history.History, error) {
	log, err := read(content)
	if err != nil {
		return nil, err
	}
	lines, err := log.Lines()
	if err != nil {
		return nil, err
	}
	return log.Files[0].Simulated(lines)
}

// sample has every kind of event, with random values in random fields.
func sample(seed uint64) *history.History {
	h := &history.History{Setup: history.Setup{
		Actors: []history.ActorInfo{
			{Name: "A", Workflow: "w", Release: "v1", Steps: 2, Tokens: true, Versions: true, Effects: true},
			{Name: "<B>\n\"", Role: history.Service}, {Name: "db", Role: history.Target},
		},
		Resources: []history.ResourceInfo{
			{Name: "r", Class: "c", Labels: []string{"x", "y"}, Value: 1, Version: 7, Generation: 3, HighestToken: 2},
			{Name: "é", HasMin: true, HasMax: true, Max: 5},
		},
		Keys: []string{"r", "é", "R"},
		Targets: []history.TargetInfo{
			{
				Name:       "db",
				Actor:      2,
				Remote:     true,
				Fenced:     true,
				Replicated: true,
				Codes:      map[fence.Refusal]string{fence.VersionConflict: "412"},
			},
			{Name: "cache", Actor: 2},
		},
		Texts:       []string{"first", "second"},
		RetryBudget: 3,
		MaxHold:     1500 * time.Millisecond,
	}}
	r := rand.New(rand.NewPCG(seed, 0))
	some := func(n uint64) uint64 { return r.Uint64N(n) * r.Uint64N(2) }
	at := 200 * 24 * time.Hour // past what a float64 holds to the nanosecond
	for kind := range history.ClockSet + 1 {
		at += time.Duration(some(1e10))
		e := history.Event{
			At:      at,
			Until:   []time.Duration{0, at + 1, fence.Forever}[r.IntN(3)],
			Kind:    kind,
			Token:   fence.Token(some(1<<64 - 1)),
			Version: fence.Version(some(1<<64 - 1)),
			Value:   int64(some(1<<64 - 1)),
			Actor: history.Actor(
				some(3),
			),
			Peer:     history.Actor(some(3)),
			Intent:   fence.Intent(some(9)),
			Resource: fence.Resource(some(2)),
			Key:      fence.Key(some(3)),
			Grant: fence.GrantID(
				1 + some(9),
			),
			Stamp:   uint32(some(1 << 32)),
			Basis:   uint32(some(9)),
			Text:    int32(some(2)),
			Refusal: fence.Refusal(some(256)),
			Target: uint8(
				some(2),
			),
			State:   history.State(some(9)),
			Outcome: history.Outcome(some(11)),
			Fault:   history.Fault(some(12)),
			Site:    history.Site(some(21)),
			Flags:   history.Flags(some(128)),
		}
		if e.Flags&history.HasExpected != 0 {
			e.Expected = fence.Version(some(9))
		}
		if kind == history.ClockSet {
			e.Until = -1500 * time.Millisecond // a clock that is set back
		}
		h.Events = append(h.Events, e)
	}
	return h
}

func marshal(t *testing.T, h *history.History) string {
	t.Helper()
	data, err := Marshal(Header{}, h)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAHistoryReadsBackWhole(t *testing.T) {
	for seed := range uint64(50) {
		want := sample(seed)
		got, err := reread(marshal(t, want))
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\n got %+v\nwant %+v", seed, got, want)
		}
	}
}

func TestEqualNamesStayApart(t *testing.T) {
	h := sample(1)
	h.Setup.Actors[0].Name, h.Setup.Actors[1].Name, h.Setup.Resources[1].Name = "db", "db#3", ""
	if got, err := reread(marshal(t, h)); err != nil || !reflect.DeepEqual(got.Events, h.Events) {
		t.Fatalf("the events changed, or: %v", err)
	}
}

func TestAnEventShowsOnlyItsOwnFields(t *testing.T) {
	h := sample(1)
	h.Events = []history.Event{
		{Kind: history.Granted, At: 1500 * time.Millisecond, Grant: 1, Token: 4, Until: fence.Forever},
		{
			Kind:    history.Refused,
			At:      2*time.Second + 1,
			Site:    history.CommitRequest,
			Flags:   history.HasExpected,
			Refusal: fence.VersionConflict | fence.StaleToken,
		},
		{Kind: history.Settled, At: 3 * time.Second},
	}
	got, _ := json.Marshal(Events(h))
	want := `[{"at":1.5,"event":"granted","actor":"A","resource":"r","key":"r","grant":1,"token":4,"until":"never"},` +
		`{"at":2.000000001,"event":"refused","actor":"A","resource":"r","target":"db","site":"commit","expected":0,"version":0,"value":0,"stamp":0,"refusal":["version_conflict","stale_token"]},` +
		`{"at":3,"event":"settled"}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAChangedRunIsRefused(t *testing.T) {
	whole := marshal(t, sample(1))
	lines := strings.SplitAfter(whole, "\n")
	for content, want := range map[string]string{
		strings.Join(lines[:9], ""):                                  "cut short",
		lines[0] + lines[1] + lines[1] + strings.Join(lines[3:], ""): "number of its own",
		strings.Replace(whole, `"name":"A"`, `"name":"Z"`, 1):        `lists no actor "A"`,
		strings.Replace(whole, `"grant":`, `"grant":4000000`, 1):     "a whole number from 0 to 2000000",
		lines[0] + lines[len(lines)-5] + strings.Join(lines[2:], ""): "time goes back",
	} {
		if _, err := reread(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSpellingsOfOneFile(t *testing.T) {
	const clean = `{"at":"2026-03-05T14:00:00.25Z","event":"wrote","actor":"é","token":7,"value":{"a":1,"b":[2]}}` + "\n" + `{"at":"2026-03-05T14:00:01Z","event":"settled"}` + "\n"
	var wide, packed bytes.Buffer
	for _, unit := range utf16.Encode([]rune("\ufeff" + clean)) {
		wide.Write([]byte{byte(unit), byte(unit >> 8)})
	}
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write([]byte(clean))
	_ = zip.Close()
	fields := func(content string) (all []Fields) {
		log, err := read(content)
		if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		for _, l := range linesOf(t, log) {
			all = append(all, l.Fields)
		}
		return all
	}
	swap := func(old, with string) string { return strings.ReplaceAll(clean, old, with) }
	want := fields(clean)
	for _, content := range []string{
		swap("\n", "\r\n"), swap("\n", "\r"), swap("\n", "\n\n  "), swap("\n", "\n\ufeff"), "\ufeff" + clean, strings.TrimSpace(clean), wide.String(), packed.String(),
		"# from staging\n// and more\n" + clean, `{"format": 1}` + "\n" + clean, `{"format": 1.0}` + "\n" + clean, `{"format": "1"}` + "\n" + clean, swap(`":`, `" : `),
		swap(`7,`, `"7",`), swap(`7,`, `7.0,`), swap(`é`, `\u00e9`), swap(`"a":1,"b":[2]`, `"b": [2], "a": 1`),
		swap(`"event"`, `"level":"info","ctx":{"at":"}"},"grant":null,"basis":"","event"`),
		swap("T14", " 14"), swap("T14:00:00.25Z", "T15:00:00,250+01:00"), swap("T14:00:01Z", " 09:00:01 -0500"), swap("01Z", "01 UTC"), swap("01Z", "01 +0000 UTC"),
	} {
		if got := fields(content); !reflect.DeepEqual(got, want) {
			t.Errorf("%q\n got %+v\nwant %+v", content, got, want)
		}
	}
}

func TestBadLines(t *testing.T) {
	for content, want := range map[string]string{
		"\n" + `{"at":1,"event":"writ"}`:                            `h.jsonl:2: "event": unknown event "writ"`,
		`{"at":1}`:                                                  `no "event"`,
		`{"event":"read"}`:                                          `no "at"`,
		`{"at":1,"at":2,"event":"read"}`:                            `"at" appears twice`,
		`{"at":"2026-03-05T14:00:00","event":"read"}`:               "no time zone",
		`{"at":"05/03/2026 14:00","event":"read"}`:                  "not an RFC 3339 time",
		`{"at":"0001-01-01T00:00:00Z","event":"read"}`:              "was the clock set?",
		`{"at":1772719230000,"event":"read"}`:                       "--unit",
		`{"at":-1,"event":"read"}`:                                  "negative",
		`{"at":1,"event":"read","version":"\"a1b2\""}`:              `an ETag or another opaque id goes in "stamp"`,
		`{"at":1,"event":"read","token":1.5}`:                       "not a whole number",
		`{"at":1,"event":"read","actor":["A"]}`:                     "neither a string nor a number",
		`{"at":1,"event":"read","verifying":1}`:                     "neither true nor false",
		`{"at":1,"event":"refused","refusal":["stale"]}`:            `unknown reason "stale"`,
		`{"at":1,"event":"read","clock_uncertainty":"2d"}`:          "at most 24h",
		`{"at":1,"event":"rea`:                                      "cut short",
		`{"at":1,'event':"read"}`:                                   "bad JSON",
		`{"at":1,"event":"read"}{"at":2,"event":"read"}`:            "one whole JSON object on each line",
		`[{"at":1,"event":"read"}]`:                                 "jq -c '.[]'",
		"{\n  \"at\": 1\n}":                                         "jq -c .",
		"at,event\x1b[2J":                                           `at,event\x1b[2J is not a JSON object`,
		`{"at":1,"event":"read","actor":"` + "\xe9" + `"}`:          "not valid UTF-8",
		`{"at":1,"event":"read","at_earliest":2}`:                   `"at_earliest" is after "at"`,
		`{"at":1772719230,"event":"read","at_earliest":2}`:          `"logged_within" a length of time`,
		`{"at":1,"event":"read","at_earliest":"x"}`:                 `"at_earliest": `,
		`{"at":1,"event":"read","at_earliest":0,"logged_within":1}`: "keep one",
		`{"at":1,"event":"read","logged_within":"never"}`:           "at most a year",
		`{"format":1,"stamped_by":"clint"}`:                         `did you mean "client"?`,
		`{"format":"json"}`:                                         "not a version",
		`{"format":2,"new":true}`:                                   "a later format needs a later simrun",
		`{"format":1,"placment":"remote"}`:                          `did you mean "placement"?`,
		`{"format":1,"placement":"local"}`:                          "use one of colocated, remote",
		`{"format":1,"retry_budget":"x"}`:                           `"retry_budget" cannot be a JSON string`,
		`{"format":1,"checked":["progres"]}`:                        `did you mean "progress"?`,
		`{"format":1,"verdict":"holds","history":[]}`:               "replay --history",
		`{"value":` + strings.Repeat("[", 20000) + `1}`:             "depth",
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x00truncated..":       "cannot read on",
	} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", content, err, want)
		}
	}
}

// endless repeats a piece of text for ever.
type endless string

func (e endless) Read(p []byte) (n int, _ error) {
	for n+len(e) <= len(p) {
		n += copy(p[n:], e)
	}
	return n + copy(p[n:], strings.Repeat(" ", len(p)-n)), nil
}

func TestLimits(t *testing.T) {
	for want, c := range map[string]struct {
		log    Log
		source io.Reader
	}{
		"h:1: the line is longer than 32 MiB":         {Log{}, endless("xxxxxxxx")},
		"larger than 16 GiB":                          {Log{bytes: MaxBytes - 1<<20}, endless("\n")},
		"h:3: the history has more than 20,000,000 e": {Log{events: MaxEvents - 2}, endless(`{"at":1,"event":"read"}` + "\n")},
	} {
		if err := c.log.Read("h", c.source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// FuzzSplit holds the splitter to what encoding/json finds in the same line.
func FuzzSplit(f *testing.F) {
	f.Add(`{"a": [1, {"b": "}"}], "c\"": "\\", "": {}}`)
	f.Add(`{}`)
	f.Fuzz(func(t *testing.T, line string) {
		if line = strings.TrimSpace(line); line == "" {
			return
		}
		r := reader{words: map[string]string{}}
		if r.split([]byte(line)) != nil {
			return
		}
		got, want := map[string]json.RawMessage{}, map[string]json.RawMessage{}
		for _, m := range r.members {
			got[m.Key] = m.Value
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, want %q (%v)", got, want, err)
		}
	})
}
