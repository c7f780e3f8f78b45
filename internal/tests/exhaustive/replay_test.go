package exhaustive

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// byReplay keeps the seeded runs that follow the placements to one, so that these tests are about the placements.
func byReplay(parts sim.Parts) sim.Options {
	return sim.Options{Search: sim.Exhaustive, Parts: parts, Runs: 1}
}

// placed lists the invariants that a placement broke.
func placed(r *sim.Result) (names []invariants.Name) {
	for _, f := range r.Broken {
		if strings.HasPrefix(f.Seed, "path:") {
			names = append(names, f.Invariant)
		}
	}
	return names
}

func careful(t *sim.Task) history.Outcome {
	t.Claim()
	defer t.Release()
	read := t.Read()
	if read.Applied || read.OK() && t.Work() && t.Commit(read.Value+1).OK() {
		return history.OutcomeCommitted
	}
	return history.OutcomeUnknown
}

func commitsAgainOnTimeout(t *sim.Task) history.Outcome {
	t.Claim()
	defer t.Release()
	if read := t.Read(); read.OK() && !read.Applied && t.Work() && t.Commit(read.Value+1).TimedOut {
		t.Commit(t.Read().Value + 1)
	}
	return history.OutcomeUnknown
}

func releasesEarly(t *sim.Task) history.Outcome {
	t.Claim()
	read := t.Read()
	t.Release()
	if read.OK() && !read.Applied && t.Work() {
		t.Commit(read.Value + 1)
	}
	return history.OutcomeUnknown
}

// trustsALostReread needs two faults: it takes a reread that times out for one that found nothing.
func trustsALostReread(t *sim.Task) history.Outcome {
	t.Claim()
	defer t.Release()
	if read := t.Read(); read.OK() && t.Work() && t.Commit(read.Value+1).TimedOut && t.Reread().TimedOut {
		return history.OutcomeFailed
	}
	return history.OutcomeUnknown
}

func TestPlacementsMissNothingThatSeedsFind(t *testing.T) {
	const unfenced = "target: {checks: [version]}, "
	broken := 0
	for name, worker := range map[string]func(*sim.Task) history.Outcome{
		"careful": careful, "commits again": commitsAgainOnTimeout, "releases early": releasesEarly,
	} {
		for _, keys := range []string{
			unfenced + "faults: [{name: lease-expiry, budget: 2}]",
			"target: {checks: []}, faults: [{name: duplicate, budget: 1}, {name: crash, budget: 1}]",
			"target: {placement: remote}, faults: [{name: response-loss, budget: 2}]",
			"coordinator: {system: redis}, faults: [{name: failover, budget: 1}]",
		} {
			s := parse(t, "network: {latency: 100ms}, "+keys)
			parts := sim.Parts{Worker: worker}
			r := search(t, s, byReplay(parts))
			if !r.Complete {
				t.Errorf("%s under {%s} is not complete: %v", name, keys, r.Reasons)
			}
			mustReplay(t, s, parts, r)
			for _, f := range search(t, s, sim.Options{Parts: parts, Runs: 400}).Broken {
				broken++
				if !slices.Contains(placed(r), f.Invariant) {
					t.Errorf("%s under {%s}: placements broke %v, and missed %s: %q",
						name, keys, placed(r), f.Invariant, f.Story.Script)
				}
			}
		}
	}
	if broken < 10 {
		t.Errorf("only %d failures were compared", broken)
	}
}

func TestTwoFaultsArePlacedWithinTheirBudget(t *testing.T) {
	parts := sim.Parts{Worker: trustsALostReread}
	r := search(t, parse(t, "faults: [{name: response-loss, rate: 0.000001}]"), byReplay(parts))
	if !slices.Contains(placed(r), invariants.HonestOutcome) {
		t.Errorf("under two lost replies it is %s: %v", r.Verdict, r.Reasons)
	}
	if r = search(t, parse(t, "faults: [{name: response-loss, budget: 1}]"), byReplay(parts)); r.Verdict != sim.Holds {
		t.Errorf("under one it is %s: %v", r.Verdict, r.Reasons)
	}
}

// Two workers make three calls each, and the reply to any of them can be lost.
func TestEveryPairOfPlacesIsTried(t *testing.T) {
	const calls = 3
	tried := map[[2 * calls]bool]bool{}
	parts := sim.Parts{Setup: func(w *sim.World) {
		store := w.Service("store", history.Target)
		var lost [2 * calls]bool
		w.Worker(func(t *sim.Task) history.Outcome {
			for i := range calls {
				_, ok := sim.Call(t, store, "ping", func(*sim.Server) bool { return true })
				lost[int(t.Name()[0]-'A')*calls+i] = !ok
			}
			return history.OutcomeSkipped
		})
		w.Finally(func() { tried[lost] = true })
	}}
	search(t, parse(t, "network: {latency: 1ms}, faults: [{name: response-loss, budget: 2, rate: 0.000001}]"), byReplay(parts))
	if want := 1 + 6 + 6*5/2; len(tried) != want {
		t.Errorf("%d sets of replies were lost, want %d", len(tried), want)
	}
}

func TestACorrectWorkerHoldsWhateverTheJobs(t *testing.T) {
	s := parse(t, "network: {latency: 100ms}, faults: [lease-expiry, crash]")
	o := byReplay(sim.Parts{Worker: careful})
	one := search(t, s, o)
	if one.Verdict != sim.Holds || !one.Complete || !strings.Contains(strings.Join(one.Bounds, ";"), "up to 2 steps") {
		t.Fatalf("it is %s within %q: %v", one.Verdict, one.Bounds, one.Reasons)
	}
	o.Jobs = 3
	several, err := sim.Run(t.Context(), s, o)
	if err != nil || several.Digest != one.Digest || several.Runs != one.Runs {
		t.Errorf("three jobs made another search: %v", err)
	}
}

func TestSeededRunsFollowThePlacements(t *testing.T) {
	threeLost := sim.Parts{Worker: func(t *sim.Task) history.Outcome {
		for lost := 1; t.Reread().TimedOut; lost++ {
			if lost == 3 {
				panic("three in a row")
			}
		}
		return careful(t)
	}}
	s := parse(t, "network: {latency: 100ms}, faults: [{name: response-loss, rate: 0.5}]")
	r := search(t, s, sim.Options{Search: sim.Exhaustive, Parts: threeLost, Runs: 200})
	if !breaks(r, sim.NoPanic) || placed(r) != nil {
		t.Errorf("it is %s, and placements broke %v", r.Verdict, placed(r))
	}
	mustReplay(t, s, threeLost, r)
}

func TestASearchByReplayThatIsCutShortSaysSo(t *testing.T) {
	s := parse(t, "workers: 3")
	o := byReplay(sim.Parts{Worker: careful})
	for limit, want := range map[time.Duration]string{0: "places for a step", time.Nanosecond: "the time ran out"} {
		o.Time = limit
		r := search(t, s, o)
		if r.Verdict != sim.Inconclusive || r.Complete || !strings.Contains(strings.Join(r.Reasons, ";"), want) {
			t.Errorf("with a time of %s it is %s: %v", limit, r.Verdict, r.Reasons)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.Time = time.Hour
	o.Progress = func(sim.Progress) { cancel() }
	if r, err := sim.Run(ctx, s, o); err != nil || !r.Interrupted || r.Complete || r.Verdict != sim.Inconclusive {
		t.Errorf("interrupted: %v, %+v", err, r)
	}
	if _, err := sim.Replay(s, sim.Options{Seed: "path:0.1", Parts: o.Parts}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("half a seed gave %v", err)
	}
}
