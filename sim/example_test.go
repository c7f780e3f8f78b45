package sim_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func design(yaml string) spec.Scenario { return must(scenarios.Parse("orders.yaml", []byte(yaml))) }

// A target that checks only the version takes a write from a worker whose lease has lapsed.
func ExampleRun() {
	r := must(sim.Run(context.Background(), design("{version: 2, target: {checks: [version]}}"), sim.Options{}))
	failure := r.Broken[0]
	fmt.Println(r.Verdict, failure.Invariant)
	fmt.Println(failure.Story.Script)
	fmt.Println(failure.Remedies[0].Change, failure.Remedies[0].Effect)
	// Output:
	// broken no-stale-apply
	// [pause A after-read until its lease lapses]
	// add generation to target.checks repairs
}

func ExampleGate() {
	s := design("{version: 2, target: {checks: [version]}, expect: {breaks: [no-lost-update]}}")
	r := must(sim.Gate(context.Background(), s, sim.Options{Runs: 200, NoRemedies: true}))
	fmt.Println(r.Expectation)
	fmt.Println(r.Reasons[len(r.Reasons)-1])
	// Output:
	// unmet
	// no-lost-update was expected to break, and did not
}

// A failure that was found in one design proves the repair in another.
func ExampleRetell() {
	broken := design("{version: 2, target: {checks: [version]}}")
	repaired := design("{version: 2, target: {checks: [version, generation]}}")
	story := must(sim.Run(context.Background(), broken, sim.Options{FailFast: true, NoRemedies: true})).Broken[0].Story
	fmt.Println(must(sim.Replay(story, sim.Options{})).Answer)
	fmt.Println(must(sim.Replay(sim.Retell(story, repaired), sim.Options{})).Answer)
	// Output:
	// still-fails
	// now-passes
}

func ExampleMerge() {
	s := design("version: 2")
	search := func(shard sim.Shard) *sim.Result {
		return must(sim.Run(context.Background(), s, sim.Options{Runs: 400, Shard: shard}))
	}
	merged := must(sim.Merge([]*sim.Result{search(sim.Shard{Index: 0, Count: 2}), search(sim.Shard{Index: 1, Count: 2})}))
	fmt.Println(merged.Verdict, merged.Runs, merged.Digest == search(sim.Shard{}).Digest)
	// Output: holds 400 true
}

// This worker calls a commit that timed out a failure, though it may yet land.
func ExampleParts() {
	worker := func(t *sim.Task) history.Outcome {
		t.Claim()
		defer t.Release()
		read := t.Read()
		if read.Applied {
			return history.OutcomeCommitted
		}
		if !read.OK() || !t.Commit(read.Value+1).OK() {
			return history.OutcomeFailed
		}
		return history.OutcomeCommitted
	}
	s := design("{version: 2, faults: [response-loss]}")
	r := must(sim.Run(context.Background(), s, sim.Options{Parts: sim.Parts{Worker: worker}, Runs: 200, NoRemedies: true}))
	fmt.Println(r.Broken[0].Invariant, r.Broken[0].Story.Script)
	// Output: honest-outcome [lose the reply to A's commit]
}

// A service of your own records its grants, so that the built-in invariants can judge them.
func ExampleServer() {
	setup := func(w *sim.World) {
		locks := w.Service("locks", history.Coordinator)
		w.Worker(func(t *sim.Task) history.Outcome {
			sim.Call(t, locks, "lock", func(s *sim.Server) fence.Grant {
				invoices := s.On("invoices")
				grant := invoices.Renew(invoices.Grant(1, time.Minute))
				invoices.Write(grant, invoices.Read(grant), 1)
				invoices.Reclaim(grant)
				return grant
			})
			return history.OutcomeCommitted
		})
	}
	s := design("{version: 2, workers: 1, tasks: 1, resources: [orders, invoices], script: []}")
	run := must(sim.Replay(s, sim.Options{Parts: sim.Parts{Setup: setup}}))
	for _, e := range run.History.Events {
		if e.Kind == history.Granted || e.Kind == history.Renewed || e.Kind == history.Wrote ||
			e.Kind == history.Reclaimed {
			fmt.Println(e.Kind, run.History.Setup.Resources[e.Resource].Name)
		}
	}
	// Output:
	// granted invoices
	// renewed invoices
	// wrote invoices
	// reclaimed invoices
}
