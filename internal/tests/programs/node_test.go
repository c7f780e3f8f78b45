package programs

import (
	"errors"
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

// needsNode returns the folder of its libraries.
func needsNode(t testing.TB) string {
	t.Helper()
	needsLinux(t)
	return testkit.NodeModules(t, "../../..")
}

// inNode is the stack's scenario, with a script in place of its Go worker.
func (s stack) inNode(t testing.TB, script, env, faults string) spec.Scenario {
	t.Helper()
	needsNode(t)
	s.needs(t)
	const form = "servers: %s\n" +
		"programs: [{name: worker, count: 2, dir: ../node, command: [node, %s], env: {%s, %s}}]\nfaults: %s"
	return load(t, fmt.Sprintf(form, s.servers, script, s.env, env, faults))
}

// oneNode is a scenario of one process, whose command is node and then words.
func oneNode(t *testing.T, words, more string) spec.Scenario {
	t.Helper()
	needsNode(t)
	return load(t, "programs: [{name: p, dir: ../node, command: [node, "+words+"], never: [leaked]}]\n"+more)
}

func TestANodeWorkerThatReadsWorksAndWrites(t *testing.T) {
	for script, s := range map[string]stack{"ioredis.cjs": embeddedRedis, "pg.mjs": postgres} {
		for env, breaks := range counterRows(s) {
			t.Run(script+"/"+env, func(t *testing.T) {
				t.Parallel()
				expectOfSlowRuns(t, s.inNode(t, script, env, tableFaults), breaks...)
			})
		}
	}
}

func TestANodeWorkerThatClaimsAJobAndChargesForIt(t *testing.T) {
	for env, breaks := range jobRows() {
		t.Run(env, func(t *testing.T) {
			t.Parallel()
			s := jobs.inNode(t, "jobs.mjs", env, tableFaults)
			if breaks != nil {
				s.Invariants.Except = []invariants.Name{lost}
			}
			expectOfSlowRuns(t, s, breaks...)
		})
	}
}

func TestDeletingANodeWorkersVersionCheckChangesTheVerdict(t *testing.T) {
	t.Parallel()
	s := postgres.inNode(t, "pg.mjs", "CHECK: version", "[]")
	s.Programs[0].Dir = copyWithNodeModules(t, "node")
	expectOfSlowRuns(t, s)

	path := filepath.Join(s.Programs[0].Dir, "pg.mjs")
	source, err := os.ReadFile(path)
	edited := strings.Replace(string(source), "AND version = $2`, [value, seen.version]", "`, [value]", 1)
	if err := errors.Join(err, os.WriteFile(path, []byte(edited), 0o644)); err != nil {
		t.Fatal(err)
	}
	expectOfSlowRuns(t, s, lost)
}

func copyWithNodeModules(t testing.TB, from string) string {
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, os.DirFS(from)), os.Symlink(needsNode(t), dir+"/node_modules")); err != nil {
		t.Fatal(err)
	}
	return dir
}

const modelServers = `
servers:
  openai:
    system: http
    https: true
    hosts: [api.openai.com]
    routes:
      - {match: POST /v1/chat/completions, takes: "uniform(2s, 40s)", replies: [../node/openai.json]}
      - {match: POST /v1/responses, takes: "uniform(2s, 40s)", replies: [../node/openai.sse]}
  anthropic:
    system: http
    https: true
    hosts: [api.anthropic.com]
    routes:
      - {match: POST /v1/messages, takes: "uniform(2s, 40s)", replies: [../node/anthropic.json]}
      - {match: POST /v1/streamed, takes: "uniform(2s, 40s)", replies: [../node/anthropic.sse]}
`

func TestANodeAgentCallsItsModel(t *testing.T) {
	for _, client := range []string{"openai", "anthropic"} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			prints(t, oneNode(t, "models.mjs, "+client, modelServers+"script: []"), "whole: Hello", "piece: Hel", "piece: lo")
		})
	}
}

// With other jobs, each seed meets processes that have had other lives.
func TestNodeLibrariesRepeatWithAnyJobs(t *testing.T) {
	const env = "LOCK: true, CHECK: fence, FINISH: attempt, KEY: job"
	byURL := realRedis
	byURL.env = `STORE: "${store.url}"`
	for library, scenario := range map[string]func(*testing.T) spec.Scenario{
		"ioredis":    func(t *testing.T) spec.Scenario { return embeddedRedis.inNode(t, "ioredis.cjs", env, "all") },
		"node-redis": func(t *testing.T) spec.Scenario { return byURL.inNode(t, "node-redis.mjs", env, "all") },
		"pg":         func(t *testing.T) spec.Scenario { return postgres.inNode(t, "pg.mjs", env, "all") },
		"fetch":      func(t *testing.T) spec.Scenario { return jobs.inNode(t, "jobs.mjs", env, "all") },
		"grpc-js":    func(t *testing.T) spec.Scenario { return etcd.inNode(t, "grpc.cjs", "CHECK: version", "all") },
		"openai":     func(t *testing.T) spec.Scenario { return oneNode(t, "models.mjs, openai", modelServers) },
		"anthropic":  func(t *testing.T) spec.Scenario { return oneNode(t, "models.mjs, anthropic", modelServers) },
	} {
		t.Run(library, func(t *testing.T) {
			t.Parallel()
			s := scenario(t)
			if s.Servers[0].System == spec.RedisServer {
				s.Servers[0].Failover = spec.LosesNothing
			}
			one := search(t, s, sim.Options{Runs: *repeats / 4, Search: sim.Random, Jobs: 1, NoRemedies: true})
			if *long {
				startAfresh(&s)
			}
			two := search(t, s, sim.Options{Runs: *repeats / 4, Search: sim.Random, Jobs: 2, NoRemedies: true})
			didNothing := hasRecords(s) && one.Coverage.Accepted == 0 || len(one.Coverage.Strikes) == 0
			if one.Digest != two.Digest || one.Runs != *repeats/4 || len(one.Broken) > 0 || didNothing {
				t.Errorf("%s\n%s", report(one), report(two))
			}
		})
	}
}

func hasRecords(s spec.Scenario) bool { return len(s.Servers[0].Records) > 0 }

func startAfresh(s *spec.Scenario) {
	if s.Programs[0].Env == nil {
		s.Programs[0].Env = map[string]string{}
	}
	s.Programs[0].Env["FENCESIM_FRESH"] = "1"
}

func TestANodeLifeLeavesNothingToTheNext(t *testing.T) {
	t.Parallel()
	s := oneNode(t, "leaky.mjs", workRoute+"faults: [{name: crash, rate: 0.3}]")
	options := sim.Options{Runs: 4, Search: sim.Random, Jobs: 1, NoRemedies: true}
	reused := search(t, s, options)
	startAfresh(&s)
	if fresh := search(t, s, options); len(reused.Broken) > 0 || reused.Digest != fresh.Digest {
		t.Errorf("%s\n%s", report(reused), report(fresh))
	}
}

func TestANodeFailureThatFreshProcessesDoNotRepeatIsNoVerdict(t *testing.T) {
	t.Parallel()
	s := oneNode(t, "leaky.mjs, hidden", workRoute+"faults: []")
	_, err := sim.Run(t.Context(), s, sim.Options{AllowCommands: true, Runs: 2})
	if !errors.Is(err, sim.ErrNotDeterministic) || !strings.Contains(err.Error(), "set FENCESIM_FRESH: 1") {
		t.Error(err)
	}
	startAfresh(&s)
	if r := search(t, s, sim.Options{Runs: 2, Search: sim.Random}); len(r.Broken) > 0 {
		t.Error(report(r))
	}
}

func TestANodeFailureThatOnlyFreshProcessesShowIsNoPass(t *testing.T) {
	t.Parallel()
	s := oneNode(t, "leaky.mjs, hiding", workRoute+"faults: []")
	_, err := sim.Run(t.Context(), s, sim.Options{AllowCommands: true, Runs: 2, Search: sim.Random, Jobs: 1})
	if !errors.Is(err, sim.ErrNotDeterministic) {
		t.Error(err)
	}
}

func TestNodeWaitsInVirtualTime(t *testing.T) {
	const api = `servers: {api: {system: http, https: true, routes: [{match: POST /work, takes: 4s, replies: [yes.json]}]}}`
	for behaviour, want := range map[string][]string{
		"timers":     {"context 1s", "TimeoutError 2s", "tick 5s", "tick 8s", "one more 9s", "exit 0 9s"},
		"threadpool": {"slow hash, stat, gzip, timer"},
		"health":     {"ok, 127.0.0.1", "EADDRINUSE"},
		"network":    {`"yes" 4s`, "198.18.0.1 timed out 6s", "ECONNREFUSED"},
		"clocks":     {"wall 10s monotonic 10 10 10", "wall 20s monotonic 20 20 20", "2026 Jan 01 2026 1/1/2026"},
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			prints(t, oneNode(t, "plain.mjs, "+behaviour, api+"\nscript: []"), want...)
		})
	}
}

func TestANodeProcessHasItsOwnClocks(t *testing.T) {
	t.Parallel()
	for step, second := range map[string]string{
		`with p-1 before "timer", its clock jumps back by 1m (time 2)`: "wall -40s monotonic 20 20 20",
		`stall p-1 before "timer" for 1m (time 2)`:                     "wall 80s monotonic 80 80 80",
		`crash p-1 before "timer" and restart it after 1s (time 2)`:    "wall 10s monotonic 10 10 10",
	} {
		if lines := printed(t, oneNode(t, "plain.mjs, clocks", "script: ['"+step+"']"), ""); lines[1] != second {
			t.Errorf("after %s it printed %q", step, lines)
		}
	}
}

func TestAllChanceInNodeComesFromTheSeed(t *testing.T) {
	t.Parallel()
	s := oneNode(t, "plain.mjs, chance", "faults: []")
	one, again, other := printed(t, s, "1"), printed(t, s, "1"), printed(t, s, "2")
	if len(one) != 8 || !slices.Equal(one, again) || one[7] != "p-1 5000000" {
		t.Fatalf("%q\n%q", one, again)
	}
	for i := range 7 {
		if one[i] == other[i] {
			t.Errorf("two seeds both drew %s", one[i])
		}
	}
}

func TestSIGTERMReachesANodeProcess(t *testing.T) {
	t.Parallel()
	prints(t, oneNode(t, "plain.mjs, signals", "duration: 1m\nscript: []"), "stopping on SIGTERM")
	prints(t, oneNode(t, "plain.mjs, deaf", "duration: 1m\nscript: []"), "alive", "alive")
}

func TestANodeProcessExitsWithItsOwnCode(t *testing.T) {
	for behaviour, want := range map[string]string{
		"exit":     "status 3, and printed nothing",
		"exitCode": "status 4, and printed nothing",
		"throws":   `status 1, having printed "SyntaxError`,
		"rejects":  `status 1, having printed "Error: unhandled`,
		"hangs":    "status 13",
		"kills":    "status 143",
	} {
		t.Run(behaviour, func(t *testing.T) {
			t.Parallel()
			r := search(t, oneNode(t, "plain.mjs, "+behaviour, "duration: 2s\nfaults: []"), sim.Options{Runs: 1})
			if r.Verdict != sim.Inconclusive || !strings.Contains(strings.Join(r.Reasons, "\n"), want) {
				t.Errorf("want %s, got %s", want, report(r))
			}
		})
	}
}

func TestNothingThatFollowsExitInNodeHasAnEffect(t *testing.T) {
	t.Parallel()
	prints(t, oneNode(t, "plain.mjs, exit", "script: []"), "the marker is still there")
}

func TestNodeKeepsItsFlags(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--require", "--import"} {
		prints(t, oneNode(t, flag+", ./preload.cjs, plain.mjs, signals", "duration: 1m\nscript: []"),
			"preloaded on 2026-01-01", "stopping on SIGTERM")
	}
}

func TestNodeStripsTypes(t *testing.T) {
	t.Parallel()
	s := oneNode(t, "--experimental-strip-types, typed.ts", "script: []")
	if exec.Command("node", "--experimental-strip-types", "--eval", "").Run() != nil {
		t.Skip("this Node cannot strip types; scripts/test-node runs those that can")
	}
	prints(t, s, "typed 5")
}

func TestWhatCannotBeSimulatedInNodeIsNamedWithItsPlace(t *testing.T) {
	for words, want := range map[string]string{
		"refused.mjs, spawn":      `node/refused.mjs:10: p-1 starts another process \(true\)`,
		"refused.mjs, spawnSync":  `node/refused.mjs:11: p-1 starts another process \(true\)`,
		"refused.mjs, cluster":    `node/refused.mjs:12: p-1 starts another process \(node\).* give it a count`,
		"refused.mjs, thread":     `node/refused.mjs:13: p-1 starts a worker thread`,
		"refused.mjs, hooks":      `node/refused.mjs:14: p-1 registers module hooks`,
		"refused.mjs, atomics":    `node/refused.mjs:15: p-1 calls Atomics.wait`,
		"refused.mjs, udp":        `node/refused.mjs:16: p-1 uses UDP`,
		"refused.mjs, watch":      `node/refused.mjs:17: p-1 watches files`,
		"refused.mjs, spin":       `node/refused.mjs:19: p-1 spins`,
		"--import, tsx, typed.ts": `node_modules/.*: p-1 .* compile it first`,
		"--eval, '1'":             `p-1 gives Node no script`,
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			expectRefusal(t, oneNode(t, words, ""), want)
		})
	}
}

func TestANativeThreadInNodeIsNamedWithItsAddon(t *testing.T) {
	t.Parallel()
	addon := filepath.Join(t.TempDir(), "thread.node")
	s := oneNode(t, "refused.mjs, addon, "+addon, "")
	testkit.NeedCommand(t, "cc")
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", addon, "node/testdata/thread.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	expectRefusal(t, s, `node/refused.mjs:18: p-1 has a native thread since it loaded thread.node`)
}

func expectRefusal(t *testing.T, s spec.Scenario, want string) {
	t.Helper()
	_, err := sim.Run(t.Context(), s, sim.Options{AllowCommands: true, Runs: 1})
	if err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestTheNodeExampleFailsAndItsTwinHolds(t *testing.T) {
	t.Parallel()
	needsNode(t)
	needsPostgres(t)
	example := func(name string) spec.Scenario {
		s, err := scenarios.Load("../../../examples/programs/node/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	r := expectOfSlowRuns(t, example("agent.yaml"), lost, stale)
	expectOfSlowRuns(t, example("fenced-agent.yaml"))

	found := r.Broken[0]
	replayed, err := sim.Replay(example("agent.yaml"), sim.Options{AllowCommands: true, Seed: found.Seed})
	if err != nil || replayed.Digest != found.Digest || len(replayed.Broken) == 0 {
		t.Errorf("seed %s does not replay: %v", found.Seed, err)
	}
}
