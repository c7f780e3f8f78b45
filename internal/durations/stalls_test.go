package durations

import (
	"fmt"
	"strings"
	"testing"
)

// fullGC is the line of a pause that ended at so many seconds.
func fullGC(end, millis float64) string {
	return fmt.Sprintf("[%.3fs][info][gc] GC(1) Pause Full (G1 Compaction Pause) 9M->8M(9M) %.3fms\n", end, millis)
}

func safepointLine(end float64, millis int64) string {
	return fmt.Sprintf("[%.3fs][info][safepoint] Safepoint \"G1\", Time since last: 5 ns, Total: %d ns\n", end, millis*1e6)
}

func TestAJava8PauseEndsWhereItsBracketCloses(t *testing.T) {
	const young = "1.000: [GC (Allocation Failure) 1.000: [ParNew: 9K->1K(9K), 0.01 secs] 9K->2K(90K), 0.02 secs]\n"
	const head = "5.000: [GC (Allocation Failure) 5.000: [ParNew (promotion failed): 9K->9K(9K), 0.5 secs]5.500: " +
		"[CMS7.000: [CMS-concurrent-mark: 1.9/2.5 secs] [Times: user=4.10 sys=0.02, real=2.50 secs]\n"
	const tail = " (concurrent mode failure): 9K->7K(9K), 24.0 secs] 9K->7K(9K), [Metaspace: 5K->5K(9K)], 24.5003 secs]\n"
	const remark = "5.000: [GC (CMS Final Remark) [YG occupancy: 1 K (9 K)]{Heap before GC\n eden [0x01, 0x02, 0x03)\n" +
		"5.000: [GC (CMS Final Remark) 5.000: [ParNew: 9K->1K(9K), 0.1 secs] 9K->2K(90K), 0.2 secs]\n" +
		"5.200: [Rescan (parallel) , 2.0 secs][1 CMS-remark: 1K(9K)] 2K(9K), 2.3 secs]\n"
	outcomes{
		{young + head + tail, Options{}, "20ms 24.5003s"},
		{remark, Options{}, "2.3s"},
		{young + head, Options{}, "!input:2: the line stops"},
		{head + young, Options{}, "!input:1: the line stops"},
		{young + tail, Options{}, "!input:2: the line seems to be of a pause"},
		{young + tail, Options{SkipInvalid: true}, "20ms 1*?"},
		{young + "9.000: [GC concurrent-mark-end, 7.5 secs]\n", Options{}, "20ms"},
		{fullGC(1, 4) + "[30s][info][gc] GC(2) Pause Full (System.gc()) 20.5s\n", Options{}, "!not understood"},
		{"gc 1 @0.1s 1%: 1+2+3 ms clock\ngc 2 @0.2hello\ns 1%: 1+2+9000 ms clock\n", Options{}, "4ms 9.001s"},
	}.check(t)
}

func TestALongLineThatIsNotUnderstoodIsNoted(t *testing.T) {
	const phase = "[50.000s][info][gc,phases] GC(1) Phase 1: Mark live objects 7000.000ms\n"
	for content, want := range map[string]bool{
		phase + fullGC(60, 4):    true,
		phase + fullGC(52, 9000): false,
		fullGC(1, 4) + "[50.000s][info][gc] GC(2) Stop the world 20000ms\n":      true,
		fullGC(1, 4) + "[50.000s][info][gc] GC(2) Concurrent Mark 7000.000ms\n":  false,
		fullGC(1, 4) + "[50.000s][info][safepoint] Application time: 49 seconds": false,
		fullGC(1, 4) + "app | [50.000s] GC(2) Pause Young\nthe job took 20s\n":   false,
	} {
		data, err := readString(content, Options{})
		if err != nil || strings.Contains(fmt.Sprint(data.Files[0].Notes), "not understood") != want {
			t.Errorf("%q: got %+v, %v; want a note: %v", content, data, err, want)
		}
	}
}

func TestASafepointStandsOnlyForThePausesInIt(t *testing.T) {
	outcomes{
		{fullGC(30, 20000) + safepointLine(30, 20001), Options{}, "20.001s"},
		{fullGC(10, 100) + fullGC(30, 20000) + safepointLine(30, 20101), Options{}, "20.101s"},
		{fullGC(30, 20000) + safepointLine(30, 1), Options{}, "20s 1ms"},
		{fullGC(30, 2000) + safepointLine(90, 3000), Options{}, "2s 3s"},
		{fullGC(30, 2000) + safepointLine(5, 3000), Options{}, "2s 3s"},
		{safepointLine(1, 1) + fullGC(30, 20000), Options{}, "1ms 20s"},
	}.check(t)
}

func TestPausesWithNoRoomForARenewalAreOneStall(t *testing.T) {
	join := Options{Timeline: true, JoinWithin: 10 * ms}
	table := func(rows ...string) string {
		return "ts,pause\n2026-01-05T10:00:" + strings.Join(rows, "\n2026-01-05T10:00:") + "\n"
	}
	outcomes{
		{fullGC(10, 8999) + fullGC(19, 8999) + fullGC(22, 2999), join, "20.999s"},
		{fullGC(10, 8999) + fullGC(19.1, 8999), join, "8.999s 8.999s"},
		{fullGC(10, 8999) + fullGC(19.1, 8999), Options{Timeline: true, JoinWithin: 200 * ms}, "18.099s"},
		{fullGC(19, 8999) + fullGC(10, 8999), join, "8.999s 8.999s"},             // a restart
		{table("00Z,9s", "09Z,3s"), join, "Jan 5 10h: 12s"},                      // times of starts
		{table("12Z,3s", "09Z,9s"), join, "Jan 5 10h: 12s"},                      // times of ends, newest first
		{table("00Z,9s", "12Z,14s"), join, "Jan 5 10h: 9s 14s"},                  // as ends, they would overlap
		{table("00Z,9s", "02Z,9s"), join, "Jan 5 10h: 9s 9s"},                    // two processes
		{table("00Z,9s", "09Z,>3s"), join, "Jan 5 10h: 1*>12s"},                  // the last was cut off
		{table("00Z,9s", "09Z,3s"), Options{Timeline: true}, "Jan 5 10h: 9s 3s"}, // tasks
	}.check(t)
}
