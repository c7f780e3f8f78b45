package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// workload is the floor's: the safe design, 3 workers x 4 tasks on a 30 s lease,
// with a call of 1 to 20 s that one time in five takes 30 to 45 s instead.
func workload() spec.Scenario {
	var calls []time.Duration
	for i := range time.Duration(1000) {
		if i < 800 {
			calls = append(calls, time.Second+19*time.Second*i/800)
		} else {
			calls = append(calls, 30*time.Second+15*time.Second*(i-800)/200)
		}
	}
	s := spec.Default(spec.Leased, spec.Colocated)
	s.Work.Duration, s.Work.SkipWrite, s.Retry.Attempts, s.AllFaults = dist.Samples("calls", calls), 0, 1, false
	return s
}

// rate adds up work done and the time that it took.
type rate struct {
	runs, events int64
	spent        time.Duration
}

func (r *rate) time(work func() (runs, events int64)) {
	began := time.Now()
	runs, events := work()
	r.runs, r.events, r.spent = r.runs+runs, r.events+events, r.spent+time.Since(began)
}

func (r *rate) eventsPerSecond() float64 { return float64(r.events) / r.spent.Seconds() }
func (r *rate) runsPerSecond() float64   { return float64(r.runs) / r.spent.Seconds() }

// search is a whole call of sim.Run, with every invariant, the metrics and the digest.
func search(b *testing.B, s spec.Scenario, o sim.Options) func() (int64, int64) {
	o.Search = sim.Random // which makes no aimed runs
	return func() (int64, int64) {
		r, err := sim.Run(b.Context(), s, o)
		mustHold(b, r, err)
		return r.Runs, r.Events
	}
}

// againstFloor times a search and the floor in turn.
func againstFloor(b *testing.B, s spec.Scenario, parts sim.Parts) {
	const runs = 4000
	var ours, bare rate
	var f floor
	for b.Loop() {
		ours.time(search(b, s, sim.Options{Runs: runs, Jobs: 1, Parts: parts}))
		bare.time(func() (_, events int64) {
			for seed := range uint64(runs) {
				events += f.run(seed)
			}
			return runs, events
		})
	}
	b.ReportMetric(ours.eventsPerSecond()/1e6, "Mevents/s")
	b.ReportMetric(bare.eventsPerSecond()/1e6, "floor-Mevents/s")
	b.ReportMetric(ours.eventsPerSecond()/bare.eventsPerSecond(), "events/floor")
	b.ReportMetric(ours.runsPerSecond()/bare.runsPerSecond(), "runs/floor")
	b.ReportMetric(float64(ours.events)/float64(ours.runs), "events/run")
	b.ReportMetric(0, "ns/op")
}

func BenchmarkFloor(b *testing.B) {
	b.Run("no-faults", func(b *testing.B) { againstFloor(b, workload(), sim.Parts{}) })
	b.Run("all-faults", func(b *testing.B) {
		s := workload()
		s.AllFaults = true
		againstFloor(b, s, sim.Parts{})
	})
}

func BenchmarkJobs(b *testing.B) {
	var one, two rate
	for b.Loop() {
		one.time(search(b, workload(), sim.Options{Runs: 40_000, Jobs: 1}))
		two.time(search(b, workload(), sim.Options{Runs: 40_000, Jobs: 2}))
	}
	b.ReportMetric(two.runsPerSecond()/one.runsPerSecond(), "two/one")
	b.ReportMetric(0, "ns/op")
}

// BenchmarkScale reports the cost of an event, as a multiple of that at 3 workers on one resource.
func BenchmarkScale(b *testing.B) {
	for _, size := range [][2]int{{10, 100}, {100, 1000}, {1000, 1}, {3, 10_000}, {1000, 10_000}} {
		b.Run(fmt.Sprintf("%d-workers-%d-resources", size[0], size[1]), func(b *testing.B) {
			s := workload()
			s.Workers, s.Resources[0].Count = size[0], size[1]
			var small, large rate
			for b.Loop() {
				small.time(search(b, workload(), sim.Options{Runs: 20_000, Jobs: 1}))
				large.time(search(b, s, sim.Options{Runs: int64(120_000 / size[0]), Jobs: 1}))
			}
			b.ReportMetric(small.eventsPerSecond()/large.eventsPerSecond(), "cost/small")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkResources reports the cost of one run at the limit of resources, as a multiple of that at a tenth of it.
func BenchmarkResources(b *testing.B) {
	var tenth, limit rate
	among := func(count int) func() (int64, int64) {
		s := workload()
		s.Resources = []spec.Resource{{Name: "r", Count: count}}
		return search(b, s, sim.Options{Runs: 1, Jobs: 1})
	}
	for b.Loop() {
		tenth.time(among(100_000))
		limit.time(among(1_000_000))
	}
	b.ReportMetric(tenth.runsPerSecond()/limit.runsPerSecond(), "cost/tenth")
	b.ReportMetric(1/limit.runsPerSecond(), "s/run")
	b.ReportMetric(0, "ns/op")
}

func BenchmarkExhaustive(b *testing.B) {
	s := spec.Default(spec.Leased, spec.Colocated)
	s.Workers, s.Tasks, s.AllFaults, s.Faults = 4, 2, false, []spec.Fault{{Name: history.LeaseExpiry}}
	for b.Loop() {
		r, err := sim.Run(b.Context(), s, sim.Options{Search: sim.Exhaustive})
		mustHold(b, r, err)
		b.ReportMetric(float64(r.States), "states")
	}
}

// BenchmarkExhaustiveStacks searches 2 workers x 1 task under every fault.
func BenchmarkExhaustiveStacks(b *testing.B) {
	stacks := [][2]string{
		{"zookeeper-sequence", "coordinator: {system: zookeeper, token: sequence}"},
		{"redlock", "coordinator: {system: redis, nodes: 3}"},
		{"redlock-safe", "coordinator: {system: redis, nodes: 3, restart_delay: 30s}, target: {fence: own}, " +
			"faults: [all, {name: clock-skew, budget: 0}]"},
		{"etcd-s3", "coordinator: {system: etcd}, target: {system: s3}"},
		{"trust-clock", "lease: {renew_every: 10s, trust_clock: true, margin: 5s}"},
		{"queue", "contract: queue"},
		{"adapter", "target: {placement: remote, guard: adapter}"},
	}
	for _, system := range systems.Coordinators() {
		stacks = append(stacks, [2]string{string(system.Name), "coordinator: {system: " + string(system.Name) + "}"})
	}
	for _, stack := range stacks {
		s, err := scenarios.Parse(stack[0], []byte("{version: 2, workers: 2, tasks: 1, "+stack[1]+"}"))
		if err != nil {
			b.Fatal(err)
		}
		b.Run(stack[0], func(b *testing.B) { exhaust(b, s) })
	}
}

// BenchmarkExhaustiveKeys searches the built-in scenarios of the keys of version 2 at 2 workers x 1 task: each with its
// own faults and under every fault, and its repair likewise.
func BenchmarkExhaustiveKeys(b *testing.B) {
	for _, mistake := range []string{
		"redlock-restart", "redlock-clock-jump", "redlock-shared-value", "incident-slow-extend-reply", "stale-member",
		"job-charged-twice", "job-completed-by-old-attempt", "closing-stops-renewing",
		"lock-without-token", "blind-release", "release-by-name", "blind-renewal", "renewal-recreates",
		"renewal-falls-behind", "expiry-set-separately", "incident-generation-resets-after-delete",
		"claim-refused-by-own-key", "commit-resent", "session-outlives-release", "renewal-outwaits-lease",
		"claim-again-without-reading", "lease-counted-from-reply", "incident-lease-expires-while-waiting",
		"claimant-clock-ahead", "suspended-host", "incident-challenger-uses-own-duration",
	} {
		for _, name := range []string{mistake, mistake + "-fixed"} {
			s, err := scenarios.Builtin(name)
			if err != nil {
				b.Fatal(err)
			}
			s.Workers = 2
			s.Tasks = 1
			b.Run(name+"/own", func(b *testing.B) { exhaust(b, s) })
			s.Faults = nil
			s.AllFaults = true
			b.Run(name+"/all", func(b *testing.B) { exhaust(b, s) })
		}
	}
}

// exhaust times a search that must reach a verdict.
func exhaust(b *testing.B, s spec.Scenario) {
	b.Helper()
	for b.Loop() {
		r, err := sim.Run(b.Context(), s, sim.Options{Search: sim.Exhaustive, NoRemedies: true, Jobs: 1})
		if err != nil || !r.Complete || r.Verdict == sim.Inconclusive {
			b.Fatal(err, r)
		}
		b.ReportMetric(float64(r.States), "states")
	}
}

// BenchmarkExhaustiveWorker searches a Go worker by replay, at 2 workers x 1 task.
func BenchmarkExhaustiveWorker(b *testing.B) {
	parts := sim.Parts{Worker: func(t *sim.Task) history.Outcome {
		t.Claim()
		defer t.Release()
		if read := t.Read(); read.OK() && !read.Applied && t.Work() {
			t.Commit(read.Value + 1)
		}
		return history.OutcomeUnknown
	}}
	for _, faults := range []string{"[lease-expiry, response-loss, crash]", "all"} {
		s, err := scenarios.Parse("worker", []byte("{version: 1, workers: 2, tasks: 1, faults: "+faults+"}"))
		if err != nil {
			b.Fatal(err)
		}
		b.Run(faults, func(b *testing.B) {
			for b.Loop() {
				r, err := sim.Run(b.Context(), s, sim.Options{Search: sim.Exhaustive, Parts: parts, Jobs: 1})
				if err != nil || r.Verdict != sim.Holds {
					b.Fatal(err, r)
				}
				b.ReportMetric(float64(r.Runs), "runs")
			}
		})
	}
}

func mustHold(b *testing.B, r *sim.Result, err error) {
	if err != nil {
		b.Fatal(err)
	}
	// Among many resources a random search cannot tell, since workers seldom meet.
	if r.Verdict == sim.Broken || r.Coverage.Accepted == 0 {
		b.Fatalf("the safe design is %s: %v", r.Verdict, r.Reasons)
	}
}
