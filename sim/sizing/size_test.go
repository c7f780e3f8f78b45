package sizing_test

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/durations"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/sizing"
)

// BenchmarkLargeCSV reads and judges a file, and compares that with encoding/csv merely reading it.
// ns/row shows whether ten times the rows cost ten times as much.
func BenchmarkLargeCSV(b *testing.B) {
	epoch := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
	const stamp = "2006-01-02T15:04:05.000Z"
	for _, shape := range []struct {
		name, header string
		row          func(i int, d time.Duration) string
	}{
		{"duration", "id,queue,status,duration_s", func(i int, d time.Duration) string { return fmt.Sprintf("%d,queue-%d,ok,%.3f", i, i%7, d.Seconds()) }},
		{"two-columns", "task,duration_ms", func(i int, d time.Duration) string { return fmt.Sprintf("task-%d,%d", i, d.Milliseconds()) }},
		{"start-end", "id,start,end", func(i int, d time.Duration) string {
			start := epoch.Add(time.Duration(i) * 250 * time.Millisecond)
			return strconv.Itoa(i) + "," + start.Format(stamp) + "," + start.Add(d).Format(stamp)
		}},
	} {
		for _, rows := range []int{1e6, 1e7} {
			b.Run(fmt.Sprintf("%s/%dM", shape.name, rows/1e6), func(b *testing.B) {
				path := writeCSV(b, shape.header, rows, shape.row)
				var ours, theirs, reusing time.Duration
				for b.Loop() {
					theirs += timed(func() { readWithEncodingCSV(b, path, false) })
					reusing += timed(func() { readWithEncodingCSV(b, path, true) })
					ours += timed(func() { judgeFile(b, path, rows) })
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(ours)/float64(b.N*rows), "ns/row")
				b.ReportMetric(float64(ours)/float64(theirs), "x-csv")
				b.ReportMetric(float64(ours)/float64(reusing), "x-csv-reusing")
				reportPeakMemory(b)
			})
		}
	}
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func writeCSV(b *testing.B, header string, rows int, row func(int, time.Duration) string) string {
	f, err := os.Create(filepath.Join(b.TempDir(), "tasks.csv"))
	if err != nil {
		b.Fatal(err)
	}
	w, rng, d := bufio.NewWriter(f), rand.New(rand.NewPCG(1, 1)), dist.Lognormal(4*time.Second, 1)
	fmt.Fprintln(w, header)
	for i := range rows {
		fmt.Fprintln(w, row(i, d.At(rng.Uint64())))
	}
	if err := errors.Join(w.Flush(), f.Close()); err != nil {
		b.Fatal(err)
	}
	return f.Name()
}

func readWithEncodingCSV(b *testing.B, path string, reuse bool) {
	f, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	r := csv.NewReader(bufio.NewReaderSize(f, 64<<10))
	for r.ReuseRecord = reuse; err == nil; {
		_, err = r.Read()
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
}

func judgeFile(b *testing.B, path string, rows int) {
	data, err := durations.Read([]string{path}, nil, durations.Options{Timeline: true})
	if err != nil {
		b.Fatal(err)
	}
	d := sizing.Durations{Exact: data.Groups[0].Exact}
	for _, h := range data.Groups[0].Hours {
		d.Hours = append(d.Hours, sizing.Hour{Start: h.Start, Exact: h.Exact})
	}
	r, err := sizing.Judge(sizing.Question{TTL: 30 * time.Second}, d)
	if err != nil || r.N != int64(rows) {
		b.Fatal(r, err)
	}
}

// reportPeakMemory gives the most that the whole process has ever held, where Linux tells.
func reportPeakMemory(b *testing.B) {
	status, _ := os.ReadFile("/proc/self/status")
	if m := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status); m != nil {
		kB, _ := strconv.ParseFloat(string(m[1]), 64)
		b.ReportMetric(kB*1024/1e6, "peak-MB")
	}
}
