package simtest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/simtest"
)

// spy is a test whose failure is the thing under test.
type spy struct {
	testing.TB
	mu     sync.Mutex
	out    strings.Builder
	failed bool
}

func (s *spy) Log(args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fmt.Fprintln(&s.out, args...)
}

func (s *spy) Error(args ...any) {
	s.Log(args...)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failed = true
}

func (s *spy) Logf(format string, args ...any)   { s.Log(fmt.Sprintf(format, args...)) }
func (s *spy) Errorf(format string, args ...any) { s.Error(fmt.Sprintf(format, args...)) }
func (s *spy) Fatal(args ...any)                 { s.Error(args...); runtime.Goexit() }

// observe runs a test, and checks whether it failed and what it said.
func observe(t *testing.T, fails bool, test func(testing.TB), says ...string) string {
	t.Helper()
	s, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(s)
	}()
	<-done
	out := s.out.String()
	if s.failed != fails {
		t.Fatalf("failed = %t, want %t:\n%s", s.failed, fails, out)
	}
	for _, want := range says {
		if !strings.Contains(out, want) {
			t.Fatalf("the output lacks %q:\n%s", want, out)
		}
	}
	t.Log(out)
	return out
}

func increment(t *sim.Task) history.Outcome {
	t.Claim()
	defer t.Release()
	read := t.Read()
	switch {
	case read.Applied:
		return history.OutcomeCommitted
	case !read.OK() || !t.Work():
		return history.OutcomeUnknown
	case t.Commit(read.Value + 1).OK():
		return history.OutcomeCommitted
	}
	return history.OutcomeUnknown
}

const (
	versionOnly = "{version: 1, target: {checks: [version]}, faults: [lease-expiry]}"
	fenced      = "{version: 1, faults: [lease-expiry]}"
)

func checking(yaml string, worker func(*sim.Task) history.Outcome, options ...simtest.Option) func(testing.TB) {
	return func(t testing.TB) {
		simtest.Check(
			t,
			simtest.Scenario(t, yaml),
			sim.Parts{Worker: worker},
			append([]simtest.Option{simtest.Runs(200)}, options...)...)
	}
}

func TestAFailureIsSavedAndRunsFirst(t *testing.T) {
	t.Chdir(t.TempDir())
	out := observe(t, true, checking(versionOnly, increment), "no-stale-apply is broken", "until its lease lapses",
		"go test github.com/fencesim/fencesim/sim/simtest -run '^TestAFailureIsSavedAndRunsFirst$'")
	saved, _ := filepath.Glob("testdata/fencesim/TestAFailureIsSavedAndRunsFirst/no-stale-apply-*.yaml")
	if len(saved) != 1 {
		t.Fatalf("saved %v, want one file", saved)
	}
	name := filepath.ToSlash(saved[0])
	observe(t, true, checking(versionOnly, increment, simtest.Runs(1)), name+" still fails")
	observe(t, false, checking(fenced, increment), name+" now passes", "stale_read_generation")
	observe(t, false, checking("{version: 1, contract: lock, faults: [delay]}", increment), name+" no longer applies")

	if err := os.WriteFile(saved[0], []byte("version: 1\nscrpt: []\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	observe(t, true, checking(fenced, increment), "scrpt", "delete it")

	t.Setenv("FENCESIM_REPLAY", testkit.ReplaySeed(t, out))
	observe(t, true, checking(versionOnly, increment), "no-stale-apply is broken", "seed "+testkit.ReplaySeed(t, out))
}

func TestAFailureThatCannotBeSavedIsStillTold(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Symlink("nowhere/at/all", "testdata"); err != nil {
		t.Skip(err)
	}
	observe(t, true, checking(versionOnly, increment), "no-stale-apply is broken", "could not be saved", "FENCESIM_REPLAY=")
}

func TestInconclusiveFails(t *testing.T) {
	idle := func(*sim.Task) history.Outcome { return history.OutcomeSkipped }
	observe(t, true, checking(fenced, idle), "CANNOT TELL", "commit was attempted")
}

func TestBreaks(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("FENCESIM_RUNS", "1")
	observe(t, false, checking(versionOnly, increment, simtest.Breaks(invariants.NoStaleApply)), "as expected")
	observe(t, true, checking(fenced, increment, simtest.Breaks(invariants.NoStaleApply)), "expected to break, and did not")
	observe(t, true, checking(fenced, increment, simtest.Breaks("no-such")), "not checked")
	observe(
		t,
		true,
		checking(
			"{version: 1, target: {checks: []}, faults: [lease-expiry], expect: {breaks: [no-stale-apply]}}",
			increment,
		),
		"no-lost-update is broken",
	)
	if _, err := os.Stat("testdata"); err == nil {
		t.Error("an expected failure was saved")
	}
}

func TestBadSettings(t *testing.T) {
	observe(t, true, checking("{version: 1, tll: 3}", increment), `unknown key "tll"`)
	observe(t, true, checking("{version: 1, contract: merge}", increment), "your own worker can use")
	for _, name := range []string{"FENCESIM_PATIENCE", "FENCESIM_RUNS"} {
		t.Setenv(name, "lots")
		observe(t, true, checking(fenced, increment), name+` is "lots"`)
	}
}

// whenRefused is a worker that misbehaves only in a run with a race.
func whenRefused(misbehave func(*sim.Task)) func(*sim.Task) history.Outcome {
	return func(t *sim.Task) history.Outcome {
		t.Claim()
		if !t.Commit(t.Read().Value + 1).OK() {
			misbehave(t)
		}
		t.Release()
		return history.OutcomeUnknown
	}
}

func TestMisbehaviourIsReportedWithItsSeed(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for name, c := range map[string]struct {
		misbehave func(*sim.Task)
		says      []string
	}{
		"panic": {func(*sim.Task) { panic("boom") }, []string{"no-panic is broken", "check_test.go", "boom"}},
		"endless wait": {func(t *sim.Task) {
			for {
				t.Sleep(time.Second)
			}
		}, []string{"progress is broken"}},
		"hang":   {func(*sim.Task) { <-release }, []string{"hung or spun", "check_test.go"}},
		"Goexit": {func(*sim.Task) { runtime.Goexit() }, []string{"called runtime.Goexit"}},
		"spin": {func(*sim.Task) {
			for {
				select {
				case <-release:
					return
				default:
					runtime.Gosched()
				}
			}
		}, []string{"hung or spun", "check_test.go"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			options := []simtest.Option{simtest.Jobs(1)}
			if c.says[0] == "hung or spun" {
				options = append(options, simtest.Patience(300*time.Millisecond))
			}
			test := checking(fenced, whenRefused(c.misbehave), options...)
			t.Setenv("FENCESIM_REPLAY", testkit.ReplaySeed(t, observe(t, true, test, c.says...)))
			observe(t, true, test, c.says...)
		})
	}
}

func TestGoexitInAnInvariant(t *testing.T) {
	observe(t, true, func(t testing.TB) {
		fatal := sim.Invariant{
			Name:  "fatal",
			Check: func(*history.History) error { t.Fatal("from the invariant"); return nil },
		}
		simtest.Check(t, simtest.Scenario(t, fenced), sim.Parts{Invariants: []sim.Invariant{fatal}})
	}, "from the invariant", "called runtime.Goexit", "FENCESIM_REPLAY=")
}

func TestCodeThatKeepsStateIsNotDeterministic(t *testing.T) {
	var calls time.Duration
	observe(t, true, checking(fenced, func(t *sim.Task) history.Outcome {
		calls++
		t.Sleep(calls)
		return increment(t)
	}, simtest.Jobs(1)), "not deterministic", "first differ")
}

func TestDiff(t *testing.T) {
	replay := func(seed string) *history.History {
		r, err := sim.Replay(simtest.Scenario(t, fenced), sim.Options{Seed: seed, Parts: sim.Parts{Worker: increment}})
		if err != nil {
			t.Fatal(err)
		}
		return r.History
	}
	if diff := simtest.Diff(replay("1"), replay("1")); diff != "" {
		t.Errorf("one seed gave two histories:\n%s", diff)
	}
	if diff := simtest.Diff(replay("1"), replay("2")); !strings.Contains(diff, "orders/4412") {
		t.Errorf("two seeds should differ in sentences:\n%s", diff)
	}
	edited := replay("1")
	edited.Events[0].Basis++
	if diff := simtest.Diff(replay("1"), edited); !strings.Contains(diff, "Basis") {
		t.Errorf("a field that no sentence shows should be named:\n%s", diff)
	}
}
