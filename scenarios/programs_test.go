package scenarios

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const programsFile = `version: 2
servers:
  redis: {system: redis, locks: "lock:orders:*", records: ["cache:*"]}
  db:
    system: postgres
    setup: schema.sql
    records: [orders, jobs]
    leases: SELECT id, owner, attempt FROM jobs WHERE NOT done AND expires_at > now()
    fences: {orders: [fence], jobs: [owner, attempt, expires_at]}
  model:
    system: http
    routes:
      - {match: POST /v1/messages, takes: "lognormal(4s, 1)", replies: [write.json, skip.json]}
      - {match: POST /charges, once_per: job, idempotency_key: Idempotency-Key}
programs:
  - name: worker
    count: 2
    go: .
    env: {REDIS_URL: "${redis.url}", POD: "${process}", EMPTY: "", "odd: name": 1}
    guarded: {begins: "working on *", ends: "done with *"}
    never: ["* already charged"]
  - {name: reaper, go: ./cmd/reaper}
finally:
  - {server: db, query: "SELECT count(*) FROM charges", equals: 1}
`

func TestProgramsSurviveWriting(t *testing.T) {
	read, err := Parse("s.yaml", []byte(programsFile))
	if err != nil {
		t.Fatal(err)
	}
	if read.Duration != 5*time.Minute || read.Servers[1].Name != "db" || read.Programs[1].Dir != "." {
		t.Errorf("read as %+v", read)
	}
	written, err := Marshal(read)
	if err != nil {
		t.Fatal(err)
	}
	again, err := Parse("s.yaml", written)
	if err != nil {
		t.Fatalf("%v\n%s", err, written)
	}
	if diff := cmp.Diff(read, again); diff != "" {
		t.Errorf("%s\n%s", diff, written)
	}
}

func TestMistakesInPrograms(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"version: 2", "version: 1", `s.yaml:2:1: the key "servers" needs "version: 2"`},
		{"finally:", "workers: 2\nfinally:", "s.yaml:23:1: workers describes a design"},
		{"system: redis", "system: reddis", `servers.redis.system: unknown value "reddis"; did you mean "redis"?`},
		{"system: postgres", "system: redis", "s.yaml:8:5: servers.db.leases: system: redis has no leases"},
		{"name: reaper", "name: worker", `the name "worker-1" is used twice`},
		{"name: reaper", "name: Reaper", `"Reaper" cannot be a name`},
		{", go: ./cmd/reaper", "", "programs[1]: say what to run"},
		{"go: ./cmd/reaper", "go: ./cmd/reaper, command: [python3, a.py]", "give go or command, not both"},
		{"fences: {orders:", "fences: {order:", "servers.db.fences.order: this is not among the server's records"},
		{"match: POST /charges", "match: /charges", "match needs a method and a path"},
		{"server: db", "server: bd", `finally[0].server: unknown value "bd"`},
		{`, ends: "done with *"`, "", "give both begins and ends"},
	} {
		_, err := Parse("s.yaml", []byte(strings.Replace(programsFile, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %s", c.new, err, c.want)
		}
	}
}
