package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

// release is the commit that speed is compared with.
const release = "b20ab11"

func mustRun(b *testing.B, dir string, command ...string) {
	b.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%s", command, err, out)
	}
}

// BenchmarkAgainstRelease builds simrun as it is and as it was released, and times the two in turn, from outside.
func BenchmarkAgainstRelease(b *testing.B) {
	const root, runs = "../../..", 40_000
	dir := b.TempDir()
	now, then := filepath.Join(dir, "now"), filepath.Join(dir, "then")
	mustRun(b, root, "go", "build", "-o", now, "./cmd/simrun")
	mustRun(b, root, "git", "archive", "--prefix", "source/", "-o", filepath.Join(dir, "source.tar"), release)
	mustRun(b, dir, "tar", "-xf", "source.tar")
	mustRun(b, filepath.Join(dir, "source"), "go", "build", "-o", then, "./cmd/simrun")
	if err := os.WriteFile(filepath.Join(dir, "all.yaml"), []byte("version: 1"), 0o666); err != nil {
		b.Fatal(err)
	}
	for name, args := range map[string][]string{
		"all-faults":   {"gate", "all.yaml", "--search", "random", "--jobs", "1", "--runs", strconv.Itoa(runs)},
		"builtin-gate": {"gate", "--builtin"},
	} {
		b.Run(name, func(b *testing.B) {
			var ours, released rate
			once := func(simrun string) func() (int64, int64) {
				return func() (int64, int64) {
					mustRun(b, dir, append([]string{simrun}, args...)...)
					return 1, 0
				}
			}
			for b.Loop() {
				ours.time(once(now))
				released.time(once(then))
			}
			b.ReportMetric(ours.runsPerSecond()/released.runsPerSecond(), "speed/release")
			b.ReportMetric(0, "ns/op")
		})
	}
}
