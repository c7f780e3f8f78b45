package sim_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
)

// searchOwn searches two workers with a task each, and requires a verdict.
func searchOwn(t *testing.T, keys string, parts sim.Parts, want sim.Verdict) *sim.Result {
	t.Helper()
	s, err := scenarios.Parse("own", []byte("{version: 1, workers: 2, tasks: 1, "+keys+"}"))
	if err != nil {
		t.Fatal(err)
	}
	runs := int64(40)
	if keys == calm {
		runs = 1
	}
	r, err := sim.Run(t.Context(), s, sim.Options{Parts: parts, Runs: runs})
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != want {
		t.Fatalf("%s: the verdict is %s, want %s; reasons %q, %d broken", keys, r.Verdict, want, r.Reasons, len(r.Broken))
	}
	return r
}

const calm = "faults: none"

// commitAfter is a worker that commits once it has done something else.
func commitAfter(first func(*sim.Task)) sim.Parts {
	return sim.Parts{Worker: func(t *sim.Task) history.Outcome {
		first(t)
		t.Claim()
		t.Commit(t.Read().Value + 1)
		t.Release()
		return history.OutcomeUnknown
	}}
}

func lastLine(f sim.Failure) string { return narrate.Sentence(f.History, f.Event) }

func TestALongTaskIsNotEndless(t *testing.T) {
	// A works in so many steps, and B polls until it is done.
	for _, c := range []struct {
		steps int
		each  time.Duration
	}{{6000, 10 * time.Millisecond}, {1, 5 * time.Hour}, {5, time.Hour}} {
		searchOwn(t, calm, sim.Parts{Setup: func(w *sim.World) {
			done := false
			w.Worker(commitAfter(func(t *sim.Task) {
				for t.Name() == "B" && !done {
					t.Sleep(100 * time.Millisecond)
				}
				for i := 0; i < c.steps && !done; i++ {
					t.Sleep(c.each)
				}
				done = true
			}).Worker)
		}}, sim.Holds)
	}
}

func TestAnEndlessWaitSaysWhatWasSeen(t *testing.T) {
	polls := commitAfter(func(t *sim.Task) {
		for lost := t.Reread().TimedOut; lost; t.Reread() {
			t.Sleep(time.Second)
		}
	})
	f := searchOwn(t, "faults: [response-loss]", polls, sim.Broken).Broken[0]
	if f.Invariant != invariants.Progress || !strings.Contains(lastLine(f), "was still waiting after 100,000 waits and") {
		t.Errorf("%s: %s", f.Invariant, lastLine(f))
	}
	if len(f.Story.Script) != 1 || f.Steps > 60 {
		t.Errorf("the story has %d steps and %d lines", len(f.Story.Script), f.Steps)
	}
	searchOwn(t, "faults: [response-loss], invariants: {except: [progress]}", polls, sim.Inconclusive)
}

func TestAPanicEndsItsStory(t *testing.T) {
	for want, setup := range map[string]func(*sim.World){
		"A panics at own_test.go:": func(w *sim.World) {
			w.Worker(func(t *sim.Task) history.Outcome { t.Claim(); defer t.Release(); panic("boom") })
		},
		"locks panics at own_test.go:": func(w *sim.World) {
			locks := w.Service("locks", history.Service)
			w.Actor("client", func(a *sim.Actor) { sim.Call(a, locks, "get", func(*sim.Server) bool { panic("boom") }) })
		},
		"The code under test panics at own_test.go:": func(w *sim.World) { w.Finally(func() { panic("boom") }) },
	} {
		if got := lastLine(searchOwn(t, calm, sim.Parts{Setup: setup}, sim.Broken).Broken[0]); !strings.HasPrefix(got, want) {
			t.Errorf("the story ends with %q, want %q", got, want)
		}
	}
}

func TestASetupThatHangsIsReported(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	s, _ := scenarios.Parse("own", []byte("version: 1"))
	_, err := sim.Run(
		t.Context(),
		s,
		sim.Options{Parts: sim.Parts{Setup: func(*sim.World) { <-release }}, Patience: 100 * time.Millisecond},
	)
	if _, stuck := errors.AsType[*sim.StuckError](err); !stuck || !strings.Contains(err.Error(), "in Setup") ||
		!strings.Contains(err.Error(), "own_test.go") {
		t.Error(err)
	}
}

func TestGuardedTurnsOnExclusiveWork(t *testing.T) {
	const delay = "faults: [delay]"
	guarded := func(lock bool) sim.Parts {
		return sim.Parts{Worker: func(t *sim.Task) history.Outcome {
			if t.Work(); lock { // the slow calls overlap, and are not guarded
				t.Claim()
				defer t.Release()
			}
			t.Guarded(func() { t.Sleep(5 * time.Second) })
			return history.OutcomeSkipped
		}}
	}
	if f := searchOwn(t, calm, guarded(false), sim.Broken).Broken[0]; f.Invariant != invariants.ExclusiveWork {
		t.Errorf("%s is broken", f.Invariant)
	}
	if r := searchOwn(t, "contract: lock, "+delay, guarded(true), sim.Holds); !slices.Contains(r.Checked, invariants.ExclusiveWork) {
		t.Errorf("checked %v", r.Checked)
	}
	searchOwn(t, "faults: none, invariants: {except: [exclusive-work]}", guarded(false), sim.Inconclusive)
}

// pings is a protocol that only calls a service, which setup may add to.
// judged is pings with an invariant that holds, and is evaluated at the end of each run.
func judged() sim.Parts {
	return pings(func(w *sim.World, _ *sim.Service) {
		mine := w.Invariant("mine")
		w.Finally(func() { mine.Require(true, "") })
	})
}

func pings(setup func(*sim.World, *sim.Service)) sim.Parts {
	return sim.Parts{Setup: func(w *sim.World) {
		locks := w.Service("locks", history.Coordinator)
		setup(w, locks)
		w.Worker(func(t *sim.Task) history.Outcome {
			sim.Call(t, locks, "ping", func(*sim.Server) bool { return true })
			return history.OutcomeSkipped
		})
	}}
}

func TestCallsThatNothingJudgesDoNotHold(t *testing.T) {
	searchOwn(t, calm, pings(func(*sim.World, *sim.Service) {}), sim.Inconclusive)
	searchOwn(t, calm, pings(func(w *sim.World, _ *sim.Service) { w.Invariant("mine") }), sim.Inconclusive)
	searchOwn(t, calm, judged(), sim.Holds)
}

func TestFailoverOfOwnServices(t *testing.T) {
	const failover = "faults: [{name: failover, rate: 0.5}]"
	durable := judged()
	if r := searchOwn(t, "coordinator: {failover: lossy}, "+failover, durable, sim.Inconclusive); !strings.Contains(r.Reasons[0], "OnFailover") {
		t.Error(r.Reasons)
	}
	forgets := pings(func(w *sim.World, locks *sim.Service) {
		mine := w.Invariant("mine")
		locks.OnFailover(func(*sim.Server) { mine.Require(false, "forgot") })
	})
	searchOwn(t, "contract: cas, "+failover, forgets, sim.Broken)
	const step = `script: ['with A before "ping", %s fails over in 0s']`
	searchOwn(t, fmt.Sprintf(step, "locks"), forgets, sim.Broken)
	searchOwn(t, fmt.Sprintf(step, "the coordinator"), forgets, sim.Holds)
	searchOwn(t, fmt.Sprintf(step, "locks"), durable, sim.Inconclusive)
}
