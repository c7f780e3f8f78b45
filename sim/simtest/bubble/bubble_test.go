package bubble_test

import (
	"context"
	"errors"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

const ttl = 4 * time.Second

var errHeld = errors.New("held")

// leases is a lock service, judged by its own clock.
type leases struct {
	*bubble.Service
	token   fence.Token
	expires time.Time
}

func (l *leases) claim(ctx context.Context, p *bubble.Process) (fence.Token, error) {
	return bubble.Call(ctx, p, l.Service, "claim", "", func() (fence.Token, error) {
		if l.Now().Before(l.expires) {
			return 0, errHeld
		}
		l.token, l.expires = l.token+1, l.Now().Add(ttl)
		return l.token, nil
	})
}

// workers makes a world in which two processes run job each time that they get the
// lease. Its context ends a little before the lease does, by their own clock.
func workers(
	checks fence.Checks,
	job func(context.Context, *bubble.Process, *bubble.Resource, fence.Token),
) func(*bubble.World) {
	return func(w *bubble.World) {
		l, orders := &leases{Service: w.Service("leases")}, w.Resource("orders", checks)
		for _, name := range []string{"A", "B"} {
			w.Process(name, func(ctx context.Context, p *bubble.Process) {
				for ctx.Err() == nil {
					held, cancel := context.WithTimeout(ctx, ttl*9/10)
					if token, err := l.claim(held, p); err == nil && held.Err() == nil {
						job(held, p, orders, token)
						time.Sleep(ttl / 2)
					}
					cancel()
					time.Sleep(time.Second + time.Duration(rand.Intn(100))*time.Millisecond)
				}
			})
		}
	}
}

func increment(ctx context.Context, p *bubble.Process, r *bubble.Resource, token fence.Token) {
	if n, err := r.Read(ctx, p, token); err == nil {
		_ = r.Write(ctx, p, token, n+1) // a refusal ends the job
	}
}

func work(ctx context.Context, p *bubble.Process, r *bubble.Resource, token fence.Token) {
	defer p.Believe(r, token)()
	defer p.Guarded(r)()
	<-ctx.Done()
}

var fenced = fence.Checks{HighestToken: true, FencedReads: true}

func under(runs int, faults ...history.Fault) bubble.Config {
	return bubble.Config{TTL: ttl, Runs: runs, Faults: bubble.Faults(faults...)}
}

func says(t *testing.T, report string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(report, want) {
			t.Fatalf("the report lacks %q:\n%s", want, report)
		}
	}
	t.Log(report)
}

func TestAnUnfencedWriteIsFoundShrunkAndExact(t *testing.T) {
	r := bubble.Search(t, under(150, history.Delay), workers(fence.Checks{}, increment))
	says(t, r.String(), "delay ", `'s "write" to store by `)
	for _, name := range []invariants.Name{invariants.NoStaleApply, invariants.NoLostUpdate, invariants.TokenOrder} {
		if !r.Broke(name) {
			t.Errorf("%s was not broken", name)
		}
	}
	for i, f := range r.Broken {
		if len(f.Story.Script) != 1 || !r.Reruns[i].Exact() {
			t.Errorf("%s: story %q, replay %s", f.Invariant, f.Story.Script, r.Reruns[i])
		}
		if again := invariants.Check(f.History, []invariants.Name{f.Invariant}); len(again) != 1 || again[0].Why != f.Why {
			t.Errorf("the history of %s shows %v", f.Invariant, again)
		}
	}
}

func TestFencingHoldsUnderEveryFault(t *testing.T) {
	c, world := bubble.Config{TTL: ttl, Runs: 200}, workers(fenced, increment)
	r := bubble.Search(t, c, world)
	if r.Verdict != sim.Holds || len(r.Faults) != 9 || len(r.Warnings) > 0 || r.Coverage.Seen["stale_token"] == 0 {
		t.Fatal(r)
	}
	if again := bubble.Search(t, c, world); again.String() != r.String() {
		t.Errorf("one search gave two reports:\n%s\n%s", r, again)
	}
}

// A slow reply makes the older grant the later belief. The store still sees the
// tokens in order, so nothing is stale.
func TestGrantsAreOrderedByToken(t *testing.T) {
	r := bubble.Search(t, under(5), func(w *bubble.World) {
		orders := w.Resource("orders", fenced)
		w.Process("new", func(ctx context.Context, p *bubble.Process) {
			p.Believe(orders, 2)
			time.Sleep(2 * ttl)
			increment(ctx, p, orders, 2)
		})
		w.Process("old", func(ctx context.Context, p *bubble.Process) {
			time.Sleep(ttl)
			increment(ctx, p, orders, 1)
		})
	})
	if r.Verdict != sim.Holds {
		t.Fatal(r)
	}
}

func TestOnlyTheServersClockDefeatsACarefulWorker(t *testing.T) {
	careful := workers(fence.Checks{}, work)
	if r := bubble.Search(t, under(100, history.Delay, history.Partition, history.Stall, history.LeaseExpiry, history.Failover), careful); r.Verdict != sim.Holds {
		t.Fatal(r)
	}
	says(
		t,
		bubble.Search(t, under(100, history.ClockSkew), careful).String(),
		"exclusive-work is broken",
		"that service's clock",
		"leases's clock",
	)
}

func TestAFailureIsSavedAndRunsFirst(t *testing.T) {
	t.Chdir(t.TempDir())
	c, unfenced := under(150, history.Delay), workers(fence.Checks{}, increment)
	check := func(passes bool, world func(*bubble.World), wants ...string) string {
		t.Helper()
		report, passed, err := bubble.Report(t, c, world)
		if err != nil || passed != passes {
			t.Fatalf("passed = %t, error %v:\n%s", passed, err, report)
		}
		says(t, report, wants...)
		return report
	}
	report := check(false, unfenced, "is broken", "exact", "-run '^TestAFailureIsSavedAndRunsFirst$'")
	saved, _ := filepath.Glob("testdata/fencesim/TestAFailureIsSavedAndRunsFirst/*.yaml")
	if len(saved) != 1 {
		t.Fatalf("one story was saved as %q", saved)
	}
	name := filepath.ToSlash(saved[0])
	check(false, unfenced, name+" still fails")
	check(true, workers(fenced, increment), name+" now passes", "HOLDS")
	check(true, workers(fenced, work), name+" no longer applies")

	for body, want := range map[string]string{
		"bubble: 3":           "this release reads",
		"bubble: 1\nscrpt: x": "scrpt",
		"bubble: 1\nscript: [delay A's write to store until B is done]": "give a length of time",
		"bubble: 1\nscript: [postpone A's write to store]":              "unknown step",
	} {
		if err := os.WriteFile(saved[0], []byte(body), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, _, err := bubble.Report(t, c, unfenced); err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), name) {
			t.Errorf("%q gave %v", body, err)
		}
	}

	t.Setenv("FENCESIM_REPLAY", testkit.ReplaySeed(t, report))
	check(false, unfenced, "is broken", "seed "+testkit.ReplaySeed(t, report))
}

func TestEachFormatStillOpens(t *testing.T) {
	for _, name := range []string{"bubble-1.yaml", "bubble-2.yaml"} {
		t.Run(strings.TrimSuffix(name, ".yaml"), func(t *testing.T) {
			body, err := os.ReadFile("../../../testdata/formats/" + name)
			t.Chdir(t.TempDir())
			dir := filepath.Join("testdata", "fencesim", t.Name())
			err = errors.Join(err, os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, "old.yaml"), body, 0o666))
			if err != nil {
				t.Fatal(err)
			}
			report, _, err := bubble.Report(t, under(1, history.Delay), workers(fence.Checks{}, increment))
			if err != nil {
				t.Fatal(err)
			}
			says(t, report, "old.yaml still fails", "no-stale-apply is broken")
		})
	}
}

func TestAWriteThatForgetsItsTokenIsJudgedByTheBelief(t *testing.T) {
	says(
		t,
		bubble.Search(t, under(150, history.Delay), workers(fenced, func(ctx context.Context, p *bubble.Process, r *bubble.Resource, token fence.Token) {
			defer p.Believe(r, token)()
			increment(ctx, p, r, 0)
		})).
			String(),
		"no-stale-apply is broken",
	)
}

func TestNothingExercisedIsInconclusive(t *testing.T) {
	idle := func(context.Context, *bubble.Process, *bubble.Resource, fence.Token) {}
	rare := under(2, history.Delay)
	rare.Faults[0].Rate = new(1e-9)
	for want, r := range map[string]*bubble.Result{
		"No process called":     bubble.Search(t, under(2), func(w *bubble.World) { w.Process("A", func(context.Context, *bubble.Process) {}) }),
		"No two processes ever": bubble.Search(t, under(2), workers(fenced, idle)),
		"never struck; raise":   bubble.Search(t, rare, workers(fenced, work)),
	} {
		says(t, r.String(), "CANNOT TELL", want)
	}
	if _, passed, _ := bubble.Report(t, under(2), workers(fenced, idle)); passed {
		t.Error("an inconclusive search passed")
	}
}

func TestAFailureHasAPageAndJUnit(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("FENCESIM_REPORTS", "reports")
	if _, passed, err := bubble.Report(t, under(150, history.Delay), workers(fence.Checks{}, increment)); passed ||
		err != nil {
		t.Fatalf("passed = %t, error %v", passed, err)
	}
	paths, _ := filepath.Glob("reports/*")
	if len(paths) != 2 {
		t.Fatalf("the reports are %q", paths)
	}
	for _, path := range paths {
		report, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		says(t, string(report), "no-stale-apply is broken")
	}
}

func TestAPassSaysThatNoProcessWasFrozen(t *testing.T) {
	r := bubble.Search(t, under(20, history.Delay), workers(fenced, increment))
	says(t, r.String(), "HOLDS", "No process was frozen")
}
