package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// copyPrototype copies one of the experiments that came before programs, and returns a way to run commands there. They
// check no invariant.
func copyPrototype(b *testing.B, name string) (dir string, shell func(line string) string) {
	dir = b.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../../../shared/programs/"+name)); err != nil {
		b.Skip("the prototype is absent:", err)
	}
	if err := os.Chmod(filepath.Dir(dir), 0o755); err != nil { // PostgreSQL may run as another user
		b.Fatal(err)
	}
	return dir, func(line string) string {
		cmd := exec.Command("bash", "-ec", line)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("%s: %v\n%s", line, err, out)
		}
		return string(out)
	}
}

// runsPerSecond times a search from when it has warmed up to its last run, as the prototypes time theirs.
func runsPerSecond(b *testing.B, s spec.Scenario, runs int64, jobs int) float64 {
	var first, last time.Time
	var doneAtFirst, doneAtLast int64
	progress := func(p sim.Progress) {
		if first.IsZero() && p.Runs >= int64(jobs) { // by when each job has started its servers and its processes
			first, doneAtFirst = time.Now(), p.Runs
		}
		if p.Runs > doneAtLast {
			last, doneAtLast = time.Now(), p.Runs
		}
	}
	r := search(b, s, sim.Options{Runs: runs, Search: sim.Random, Jobs: jobs, NoRemedies: true, Progress: progress})
	if r.Verdict == sim.Inconclusive || r.Runs != runs {
		b.Fatal(report(r))
	}
	return float64(doneAtLast-doneAtFirst) / last.Sub(first).Seconds()
}

// BenchmarkAgainstThePrototype runs the prototype's own worker under its host and under simrun, on one job.
func BenchmarkAgainstThePrototype(b *testing.B) {
	const runs = 200
	dir, shell := copyPrototype(b, "go")
	shell(`python3 overlay.py
		go build -o bin/host ./host
		CGO_ENABLED=0 go build -tags=faketime -overlay out/overlay.json -o bin/ ./redisworker`)

	// The faults are too short to break this worker, so no time goes to shrinking.
	s := load(b, fmt.Sprintf(`
servers: {redis: {system: redis, locks: lock, records: counter}}
programs: [{name: worker, count: 2, dir: %q, go: ./redisworker, env: {SERVER: "${redis.addr}"}}]
faults: [{name: stall, size: 1s}, {name: delay, size: 100ms}]`, dir))
	simulated := meanLength(b, func(seed string) (*sim.Replayed, error) {
		return sim.Replay(s, sim.Options{AllowCommands: true, Seed: seed})
	})

	var ours, theirs float64
	for b.Loop() {
		ours += runsPerSecond(b, s, runs, 1)
		var rate float64
		if _, err := fmt.Sscan(shell(fmt.Sprint("bin/host -worker bin/redisworker -seeds ", runs/2)), &rate); err != nil {
			b.Fatal(err)
		}
		theirs += rate
	}
	b.ReportMetric(ours/float64(b.N), "runs/s")
	b.ReportMetric(ours/theirs, "x-prototype")
	b.ReportMetric(ours/float64(b.N)*simulated.Seconds(), "simulated-s/s")
}

// meanLength is the virtual time of a run, over a few seeds.
func meanLength(b *testing.B, replay func(seed string) (*sim.Replayed, error)) (mean time.Duration) {
	const seeds = 10
	for seed := range seeds {
		r, err := replay(strconv.Itoa(seed))
		if err != nil {
			b.Fatal(err)
		}
		mean += r.History.Events[len(r.History.Events)-1].At / seeds
	}
	return mean
}
