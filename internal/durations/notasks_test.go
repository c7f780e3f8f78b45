package durations

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatIsNoTaskIsRefused(t *testing.T) {
	const clock = "10:00:01\n10:00:05\n10:02:00\n"
	outcomes{
		{fixture(t, "pg-stat-statements.csv"), Options{Select: "total_exec_time", Unit: ms}, "!holds aggregates"},
		{"job,count,total_ms\na,7,100\n", Options{}, "100ms"},
		{fixture(t, "ab-gnuplot.tsv"), Options{Select: "seconds"}, "!holds moments"},
		{fixture(t, "ab-gnuplot.tsv"), Options{Select: "ttime", Unit: ms}, "42ms 57ms 72ms 1.402s"},
		{"ts,n\n1767607200,1\n", Options{Select: "ts", Unit: ms}, "!holds moments"},
		{"took_ns\n1767607200\n", Options{}, "1.7676072s"},
		{"started,n\n10:00:01,1\n", Options{Select: "started"}, "!holds moments"},
		{"endpoint,count,sum_seconds\na,9000,45000\n", Options{}, "!holds aggregates"},
		{"name,took\na,1s\nb,2s\nSubtotal,3s\nc,4s\nSubtotal,4s\nTotal,7s\n", Options{}, "1s 2s 4s"},
		{"job,time\na,10:00:05\nb,09:12:00\n", Options{Select: "time"}, "!holds moments"},
		{"1767607200\n1767607201\n", Options{Unit: ms}, "!holds moments"},
		{clock, Options{}, "!holds moments"},
		{"duration\n" + clock, Options{}, "10h1s 10h5s 10h2m"},
		{"00:00:01\n00:00:05\n00:02:00\n", Options{}, "1s 5s 2m"},
		{fixture(t, "otlp-several-names.json"), Options{}, `!from "process_order", "SELECT", "UPDATE"`},
		{fixture(t, "summary-beside-histogram.prom"), Options{}, "!only summaries"},
		{fixture(t, "summary-beside-histogram.prom"), Options{Select: "go_sched_latencies_seconds"}, "90000*(0s,1ms]"},
		{"jvm_gc_pause_seconds_bucket{le=\"+Inf\"} 1\n", Options{}, "!the runtime's own"},
		{"job_seconds{quantile=\"0.5\"} 95\nhttp_seconds_bucket{le=\"+Inf\"} 1\n", Options{}, "!choose with --select"},
		{
			fixture(t, "go-test-package-total.jsonl") + `{"Action":"pass","Test":"TestSync/a","Elapsed":7}`,
			Options{},
			"4s 6.5s 3.25s 7s",
		},
	}.check(t)
}

func TestBothHalvesOfACallAreOneTask(t *testing.T) {
	zipkin := func(fields string) string { return `{"traceId":"1","name":"job","localEndpoint":{},` + fields + `}` }
	client := zipkin(`"id":"a","kind":"CLIENT","duration":2000000`)
	outcomes{
		{"[" + zipkin(`"id":"a","shared":true,"duration":1900000`) + "," + client + "]", Options{}, "2s"},
		{"[" + client + "," + zipkin(`"id":"b","parentId":"a","kind":"SERVER","duration":9000000`) + "]", Options{}, "9s"},
		{"[" + client + "," + zipkin(`"id":"b","kind":"SERVER","duration":9000000`) + "]", Options{}, "2s 9s"},
	}.check(t)
}

func TestTimeoutsAsToolsRecordThem(t *testing.T) {
	jaeger := func(fields string) string {
		return `{"spans":[{"spanID":"a","operationName":"job","duration":2000000,` + fields + `}]}`
	}
	const exception = `"logs":[{"fields":[{"key":"exception.type","value":"TimeoutError"}]}]`
	const header = "timeStamp,elapsed,label,responseCode,responseMessage,threadName\n"
	transaction := func(label, failing string) string {
		return "1,9000," + label + `,,"Number of samples in transaction : 1, number of failing samples : ` + failing + "\",t1\n"
	}
	outcomes{
		{jaeger(`"tags":[{"key":"rpc.grpc.status_code","value":4}]`), Options{}, "1*>2s"},
		{jaeger(`"tags":[{"key":"http.status_code","value":504}]`), Options{}, "1*>2s"},
		{jaeger(`"tags":[{"key":"retries","value":4},{"key":"timeout","value":"30s"}]`), Options{}, "2s"},
		{jaeger(exception), Options{}, "1*>2s"},
		{jaeger(`"tags":[{"key":"otel.status_code","value":"OK"}],` + exception), Options{}, "2s"},
		{
			jaeger(`"tags":[{"key":"error","value":true}],"logs":[{"fields":[{"key":"message","value":"timed out"}]}]`),
			Options{},
			"1*>2s",
		},
		{
			header + "1,5,get,,Read timed out,t1\n" + transaction("job", "1") + transaction("job", "1"),
			Options{},
			"9s 1*>9s",
		},
		{header + transaction("job", "0") + transaction("visit", "0"), Options{}, "!choose the one that holds the lease"},
		{
			`<testResults><sample t="9" lb="job"><httpSample t="8" rm="Read timed out"/></sample></testResults>`,
			Options{},
			"1*>9ms",
		},
	}.check(t)
}

func TestPrometheusAnswers(t *testing.T) {
	scrape := func(quick, all string) string {
		return `job_seconds_bucket{le="1"} ` + quick + "\n" + `job_seconds_bucket{le="+Inf"} ` + all + "\n"
	}
	outcomes{
		{scrape("5", "6") + scrape("7", "9"), Options{}, "7*(0s,1s] 2*>1s"},
		{scrape("5", "9") + scrape("20", "20") + scrape("30", "30"), Options{}, "5*(0s,1s] 4*>1s 30*(0s,1s]"},
		{
			`{"status":"error","errorType":"timeout","error":"too slow"}`,
			Options{},
			`!the query failed (timeout): "too slow"`,
		},
		{`{"data":{"resultType":"vector","result":[]}}`, Options{}, "!has no series"},
		{
			`{"data":{"resultType":"vector","result":[{"metric":{},"histogram":[1,{"count":"5.2",` +
				`"buckets":[[3,"-2.9e-39","2.9e-39","1"],[0,"32","64","4.2"]]}]}]}}`,
			Options{Unit: sec},
			"1*(0s,0s] 4*(32s,64s]",
		},
	}.check(t)
}

func TestCautionsAreNoted(t *testing.T) {
	for want, content := range map[string]string{
		"Prometheus warned":        strings.Replace(fixture(t, "prom-infos.json"), "infos", "warnings", 1),
		"Locust counts 7 failures": strings.Replace(fixture(t, "locust.csv"), "200,0,", "200,7,", 1),
		"line 3 runs to line 6":    fixture(t, "stray-quote.tsv"),
		"one step of a task":       "job,step,took\n1,a,20s\n",
		"sums several tasks":       "name,calls,took\na,9,20s\n",
		"speak of a timeout":       "took=1s\nusing a timeout of a minute\n",
	} {
		data, err := readString(content, Options{})
		if err != nil || !strings.Contains(strings.Join(data.Files[0].Notes, " "), want) {
			t.Errorf("got %+v, %v; want a note with %q", data, err, want)
		}
	}
}

func TestLostRowsMayBeOfAnyLength(t *testing.T) {
	outcomes{
		{fixture(t, "stray-quote.tsv"), Options{}, "2s 4s 3s 3*?"},
		{"took,title\n1s,\"Heroes\n95s,Blue 12\"\n2s,ok\n", Options{}, "1s 2s 1*?"},
		{"title,took\n\"one, two\nand three\",1s\n", Options{}, "1s"},
		{"1.5s\nNaN\n250ms\n-3s\nsoon\n", Options{SkipInvalid: true}, "1.5s 250ms 3*?"},
		{"q,took\na,1s\nb,ages\nb,2s\n", Options{SkipInvalid: true, By: "q"}, "a: 1s b: 2s 1*?"},
		{"q,took\na,1s\nb,ages\nb,2s\n", Options{SkipInvalid: true, Select: `{q="a"}`}, "1s"},
	}.check(t)
}

func TestAFilterThatFitsNothing(t *testing.T) {
	outcomes{
		{"q,took\na,1s\n", Options{Select: `{q="b"}`}, `!the file has q="a"`},
		{"q,took\na,1s\n", Options{Select: `{queue!="b"}`}, "!no such column"},
		{`{"q":"a","took":"1s"}`, Options{Select: `{queue!="b"}`}, "!no such field"},
		{"q,took\na,1s\n", Options{Select: `took{q="a"`}, "!write it as"},
	}.check(t)
}

func TestAScenarioDrawsOnlyTimesThatTasksRan(t *testing.T) {
	for file, want := range map[string]int{"wrk2-timeouts.txt": 6000, "otel-timeout-label.prom": 3000} {
		got, err := Load(file, "testdata")
		if err != nil || len(got) != want || slices.Min(got) <= 0 {
			t.Errorf("%s: got %d durations, %v", file, len(got), err)
		}
	}
	for file, want := range map[string]string{"percentiles.txt": "which durations to draw", "stray-quote.tsv": "stray"} {
		_, err := Load(file, "testdata")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", file, err, want)
		}
	}
}
