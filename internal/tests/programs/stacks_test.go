package programs

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/invariants"
	"github.com/fencesim/fencesim/reports"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

var (
	holdsFor = flag.Int64("holds-for", 40, "the runs for which each correct worker must hold")
	long     = flag.Bool("long", false, "try every row of the tables on every server, and compare Node's runs with fresh ones")
	repeats  = flag.Int64("repeats", 12, "the seeds that must give the same bytes twice")
)

// stack is a worker and its servers.
type stack struct {
	name, servers, worker, env string
	needs                      func(testing.TB)
}

func needsNothing(testing.TB) {}

func needsLinux(t testing.TB) {
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("programs run only on Linux, and are built first")
	}
}

func needsRedis(t testing.TB) { testkit.NeedCommand(t, "redis-server") }

func needsPostgres(t testing.TB) { testkit.NeedPostgres(t) }

// needsLongBuild is for what takes minutes to download and build.
func needsLongBuild(t testing.TB) {
	if os.Getenv("FENCESIM_CI") == "" {
		t.Skip("it builds a large client or server; set FENCESIM_CI=1 to run it")
	}
}

const (
	redisKeys = `system: redis, setup: counter.redis, locks: "lock:*", records: "counter:*", fences: {"counter:*": fence}`
	tables    = `system: postgres, setup: schema.sql, records: [counter], fences: {counter: fence}`
	leaseRows = `, leases: "SELECT id, token FROM leases WHERE expires_at > now()"`
	jobTable  = `
  db:
    system: postgres
    setup: schema.sql
    records: jobs
    leases: SELECT id, owner, attempt FROM jobs WHERE NOT done AND expires_at > now()
    fences: {jobs: [owner, attempt, expires_at]}
  payments:
    system: http
    https: true
    routes: [{match: POST /charges, takes: "uniform(1s, 3s)", once_per: job, idempotency_key: Idempotency-Key}]`
)

var (
	embeddedRedis = stack{"embedded-redis", "{store: {" + redisKeys + "}}", "redis", `STORE: "${store.addr}"`, needsNothing}
	realRedis     = stack{"real-redis", "{store: {real: true, " + redisKeys + "}}", "redis", embeddedRedis.env, needsRedis}
	postgres      = stack{"postgres", "{store: {" + tables + leaseRows + "}}", "postgres", `STORE: "${store.url}"`, needsPostgres}
	advisory      = stack{"advisory", "{store: {" + tables + "}}", "postgres", postgres.env + ", ADVISORY: 1", needsPostgres}
	etcd          = stack{"etcd", `{store: {system: etcd, locks: "lock/*", records: "counter/*"}}`, "etcd", embeddedRedis.env, needsLongBuild}
	objects       = stack{"s3", `{store: {system: s3, https: true, records: "counter/*"}}`, "s3", "A: b", needsLongBuild}
	jobs          = stack{"jobs", jobTable, "jobs", `STORE: "${db.url}", PAYMENTS: "${payments.url}", POD: "${process}"`, needsPostgres}
)

// load reads a scenario as a file among the workers.
func load(t testing.TB, yaml string) spec.Scenario {
	t.Helper()
	needsLinux(t)
	s, err := scenarios.Parse("workers/test.yaml", []byte("version: 2\n"+yaml))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s stack) scenario(t testing.TB, env, faults string) spec.Scenario {
	t.Helper()
	s.needs(t)
	return load(t, fmt.Sprintf("servers: %s\nprograms: [{name: worker, count: 2, go: ./%s, env: {%s, %s}}]\nfaults: %s",
		s.servers, s.worker, s.env, env, faults))
}

func search(t testing.TB, s spec.Scenario, o sim.Options) *sim.Result {
	t.Helper()
	o.AllowCommands = true
	r, err := sim.Run(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func report(r *sim.Result) string {
	var b strings.Builder
	_ = reports.Text(&b, []reports.Searched{{Result: r}}, reports.Style{})
	return b.String()
}

func broken(r *sim.Result) (names []invariants.Name) {
	for _, f := range r.Broken {
		names = append(names, f.Invariant)
	}
	return names
}

// expect requires a scenario to break exactly these invariants, or with none to hold.
func expect(t *testing.T, s spec.Scenario, want ...invariants.Name) *sim.Result {
	t.Helper()
	runs := *holdsFor
	if want != nil {
		runs = 60
	}
	r := search(t, s, sim.Options{Runs: runs, NoRemedies: true})
	if !slices.Equal(broken(r), want) || r.Verdict == sim.Inconclusive {
		t.Fatalf("want %v broken, got\n%s", want, report(r))
	}
	t.Log("\n" + report(r))
	return r
}
