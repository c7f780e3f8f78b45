package logmap

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fencesim/fencesim/internal/histfile"
)

func translate(mapping, content string) (lines []histfile.Line, notes []string, err error) {
	m, err := Read("m.yaml", strings.NewReader(mapping))
	if err != nil {
		return nil, nil, err
	}
	var log histfile.Log
	defer log.Close()
	err = log.ReadTranslated("app.log", strings.NewReader(content), m)
	if err == nil {
		notes, err = m.Notes()
	}
	if err == nil {
		lines, err = log.Lines()
	}
	return lines, notes, err
}

func fieldsOf(lines []histfile.Line) []histfile.Fields {
	var all []histfile.Fields
	for _, l := range lines {
		all = append(all, l.Fields)
	}
	return all
}

// expectHistory holds a translation to the history that a converter would have written.
func expectHistory(t *testing.T, mapping, content, history string) {
	t.Helper()
	got, _, err := translate(mapping, content)
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	var log histfile.Log
	err = log.Read("h", strings.NewReader(history))
	if err != nil {
		t.Fatal(err)
	}
	want, err := log.Lines()
	if err != nil {
		t.Fatal(err)
	}
	diff := cmp.Diff(fieldsOf(want), fieldsOf(got))
	if diff != "" {
		t.Errorf("%q (-want +got):\n%s", content, diff)
	}
}

const rules = `
time_zone: Europe/Berlin
header: {stamped_by: client, clock_uncertainty: 5ms}
fields: {at: $ts, actor: $pod, resource: orders/$order.id, token: $fence}
events:
  - {when: {msg: [locked, relocked]}, event: granted, ttl: "${ttl-ms}ms"}
  - {when: {msg: loaded, check: true}, event: read, verifying: $check, token: null}
  - match: {msg: 'saved v(?P<rev>\d+)'}
    event: wrote
    version: $rev
    value: $$$total
  - {match: {msg: saved}, event: noted}
`

const inJSON, inLogfmt = "version: 1\nformat: json" + rules, "version: 1\nformat: logfmt" + rules

func TestBothFormatsGiveTheHistoryThatAConverterWould(t *testing.T) {
	const history = `{"format":1,"stamped_by":"client","clock_uncertainty":"5ms"}
{"at":"2026-07-01T12:00:00.25Z","event":"granted","actor":"pod \"é\"","resource":"orders/7","token":9007199254740993,"ttl":2}
{"at":"2026-01-01T13:00:01Z","event":"read","actor":"a","resource":"orders/7","verifying":true}
{"at":"2026-07-01T14:00:02Z","event":"wrote","resource":"orders/7","version":8,"value":"$12"}`
	const asJSON = `{"ts":"2026-07-01 14:00:00,250","msg":"locked","pod":"pod \"\u00e9\"","order":{"id":7},"fence":9007199254740993,"ttl-ms":2000}
panic: something else
{"ts":"2026/01/01 14:00:01","msg":"loaded","check":true,"pod":"a","order.id":"7","fence":3,"ctx":{"pod":"z","x":[{}]}}
{"msg":"loaded","check":false}
{ "ts" : "2026-07-01T14:00:02Z" , "msg" : "order saved v8" , "pod" : null , "order" : { "id" : 7 } , "total" : 12 , "rev" : 1 }`
	const asLogfmt = `ts="2026-07-01 14:00:00,250" msg=relocked pod="pod \"é\"" order.id=7 fence=9007199254740993 ttl-ms=2000
  File "worker.py", line 3
ts="2026/01/01 14:00:01" msg=loaded check=true pod=a pod=a order.id=7 fence=3 debug
msg=loaded check=false
INFO ts=2026-07-01T14:00:02Z msg="order saved v8" pod= order.id=7 total=12 rev=1`
	for mapping, content := range map[string]string{inJSON: asJSON, inLogfmt: asLogfmt} {
		expectHistory(t, mapping, content, history)
		expectHistory(
			t,
			strings.ReplaceAll(mapping, "\n", "\r\n"),
			"\ufeff"+strings.ReplaceAll(content, "\n", "\r\n"),
			history,
		)
		lines, notes, _ := translate(mapping, content)
		place := lines[2].String()
		if place != "app.log:5" {
			t.Errorf("the last event is at %s", place)
		}
		want := []string{
			`Skipped 2 lines that met no rule of m.yaml, such as "loaded" (app.log:4).`,
			"No line met 1 rule of m.yaml, at line 13.",
		}
		if !slices.Equal(notes, want) {
			t.Errorf("got %q", notes)
		}
	}
}

func TestWholeValuesLinesAndFiles(t *testing.T) {
	expectHistory(
		t,
		`{version: 1, format: json, header: {time_unit: ms}, events: [{event: $kind, at: $@t, value: $row, basis: $row.etag}]}`,
		`{"@t":1500,"kind":"wrote","row":{"n":[1, 2],"etag":"e1"}}`,
		`{"at":1.5,"event":"wrote","value":{"etag":"e1","n":[1,2]},"basis":"e1"}`,
	)
	expectHistory(t, `
version: 1
format: text
time_zone: "-05:00"
events:
  - match: {_line: '^(?P<time>\S+ \S+) got the "lock" for (?P<for>\S+)'}
    event: granted
    at: $time
    actor: $_file
    resource: "leader"
    ttl: $for`,
		`2026-03-05 09:00:00 got the "lock" for 15s`,
		`{"at":"2026-03-05T14:00:00Z","event":"granted","actor":"app.log","resource":"leader","ttl":15}`)
}

func TestANearMissAndAnAbsentFieldAreNoted(t *testing.T) {
	_, notes, err := translate(
		inLogfmt,
		"msg=one\nmsg=two\nmsg=three\nmsg=Locked\nts=1 msg=locked pod=a order.id=1 ttl-ms=1",
	)
	all := strings.Join(notes, "\n")
	for _, want := range []string{`such as "Locked" (app.log:4), "one"`, `takes "token" from the field "fence", which none`} {
		if err != nil || !strings.Contains(all, want) {
			t.Errorf("got %q and %v, want %s", notes, err, want)
		}
	}
}

func TestBadLogs(t *testing.T) {
	for _, c := range []struct{ mapping, content, want string }{
		{inLogfmt, "\nmsg=locked", `app.log:2: the line has no field "ts", from which m.yaml:5:10 takes "at"`},
		{inLogfmt, `ts=1 msg="locked`, "each line is logfmt, and this one is not: unterminated"},
		{inLogfmt, `{"ts":1,"msg":"locked"}`, "each line is logfmt"},
		{inLogfmt, "ts=1 msg=locked pod=\xe9", "not valid UTF-8"},
		{inLogfmt, "ts=1 msg=locked pod=a pod=b", `"pod" appears twice`},
		{inLogfmt, "ts=1 msg=other msg=locked", `"msg" appears twice`},
		{inLogfmt, "ts=1 msg=locked fence=x", `app.log:1: "token": x is not a whole number`},
		{inLogfmt, "ts=1 msg=locked order=1", `takes "resource" from the field "order.id", which none`},
		{inLogfmt, `ts="2026-10-25 02:30:00" msg=locked`, "Europe/Berlin changed then, and showed 2026-10-25 02:30:00 2 times"},
		{inLogfmt, `ts="2026-03-29 02:30:00" msg=locked`, "0 times"},
		{strings.Replace(inLogfmt, "time_zone", "#", 1), `ts="2026-03-01 02:30:00" msg=locked`, "has no time zone"},
		{inJSON, `ts=1 msg=locked`, "each line is one JSON object"},
		{inJSON, `pod-a | {"ts":1,"msg":"locked"}`, "does not start with {"},
		{inJSON, `{"ts":1,"msg":"lock`, "mend it or remove it"},
		{inJSON, `{"ts":1,"msg":"x"}{"ts":1,"msg":"locked"}`, "more follows"},
		{inJSON, `{"ts":1,"msg":"locked","pod":["a"]}`, "neither a string nor a number"},
	} {
		_, _, err := translate(c.mapping, c.content)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.content, err, c.want)
		}
	}
}

func TestBadMappings(t *testing.T) {
	const start = "version: 1\nformat: json\n"
	const rule = start + "fields: {at: $t}\nevents:\n- event: read\n  "
	for mapping, want := range map[string]string{
		"":                                   "m.yaml: this is not a mapping file",
		"format: json":                       `m.yaml: the mapping has no "version"`,
		"version: 2\nnew: 1":                 `m.yaml:1:10: the mapping has version "2"`,
		"version: 1\nformat: csv":            "use one of json, logfmt",
		start:                                `no "events"`,
		start + "timezone: UTC":              `m.yaml:3:1: unknown key "timezone"; did you mean "time_zone"?`,
		start + "time_zone: Local":           "unknown time zone",
		start + "time_zone: Mars/Base":       "unknown time zone",
		start + "files: ['[']":               "not a pattern",
		start + "header: {placement: here}":  `m.yaml:3:10: unknown placement "here"`,
		start + "header: {setup: {}}":        "only a simulated run",
		start + "events: [read]":             "a rule has keys",
		start + "events: [{event: read}]":    `the rule has no "at"`,
		start + "fields: {at: ts}":           "write $ts",
		rule + "actor: pod":                  `m.yaml:6:10: write $pod to take "actor" from the log's field`,
		rule + "token: fence":                "written with a $",
		rule + "site: relase":                `did you mean "release"?`,
		rule + "tokn: $x":                    `did you mean "token"?`,
		rule + "actor: a$":                   "write $$",
		rule + "actor: {pod}":                "m.yaml:6:",
		rule + "when: locked":                `"when" names fields`,
		rule + "when: {msg: {a: b}}":         "give a text",
		rule + "match: {msg: '('}":           "missing closing )",
		strings.Repeat("# padding\n", 1<<17): "over 1 MiB",
	} {
		_, err := Read("m.yaml", strings.NewReader(mapping))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.120q: got %v, want %s", mapping, err, want)
		}
	}
}

func TestCovers(t *testing.T) {
	m, err := Read("m.yaml", strings.NewReader(inJSON+"files: [pod-*.log, db/*.json, '-']"))
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{
		"pod-a.log": true, "/var/log/pod-a.log": true, "./logs/db/1.json": true, "-": true,
		"1.json": false, "pod-a.log/other": false, "pod-a.jsonl": false,
	} {
		if m.Covers(file) != want {
			t.Errorf("%s: want %t", file, want)
		}
	}
}

func FuzzTranslate(f *testing.F) {
	f.Add(inJSON, `{"ts":1,"msg":"saved v1","order":{"id":1},"total":{"a":1}}`)
	f.Add(inLogfmt, `ts=1 msg=locked order.id=1 ttl-ms=3`)
	f.Fuzz(func(t *testing.T, mapping, content string) {
		_, _, err := translate(mapping, content)
		if err != nil && !strings.HasPrefix(err.Error(), "m.yaml") && !strings.HasPrefix(err.Error(), "app.log") {
			t.Fatalf("the error names no place: %v", err)
		}
	})
}
