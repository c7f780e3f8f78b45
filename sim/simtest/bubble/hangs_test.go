package bubble_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest/bubble"
)

// afterAnError misbehaves only in a run with a fault, so that the seed matters.
func afterAnError(misbehave func(context.Context, *probe)) func(*bubble.World) {
	return alone(func(ctx context.Context, p *probe) {
		for range 4 {
			if p.ping(ctx, "") != nil {
				misbehave(ctx, p)
				return
			}
		}
	})
}

// marked is the place in this file of the line that ends with a comment.
func marked(t *testing.T, source []byte, mark string) string {
	t.Helper()
	for i, line := range strings.Split(string(source), "\n") {
		if strings.HasSuffix(line, "// "+mark) {
			return fmt.Sprintf("hangs_test.go:%d", i+1)
		}
	}
	t.Fatalf("no line is marked %q", mark)
	return ""
}

// database connects at once, to nothing.
type database struct{ driver.Conn }

func (d database) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (database) Driver() driver.Driver                          { return nil }
func (database) Close() error                                   { return nil }

func TestMisbehaviourIsReportedWithItsSeedAndLine(t *testing.T) {
	source, err := os.ReadFile("hangs_test.go")
	if err != nil {
		t.Fatal(err)
	}
	outside := make(chan struct{})
	defer close(outside)
	// This pool is outside the simulation, and its one connection is taken.
	exhausted := sql.OpenDB(database{})
	exhausted.SetMaxOpenConns(1)
	background := t.Context()
	if _, err := exhausted.Conn(background); err != nil {
		t.Fatal(err)
	}
	var release atomic.Bool
	for _, c := range []struct {
		name, broken, says string
		misbehave          func(context.Context, *probe)
	}{
		{"panic", "no-panic", "boom", func(context.Context, *probe) {
			panic("boom") // panic
		}},
		{"panic in a service", "no-panic", "boom", func(ctx context.Context, p *probe) {
			for ctx.Err() == nil {
				_, _ = bubble.Call(ctx, p.Process, p.service, "get", "", func() (int, error) {
					panic("boom") // panic in a service
				})
			}
		}},
		{"Goexit", "no-panic", "runtime.Goexit", func(context.Context, *probe) {
			runtime.Goexit() // Goexit
		}},
		{"endless wait", "progress", "A was told to stop", func(context.Context, *probe) {
			select {} // endless wait
		}},
		{"leak", "no-leak", "A left a goroutine", func(context.Context, *probe) {
			go func() {
				for range time.Tick(time.Second) { // leak
					runtime.Gosched()
				}
			}()
		}},
		{"mutex", "no-hang", "while its call at calls_test.go", func(ctx context.Context, p *probe) {
			var mu sync.Mutex
			mu.Lock()
			go func() { defer mu.Unlock(); _ = p.ping(ctx, "") }()
			mu.Lock() // mutex
			defer mu.Unlock()
		}},
		{"outside channel", "no-hang", "outside the simulation", func(context.Context, *probe) {
			<-outside // outside channel
		}},
		{"outside channel in a goroutine", "no-hang", "The goroutine that A started at hangs_test.go", func(context.Context, *probe) {
			go func() {
				<-outside // outside channel in a goroutine
			}()
		}},
		{"pool of database/sql", "no-hang", "inside database/sql.(*DB).Conn", func(context.Context, *probe) {
			_, _ = exhausted.Conn(background) // pool of database/sql
		}},
		{"spin", "no-hang", "A spun", func(context.Context, *probe) {
			for start := time.Now(); time.Since(start) < time.Second && !release.Load(); { // spin
			}
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			defer func() { release.Store(c.name == "spin") }()
			config := under(50, history.Failover)
			if c.broken == "no-hang" {
				config.Patience = 400 * time.Millisecond
			}
			for range 2 { // the search, and then its seed
				report, passed, err := bubble.Report(t, config, afterAnError(c.misbehave))
				if passed || err != nil {
					t.Fatalf("passed = %t, error %v:\n%s", passed, err, report)
				}
				says(t, report, c.broken+" is broken", c.says, marked(t, source, c.name), "fails over")
				if os.Getenv("FENCESIM_REPLAY") == "" {
					t.Setenv("FENCESIM_REPLAY", testkit.ReplaySeed(t, report))
				}
			}
		})
	}
}

func TestRetryingWithADeadContextIsASpin(t *testing.T) {
	says(t, bubble.Search(t, under(1), alone(func(ctx context.Context, p *probe) {
		for <-ctx.Done(); p.ping(ctx, "") != nil; {
		}
	})).String(), "no-hang is broken", "A spins at calls_test.go:", "never slept")
}

func TestAPanicInSetupIsAFailure(t *testing.T) {
	says(
		t,
		bubble.Search(t, under(1), func(*bubble.World) { panic("boom") }).String(),
		"no-panic is broken",
		"hangs_test.go:",
	)
}

// Nobody can recover a panic in a goroutine that the code under test started, so
// this one ends a process of its own.
func TestACrashNamesItsSeed(t *testing.T) {
	const child = "BUBBLE_TEST_CRASH"
	if os.Getenv(child) != "" {
		bubble.Check(t, under(50, history.Failover), afterAnError(func(context.Context, *probe) { go panic("boom") }))
		return
	}
	crash := func(env ...string) string {
		cmd := exec.Command(os.Args[0], "-test.run=^TestACrashNamesItsSeed$")
		cmd.Env = append(append(os.Environ(), child+"=1"), env...)
		out, err := cmd.CombinedOutput()
		_, rest, ok := strings.Cut(string(out), `"FENCESIM_REPLAY": "`)
		if err == nil || !ok {
			t.Fatalf("error %v, and no seed:\n%s", err, out)
		}
		seed, _, _ := strings.Cut(rest, `"`)
		return seed
	}
	if seed := crash(); crash("FENCESIM_REPLAY="+seed) != seed {
		t.Errorf("seed %s crashed under another name", seed)
	}
}

func TestAPartitionIsNotShrunkToNoTime(t *testing.T) {
	r := bubble.Search(t, under(50, history.Partition), afterAnError(func(context.Context, *probe) { panic("cut off") }))
	if report := fmt.Sprint(r); !strings.Contains(report, "- cut ") || strings.Contains(report, "for 0s") {
		t.Error(report)
	}
}
