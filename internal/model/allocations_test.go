package model

import (
	"testing"

	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

func TestRunsAllocateNothing(t *testing.T) {
	plan, err := Compile(spec.Default(spec.Leased, spec.Colocated), Parts{})
	if err != nil {
		t.Fatal(err)
	}
	w, source, counted := New(plan), plan.NewSeeded(), Record{Collector: stats.NewCollector(&plan.Setup)}
	var events int64
	// AllocsPerRun calls this once first, which grows every slice. It counts the whole process and rounds its average
	// down, so ten passes hide a stray allocation of the runtime's, but none that each pass makes.
	allocations := testing.AllocsPerRun(10, func() {
		for seed := range uint64(300) {
			source.Reset(seed, scheduler.Mixed)
			events += w.Play(source, source.Armed(), counted).Events
		}
	})
	if allocations > 0 || events == 0 {
		t.Errorf("%v allocations in %d events", allocations, events)
	}
}
