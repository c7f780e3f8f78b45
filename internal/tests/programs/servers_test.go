package programs

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/fence"
	"github.com/fencesim/fencesim/sim/history"
	"github.com/fencesim/fencesim/sim/spec"
)

func redisFeatures(t *testing.T, server, env, more string) spec.Scenario {
	return load(t, `servers: {store: {system: redis, records: "counter:*", `+server+`}}
programs: [{name: worker, count: 2, go: ./redis-features, env: {STORE: "${store.addr}", `+env+`}}]
`+more)
}

func TestRedisWaitsAndPushesInVirtualTime(t *testing.T) {
	for _, real := range []string{"false", "true"} {
		for _, protocol := range []string{"2", "3"} {
			t.Run("real "+real+", RESP"+protocol, func(t *testing.T) {
				if real == "true" {
					needsRedis(t)
				}
				prints(t, redisFeatures(t, "real: "+real, "PROTOCOL: "+protocol, "script: []"),
					"2s [] redis: nil",
					"3s [queue job] <nil>",
					"6s [{stream [{5-0 map[a:b] 0 0}]}] <nil>",
					"9s Message<news/a/b: plain> <nil>",
					"12s Message<news/c: script> <nil>",
					"15s Message<news/d: multi> <nil>",
					"19s watched redis: transaction failed")
			})
		}
	}
}

func TestRedisTellsATrackingClientOfAnExpiry(t *testing.T) {
	needsRedis(t)
	prints(t, redisFeatures(t, "real: true", "TRACKING: 1", "network: {latency: 1ms}\nscript: []"),
		"7s invalidated worker-1", "7s invalidated worker-2")
}

func TestACommandThatTheEmbeddedRedisLacksIsNoVerdict(t *testing.T) {
	for _, env := range []string{"LACKING: 1", "TRACKING: 1"} {
		r := search(t, redisFeatures(t, "real: false", env, ""), sim.Options{Runs: 1})
		if r.Verdict != sim.Inconclusive || !strings.Contains(report(r), "set real: true") {
			t.Error(env, report(r))
		}
	}
}

func TestAFailoverOfRedisForgetsItsScripts(t *testing.T) {
	const failover = `script: ['with worker-2 before "read counter:7", that service fails over and is away for 0s']`
	prints(t, redisFeatures(t, "failover: durable", "SCRIPT: 1", "script: []"), "false", "false")
	prints(t, redisFeatures(t, "failover: durable", "SCRIPT: 1", failover), "true", "true")
}

func postgresFeatures(t *testing.T, behaviour, more string) spec.Scenario {
	needsPostgres(t)
	return load(t, `servers: {store: {system: postgres, setup: schema.sql, records: counter}}
programs: [{name: worker, count: 2, go: ./postgres-features, args: [`+behaviour+`], env: {STORE: "${store.url}"}}]
`+more)
}

func TestPostgresWaitsAndTimesOutInVirtualTime(t *testing.T) {
	const quick = "network: {latency: 1ms}\nscript: []\n"
	s := postgresFeatures(t, "waits", quick+`finally: [{server: store, query: "SELECT id, value FROM counter", equals: 7 2}]`)
	prints(t, s, "3s lock_timeout 55P03", "6s statement_timeout 57014", "10s slept <nil>", "10s waited <nil>", "12s done <nil>")
	if r := search(t, s, sim.Options{}); r.Verdict != sim.Holds || r.Coverage.Accepted != 2 || r.Coverage.Commits != 3 {
		t.Errorf("want two writes and one rolled back, got %+v\n%s", r.Coverage, report(r))
	}
	prints(t, postgresFeatures(t, "deadlock", quick), "5s second 40P01", "5s second <nil>")
}

func TestARenewalIsSeenAtOnceInATableThatIsNoRecord(t *testing.T) {
	s := postgresFeatures(t, "renews", "script: []")
	s.Servers[0].Leases = "SELECT id, token FROM leases WHERE expires_at > now()"
	var seconds []time.Duration
	for _, e := range replayed(t, s, "").Events {
		if e.Kind == history.Renewed {
			seconds = append(seconds, e.At/time.Second)
		}
	}
	if !slices.Equal(seconds, []time.Duration{3, 6, 9, 12}) {
		t.Errorf("renewed in seconds %d", seconds)
	}
}

func TestWhatAProgramAddsToTheSchemaIsGoneInTheNextRun(t *testing.T) {
	prints(t, postgresFeatures(t, "migrate", "script: []"), "0s made <nil>")
}

func TestIsolationDecidesWhetherAnUpdateIsLost(t *testing.T) {
	const faults = "faults: [delay, stall, response-loss]"
	expect(t, postgresFeatures(t, "read-committed", faults), lost)
	expect(t, postgresFeatures(t, "serializable", faults))
	expect(t, postgresFeatures(t, "for-update", faults))
}

func TestMistakesAreToldWithTheirKey(t *testing.T) {
	for _, c := range []struct {
		stack          stack
		old, new, want string
	}{
		{embeddedRedis, "counter.redis", "absent", "servers.store.setup: open workers/absent"},
		{embeddedRedis, "counter.redis", "schema.sql", "servers.store.setup: "},
		{embeddedRedis, "{store:", "{cache:", "programs[0].env.STORE: ${store.addr} has no value"},
		{postgres, "schema.sql", "counter.redis", "servers.store.setup: workers/counter.redis:1: ERROR: syntax error"},
		{postgres, "[counter]", "[counter, orders]", `servers.store.records: the setup makes no table "orders"`},
		{postgres, ": fence}", ": fense}", `has no column "fense"`},
		{postgres, "FROM leases", "FROM lease", "servers.store.leases: ERROR"},
	} {
		t.Run(c.want, func(t *testing.T) {
			c.stack.servers = strings.Replace(c.stack.servers, c.old, c.new, 1)
			_, err := sim.Run(t.Context(), c.stack.scenario(t, "A: b", "[]"), sim.Options{AllowCommands: true})
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Error(err)
			}
		})
	}
}

func TestAStepNamesAProcessThatExists(t *testing.T) {
	_, err := sim.Replay(plain(t, "clocks", `script: ['stall p-9 before "timer" for 1s']`), sim.Options{AllowCommands: true})
	if err == nil || !strings.Contains(err.Error(), "there is no process p-9; there are p-1") {
		t.Error(err)
	}
}

func TestAMissingServerComesWithTheWayToInstallIt(t *testing.T) {
	s := redisFeatures(t, "real: true", "A: b", "")
	t.Setenv("PATH", filepath.Dir(must(exec.LookPath("go"))))
	if _, err := exec.LookPath("redis-server"); err == nil {
		t.Skip("redis-server is beside go")
	}
	_, err := sim.Run(t.Context(), s, sim.Options{AllowCommands: true})
	if err == nil || !strings.Contains(err.Error(), "apt-get install redis-server") {
		t.Error(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAReleasedFailureOfAProgramStillFails(t *testing.T) {
	needsLinux(t)
	s, err := scenarios.Load("../../../testdata/formats/program-failure-2.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r, err := sim.Replay(s, sim.Options{AllowCommands: true})
	if err != nil || r.Answer != sim.StillFails {
		t.Errorf("got %v, %+v", err, r)
	}
}

// A new leader of etcd renews every lease, and no client is told of that.
func TestAnEtcdLockOutlastsAFailoverAndThenExpiresAtItsDeadline(t *testing.T) {
	s := etcd.scenario(t, "LOCK: true, CHECK: fence", "[]")
	s.Script = []spec.Step{
		`crash worker-1 before "LeaseKeepAlive" to store and restart it after 2m`,
		`with worker-2 before "LeaseKeepAlive" to store, that service fails over and is away for 1m`,
	}
	h := replayed(t, s, "")
	deadlines := map[fence.GrantID]time.Duration{}
	expiries := 0
	for i, e := range h.Events {
		switch e.Kind {
		case history.Granted, history.Renewed:
			deadlines[e.Grant] = e.Until
		case history.Reclaimed:
			expiries++
			if late := e.At - deadlines[e.Grant]; e.At < time.Minute || late < -time.Millisecond || late > 500*time.Millisecond {
				t.Errorf("at %v, %v after its deadline, %s", e.At, late, narrate.Sentence(h, i))
			}
		}
	}
	if expiries == 0 {
		t.Error("no lock expired")
	}
}
