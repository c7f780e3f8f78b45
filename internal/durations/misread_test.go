package durations

import (
	"fmt"
	"strings"
	"testing"
)

// outcome is what was read, or the refusal.
func outcome(content string, o Options) string {
	data, err := readString(content, o)
	if err != nil {
		return "refused: " + err.Error()
	}
	return describe(data)
}

type outcomes []struct {
	content string
	o       Options
	want    string // what is read, or after "!" a part of the refusal
}

func (all outcomes) check(t *testing.T) {
	t.Helper()
	for _, c := range all {
		got := outcome(c.content, c.o)
		if part, refused := strings.CutPrefix(c.want, "!"); got != c.want && (!refused || !strings.Contains(got, part)) {
			t.Errorf("%.120q:\n got %.300s\nwant %s", c.content, got, c.want)
		}
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	for _, c := range []struct{ header, usual, odd, want string }{
		{"", `{"ms":1}`, `{"ms":9,"error":"deadline exceeded"}`, "1*>9ms"},
		{"", `{"ms":1}`, `{"ms":9,"timed_out":true}`, "1*>9ms"},
		{"", `{"ms":1,"timeout":30}`, `{"ms":9,"timeout":true}`, "1*>9ms"},
		{"", `{"ms":1,"error":null}`, `{"ms":9,"error":{"message":"timed out"}}`, "1*>9ms"},
		{"", `{"db_ms":3}`, `{"duration_ms":45000}`, "choose with --select"},
		{"", `{"db_ms":3,"run_ms":null}`, `{"db_ms":3,"run_ms":45000}`, "choose with --select"},
		{"", `{"cpu_ms":3}`, `{"cpu_ms":3,"wall":45000}`, "choose with --select"},
		{"", `{"ms":3}`, `{"ms":3,"quantile":0.99}`, "is not a sample"},
		{"job,db_ms,run_ms\n", "a,3,", "b,,45000", "choose with --select"},
	} {
		many, odd := strings.Repeat(c.usual+"\n", 2*headRows), c.odd+"\n"
		for _, content := range []string{odd + many, many + odd} {
			if got := outcome(c.header+content, Options{}); !strings.Contains(got, c.want) {
				t.Errorf("%.60q: got ...%s, want %s", content, got[max(0, len(got)-150):], c.want)
			}
		}
	}
	outcomes{
		{strings.Repeat(`{"db":{"took":"1s"}}`, headRows) + `{"took":"9s"}`, Options{Select: "took"}, "!in later ones"},
		{"took,timeout\n" + strings.Repeat("9s,1\n", headRows) + "1s,0\n", Options{}, "!rename it timed_out"},
	}.check(t)
}

func TestMarksAmongEndlessFields(t *testing.T) {
	var b strings.Builder
	for i := range defaultLimits.columns + 1 {
		fmt.Fprintf(&b, `{"ms":1,"id%d":2}`+"\n", i)
	}
	content := b.String() + `{"ms":9,"error":"timeout"}`
	if !strings.HasSuffix(outcome(content, Options{Select: "ms"}), "1*>9ms") {
		t.Error("the mark was missed")
	}
	outcomes{{content, Options{}, "!more than 16,384 different fields"}}.check(t)
}

func TestMarksInAnyShape(t *testing.T) {
	outcomes{
		{"took,last_error,exception\n1s,,\n2s,deadline exceeded,\n3s,,TimeoutError\n", Options{}, "1s 1*>2s 1*>3s"},
		{"took,job_timed_out,name\n1s,false,timeout\n2s,true,a\n", Options{}, "1s 1*>2s"},
		{
			`{"took":"1s","result":{"url":"/timeout"}}{"took":"2s","status":{"code":"DEADLINE_EXCEEDED"}}`,
			Options{},
			"1s 1*>2s",
		},
		{`{"took":"1s"}{"took":"2s","errors":["timed out","reset"]}`, Options{}, "1s 1*>2s"},
		{`{"t":[{"took":"1s"}]}{"t":[{"took":"2s"},{"took":"3s","error":"timeout"}]}`, Options{}, "1s 1*>2s 1*>3s"},
		{`{"took":["1s","2s"],"status":["ok","timeout"]}`, Options{}, "!its task is unknown"},
		{`{"took":["1s","2s"],"status":["ok","timeout"]}`, Options{CutOff: 2 * sec}, "1s 1*>2s"},
		{"took,error\n1s,\n,timeout\n", Options{}, "!does not say after how long"},
		{"took,error\n1s,\n,timeout\n", Options{CutOff: 9 * sec}, "1s 1*>9s"},
		{"took,error\n1s,\n,timeout\n", Options{CutOff: Unbounded}, "1s"},
	}.check(t)
}

func TestOnlyTrueTotalsAreDropped(t *testing.T) {
	const table, tasks = "user,duration_s\nanna,1\nbob,2\ncarl,7\n", "1s 2s 7s"
	outcomes{
		{table + "Total,10\nmin,1\nmax,7\nMean,3.33\nmedian,2\ncount,3\nsum,\n(3 rows)\n", Options{}, tasks},
		{table + "max,45\nTotal,55\n", Options{}, tasks + " 45s"},
		{table + "max,>7\n", Options{}, tasks + " 1*>7s"},
		{table + "max,soon\n", Options{}, "!input:5:"},
	}.check(t)
	for _, label := range []string{"total", "min", "max", "avg", "median", "count"} {
		outcomes{{table + label + ",45\n", Options{}, tasks + " 45s"}}.check(t)
	}
}

func TestAnotherTimeDoesNotWinUnasked(t *testing.T) {
	outcomes{
		{"job,cpu_ms,wall_clock\na,12,45000\n", Options{}, `!from "cpu_ms", "wall_clock"`},
		{"job,retry_delay_ms,value\na,12,45000\n", Options{}, `!from "retry_delay_ms", "value"`},
		{"wait_duration,start,end\n1s,2024-03-01 12:00:00,2024-03-01 12:00:45\n", Options{}, `!"start,end"`},
		{"job,cpu_ms\na,12\n", Options{}, "12ms"},
		{"id,run_ms\n7,12\n", Options{}, "12ms"},
	}.check(t)
}

func TestValuesOnOneLineAreNotMerged(t *testing.T) {
	for _, content := range []string{"120 250 900 450\n", "100,200,300,450", "12,45", "120 250 900.5", "ms\n120 250\n", "100 200 300\n400 500 600\n700\n"} {
		outcomes{{content, Options{Unit: ms}, "!one number or several values"}}.check(t)
	}
	outcomes{
		{"1,200,000\n", Options{Unit: ms, Decimal: '.'}, "20m"},
		{"1 200\n950\n2 000\n", Options{Unit: ms}, "1.2s 950ms 2s"},
		{"120, 250, 900\n", Options{Unit: ms}, "120ms 250ms 900ms"},
	}.check(t)
}

func TestABadFirstValueIsNoHeader(t *testing.T) {
	for _, first := range []string{"45 secs.", "~45s", "took 45s", "45 (retried)", "timed out"} {
		outcomes{{first + "\n1s\n2s\n", Options{}, "!input:1:"}}.check(t)
	}
	outcomes{
		{"a,45 secs.\nb,1s\nc,2s\n", Options{}, "!input:1:"},
		{"Last 24 hours\nseconds\n1\n2\n", Options{}, "1s 2s"},
		{"duration (last 24h)\n1s\n2s\n", Options{}, "1s 2s"},
		{"5 min load,took\n3,1s\n4,2s\n", Options{}, "1s 2s"},
	}.check(t)
}

func TestTimesThatStartWithAWord(t *testing.T) {
	outcomes{
		{"start,end\n" + `"Mar 1, 2024 @ 12:00:00.000","Mar 1, 2024 @ 12:00:45.000"`, Options{}, "45s"},
		{"start,end\nFri Mar  1 12:00:00 2024,Fri Mar  1 12:00:45 2024\n", Options{}, "45s"},
	}.check(t)
}

func TestJSONRefusalsNameTheirCause(t *testing.T) {
	record := func(values int) string { return `{"ms":1,"x":[` + strings.Repeat("1,", values) + "1]}" }
	outcomes{
		{`[{"` + strings.Repeat("k", 600) + `":{"ms":1}}]`, Options{}, "!longer than 512 bytes"},
		{record(3), Options{Select: "ms"}, "!in none of the outer object's arrays"},
	}.check(t)
	small := defaultLimits
	small.values = 100
	if _, err := read([]string{"-"}, strings.NewReader(record(200)), Options{Select: "ms"}, small); err == nil ||
		!strings.Contains(err.Error(), "more than 100 values") {
		t.Errorf("got %v", err)
	}
}
