package bubble_test

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"math/rand"
	randv2 "math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

// probe is one process with one service, and a rule that it can break.
type probe struct {
	*bubble.Process
	service *bubble.Service
	rule    *bubble.Rule
	served  int
}

func (p *probe) ping(ctx context.Context, key string) error {
	_, err := bubble.Call(ctx, p.Process, p.service, "ping", key, func() (int, error) { p.served++; return 0, nil })
	return err
}

func alone(main func(context.Context, *probe)) func(*bubble.World) {
	return func(w *bubble.World) {
		p := &probe{service: w.Service("server"), rule: w.Invariant("own-rule")}
		w.Process("A", func(ctx context.Context, process *bubble.Process) {
			p.Process = process
			p.rule.Require(process, true, "")
			main(ctx, p)
		})
	}
}

func TestWhatEachFaultDoesToACall(t *testing.T) {
	const size = 3 * time.Second
	for _, c := range []struct {
		fault    history.Fault
		deadline time.Duration
		err      error
		took     time.Duration
		served   int
	}{
		{history.Delay, time.Minute, nil, size, 1},
		{history.Delay, time.Second, context.DeadlineExceeded, time.Second, 1},
		{history.Reorder, time.Minute, nil, size, 1},
		{history.Duplicate, time.Minute, nil, 0, 2},
		{history.ResponseLoss, time.Minute, bubble.ErrTimeout, 2 * ttl, 1},
		{history.Failover, time.Minute, bubble.ErrUnavailable, 0, 0},
		{history.Stall, time.Minute, nil, size, 1},
		{history.Stall, time.Second, context.DeadlineExceeded, time.Second, 1},
		{history.LeaseExpiry, time.Second, context.DeadlineExceeded, ttl + size, 1},
	} {
		config := under(3, c.fault)
		config.Faults[0].Rate, config.Faults[0].Budget, config.Faults[0].Size = new(1.0), new(1), new(dist.Constant(size))
		var err error
		var took time.Duration
		var last *probe
		bubble.Search(t, config, alone(func(ctx context.Context, p *probe) {
			ctx, cancel := context.WithTimeout(ctx, c.deadline)
			defer cancel()
			start := time.Now()
			err = p.ping(ctx, "")
			took, last = time.Since(start).Round(time.Second), p
		}))
		if !errors.Is(err, c.err) || took != c.took || last.served != c.served {
			t.Errorf(
				"%s with a deadline of %s: error %v after %s, served %d times; want %v, %s, %d",
				c.fault,
				c.deadline,
				err,
				took,
				last.served,
				c.err,
				c.took,
				c.served,
			)
		}
	}
}

func TestAPartitionCutsEachWayAndHeals(t *testing.T) {
	config := under(60, history.Partition)
	config.Faults[0].Rate, config.Faults[0].Budget, config.Faults[0].Size = new(
		1.0,
	), new(
		1,
	), new(
		dist.Constant(time.Second),
	)
	config.Timeout = 100 * time.Millisecond
	seen := map[string]bool{}
	bubble.Search(t, config, func(w *bubble.World) {
		this, other := &probe{service: w.Service("this")}, &probe{service: w.Service("other")}
		w.Process("A", func(ctx context.Context, p *bubble.Process) {
			this.Process, other.Process = p, p
			fate := func(p *probe) string {
				if p.ping(ctx, "") == nil {
					return "ok"
				}
				return [...]string{"unsent", "unanswered"}[p.served]
			}
			seen[fate(this)+" "+fate(other)] = true
			time.Sleep(time.Second)
			if err := errors.Join(this.ping(ctx, ""), other.ping(ctx, "")); err != nil {
				t.Errorf("the partition did not heal: %v", err)
			}
		})
	})
	for _, want := range []string{"unsent unsent", "unsent ok", "unanswered ok", "ok unsent", "ok unanswered"} {
		if !seen[want] {
			t.Errorf("no run was %q; saw %v", want, seen)
		}
	}
}

// Each of these is a choice of Go's own, which the harness must hide.
func TestCuresKeepReplayExact(t *testing.T) {
	for name, main := range map[string]func(context.Context, *probe){
		"calls started in map order": func(ctx context.Context, p *probe) {
			var all sync.WaitGroup
			for key := range map[string]bool{"a": true, "b": true, "c": true, "d": true} {
				all.Go(func() { _ = p.ping(ctx, key); p.Note("%s", key) })
			}
			all.Wait()
		},
		"one call from two places": func(ctx context.Context, p *probe) {
			var all sync.WaitGroup
			for _, start := range map[int]func(){
				1: func() { _ = p.ping(ctx, ""); p.Note("one") },
				2: func() { _ = p.ping(ctx, ""); p.Note("two") },
			} {
				all.Go(start)
			}
			all.Wait()
		},
		"global randomness": func(ctx context.Context, p *probe) {
			time.Sleep(time.Duration(rand.Intn(1e9)))
			p.Note("%s", cryptorand.Text())
		},
		"a tick and a deadline together": func(ctx context.Context, p *probe) {
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			for tick := time.Tick(time.Second); ctx.Err() == nil; {
				select {
				case <-tick:
					_ = p.ping(ctx, "")
				case <-ctx.Done():
				}
			}
		},
	} {
		r := bubble.Search(t, under(1), alone(func(ctx context.Context, p *probe) {
			main(ctx, p)
			_ = p.ping(ctx, "")
			p.rule.Require(p.Process, false, "It always breaks.")
		}))
		if !r.Broke("own-rule") || !r.Reruns[0].Exact() || len(r.Warnings) > 0 {
			t.Errorf("%s:\n%s", name, r)
		}
	}
}

func TestAnInexactSeedIsReportedWithItsFirstRun(t *testing.T) {
	runs := 0
	r := bubble.Search(t, under(1), alone(func(ctx context.Context, p *probe) {
		runs++
		p.Note("run %d", runs)
		_ = p.ping(ctx, "")
		p.rule.Require(p.Process, runs%2 == 1, "The run is even.")
	}))
	says(t, r.String(), "failed again 10 of 20; first difference at event 1", "as it was found")
	if first := r.Reruns[0].First; first.Setup.Texts[first.Events[0].Text] != "run 2" {
		t.Errorf("the first history was not kept: %v", first.Setup.Texts)
	}
}

func TestAReplayThatFailsOnlySometimesIsTriedAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	runs := 0
	sometimes := alone(func(ctx context.Context, p *probe) {
		runs++
		_ = p.ping(ctx, "")
		p.rule.Require(p.Process, runs%7 != 0, "It is the seventh.")
	})
	report := func() string {
		runs = 0
		report, passed, err := bubble.Report(t, under(20), sometimes)
		if passed || err != nil {
			t.Fatalf("passed = %t, error %v:\n%s", passed, err, report)
		}
		return report
	}
	found := report()
	says(t, report(), "still fails")
	t.Setenv("FENCESIM_REPLAY", testkit.ReplaySeed(t, found))
	says(t, report(), "It is the seventh.")
}

func TestUnseededChoicesDrawAWarning(t *testing.T) {
	says(t, bubble.Search(t, under(2), alone(func(ctx context.Context, p *probe) {
		time.Sleep(randv2.N(time.Second))
		_ = p.ping(ctx, "")
	})).String(), "HOLDS", "one seed gave two different runs")
	says(t, bubble.Search(t, under(2), alone(func(ctx context.Context, p *probe) {
		for range 2 {
			go p.ping(ctx, "") //nolint:errcheck // only its order matters
		}
		<-ctx.Done()
	})).String(), "makes the same call twice at one instant, at calls_test.go:")
}

func TestMistakesInTheTestAreErrors(t *testing.T) {
	idle := func(context.Context, *bubble.Process) {}
	serving := func(operation string, serve func()) func(*bubble.World) {
		return alone(func(ctx context.Context, p *probe) {
			_, _ = bubble.Call(ctx, p.Process, p.service, operation, "", func() (int, error) { serve(); return 0, nil })
		})
	}
	check := func(want string, c bubble.Config, setup func(*bubble.World)) {
		t.Helper()
		if _, _, err := bubble.Report(t, c, setup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for want, setup := range map[string]func(*bubble.World){
		"adds no process":         func(*bubble.World) {},
		`cannot name "a b"`:       func(w *bubble.World) { w.Process("a b", idle) },
		`are called "A"`:          func(w *bubble.World) { w.Service("A"); w.Process("A", idle) },
		"after the run has begun": func(w *bubble.World) { w.Process("A", func(context.Context, *bubble.Process) { w.Service("late") }) },
		"no built-in one has":     func(w *bubble.World) { w.Invariant("progress") },
		"needs an operation":      serving("", func() {}),
		"let time pass":           serving("get", func() { time.Sleep(time.Second) }),
		"seed 1, the serve":       serving("get", func() { time.Sleep(time.Second) }),
		"never returned":          serving("get", func() { select {} }),
		"function is nil":         nil,
	} {
		check(want, under(1), setup)
	}
	fine := serving("get", func() {})
	check("TTL must be above zero", bubble.Config{}, fine)
	check(`the fault "crash"`, under(1, history.Crash), fine)
	check(`the search "exhaustive"`, bubble.Config{TTL: ttl, Search: "exhaustive"}, fine)
}

func TestAParallelTestIsRefused(t *testing.T) {
	t.Parallel()
	if _, _, err := bubble.Report(t, under(1), func(*bubble.World) {}); err == nil ||
		!strings.Contains(err.Error(), "cannot be parallel") {
		t.Error(err)
	}
}

func TestAFaultIsConfinedToNamedOperations(t *testing.T) {
	for operation, want := range map[string]error{"ping": bubble.ErrTimeout, "other": nil} {
		config := under(3, history.ResponseLoss)
		config.Faults[0].Rate, config.Faults[0].Calls = new(1.0), []string{operation}
		var err error
		bubble.Search(t, config, alone(func(ctx context.Context, p *probe) { err = p.ping(ctx, "") }))
		if !errors.Is(err, want) {
			t.Errorf("with the fault confined to %s, ping gave %v, want %v", operation, err, want)
		}
	}
}
