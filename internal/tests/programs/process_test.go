package programs

import (
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func plain(t *testing.T, args, more string) spec.Scenario {
	return load(t, "programs: [{name: p, go: ./plain, args: ["+args+`], never: [nothing like this], env: {URL: "http://api"}}]`+"\n"+more)
}

func replayed(t *testing.T, s spec.Scenario, seed string) *history.History {
	t.Helper()
	r, err := sim.Replay(s, sim.Options{AllowCommands: true, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return r.History
}

// printed replays a scenario, and returns what its processes printed.
func printed(t *testing.T, s spec.Scenario, seed string) (lines []string) {
	t.Helper()
	h := replayed(t, s, seed)
	for i, e := range h.Events {
		if _, line, ok := strings.Cut(narrate.Sentence(h, i), " prints: "); ok && e.Kind == history.Noted {
			lines = append(lines, strings.TrimSuffix(line, "."))
		}
	}
	return lines
}

func prints(t *testing.T, s spec.Scenario, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, printed(t, s, "")); diff != "" {
		t.Error(diff)
	}
}

func TestALoopThatYieldsLetsTimePass(t *testing.T) {
	prints(t, plain(t, "yield", "script: []"), "woken after 1m0s", "in time: true")
}

func TestNothingRunsWithoutLeave(t *testing.T) {
	_, err := sim.Run(t.Context(), plain(t, "fork", ""), sim.Options{})
	if err == nil || !strings.Contains(err.Error(), "--allow-commands") {
		t.Error(err)
	}
}

func TestWhatCannotBeSimulatedIsNamedWithItsPlace(t *testing.T) {
	for behaviour, want := range map[string]string{
		"spin":  `plain/main.go:2[34]: p-1 spins`,
		"fork":  `plain/main.go:27: p-1 starts another process \(/bin/true\)`,
		"flood": `p-1 floods its output`,
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			_, err := sim.Run(t.Context(), plain(t, behaviour, ""), sim.Options{AllowCommands: true})
			if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
				t.Errorf("got %v, want %s", err, want)
			}
		})
	}
}

func TestNothingTestedIsNoPass(t *testing.T) {
	misnamed := func(old, new string) spec.Scenario {
		s := embeddedRedis
		s.servers = strings.ReplaceAll(s.servers, old, new)
		return s.scenario(t, "LOCK: true, CHECK: fence", "[delay]")
	}
	for want, s := range map[string]spec.Scenario{
		`exits with status 2, having printed "panic: no configuration`: plain(t, "fail", ""),
		"most of all for p-1's timer":                                  plain(t, "poll", ""),
		"there was nothing to check":                                   plain(t, "clocks", ""),
		`no route matches "POST /work"`:                                plain(t, "model", "servers: {api: {system: http, routes: [{match: GET /}]}}"),
		`"lock:7" at store looks like a lock`:                          misnamed(`"lock:*"`, `"locks:*"`),
		"nothing fell under servers.store.records: counters:*":         misnamed(`"counter:*"`, `"counters:*"`),
		"no write was under one":                                       misnamed(`"lock:*"`, `"lo*"`),
		"duplicate is listed but cannot strike":                        embeddedRedis.scenario(t, "CHECK: version", "[duplicate]"),
	} {
		r := search(t, s, sim.Options{Runs: 2, Search: sim.Random, NoRemedies: true})
		if r.Verdict != sim.Inconclusive || !strings.Contains(strings.Join(r.Reasons, "\n"), want) {
			t.Errorf("want %s, got %s", want, report(r))
		}
	}
}

func TestAProgramReachesOnlyWhatTheScenarioNames(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port

	s := plain(t, fmt.Sprintf(`dial, "127.0.0.1:%d"`, port), "faults: []")
	prints(t, s, fmt.Sprintf("dial tcp 127.0.0.1:%d: connect: connection refused", port))
	if r := search(t, s, sim.Options{Runs: 1}); !strings.Contains(report(r), fmt.Sprintf("dialled localhost:%d", port)) {
		t.Error(report(r))
	}
	if process.Isolated() == nil {
		prints(t, plain(t, fmt.Sprint("bypass, ", port), "faults: []"), "network is unreachable")
	}
	_ = listener.SetDeadline(time.Now().Add(time.Millisecond))
	if _, err := listener.Accept(); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the listener was reached: %v", err)
	}
}

func TestAllChanceComesFromTheSeed(t *testing.T) {
	s := plain(t, "chance", "faults: []")
	one, again, other := printed(t, s, "1"), printed(t, s, "1"), printed(t, s, "2")
	if !slices.Equal(one, again) || one[0][:16] == other[0][:16] || !strings.HasSuffix(one[0], " p-1 5000000") {
		t.Errorf("%q\n%q\n%q", one, again, other)
	}
	// A story relies on this, on any toolchain.
	if want := "drew 628"; one[1] != want {
		t.Errorf("got %s, want %s", one[1], want)
	}
}

// Each further thread would move objects in memory, and so change the order of a map whose keys are pointers.
func TestAGoProgramHasOneThread(t *testing.T) {
	prints(t, plain(t, "threads", "script: []"), "threads: 1")
}

const workRoute = `servers: {api: {system: http, routes: [{match: POST /work, takes: 4s, replies: [yes.json, no.json]}]}}` + "\n"

func TestARunThatDoesNotRepeatIsReported(t *testing.T) {
	_, err := sim.Run(t.Context(), plain(t, "unrepeatable", workRoute), sim.Options{AllowCommands: true, Runs: 2})
	if !errors.Is(err, sim.ErrNotDeterministic) || !strings.Contains(err.Error(), "in the bytes of this request") {
		t.Error(err)
	}
}

func TestEachProcessHasItsOwnClocks(t *testing.T) {
	for step, second := range map[string]string{
		`with p-1 before "timer", its clock jumps ahead by 1m (time 2)`:          "wall 1m20s monotonic 20s",
		`with p-1 before "timer", its clock jumps back by 1m (time 2)`:           "wall -40s monotonic 20s",
		`with p-1 before "timer", its machine is suspended for 1m (time 2)`:      "wall 1m20s monotonic 20s",
		`with p-1 before "timer", its clock runs twice as fast for 1m`:           "wall 20s monotonic 20s",
		`stall p-1 before "timer" for 1m (time 2)`:                               "wall 1m20s monotonic 1m20s",
		`crash p-1 before "timer" and restart it after 1s (time 2)`:              "wall 10s monotonic 10s",
		`crash p-1 before "timer" with SIGTERM and restart it after 1s (time 2)`: "wall 10s monotonic 10s",
	} {
		if lines := printed(t, plain(t, "clocks", "script: ['"+step+"']"), ""); lines[1] != second {
			t.Errorf("after %s it printed %q", step, lines)
		}
	}
}

func TestSIGTERMReachesAHandler(t *testing.T) {
	prints(t, plain(t, "signals", "duration: 1m\nscript: []"), "stopping")
	prints(t, plain(t, "signals", `duration: 1m`+"\n"+`script: ['crash p-1 before "timer" with SIGTERM and restart it']`), "stopping", "stopping")
}

func TestAProcessThatOutlastsTheRunIsNamed(t *testing.T) {
	r, err := sim.Replay(plain(t, "signals", "duration: 1m\nscript: []"), sim.Options{AllowCommands: true})
	if err != nil {
		t.Fatal(err)
	}
	if first := narrate.Sentence(r.History, 0); !strings.Contains(first, "p-1 is still running") {
		t.Error(first)
	}
}

func TestALongRunCollectsItsGarbage(t *testing.T) {
	prints(t, plain(t, "garbage", "script: []"), "small heap: true")
}

func TestARouteHasItsRepliesAndItsDuration(t *testing.T) {
	prints(t, plain(t, "model", workRoute+"script: []"), `the model says "yes"`)
	prints(t, plain(t, "model", workRoute+`script: ['p-1''s "POST /work" to api is answered with no.json']`), `the model says "no"`)
	prints(t, plain(t, "model", workRoute+"duration: 3s\nscript: []"))

	// Without expect, the search would stop at the run with no fault, which breaks final-state.
	s := plain(t, "model", workRoute+`finally: [{server: api, query: POST /work, equals: 2}]
faults: []
expect: {breaks: [never-printed, final-state]}`)
	s.Programs[0].Never = []string{`says "no"`}
	r := expect(t, s, spec.NeverPrinted, spec.FinalState)
	if why := r.Broken[1].Why; !strings.Contains(why, `with "1", and not "2"`) {
		t.Error(why)
	}
}

func TestALockServiceOfTheUsersOwn(t *testing.T) {
	scenario := func(faults string) spec.Scenario {
		return load(t, `
servers: {locks: {system: go, go: ./plain, args: [serve]}}
programs:
  - {name: p, count: 2, go: ./plain, args: [lock], env: {URL: "${locks.url}"}, guarded: {begins: working on *, ends: done with *}}
finally: [{server: locks, query: GET /held, equals: false}]
faults: `+faults)
	}
	expect(t, scenario("[lease-expiry, delay]"))
	forgetful := scenario("[failover]")
	forgetful.Finally = nil
	expect(t, forgetful, invariants.ExclusiveWork)
}

func TestABreakpointStopsBeforeAStep(t *testing.T) {
	var stoppedAt []time.Duration
	stop := &sim.Breakpoint{Process: "p-1", At: 25 * time.Second, Wait: func(at time.Duration, pid int) {
		stoppedAt = append(stoppedAt, at)
		if line, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); string(line) != "plain\x00clocks\x00" {
			t.Errorf("the process is %q: %v", line, err)
		}
	}}
	_, err := sim.Replay(plain(t, "clocks", "script: []"), sim.Options{AllowCommands: true, Breakpoint: stop})
	if err != nil || !slices.Equal(stoppedAt, []time.Duration{20 * time.Second}) {
		t.Errorf("it stopped at %v: %v", stoppedAt, err)
	}
}
