package programs

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim"
)

// prototype is the experiment that came before programs. It checks no invariant.
const prototype = "../../../../shared/programs/go"

// BenchmarkAgainstThePrototype runs the prototype's own worker under its host and under simrun, on one job.
func BenchmarkAgainstThePrototype(b *testing.B) {
	const runs = 400
	dir := b.TempDir()
	if err := os.CopyFS(dir, os.DirFS(prototype)); err != nil {
		b.Skip("the prototype is absent:", err)
	}
	shell := func(line string) string {
		cmd := exec.Command("bash", "-ec", line)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			b.Fatalf("%s: %v\n%s", line, err, out)
		}
		return string(out)
	}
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
		began := time.Now()
		if r := search(b, s, sim.Options{Runs: runs, Search: sim.Random, Jobs: 1, NoRemedies: true}); r.Verdict != sim.Holds {
			b.Fatal(report(r))
		}
		ours += runs / time.Since(began).Seconds()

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
