package durations

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/fencesim/fencesim/internal/text"
)

const ms, sec = time.Millisecond, time.Second

func readString(content string, o Options) (*Data, error) {
	return Read([]string{"-"}, strings.NewReader(content), o)
}

// describe writes exact durations as they are, and a range as COUNT*(ABOVE,ATMOST].
func describe(data *Data) string {
	var parts []string
	for _, p := range data.Percentiles {
		parts = append(parts, fmt.Sprintf("p%g=%s", p.Percent, text.Duration(p.Duration)))
	}
	for _, g := range data.Groups {
		if g.Name != "" {
			parts = append(parts, g.Name+":")
		}
		for _, d := range g.Exact {
			parts = append(parts, text.Duration(d))
		}
		for _, r := range g.Ranges {
			if r.AtMost == Unbounded {
				parts = append(parts, fmt.Sprintf("%d*>%s", r.Count, text.About(r.Above)))
			} else {
				parts = append(parts, fmt.Sprintf("%d*(%s,%s]", r.Count, text.About(max(r.Above, 0)), text.About(r.AtMost)))
			}
		}
		for _, h := range g.Hours {
			parts = append(
				parts,
				h.Start.Format("Jan 2 15h:"),
				describe(&Data{Groups: []Group{{Exact: h.Exact, Ranges: h.Ranges}}}),
			)
		}
		if g.Unreadable > 0 {
			parts = append(parts, fmt.Sprintf("%d*?", g.Unreadable))
		}
	}
	return strings.Join(parts, " ")
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func gzipped(content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write([]byte(content)) //nolint:errcheck // a buffer cannot fail
	w.Close()
	return b.String()
}

func utf16LE(content string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(content)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

// disguises change how a file is stored, and must not change what is read.
var disguises = map[string]func(string) string{
	"plain":       func(s string) string { return s },
	"CRLF":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
	"CR":          func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
	"mixed ends":  func(s string) string { return strings.Replace(strings.Replace(s, "\n", "\r", 1), "\n", "\r\n", 1) },
	"BOM":         func(s string) string { return "\ufeff" + s },
	"UTF-16":      func(s string) string { return utf16LE("\ufeff" + s) },
	"gzip":        func(s string) string { return gzipped(s[:len(s)/2]) + gzipped(s[len(s)/2:]) },
	"blank lines": func(s string) string { return strings.ReplaceAll(s, "\n", "\n \n") + "\n\n" },
	"no last end": func(s string) string { return strings.TrimSuffix(s, "\n") },
}

var fixtures = []struct {
	file, format string
	o            Options
	want         string
}{
	{"jmeter.jtl", "jmeter", Options{}, "1.172s 772ms 1*>5.003s"},
	{"jmeter.jtl", "jmeter", Options{Select: "latency", By: "label"}, "claim: 1.17s commit: 700ms 1*>0s"},
	{"jmeter.xml", "jmeter", Options{By: "label"}, "order: 1.5s ping: 250ms"},
	{"k6.jsonl", "k6", Options{Select: "sync_time", By: "scenario"}, "large: 3.1s small: 221.5ms"},
	{"k6.jsonl", "k6", Options{Select: "sync_time{scenario:large}"}, "3.1s"},
	{"k6.jsonl", "k6", Options{Select: "http_req_duration"}, "1*>1m"},
	{"k6.csv", "k6", Options{}, "221.5ms 3.1s"},
	{"nextflow.tsv", "nextflow", Options{Select: "realtime"}, "5m39s 950ms"},
	{
		"locust.csv",
		"locust",
		Options{},
		"100*(0s,105ms] 1*(99.5ms,105ms] 79*(99.5ms,705ms] 1*(695ms,705ms] 17*(695ms,1.95s] 1*(1.85s,1.95s] 1*(2.16s,2.16s]",
	},
	{
		"locust.csv",
		"locust",
		Options{Select: "/fast"},
		"50*(0s,20.5ms] 1*(19.5ms,20.5ms] 39*(19.5ms,40.5ms] 1*(39.5ms,40.5ms] 8*(39.5ms,48.5ms] 1*(48.5ms,48.5ms]",
	},
	{"hdr.txt", "hdr", Options{Unit: ms}, "1*(0s,1.5ms] 49*(1.5ms,20ms] 40*(20ms,800ms] 9*(800ms,4s] 1*(4s,4s]"},
	{"prometheus.txt", "prometheus", Options{}, "7*(0s,500ms] 2*(500ms,10s] 1*>10s 10*(0s,1m]"},
	{
		"prometheus.txt",
		"prometheus",
		Options{Select: `job_duration_seconds_bucket{queue!~"ma.*"}`, By: "queue"},
		`a "b", {c}: 10*(0s,1m]`,
	},
	{
		"prometheus.txt",
		"prometheus",
		Options{Select: `job_duration_seconds{queue=mail}`, CutOff: 10 * sec},
		"7*(0s,500ms] 2*>500ms 1*>10s",
	},
	{"prometheus-query.json", "prometheus", Options{}, "4*(0s,1s] 1*>1s"},
	{"otlp.jsonl", "otlp", Options{Select: `{name=~".*"}`, By: "service"}, "billing: 30.000000001s 1*>2s"},
	{"otlp.jsonl", "otlp", Options{Select: "GET /orders/{id}", By: "tier"}, "2: 30.000000001s"},
	{"jaeger.json", "jaeger", Options{By: "service"}, "billing: 2.5s db: 1.2ms"},
	{"jaeger.json", "jaeger", Options{Select: `{service="db"}`}, "1.2ms"},
	{"zipkin.json", "zipkin", Options{By: "name"}, "sync: 2.5s"},
	{"jvm-unified-gc.log", "jvm-gc", Options{}, "4.12ms 6.004ms 9.771ms 1.31ms 12.48ms 3.40025s 5.3ms"},
	{"go-gctrace.txt", "go-gc", Options{}, "60us 1.5ms 150us"},
	{"slog.log", "log", Options{}, "1.5s 2.25s 45s 3s 20m50.5s"},
	{"logfmt.log", "log", Options{Select: `{job=~"j[12]"}`}, "2.25s 45s"},
	{"sidekiq.log", "log", Options{Unit: sec, By: "class"}, "MailJob: 412ms 41.07s 2.5s 7.9s"},
	{"celery-worker.log", "log", Options{Match: regexp.MustCompile(`succeeded in (\S+):`)}, "45.8079ms 33.2071s 4.91s"},
	{"nginx-request-time.log", "log", Options{Match: regexp.MustCompile(`(\S+)$`), Unit: sec}, "31ms 250ms 2.4s 40ms"},
	{"go-test-package-total.jsonl", "go-test", Options{}, "4s 6.5s 3.25s 7s"},
	{"otlp-error-type.json", "otlp", Options{}, "1s 1s 1*>10s"},
	{"otlp-exception.json", "otlp", Options{}, "1s 1s 1*>10s"},
	{"zipkin-timeout-no-duration.json", "zipkin", Options{}, "200ms 200.001ms 1*>-1ns"},
	{"zipkin-timeout-no-duration.json", "zipkin", Options{CutOff: 9 * sec}, "200ms 200.001ms 1*>9s"},
	{"otel-timeout-label.prom", "prometheus", Options{}, "2900*(0s,30s] 100*>-1ns"},
	{"otel-timeout-label.prom", "prometheus", Options{CutOff: Unbounded}, "3000*(0s,30s]"},
	{"utf8-mixed.prom", "prometheus", Options{}, "100*(0s,30s] 4900*>30s"},
	{"utf8-mixed.prom", "prometheus", Options{Select: `{"job.run.duration_seconds"}`}, "100*(0s,30s] 4900*>30s"},
	{"counter-reset.prom", "prometheus", Options{}, "9000*(0s,30s] 1000*>30s 3000*(0s,30s]"},
	{"prom-infos.json", "prometheus", Options{}, "5000*(0s,30s]"},
	{"native.json", "prometheus", Options{}, "4000*(500ms,1s] 1000*(1s,2s]"},
	{"micrometer.prom", "prometheus", Options{Select: "job_run_seconds"}, "4000*(0s,1s] 1000*(1s,30s]"},
	{"k6-extra-tags.csv", "k6", Options{Select: `http_req_duration{job!="export"}`}, "900ms"},
	{"k6-grpc.csv", "k6", Options{}, "210ms 340ms 1*>10s"},
	{"jmeter-idle.jtl", "jmeter", Options{}, "40.2s 40.201s 40.202s"},
	{"jmeter-steps.jtl", "jmeter", Options{}, "240ms 40s"},
	{"jmeter-steps.jtl", "jmeter", Options{Select: `{label="step0"}`}, "120ms 20s"},
	{
		"wrk2-timeouts.txt",
		"hdr",
		Options{},
		"1*(0s,200ms] 2999*(200ms,350ms] 2999*(350ms,500ms] 1*(500ms,500ms] 2900*>-1ns",
	},
	{"percentiles.txt", "percentiles", Options{}, "p50=4s p99=40s p100=3m"},
}

func TestFormats(t *testing.T) {
	for _, c := range fixtures {
		for name, disguise := range disguises {
			data, err := readString(disguise(fixture(t, c.file)), c.o)
			if err != nil {
				t.Errorf("%s, %s: %v", c.file, name, err)
			} else if got := describe(data); got != c.want || data.Files[0].Format != c.format {
				t.Errorf(
					"%s, %s, %+v:\n got %s: %s\nwant %s: %s",
					c.file,
					name,
					c.o,
					data.Files[0].Format,
					got,
					c.format,
					c.want,
				)
			}
		}
	}
}

// sameDurations are many ways to write 1.5s, 250ms and 1234.5s.
var sameDurations = []struct {
	content string
	o       Options
}{
	{"1.5\n0.25\n1234.5\n", Options{Unit: sec}},
	{"1500ms\n0:00:00.25\nPT20M34.5S\n", Options{}},
	{"1.5 s\n250 ms\n20m 34.5s\n", Options{}},
	{"1.5s, 250ms, 1234.5s\n", Options{}},
	{"1.5 0.25 1234.5\n", Options{Unit: sec}},
	{"1,5\n0,25\n1234,5\n", Options{Unit: sec}},
	{"1,5 s\n250 ms\n1.234,5 s\n", Options{}},
	{"1,500\n250\n1,234,500\n", Options{Unit: ms}},
	{"1.5,\n0.25,\n1234.5,\n", Options{Unit: sec}},
	{"Task times, March\n\nseconds\n1,5\n0,25\n1234,5\n", Options{}},
	{"Task times, March\n1,5\n0,25\n1234,5\n", Options{Unit: sec}},
	{"# from the worker's log\n1.5\nn/a\n0.25\n# later\n1.2345E+03\n", Options{Unit: sec}},
	{"```\n1.5s\n250ms\n1234.5s\n```\n", Options{}},
	{"id,duration_ms\n1,1500\n2,250\n3,1234500\n", Options{}},
	{"1,1500\n2,250\n3,1234500\n", Options{Select: "2", Unit: ms}},
	{"a,1.5s\nb,250ms\nc,1234.5s\n", Options{}},
	{"task;Duration (s)\na;1,5\nb;0,25\nc;1.234,5\n", Options{Select: "duration"}},
	{"task;durationSeconds\na, b;1,5\nc;0,25\nd;1\u00a0234,5\n", Options{}},
	{"task;elapsed_ms\na;1.500\nb;250\nc;1.234.500\n", Options{}},
	{"sep=;\ntask;duration_s;\na;1.5;\nb;0.25;\nc;1234.5;\n;;\n", Options{}},
	{"agent,latency_s\n\"x; y\",1.5\n\"x; \"\"y\"\"\nz\",0.25\n\"x; y\", \"1,234.5\"\n", Options{}},
	{
		"Report,\nExported,2024-03-01 12:00:00\nRows,3\n,\ntask,duration\n,(s)\na,1.5\n,\nb,0.25\nc,1234.5\nTotal,1236.25\n",
		Options{},
	},
	{"task,duration_s\na,1.5\nsum,0.25\ntask,duration_s\nc,1234.5\n", Options{}},
	{"task,duration,unit\na,1.5,s\nb,250,ms\nc,20.575,min\n", Options{}},
	{"task\trows_per_s\ttook\na\t7\t1.5s\nb\t8\t250ms\nc\t9\t1234.5s\n", Options{}},
	{"NAME   DURATION   CODE\nsync   1.5s       0\nsend   250ms      0\npack   20m34.5s   1\n", Options{}},
	{" job | duration\n-----+----------\n a   | 00:00:01.5\n b   | 00:00:00.25\n c   | 00:20:34.5\n(3 rows)\n", Options{}},
	{"| job | seconds |\n|---|--:|\n| a | 1.5 |\n| b | 0.25 |\n| c | 1234.5 |\n", Options{}},
	{
		"job,started_at,finished_at\na,2024-02-29T23:59:59Z,2024-03-01T01:00:00.5+01:00\nb,2024-03-01 12:00:00 UTC,2024-03-01 12:00:00.25 +0000 UTC\n" +
			"c,2023-12-31 23:50:00,2024-01-01 00:10:34.500\nd,2024-03-01T12:00:00Z,\n",
		Options{},
	},
	{
		"a,b\n1709294400000,1709294401500\n1709294400000,1709294400250\n1709294400000,1709295634500\n",
		Options{Select: "a,b", Unit: ms},
	},
	{
		"start;end\n01/02/2024 23:59:59;02/02/2024 00:00:00.5\n13/02/2024 10:00:00;13/02/2024 10:00:00.25\n01/03/2024 10:00:00;01/03/2024 10:20:34.5\n",
		Options{},
	},
	{"[1.5, 0.25, 1234.5]\n", Options{Unit: sec}},
	{"// exported\n[\"1.5s\", \"250ms\", null, \"1234.5s\",]\n", Options{}},
	{
		`{"took_ms": 1500, "tags": ["a"]}` + "\n" + `{"note": "idle \"\\"}` + "\n" + `{"took_ms": "250"}` + "\n" + `{"took_ms": 1.2345e6, "x": NaN}` + "\n",
		Options{},
	},
	{
		`{"jobs": [{"t": {"run_s": 1.5, "wait_s": 9}}, {"t": {"run_s": 0.25}}, {"t": {"run_s": 1234.5}}], "errors": [{"code": 1}]}` + "\n",
		Options{Select: "t.run_s"},
	},
	{
		`{"results": [{"command": "x", "mean": 412.1, "times": [1.5, 0.25, 1234.5]}]}` + "\n",
		Options{Select: "times", Unit: sec},
	},
	{
		`[{"startTime": "2024-03-01T12:00:00Z", "endTime": "2024-03-01T12:00:01.5Z"}, {"startTime": "2024-03-01T12:00:00Z", "endTime": "2024-03-01T12:00:00.25Z"},` +
			`{"startTime": "2024-03-01T12:00:00Z", "endTime": "2024-03-01T12:20:34.5Z"}]` + "\n",
		Options{},
	},
	{
		strings.Repeat(`{"level": "info"}`+"\n", 2*headRows) + `{"ms": 1500}{"ms": 250}{"ms": 1234500}` + "\n",
		Options{Select: "ms"},
	},
	{`{"job": {"0": "a", "1": "b", "2": "c"}, "duration_s": {"0": 1.5, "1": 0.25, "2": 1234.5}}` + "\n", Options{}},
	{
		"1700000000000,1500,a,200,OK,t 1-1,text,true,9\n1700000002000,250,b,200,OK,t 1-1,,true,9\n1700000003000,1234500,c,504,Gateway Timeout,t 1-1,text,false,9\n",
		Options{CutOff: Unbounded},
	},
	{"took=1.5s\nnothing here\ntook=250ms url=/a?took=9s\ntook=\"20m 34.5s\"\n", Options{}},
	{"Starting\nI0105 job.go:12] \"done\" took:1.5s\nINFO: took: 250 ms, rows: 7\n[took:20m34.5s]\n", Options{}},
	{"host:a\treqtime_s:1.5\nhost:b\treqtime_s:0.25\nhost:c\treqtime_s:1234.5\n", Options{}},
	{"id=1,elapsed_ms=1500,ok=true\nid=2,elapsed_ms=250,ok=true\nid=3,elapsed_ms=1234500,ok=true\n", Options{}},
	{"\x1b[2mtook=\x1b[0m1.5s\n\x1b[2mtook=\x1b[0m250ms\n\x1b[2mtook=\x1b[0m1234.5s\n", Options{}},
	{"note,took\nwait=3s,1.5s\nwait=3s,250ms\nwait=3s,1234.5s\n", Options{}},
	{"user,took\np50,1.5s\nbob,250ms\ncarl,1234.5s\n", Options{}},
	{"queue,took\na,1.5s\nb,9s\na,250ms\na,1234.5s\n", Options{Select: `took{queue="a"}`}},
	{
		`{"q":"a","took":"1.5s"}{"took":"9s"}{"q":"a","took":"250ms"}{"q":"a","took":"1234.5s"}` + "\n",
		Options{Select: `{q="a"}`},
	},
	{"at,\"s{q=\"\"a\"\"}\"\n1,1.5s\n2,250ms\n3,1234.5s\n", Options{Select: `s{q="a"}`}},
	{`{"took":"1.5s"}{"took":"250ms"}{"took":"1234.5s"}{"name":"total","took":"1236.25s"}` + "\n", Options{}},
}

func TestManyWaysToWriteTheSameDurations(t *testing.T) {
	for _, c := range sameDurations {
		for name, disguise := range disguises {
			data, err := readString(disguise(c.content), c.o)
			if err != nil {
				t.Errorf("%.200q, %s: %v", c.content, name, err)
				break
			} else if got := describe(data); got != "1.5s 250ms 20m34.5s" {
				t.Errorf("%.200q, %s: got %s", c.content, name, got)
				break
			}
		}
	}
}

func TestEditedExports(t *testing.T) {
	for name, edit := range map[string]*strings.Replacer{
		"k6.csv":     strings.NewReplacer(",", ";", ".", ","),
		"locust.csv": strings.NewReplacer("Aggregated", "Gesamt", ",", ";", ".", ","),
	} {
		want, _ := readString(fixture(t, name), Options{})
		if got, err := readString(edit.Replace(fixture(t, name)), Options{}); err != nil ||
			describe(got) != describe(want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestCutOffTasks(t *testing.T) {
	for content, o := range map[string]Options{
		"2s\n>30s\n": {}, "2s\n30s+\n": {}, "2s\n30s\n": {CutOff: 30 * sec},
		"duration,state\n2s,FAILED\n30s,TIMED_OUT\n": {}, "duration,timed_out\n2s,0\n30s,1\n": {}, "duration,timeout\n2s,1\n>=30s,1\n": {},
		`[{"duration": "2s", "timeout": false}, {"duration": "30s", "timeout": true}]`: {},
	} {
		if data, err := readString(content, o); err != nil || describe(data) != "2s 1*>30s" || data.Files[0].CutOff != 1 {
			t.Errorf("%q: got %+v, %v", content, data, err)
		}
	}
}

func TestWhatWasSkippedIsReported(t *testing.T) {
	data, err := readString("March\ntask,duration_s\na,1\nb,\nc,NaN\nd,-\ne,2\nTotal,3\n", Options{SkipInvalid: true})
	if err != nil {
		t.Fatal(err)
	}
	f := data.Files[0]
	want := []Skip{
		{"above the table", 1, 1},
		{"no duration", 2, 4},
		{"NaN or infinity", 1, 5},
		{"a total below the table", 1, 8},
	}
	if !slices.Equal(f.Skipped, want) || f.Count != 2 || f.Selected != `column "duration_s"` ||
		f.Unit != "s, from the column's name" {
		t.Errorf("got %+v", f)
	}
}

func TestRefusals(t *testing.T) {
	cut := func(name, before string) string { head, _, _ := strings.Cut(fixture(t, name), before); return head }
	for _, c := range []struct {
		content string
		o       Options
		want    string
	}{
		{"", Options{}, "the file is empty"},
		{"task,duration\n", Options{}, "no rows of data"},
		{"[]", Options{}, "holds no records"},
		{"PK\x03\x04", Options{}, "zip archive"},
		{"1.5\n2\n", Options{}, "input:1: the list holds bare numbers such as 1.5, and nothing in the file gives their unit; add --unit"},
		{"duration_ms\n5\n", Options{Unit: sec}, "--unit s contradicts"},
		{"NaN\n1s\n", Options{}, `input:1: the list is "NaN"`},
		{`[{"ms": 1}, {"ms": NaN}]`, Options{}, `"NaN", which is not a duration`},
		{"1s\n-2s\n", Options{}, "input:2: the list is \"-2s\", and a duration cannot be negative"},
		{"1.5x\n2s\n", Options{}, "input:1:"},
		{"seconds\nabout 1.5\n2\n", Options{}, "input:2:"},
		{"seconds\n#DIV/0!\n2\n", Options{}, "input:2:"},
		{"1s\nerror\n2s\n", Options{}, "input:2:"},
		{"1s\n5:39\n", Options{}, "three parts"},
		{"duration_s\n1e30\n", Options{}, "292 years"},
		{"1,500\n2,250\n", Options{Unit: ms}, "--decimal"},
		{"id;duration_s\n1;1.500\n2;2.250\n", Options{}, "--decimal"},
		{"1,25\n2,31\n3,7\n4,12\n", Options{Unit: sec}, "--select"},
		{"1.5\n2,5\n", Options{Unit: sec}, "input:2:"},
		{"task,duration_s\na,1.5\nb,2,5\nc,3.5\n", Options{}, "input:3: the row has 3 cells"},
		{"task,value\na,1\n", Options{}, `choose with --select NAME from "value"`},
		{"wait_ms,run_ms\n1,2\n", Options{}, `"wait_ms", "run_ms"`},
		{"start,end,wait_ms\n1,2,3\n", Options{}, `"wait_ms", "start,end"`},
		{"start,end\n1709294400,1709294402\n", Options{}, "--unit"},
		{"start,end\n2024-03-01 12:00:05,2024-03-01 12:00:00\n", Options{}, "before the start"},
		{"start,end\n2024-03-01 12:00:00,2024-03-01T12:00:05Z\n", Options{}, "time zone"},
		{"start,end\n2024-02-30 12:00:00,2024-03-01 12:00:05\n", Options{}, "not two times"},
		{"start,end\n01/02/2024 23:59:59,02/02/2024 00:00:01\n", Options{}, "day or the month first"},
		{"task,elapsed\na,1s\n", Options{Select: "elapse"}, `did you mean "elapsed"`},
		{"task,elapsed\na,1s\n", Options{By: "queue"}, `--by "queue": there is no such column`},
		{`[{"elapsed": "1s"}]`, Options{Select: "elapse"}, `did you mean "elapsed"`},
		{`[{"elapsed": "1s"}]`, Options{By: "queue"}, `--by "queue": there is no such field`},
		{"duration_s,count\n1,500\n2,3\n", Options{}, "many tasks"},
		{"time,p99\n2024-03-01 12:00:00,1.5\n", Options{Unit: sec}, "is not a sample"},
		{"time,latencyP99Ms\n2024-03-01 12:00:00,1.5\n", Options{Select: "latencyP99Ms"}, "is not a sample"},
		{"p99\n1.5s\n", Options{}, "is not a sample"},
		{"# p99 for each minute\n1.5s\n", Options{}, "is not a sample"},
		{"quantile,latency_s\n0.99,1.5\n", Options{}, "is not a sample"},
		{`"Time","histogram_quantile(0.99, x)"` + "\n2024-03-01 12:00:00,1.5 s\n", Options{}, "is not a sample"},
		{`{"data":{"resultType":"matrix","result":[{"metric":{},"values":[[1,"2"]]}]}}`, Options{}, "is not a sample"},
		{"Timestamp,Name,50%,Total Request Count\n1,Aggregated,3,4\n", Options{}, "is not a sample"},
		{fixture(t, "prometheus.txt"), Options{Select: "gc_duration_seconds"}, "is not a sample"},
		{fixture(t, "prometheus.txt"), Options{Select: "job_size_bytes"}, "bytes, not time"},
		{fixture(t, "prometheus.txt"), Options{Select: `job_duration_seconds{queue="male"}`}, `the file has queue="mail"`},
		{fixture(t, "hdr.txt"), Options{}, "--unit"},
		{fixture(t, "k6.jsonl"), Options{}, `"sync_time", "http_req_duration"`},
		{fixture(t, "nextflow.tsv"), Options{}, `"duration", "realtime"`},
		{fixture(t, "jaeger.json"), Options{Select: "synk"}, `did you mean "sync"`},
		{cut("jmeter.jtl", ",Non HTTP"), Options{}, "input:4: the last row stops after 3 of 8 cells, so the file looks truncated"},
		{cut("jmeter.jtl", " stored"), Options{}, "truncated"},
		{cut("jmeter.xml", "</testResults>"), Options{}, "truncated"},
		{cut("hdr.txt", "4000.000"), Options{Unit: ms}, "truncated"},
		{cut("prometheus.txt", `job_duration_seconds_bucket{queue="mail",le="+`), Options{}, "truncated"},
		{cut("prometheus.txt", `Inf`), Options{}, "truncated"},
		{cut("jaeger.json", `"processes"`), Options{}, "input:4: the JSON stops in the middle of a value, so the file looks truncated"},
		{"[1, 2, 3", Options{Unit: sec}, "truncated"},
		{gzipped(strings.Repeat("1s\n", 100))[:25], Options{}, "truncated"},
		{gzipped(strings.Repeat("1s\n", headSize))[:700], Options{}, "truncated"},
		{"task,duration\n\"a,1s\nb,99s\n\"c\",1s\n", Options{}, "quote"},
		{"task,duration\na,\x1b[2J\nb,1s\n", Options{}, `\x1b[2J`},
	} {
		if _, err := readString(c.content, c.o); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q:\n got %v\nwant %s", c.content, err, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	small := limits{
		bytes:     4 << 20,
		bombBytes: 1 << 20,
		bombRatio: 500,
		record:    1 << 17,
		values:    100,
		columns:   50,
		depth:     10,
		durations: 1000,
		groups:    3,
		buckets:   2,
		spans:     1,
		hours:     2,
	}
	for want, content := range map[string]string{
		"holds more than 4 MiB":       "1s\n" + strings.Repeat(strings.Repeat(" ", 1000)+"\n", 5000),
		"expands more than 500":       gzipped("1s\n" + strings.Repeat("\n", 2<<20)),
		"line 2 is longer":            "1s\n" + strings.Repeat("x", 1<<19),
		"JSON record is larger":       `["` + strings.Repeat("x", 1<<19) + `"]`,
		"more than 100 values":        "[[" + strings.Repeat("0,", 200) + "0]]",
		"more than 50 columns":        strings.Repeat(strings.Repeat("1s,", 60)+"\n", 2),
		"nested more than 10":         strings.Repeat("[", 1<<20),
		"longer than 512 bytes":       `{"` + strings.Repeat("k", 600) + `": [1]}`,
		"elements are nested":         "<testResults>" + strings.Repeat("<a>", 1000),
		"more than 1,000 duration":    strings.Repeat("1s\n", 1001),
		"more than 2 buckets":         fixture(t, "prometheus.txt"),
		"more than 1 spans":           fixture(t, "jaeger.json"),
		"more than 2 different hours": "at,took\n2026-01-05 01:00:00,1s\n2026-01-05 02:00:00,1s\n2026-01-05 03:00:00,1s\n",
		"more than 3 groups":          "id,took\na,1s\nb,1s\nc,1s\nd,1s\n",
	} {
		o := Options{Timeline: true}
		if strings.Contains(want, "groups") {
			o.By = "id"
		}
		if _, err := read([]string{"-"}, strings.NewReader(content), o, small); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLargeFilesLoseNothing(t *testing.T) {
	const n = 150_000
	var table, lines strings.Builder
	table.WriteString("id,note,duration_us\n")
	for i := range n {
		fmt.Fprintf(&table, "%d,\"a,\nb\",%d\n", i, i)
		fmt.Fprintf(&lines, "{\"note\": \"a\\\"\", \"duration_us\": %d}\n", i)
	}
	for _, content := range []string{table.String(), lines.String()} {
		data, err := readString(content, Options{})
		if err != nil || len(data.Groups[0].Exact) != n {
			t.Fatalf("got %v", err)
		}
		for i, d := range data.Groups[0].Exact {
			if d != time.Duration(i)*time.Microsecond {
				t.Fatalf("duration %d is %v", i, d)
			}
		}
	}
}

func TestSeveralFiles(t *testing.T) {
	zipkin := filepath.Join("testdata", "zipkin.json")
	data, err := Read([]string{zipkin, "-"}, strings.NewReader("7s\n"), Options{})
	if err != nil || describe(data) != "2.5s 7s" || len(data.Files) != 2 {
		t.Errorf("got %+v, %v", data, err)
	}
	for want, paths := range map[string][]string{"named twice": {zipkin, "./" + zipkin}, "folder": {"testdata"}, "absent.csv: ": {"absent.csv"}} {
		if _, err := Read(paths, nil, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLoad(t *testing.T) {
	got, err := Load(`prometheus.txt, select=job_duration_seconds{job="",queue!="mail"}, unit = s`, "testdata")
	if err != nil || !slices.Equal(got, slices.Repeat([]time.Duration{time.Minute}, 10)) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err = Load(`"jmeter.jtl"`, "testdata"); err != nil ||
		!slices.Equal(got, []time.Duration{1172 * ms, 772 * ms, 5003 * ms}) {
		t.Errorf("got %v, %v", got, err)
	}
	for source, want := range map[string]string{"hdr.txt": "add unit=s", "nextflow.tsv": "select=NAME", "prometheus.txt": "no upper edge", "hdr.txt, unit=feet": "not a unit"} {
		if _, err := Load(source, "testdata"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}
