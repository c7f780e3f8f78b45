package model

import (
	"strings"
	"testing"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/stats"
)

// remembering is an explorer that keeps every fingerprint that it has shown.
type remembering struct {
	*Explorer
	seen map[uint64]bool
}

func (r remembering) Fingerprint() uint64 {
	f := r.Explorer.Fingerprint()
	r.seen[f] = true
	return f
}

// A search drops a state whose fingerprint it has seen. If the fingerprint left
// out something that matters, a walk that drops nothing would get somewhere, or
// break something, that the search did not.
func TestReductionsKeepEveryVerdict(t *testing.T) {
	for _, design := range []string{
		"workers: 3\nfaults: [lease-expiry]",
		"tasks: 2\ntarget: {checks: [version]}\nfaults: [lease-expiry, duplicate]",
		"target: {checks: []}\nfaults: [lease-expiry, delay]",
		"workers: 3\ntarget: {placement: remote, checks: [highest-token], fenced_reads: false}\nfaults: [lease-expiry]",
		"target: {placement: remote}\nretry: {when_stale: true, attempts: 2}\nfaults: [lease-expiry, crash, response-loss]",
		"target: {placement: remote}\ncoordinator: {failover: lossy, keys: as-given}\nfaults: [failover, alias, lease-expiry]",
		"lease: {touch_on_reclaim: true}\nread: with-claim\ntarget: {checks: [version]}\nfaults: [lease-expiry, delay]",
		"retry: {blind: true}\nfaults: [duplicate]",
		"contract: lock\nfaults: [crash, delay]",
		"contract: cas\ntarget: {guard: check-then-act}\nfaults: [duplicate]",
		"contract: cas\ntasks: 2\nretry: {blind: true}\nfaults: []",
		"contract: transaction\nfaults: [delay, crash]",
		"contract: merge\nmerge: {strategy: summary}\nfaults: [duplicate]",
		"contract: cas\neffects: {send: after-commit, idempotency_keys: false}\nfaults: [crash, response-loss]",
		"targets: [{name: a, placement: remote}, {name: b, placement: remote, checks: []}]\nworkflow: {on_partial: compensate}\nfaults: [lease-expiry]",
	} {
		t.Run(design, func(t *testing.T) {
			for _, size := range []string{"workers: 2", "tasks: 1"} {
				if key, _, _ := strings.Cut(size, " "); !strings.Contains(design, key) {
					design += "\n" + size
				}
			}
			s, err := scenarios.Parse("test.yaml", []byte("version: 1\n"+design))
			if err != nil {
				t.Fatal(err)
			}
			plan, err := Compile(s, Parts{})
			if err != nil {
				t.Fatal(err)
			}
			bounds, obstacle := plan.Bounds()
			if bounds == nil {
				t.Fatal(obstacle)
			}
			search := remembering{NewExplorer(plan, bounds, nil), map[uint64]bool{}}
			scheduler.Exhaust(search, func(int) bool { return true })
			walkWithin(t, search, NewExplorer(plan, bounds, nil))
		})
	}
}

func walkWithin(t *testing.T, search remembering, walker *Explorer) {
	walker.Save(0)
	draws := uint64(0)
	draw := func(n int) int {
		draws++
		return int(scheduler.Mix(draws, 0) % uint64(n))
	}
	for walk := range 1500 {
		walker.Restore(0)
		for step := 0; walker.Moves() > 0; step++ {
			decisions := make([]int32, 24)
			for i := range decisions {
				decisions[i] = int32(max(draw(16)-11, 0))
			}
			walker.Move(draw(walker.Moves()), scheduler.NewPath(decisions))
			if !search.seen[walker.Fingerprint()] {
				t.Fatalf("step %d of walk %d reached a state that the search, with its %d, did not", step, walk, len(search.seen))
			}
		}
	}
	for name := range walker.Found {
		if search.Found[name] == nil {
			t.Errorf("a walk broke %s, and the search did not", name)
		}
	}
}

func TestRunsAllocateNothing(t *testing.T) {
	plan, err := Compile(spec.Default(spec.Leased, spec.Colocated), Parts{})
	if err != nil {
		t.Fatal(err)
	}
	w, source, counted := New(plan), plan.NewSeeded(), Record{Collector: stats.NewCollector(&plan.Setup)}
	var events int64
	// AllocsPerRun calls this once first, which grows every slice.
	allocations := testing.AllocsPerRun(1, func() {
		for seed := range uint64(300) {
			source.Reset(seed, scheduler.Mixed)
			events += w.Play(source, source.Armed(), counted).Events
		}
	})
	if allocations > 0 || events == 0 {
		t.Errorf("%v allocations in %d events", allocations, events)
	}
}
