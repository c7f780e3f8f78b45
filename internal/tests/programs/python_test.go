package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

func needsPython(t testing.TB) {
	t.Helper()
	needsLinux(t)
	testkit.NeedPythonLibraries(t)
}

// inPython has a stack's servers used by a Python worker.
func (s stack) inPython(t testing.TB, command, env, faults string) spec.Scenario {
	t.Helper()
	needsPython(t)
	scenario := s.scenario(t, env, faults)
	program := &scenario.Programs[0]
	program.Go = ""
	program.Dir = "python"
	program.Command = strings.Fields("python3 " + command)
	return scenario
}

func plainPython(t *testing.T, args, more string) spec.Scenario {
	t.Helper()
	needsPython(t)
	return load(t, "programs: [{name: p, dir: ../python, command: [python3, "+args+"], never: [nothing like this]}]\n"+more)
}

func TestAPythonWorkerThatReadsWorksAndWrites(t *testing.T) {
	for command, s := range map[string]stack{"counter.py on_redis Async": embeddedRedis, "-m counter on_postgres Psycopg2": postgres} {
		for env, breaks := range counterRows(s) {
			t.Run(s.name+"/"+env, func(t *testing.T) {
				t.Parallel()
				expectOfSlowRuns(t, s.inPython(t, command, env, tableFaults), breaks...)
			})
		}
	}
}

func TestAPythonWorkerThatClaimsAJobAndChargesForIt(t *testing.T) {
	for env, breaks := range jobRows() {
		t.Run(env, func(t *testing.T) {
			t.Parallel()
			s := jobs.inPython(t, "jobs.py requests", env, tableFaults)
			if breaks != nil {
				s.Invariants.Except = []invariants.Name{lost}
			}
			expectOfSlowRuns(t, s, breaks...)
		})
	}
}

func TestPythonLibrariesRepeatAndHoldUnderEveryFault(t *testing.T) {
	for command, s := range map[string]stack{
		"counter.py on_redis Sync":               realRedis,
		"counter.py on_redis Async":              embeddedRedis,
		"counter.py on_postgres Asyncpg":         postgres,
		"counter.py on_postgres Psycopg2":        postgres,
		"counter.py on_postgres Psycopg":         postgres,
		"counter.py on_postgres PsycopgAsync":    postgres,
		"counter.py on_postgres AlchemyPsycopg2": postgres,
		"counter.py on_postgres AlchemyPsycopg":  postgres,
		"counter.py on_postgres AlchemyAsyncpg":  postgres,
		"counter.py on_s3 Boto3":                 objects,
		"jobs.py requests":                       jobs,
		"jobs.py httpx":                          jobs,
		"jobs.py httpx_async":                    jobs,
		"jobs.py aiohttp":                        jobs,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			env := "LOCK: true, CHECK: fence, FINISH: attempt, KEY: job"
			if s.name == objects.name {
				env = "CHECK: version, STORE: s3"
			}
			scenario := s.inPython(t, command, env, "all")
			if scenario.Servers[0].System == spec.RedisServer {
				scenario.Servers[0].Failover = spec.LosesNothing
			}
			o := sim.Options{Runs: *repeats / 4, Search: sim.Random, Jobs: 1, NoRemedies: true}
			o.Status = func(message string) { t.Error(message) } // that its libraries cannot be loaded ahead
			one := search(t, scenario, o)                        // which makes its first run twice
			if one.Runs != o.Runs || one.Coverage.Accepted == 0 || broken(one) != nil {
				t.Fatal(report(one))
			}
			if !*long && s.name != embeddedRedis.name && command != "jobs.py aiohttp" {
				return
			}
			o.Jobs = 3
			if three := search(t, scenario, o); one.Digest != three.Digest {
				t.Errorf("%s\n%s", report(one), report(three))
			}
		})
	}
}

func TestPythonWaitsInVirtualTime(t *testing.T) {
	for behaviour, want := range map[string][]string{
		"dates":            {"2026-01-01 00:01:01,500 5000000 2026-01-01 00:01:01 p-1"},
		"threads":          {"timer 5", "False 7", "0 10", "last 60"},
		"tasks":            {"timed out 3", "cancelled True 5"},
		"deadline":         {"timed out 00:03"},
		"alarm":            {"alarm 00:07"},
		"epoll":            {"[0, 1, 0] 00:08"},
		"shared":           {"False True 5", "00:12"},
		"await_signals":    {"None 00:02", "SIGTERM 05:00"},
		"interrupt":        {"interrupted 00:02", "interrupted 00:05"},
		"interrupt_main":   {"interrupted 00:09"},
		"on_sigterm":       {"stopping"},
		"on_sigterm_async": {"stopping"},
		"health":           {`10.0.1.1 - - [01/Jan/2026 00:00:00] "GET /plain.py HTTP/1.1" 200 -`, "200"},
		"dial, 9":          {"Connection refused"},
	} {
		t.Run(behaviour, func(t *testing.T) { prints(t, plainPython(t, "plain.py, "+behaviour, "script: []"), want...) })
	}
}

func TestAPythonSocketKeepsItsKernelTimeout(t *testing.T) {
	prints(t, plainPython(t, "plain.py, kernel_timeout", "servers: {redis: {system: redis}}\nscript: []"), "gave up 00:03")
}

func TestAPythonProcessHasItsOwnClocks(t *testing.T) {
	for step, second := range map[string]string{
		`with p-1 before "timer", its clock jumps back by 1m (time 2)`:           "wall -40 monotonic 20",
		`stall p-1 before "timer" for 1m (time 2)`:                               "wall 80 monotonic 80",
		`crash p-1 before "timer" with SIGTERM and restart it after 1s (time 2)`: "wall 10 monotonic 10",
	} {
		if lines := printed(t, plainPython(t, "plain.py, clocks", "script: ['"+step+"']"), ""); lines[1] != second {
			t.Errorf("after %s it printed %q", step, lines)
		}
	}
}

func TestAllChanceInPythonComesFromTheSeed(t *testing.T) {
	s := plainPython(t, "plain.py, chance", "faults: []")
	one, again, other := printed(t, s, "1"), printed(t, s, "1"), printed(t, s, "2")
	if !slices.Equal(one, again) || !strings.HasPrefix(one[1], "abcdefghijklmnop ") {
		t.Errorf("%q\n%q", one, again)
	}
	for i, drawn := range strings.Fields(one[0]) {
		if drawn == strings.Fields(other[0])[i] {
			t.Errorf("two seeds drew %s", drawn)
		}
	}
}

func TestPythonCancelsAQueryAndClosesAConnection(t *testing.T) {
	needsPostgres(t)
	for behaviour, want := range map[string]string{
		"cancel_query":       "cancelled 00:03",
		"cancel_query_async": "cancelled 00:03",
		"close_connection":   "closed 00:00",
	} {
		s := plainPython(t, "plain.py, "+behaviour, "servers: {db: {system: postgres}}\nscript: []")
		s.Programs[0].Env = map[string]string{"DATABASE": "${db.url}"}
		prints(t, s, want)
	}
}

// A program that waited for this in vain would never come to its later work, and that could hide a race.
func TestServersCloseAConnectionWhenAPythonProgramAsks(t *testing.T) {
	needsRedis(t)
	prints(t, plainPython(t, "plain.py, read_to_the_end", `script: []
servers:
  embedded: {system: redis}
  real: {system: redis, real: true}
  api: {system: http, routes: [{match: GET /whole}, {match: GET /streamed, replies: ../python/completion.sse}]}`),
		"+OK", "+OK", "{}", "0")
}

func TestAPythonAgentCallsItsModel(t *testing.T) {
	const servers = `script: []
servers:
  model:
    system: http
    hosts: [api.openai.com, api.anthropic.com]
    routes:
      - {match: POST /v1/responses, takes: 10s, replies: ../python/response.json}
      - {match: POST /v1/chat/completions, takes: 10s, replies: ../python/completion.sse}
      - {match: POST /v1/messages, takes: 10s, replies: ../python/message.sse}`
	for client, want := range map[string][]string{
		"openai":    {"102 10.0", "one 20.0", "two 20.5"},
		"anthropic": {"one 11.0", "two 11.5"},
		"langgraph": {"102 20.0"},
	} {
		t.Run(client, func(t *testing.T) { prints(t, plainPython(t, "models.py, "+client, servers), want...) })
	}
}

func TestWhatCannotBeSimulatedInPythonIsNamedWithItsPlace(t *testing.T) {
	for behaviour, cause := range map[string]string{
		"spin_in_a_thread":          "spins",
		"await_signals_in_a_thread": "waits for a signal",
		"run_git":                   "starts another process",
		"pool_of_processes":         "starts another process",
		"use_uvloop":                "uses uvloop",
		"use_gevent":                "uses gevent",
		"native_thread":             "has a native thread",
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			_, err := sim.Run(t.Context(), plainPython(t, "plain.py, "+behaviour, ""), sim.Options{AllowCommands: true})
			place := regexp.MustCompile(`(\S+plain.py):(\d+): p-1 ` + cause).FindStringSubmatch(fmt.Sprint(err))
			if place == nil {
				t.Fatal(err)
			}
			if line, _ := exec.Command("sed", "-n", place[2]+"p", place[1]).Output(); !strings.Contains(string(line), "# "+cause) {
				t.Errorf("%v\nnames the line %s", err, line)
			}
		})
	}
}

func TestAPythonCommandThatCannotRunIsExplained(t *testing.T) {
	for command, want := range map[string]string{
		"python3":               "say what Python is to run",
		"python3 -I plain.py":   "Remove that flag",
		"python3 absent.py":     "absent.py",
		"./python3 plain.py":    "no such file",
		"sh -c true":            "is not Python or Node",
		"python3 ${nothing}.py": "${nothing} has no value",
	} {
		s := plainPython(t, "plain.py", "")
		s.Programs[0].Command = strings.Fields(command)
		if _, err := sim.Run(t.Context(), s, sim.Options{AllowCommands: true}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", command, err)
		}
	}
	r := search(t, plainPython(t, "plain.py, fail", ""), sim.Options{Runs: 1})
	if r.Verdict != sim.Inconclusive || !strings.Contains(report(r), "No module named 'no_such_library'") {
		t.Error(report(r))
	}
}

// If the fork server imported such a library, every process would have one name for its locks.
func TestAPythonLibraryThatDrawsWhenItIsImportedDoesSoInEachProcess(t *testing.T) {
	for _, drawn := range []string{"uuid.uuid4()", "random.random()", "random.Random().random()", "os.getpid()", "time.time()"} {
		s := plainPython(t, "plain.py, use_library", workRoute+"script: []")
		installed := filepath.Join(t.TempDir(), "site-packages")
		err := os.Mkdir(installed, 0o755)
		if err == nil {
			err = os.WriteFile(filepath.Join(installed, "stamped.py"), []byte("import os, random, time, uuid\nOWNER = "+drawn), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		s.Programs[0].Count = 2
		s.Programs[0].Env = map[string]string{"PYTHONPATH": installed}
		if lines := printed(t, s, ""); len(lines) != 2 || lines[0] == lines[1] {
			t.Errorf("%s: %q", drawn, lines)
		}
	}
}

func TestThePythonExampleFailsAndItsTwinHolds(t *testing.T) {
	needsPython(t)
	needsPostgres(t)
	for file, breaks := range map[string][]invariants.Name{"agent.yaml": {lost, stale}, "fenced-agent.yaml": nil} {
		s, err := scenarios.Load("../../../examples/programs/python/" + file)
		if err != nil {
			t.Fatal(err)
		}
		expectOfSlowRuns(t, s, breaks...)
	}
}

func TestAFenceCountsOnlyOnceItIsCommitted(t *testing.T) {
	for reads, want := range map[string][]invariants.Name{
		"take begin-take-rollback":       nil,
		"look begin-fence-look-rollback": nil,
		"begin-take-commit look":         nil,
		"take begin-take-commit":         {stale},
		"begin-take-rollback look":       {stale},
	} {
		t.Run(reads, func(t *testing.T) {
			t.Parallel()
			s := postgres.inPython(t, "rollback.py "+reads, "LOCK: true", "[]")
			if r := search(t, s, sim.Options{Runs: 1, Search: sim.Random, NoRemedies: true}); !slices.Equal(broken(r), want) {
				t.Error(report(r))
			}
		})
	}
}
