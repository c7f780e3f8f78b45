package command_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/host/command"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// The test binary is its own child: "serve QUIRK ARG" makes it a worker or a target.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "serve" {
		serve(os.Args[2], os.Args[3])
		return
	}
	os.Exit(m.Run())
}

// serve claims, reads, commits and releases, and has a quirk when it comes to commit.
func serve(quirk, arg string) {
	note := func(pid int) {
		_ = os.WriteFile(filepath.Join("pids", fmt.Sprint(pid)), nil, 0o666)
	}
	note(os.Getpid())
	if quirk == "sleep" {
		time.Sleep(time.Minute)
		return
	}
	helper := exec.Command(os.Args[0], "serve", "sleep", "")
	if helper.Stdout, helper.Stderr = os.Stdout, os.Stderr; helper.Start() == nil {
		note(helper.Process.Pid)
	}
	steps, runs := map[int]int{}, 0
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var m struct {
			Type, Worker string
			Task         int
		}
		_ = json.Unmarshal(lines.Bytes(), &m)
		answer := `{"ok":true}`
		switch m.Type {
		case "hello":
			if answer = `{"protocol":1}`; quirk == "hello" {
				answer = arg
			}
		case "begin":
			steps, runs = map[int]int{}, runs+1
		case "abort":
			if quirk == "abort" {
				answer = arg
			}
		case "read", "commit":
			answer = arg
		case "start", "result":
			answer = []string{`{"call":"claim"}`, `{"call":"read"}`, `{"call":"commit","value":1}`, `{"call":"release"}`, `{"call":"finish","outcome":"unknown"}`}[min(steps[m.Task], 4)]
			if steps[m.Task]++; steps[m.Task] == 3 || quirk == "loop" {
				answer = misbehave(quirk, arg, answer, runs)
			}
		}
		fmt.Println(answer)
	}
	if quirk == "linger" {
		time.Sleep(time.Minute)
	}
}

func misbehave(quirk, arg, usual string, runs int) string {
	switch quirk {
	case "say", "loop":
		return arg
	case "remember":
		return fmt.Sprintf(`{"call":"commit","value":%d}`, runs)
	case "crash-later":
		if runs > 20 {
			os.Exit(1)
		}
	case "crash":
		fmt.Fprint(os.Stderr, strings.Repeat("chatter\n", 100_000)+"last words\x1b[2J\n")
		os.Exit(3)
	case "hang":
		fmt.Fprintln(os.Stderr, "about to wait")
		time.Sleep(time.Minute)
	case "flood":
		for {
			fmt.Print("xxxxxxxxxxxxxxxx")
		}
	}
	return usual
}

// scenario has this binary as its worker. Once the test is over, nothing that it started may be left.
func scenario(t *testing.T, quirk, arg string) spec.Scenario {
	t.Helper()
	self, err := os.Executable()
	dir := t.TempDir()
	if err = errors.Join(err, os.Mkdir(filepath.Join(dir, "pids"), 0o777)); err != nil {
		t.Fatal(err)
	}
	s := spec.Default(spec.Leased, spec.Colocated)
	s.Workers, s.Tasks, s.Worker = 2, 1, spec.Command{
		Args:    []string{self, "serve", quirk, arg},
		Dir:     dir,
		Timeout: time.Minute,
	}
	s.Invariants.Except = append(s.Invariants.Except, "at-most-once", "stale-owner-stops", "no-lost-update")
	t.Cleanup(func() { expectNoneLeft(t, started(t, dir)) })
	return s
}

func started(t *testing.T, dir string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "pids", "*"))
	if err != nil {
		t.Fatal(err)
	}
	for i := range files {
		files[i] = filepath.Base(files[i])
	}
	return files
}

// expectNoneLeft asks /proc, where there is one. A process that was killed may take a moment to go.
func expectNoneLeft(t *testing.T, pids []string) {
	t.Helper()
	for _, pid := range pids {
		for waited := 0; ; waited++ {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			if err != nil || strings.Contains(string(stat), ") Z ") {
				break
			} else if waited == 500 {
				t.Fatalf("process %s was left behind: %s", pid, stat)
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}

var allowed = sim.Options{AllowCommands: true, Runs: 40, Jobs: 1, NoRemedies: true}

func TestNothingRunsUnlessAllowed(t *testing.T) {
	s := scenario(t, "", "")
	_, runErr := sim.Run(t.Context(), s, sim.Options{})
	_, gateErr := sim.Gate(t.Context(), s, sim.Options{})
	_, replayErr := sim.Replay(s, sim.Options{})
	for _, err := range []error{runErr, gateErr, replayErr} {
		if err == nil || !strings.Contains(err.Error(), "worker.command: this scenario would run") {
			t.Errorf("got %v", err)
		}
	}
	if pids := started(t, s.Worker.Dir); len(pids) > 0 {
		t.Errorf("%v were started", pids)
	}
}

func TestOneProcessServesEveryRunAndJobsChangeNothing(t *testing.T) {
	s := scenario(t, "linger", "")
	one, err := sim.Run(t.Context(), s, allowed)
	if pids := started(t, s.Worker.Dir); err != nil || one.Runs != 40 || len(pids) != 2 {
		t.Fatalf("%v; a worker and its helper were wanted, and %v were started", err, pids)
	}
	o := allowed
	o.Jobs = 3
	if many, err := sim.Run(t.Context(), s, o); err != nil || many.Digest != one.Digest {
		t.Errorf("got %v, or another digest", err)
	}
}

func TestAFailingCommandIsExplained(t *testing.T) {
	for _, c := range []struct{ quirk, arg, want string }{
		{"crash", "", "ended (exit status 3) before it answered \"result\"\nits standard error ends:\n  chatter"},
		{"crash", "", `  last words\x1b[2J`},
		{"hang", "", "within 3s; look for a loop or a wait in real time, or raise worker.command_timeout\nits standard error ends:\n  about to wait"},
		{"flood", "", "at most 64 KiB"},
		{"say", "debug: \x1b[31mhere", `belongs on standard error` + "\n" + `it answered "result" with: debug: \x1b[31mhere`},
		{"say", "", "an empty line"},
		{"say", "{\"call\":\"work\"}\n{\"call\":\"work\"}", "exactly one line"},
		{"say", `{"call":"comit"}`, `"call" is one of`},
		{"say", `{"call":"commit"}`, `needs a "value"`},
		{"say", `{"call":"commit","value":1.5}`, `"value" cannot be a JSON number 1.5`},
		{"say", `{"call":"commit","valeu":1}`, `unknown field "valeu"`},
		{"say", `{"call":"read","target":"cache"}`, `"target" is one of`},
		{"say", `{"call":"sleep"}`, `needs "seconds"`},
		{"say", `{"call":"sleep","seconds":-1}`, "negative"},
		{"say", `{"call":"sleep","seconds":1e18}`, "at most 292 years\n"},
		{"hello", "a banner", "import it before anything prints"},
		{"say", `{"call":"choose","options":["two words"]}`, "each one word"},
		{"say", `{"call":"finish"}`, `needs an "outcome"`},
		{"say", `{"call":"finish","outcome":"comitted"}`, `did you mean "committed"?`},
		{"hello", `{"protocol":2}`, "speaks protocol 1"},
		{"hello", `{"error":"no licence"}`, "refused to serve: no licence"},
		{"abort", `{"call":"release"}`, "makes no more calls"},
	} {
		t.Run(c.quirk, func(t *testing.T) {
			s := scenario(t, c.quirk, c.arg)
			if c.quirk == "hang" {
				t.Parallel()
				s.Worker.Timeout = 3 * time.Second
			}
			_, err := sim.Run(t.Context(), s, allowed)
			if _, ok := errors.AsType[*command.Error](err); !ok ||
				!strings.HasPrefix(err.Error(), "in the run of seed ") || !strings.Contains(err.Error(), c.want) ||
				len(err.Error()) > 2000 {
				t.Errorf("got %.2000v\nwant %s", err, c.want)
			}
		})
	}
}

func TestTheSeedOfAFailureIsTheSameForAnyJobsAndReplays(t *testing.T) {
	s := scenario(t, "abort", "rubbish")
	o := allowed
	o.Runs = 200
	_, one := sim.Run(t.Context(), s, o)
	o.Jobs = 4
	_, many := sim.Run(t.Context(), s, o)
	if one == nil || many == nil || one.Error() != many.Error() {
		t.Fatalf("one job: %v\nfour: %v", one, many)
	}
	o.Seed, _, _ = strings.Cut(strings.TrimPrefix(one.Error(), "in the run of seed "), ",")
	if _, again := sim.Replay(s, o); again == nil || again.Error() != one.Error() {
		t.Errorf("seed %s gave %v", o.Seed, again)
	}
}

func TestAFailureAfterTheSearchIsNotLost(t *testing.T) {
	o := allowed
	o.Runs = 20
	o.Search = sim.Random // which makes no aimed runs, so that the next is the self-check's
	if _, err := sim.Run(t.Context(), scenario(t, "crash-later", ""), o); err == nil ||
		!strings.Contains(err.Error(), "checking or shrinking") {
		t.Errorf("got %v", err)
	}
}

func TestACommandThatCannotStart(t *testing.T) {
	for want, c := range map[string]spec.Command{
		"is not on the PATH":  {Args: []string{"no-such-program-here"}},
		"could not be":        {Args: []string{"./no-such-program-here"}},
		"there is no folder ": {Args: []string{"go"}, Dir: filepath.Join(t.TempDir(), "gone")},
	} {
		s := scenario(t, "", "")
		s.Worker = c
		if _, err := sim.Replay(s, allowed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestATargetsAnswerIsChecked(t *testing.T) {
	for answer, want := range map[string]string{
		`{"value":0,"version":0}`: `"value", "version" and "stamp"`,
		`{"refusal":["busy"]}`:    "version_conflict, ",
	} {
		s := scenario(t, "", answer)
		s.Targets[0].Command, s.Worker = s.Worker, spec.Command{}
		if _, err := sim.Replay(s, allowed); err == nil || !strings.Contains(err.Error(), "the target's command") ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnErrorInTheCodeUnderTestIsAFinding(t *testing.T) {
	r, err := sim.Run(t.Context(), scenario(t, "say", `{"error":"KeyError: 'x'"}`), allowed)
	if err != nil || len(r.Broken) != 1 || r.Broken[0].Invariant != sim.NoPanic ||
		!strings.HasSuffix(r.Broken[0].Why, "raised an error: KeyError: 'x'") {
		t.Fatalf("got %+v, %v", r, err)
	}
}

func TestATaskThatSpinsIsStopped(t *testing.T) {
	r, err := sim.Replay(scenario(t, "loop", `{"call":"choose","options":["again"]}`), allowed)
	if err != nil || len(r.Broken) != 1 || !strings.Contains(r.Broken[0].Why, "20,000 calls") {
		t.Fatalf("got %+v, %v", r, err)
	}
}

func TestMemoryAcrossRunsIsCaught(t *testing.T) {
	if _, err := sim.Run(t.Context(), scenario(t, "remember", ""), allowed); !errors.Is(err, sim.ErrNotDeterministic) {
		t.Errorf("got %v", err)
	}
}

// TestNothingOutlivesAKilledSimulator kills a copy of this test while its child hangs.
func TestNothingOutlivesAKilledSimulator(t *testing.T) {
	s := scenario(t, "hang", "")
	if dir := os.Getenv("FENCESIM_TEST_DIR"); dir != "" {
		s.Worker.Dir = dir
		_, _ = sim.Replay(s, allowed)
		return
	}
	simulator := exec.Command(s.Worker.Args[0], "-test.run", t.Name())
	simulator.Env = append(os.Environ(), "FENCESIM_TEST_DIR="+s.Worker.Dir, "TMPDIR="+t.TempDir())
	if err := simulator.Start(); err != nil {
		t.Fatal(err)
	}
	for waited := 0; len(started(t, s.Worker.Dir)) < 2 && waited < 1500; waited++ {
		time.Sleep(20 * time.Millisecond)
	}
	if err := simulator.Process.Kill(); err != nil || simulator.Wait() == nil || len(started(t, s.Worker.Dir)) < 2 {
		t.Fatalf("the simulator was not killed in the middle of a run: %v", err)
	}
}
