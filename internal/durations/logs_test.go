package durations

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestLogLines(t *testing.T) {
	outcomes{
		{"msg=done took=1s timeout=30s\nmsg=\"job timed out\" took=30s\n", Options{}, "1s 1*>30s"},
		{
			"took=1s status=200\ntook=9s status=504\ntook=8s err=\"context deadline exceeded\"\n",
			Options{},
			"1s 1*>9s 1*>8s",
		},
		{"took=1s\nERROR gave up, timed out took=9s\nusing a timeout of a minute\n", Options{}, "1s 1*>9s"},
		{"took=1s\nerr=timeout\n", Options{}, "!does not say after how long"},
		{"wait_ms=1 run_ms=2\n", Options{}, `!"wait_ms", "run_ms"`},
		{"REPORT Duration: 102.25 ms\tBilled Duration: 103 ms\n", Options{}, `!"Duration", "Duration#2"`},
		{"REPORT Duration: 102.25 ms\tBilled Duration: 103 ms\n", Options{Select: "Duration"}, "102.25ms"},
		{"took=1s\ntook=soon\ntook=2s\n", Options{}, "!input:2:"},
		{"Elapsed: 3s\n1s\n2s\n", Options{}, "!input:1:"},
		{"took=1m 45s rows=3\ntook=1 minute 45 seconds\ntook=3s 5 rows\n", Options{}, "105s 105s 3s"},
		{fixture(t, "celery-worker.log"), Options{}, "!--match"},
		{fixture(t, "nginx-request-time.log"), Options{}, "!--match"},
		{"start=2026-01-05T10:00:00Z end=2026-01-05T10:00:45Z\n", Options{}, "45s"},
		{"p99_ms=40 avg_ms=3\np99_ms=41 avg_ms=4\n", Options{}, "!is not a sample"},
	}.check(t)
}

func TestMatch(t *testing.T) {
	const log = "ran in 1s for mail\nidle\nran in 2s for export\n"
	match := regexp.MustCompile(`in (\S+) for (?P<queue>\w+)`)
	outcomes{
		{log, Options{Match: match, By: "queue"}, "export: 2s mail: 1s"},
		{log, Options{Match: match, Select: `{queue="mail"}`}, "1s"},
		{log, Options{Match: match, Select: "took"}, "!can only filter"},
		{log + "timed out in 9s for mail\n", Options{Match: match}, "1s 2s 1*>9s"},
		{log, Options{Match: regexp.MustCompile(`after (\S+)`)}, "!fits no line"},
		{log, Options{Match: regexp.MustCompile(`for (\S+)`)}, "!input:1:"},
	}.check(t)
	_, err := ParseMatch(`took \S+`)
	if err == nil {
		t.Error("a pattern with no group was accepted")
	}
}

func TestCollectorLogs(t *testing.T) {
	const g1 = "[1.0s][info][gc,start] GC(0) Pause Young (Normal)\n[1.1s][info][gc] GC(0) Pause Young (Normal) 9M->1M(20M) 4,120ms\n"
	outcomes{
		{g1, Options{}, "4.12ms"},
		{strings.ReplaceAll(g1, " 4,", "\u00a04,"), Options{}, "4.12ms"},
		{g1 + "[2s][info][gc] GC(1) Pause Full (System.gc()) 9M->1M(2", Options{}, "!input:3: the line stops"},
		{g1 + `[1.1s][info][safepoint] Safepoint "G1Collect", Time since last: 5 ns, Total: 9000000 ns`, Options{}, "9ms"},
		{
			"[5135ms] GC(1) Y: Pause Mark Start 4.975ms\n[5256ms] GC(1) Concurrent Mark 120.118ms\n" +
				"[5300ms] Allocation Stall (main) 80.000ms\n",
			Options{},
			"80ms 4.975ms",
		},
		{
			"1.204: [GC (Allocation Failure) 1.204: [ParNew\nDesired survivor size 8 bytes\n" +
				": 9K->1K(10K), 0.0100 secs] 9K->2K(90K), 0.0123 secs] [Times: user=0.01 sys=0.00, real=0.01 secs]\n" +
				"2.000: [GC concurrent-mark-end, 0.9000 secs]\n3.000: [Full GC (Ergonomics)  9K->2K(90K), 2.5000 secs]\n",
			Options{},
			"12.3ms 2.5s",
		},
		{"1.2: Total time for which application threads were stopped: 0.0620 seconds\n", Options{}, "62ms"},
		{"gc 1 @0.1s 1%: 1+2+3 ms clock\ngc 2 @0.2s 1%: 1+2", Options{}, "!input:2: the line stops"},
	}.check(t)
}

func TestTheTimeThatAFileCovers(t *testing.T) {
	cycle := func(at string) string { return "gc 1 @" + at + "s 1%: 1+2+3 ms clock\n" }
	for content, want := range map[string]time.Duration{
		fixture(t, "jvm-unified-gc.log"):                       9689 * ms,
		cycle("10") + cycle("70") + cycle("5") + cycle("25"):   80 * sec,
		fixture(t, "sidekiq.log"):                              247900 * ms,
		"ts,elapsed\n1767607260000,1\n1767607200000,2\n":       time.Minute,
		"id,elapsed\n1767607260000,1\n1767607200000,2\n":       0,
		"at,elapsed\n01/02/2026 10:00,1\n02/02/2026 10:00,2\n": 0,
		"at,elapsed\n12/02/2026 10:00,1\n13/02/2026 10:00,2\n": 24 * time.Hour,
	} {
		o := Options{Timeline: true}
		if strings.Contains(content, "elapsed") {
			o.Unit = sec
		}
		data, err := readString(content, o)
		if err != nil || data.Files[0].Observed != want {
			t.Errorf("%.60q: got %+v, %v; want %v", content, data, err, want)
		}
	}
}

func TestTasksByHour(t *testing.T) {
	const table = "queued,at,took\n2026-01-01T00:00:00Z,2026-01-05T11:30:00+01:00,1s\n" +
		"2026-01-01T00:00:00Z,2026-01-06T00:00:00Z,>2s\n2026-01-01T00:00:00Z,,3s\n"
	outcomes{
		{table, Options{Timeline: true}, "Jan 1 00h: 1s 3s 1*>2s"},
		{table, Options{Timeline: true, TimeColumn: "at"}, "3s Jan 5 10h: 1s Jan 6 00h: 1*>2s"},
		{table, Options{Timeline: true, TimeColumn: NoTimes}, "1s 3s 1*>2s"},
		{table, Options{Timeline: true, TimeColumn: "took"}, "!does not hold dates"},
		{
			table,
			Options{Timeline: true, TimeColumn: "at", By: "day"},
			"(none): 3s 2026-01-05: Jan 5 10h: 1s 2026-01-06: Jan 6 00h: 1*>2s",
		},
		{"hour,took\n7,1s\n", Options{Timeline: true, By: "hour"}, "7: 1s"},
		{"id,took\n7,1s\n", Options{Timeline: true, By: "hour"}, "!needs the time of each task"},
		{fixture(t, "zipkin.json"), Options{Timeline: true, By: "hour"}, "2024-03-01 12:00: Mar 1 12h: 2.5s"},
		{fixture(t, "k6.csv"), Options{Timeline: true}, "Mar 1 12h: 221.5ms 3.1s"},
		{fixture(t, "jmeter.xml"), Options{Timeline: true}, "Nov 14 22h: 1.5s 250ms"},
		{fixture(t, "slog.log"), Options{Timeline: true, Select: `{job="j0"}`}, "Mar 5 14h: 1.5s"},
	}.check(t)
}

func TestPercentilesInManyShapes(t *testing.T) {
	const want = "p50=4s p99.9=40s p100=3m"
	outcomes{
		{"p50=4s p999=40s max=3m", Options{}, want},
		{"Job latency\nmedian: 4 s\navg: 5 s\nP99.9: 40 s\nMax: 3 min\n", Options{}, want},
		{" 50%  4.00s\n 99.9%  40.00s\n100%  3.00m\n", Options{}, want},
		{"p50,p99.9,max\n4s,40s,3m\n", Options{}, want},
		{"p50_ms\tp99.9_ms\tmax_ms\n4000\t40000\t180000\n", Options{}, want},
		{"p50 p99.9 max\n4 40 180\n", Options{Unit: sec}, want},
		{"p50=4 p99.9=40 max=180", Options{Unit: sec}, want},
		{"quantile,seconds\n0.5,4\n0.999,40\n1,180\n", Options{}, want},
		{"percentile;seconds\n50;4\n99,9;40\n100;180\n", Options{}, want},
		{"stat,seconds\np50,4\np99.9,40\nmax,180\n", Options{}, want},
		{`{"p50": "4s", "p99.9": "40s", "max": "3m"}`, Options{}, want},
		{"seconds,host,percentile,\n4,a,50,\n40,a,99.9,\n180,a,100,\n,a,75,\n", Options{}, want},
		{"p50 0:00:04\np99.9 0:00:40\nmax 0:03:00\n", Options{}, want},
		{"p50 4s\np99 1m 30s\nmax 1h2m3s\n", Options{}, "p50=4s p99=90s p100=1h2m3s"},
		{"p50 900\np99 1 200\n", Options{Unit: ms}, "p50=900ms p99=1.2s"},
		{"p50 4s 5s\np99 40s 50s\n", Options{}, `!"4s 5s"`},
		{"p50 4s\np99 3s\n", Options{}, "!shorter than a lower one"},
		{"p50 4s\np99 40s\np50 5s\np99 41s\n", Options{}, "!is not a sample"},
		{"p50,p99\n4s,40s\n5s,41s\n", Options{}, "!is not a sample"},
		{"p50 4\np99 40\n", Options{}, "!add --unit"},
	}.check(t)
	for _, expr := range []string{"p50=4 p99=40", "p50=4s or so", "p101=4s", "p50=4s p99=soon"} {
		_, err := ParsePercentiles(expr)
		if err == nil {
			t.Errorf("%q was accepted", expr)
		}
	}
}
