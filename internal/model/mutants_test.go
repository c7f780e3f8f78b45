package model

import (
	"math"
	"slices"
	"testing"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

// mutant is a deliberately broken coordinator, target or worker.
type mutant struct {
	name    string
	catcher invariants.Name
	// on is a safe design, nearly always under every fault, so that the search
	// is not told where to look.
	on  func() spec.Scenario
	bug variant
	// control must break nothing. It is the engine as it stands, unless the bug
	// is in a feature that the engine lacks: then it is that feature, done right.
	control variant
}

// variant changes the engine from outside.
type variant struct {
	parts Parts
	patch func(*Plan)
}

var mutants = slices.Concat(coordinatorMutants, targetMutants, workerMutants)

func leased() spec.Scenario { return spec.Default(spec.Leased, spec.Colocated) }
func remote() spec.Scenario { return spec.Default(spec.Leased, spec.Remote) }

// locked has no crashes, which stop even a sound lock.
func locked() spec.Scenario {
	s := spec.Default(spec.Lock, spec.Colocated)
	s.Faults = []spec.Fault{{Name: history.Crash, Budget: new(int)}}
	return s
}

func contractOf(c spec.Contract) func() spec.Scenario {
	return func() spec.Scenario { return spec.Default(c, spec.Colocated) }
}

func with(base func() spec.Scenario, edit func(*spec.Scenario)) func() spec.Scenario {
	return func() spec.Scenario {
		s := base()
		edit(&s)
		return s
	}
}

// before runs tamper ahead of a server's own code for a request.
func before(site history.Site, tamper func(*World, *message)) variant {
	return variant{patch: func(p *Plan) {
		sound := p.handlers[site]
		p.handlers[site] = func(w *World, id messageID) {
			tamper(w, &w.messages[id])
			sound(w, id)
		}
	}}
}

// hunt makes the runs of searches, with the seeds that "simrun run" would use.
type hunt struct {
	world  *World
	source *scheduler.Seeded
}

func newHunt(tb testing.TB, s spec.Scenario, v variant) hunt {
	plan, err := Compile(s, v.parts)
	if err != nil {
		tb.Fatal(err)
	}
	if v.patch != nil {
		v.patch(plan)
	}
	return hunt{New(plan), plan.NewSeeded()}
}

func (h hunt) run(strategy scheduler.Strategy, seed uint64, i int) Run {
	if i > 0 {
		seed = scheduler.Mix(seed, uint64(i))
	}
	h.source.Reset(seed, strategy)
	return h.world.Play(h.source, h.source.Armed(), Record{})
}

// runsToBreak is how many runs it takes to break an invariant, or limit+1.
func (h hunt) runsToBreak(name invariants.Name, strategy scheduler.Strategy, seed uint64, limit int) int {
	for i := range limit {
		if slices.ContainsFunc(
			h.run(strategy, seed, i).Broken,
			func(v invariants.Violation) bool { return v.Invariant == name },
		) {
			return i + 1
		}
	}
	return limit + 1
}

func TestMutants(t *testing.T) {
	const defaultRuns = 4000 // what a bare "simrun run" makes
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			runs := newHunt(t, m.on(), m.bug).runsToBreak(m.catcher, scheduler.Mixed, 1, defaultRuns)
			if runs > defaultRuns {
				t.Fatalf("it survived: %s held in %d runs", m.catcher, defaultRuns)
			}
			t.Logf("%s caught it in run %d", m.catcher, runs)
			control := newHunt(t, m.on(), m.control)
			for i := range max(runs, 1000) {
				if run := control.run(scheduler.Mixed, 1, i); len(run.Broken) > 0 || run.Ending != Settled {
					t.Fatalf("without the bug, run %d has ending %d and breaks %v", i+1, run.Ending, run.Broken)
				}
			}
		})
	}
}

func TestEveryInvariantCatchesAMutant(t *testing.T) {
	for _, name := range invariants.Names() {
		if !slices.ContainsFunc(mutants, func(m mutant) bool { return m.catcher == name }) {
			t.Errorf("no mutant names %s", name)
		}
	}
}

// BenchmarkRunsToFailure counts the runs that each strategy needs to catch each
// mutant, from seeds 1 to 20. Its figures are counts, and the same on any machine.
func BenchmarkRunsToFailure(b *testing.B) {
	const seeds, limit = 20, 100_000
	for _, s := range []struct {
		name     string
		strategy scheduler.Strategy
	}{{"random", scheduler.Random}, {"swarm", scheduler.Swarm}, {"pct", scheduler.PCT}, {"mixed", scheduler.Mixed}} {
		var medians, worsts []float64
		for _, m := range mutants {
			b.Run(s.name+"/"+m.name, func(b *testing.B) {
				h, runs := newHunt(b, m.on(), m.bug), make([]float64, seeds)
				for b.Loop() {
					for i := range runs {
						runs[i] = float64(h.runsToBreak(m.catcher, s.strategy, uint64(i+1), limit))
					}
				}
				slices.Sort(runs)
				median, worst := (runs[seeds/2-1]+runs[seeds/2])/2, runs[seeds-1]
				medians, worsts = append(medians, median), append(worsts, worst)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median, "median-runs")
				b.ReportMetric(worst, "worst-runs")
			})
		}
		if len(medians) == 0 {
			continue
		}
		b.Run(s.name+"/all", func(b *testing.B) {
			var logs, sum float64
			for _, median := range medians {
				logs, sum = logs+math.Log(median), sum+median
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(math.Exp(logs/float64(len(medians))), "geomean-of-medians")
			b.ReportMetric(sum, "sum-of-medians")
			b.ReportMetric(slices.Max(worsts), "worst-runs")
		})
	}
}
