package durations

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// callsCountedOnce has n and over for the traces. Their table counts every span, and so both halves of a call.
var callsCountedOnce = map[string][]string{
	"zipkin-install.json": {"578", "3", "3"},
	"otlp-shop.json":      {"547", "3", "3"},
	"jaeger-helm.json":    {"125", "8", "8"},
}

// TestRealExports reads exports of real tools, which are kept outside the repository.
func TestRealExports(t *testing.T) {
	dir := filepath.Join("..", "..", "..", "shared", "durations")
	truth, err := os.ReadFile(filepath.Join(dir, "truth.tsv"))
	if err != nil {
		t.Skipf("the real exports are not beside this checkout: %v", err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(truth)), "\n")[1:] {
		f := strings.Split(line, "\t")
		t.Run(f[0], func(t *testing.T) {
			var o Options
			if f[2] != "-" {
				o.Select = f[2]
			}
			want := []string{f[1], f[5], f[6], f[7]}
			counts := callsCountedOnce[f[0]]
			if counts != nil {
				o.Select = `{name=~".*"}`
				want = append(want[:1], counts...)
			}
			o.Unit, _ = ParseUnit(f[3])
			data, err := Read([]string{filepath.Join(dir, f[0])}, nil, o)
			if err != nil {
				t.Fatal(err)
			}
			lease, _ := time.ParseDuration(f[4])
			low, high, slowest := over(data.Groups[0], lease)
			got := []string{
				data.Files[0].Format,
				strconv.FormatInt(data.Files[0].Count, 10),
				strconv.FormatInt(low, 10),
				strconv.FormatInt(high, 10),
			}
			if strings.Join(got, " ") != strings.Join(want, " ") {
				t.Errorf("format, n and over = %v, want %v", got, want)
			}
			if want, err := strconv.ParseFloat(f[8], 64); err == nil && math.Abs(slowest.Seconds()-want) > 1e-9 {
				t.Errorf("slowest = %v, want %vs", slowest, want)
			}
		})
	}
}

// over counts the tasks that are surely, and possibly, longer than lease.
func over(g Group, lease time.Duration) (low, high int64, slowest time.Duration) {
	for _, d := range g.Exact {
		if slowest = max(slowest, d); d > lease {
			low, high = low+1, high+1
		}
	}
	for _, r := range g.Ranges {
		if slowest = max(slowest, r.AtMost); r.Above >= lease {
			low += r.Count
		}
		if r.AtMost > lease {
			high += r.Count
		}
	}
	return low, high, slowest
}
