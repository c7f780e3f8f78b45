package programs

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
)

// BenchmarkNodeAgainstThePrototype runs the prototype's worker in its reused processes, which keep their libraries'
// state, and in simrun's, which do not.
func BenchmarkNodeAgainstThePrototype(b *testing.B) {
	const runs = 200
	needsNode(b)
	needsPostgres(b)
	needsRedis(b)
	dir, shell := copyPrototype(b, "python-node")
	shell("PGBIN=$(ls -d /usr/lib/postgresql/*/bin | tail -1) sh servers.sh start work >/dev/null 2>&1")
	defer shell("sh servers.sh stop work")

	const schema = "CREATE TABLE orders (id int PRIMARY KEY, status text, version int); INSERT INTO orders VALUES (1, 'new', 7)"
	err := errors.Join(os.Symlink(needsNode(b), dir+"/node_modules"), os.WriteFile(dir+"/schema.sql", []byte(schema), 0o644))
	if err != nil {
		b.Fatal(err)
	}
	s := load(b, fmt.Sprintf(`
servers:
  redis: {system: redis, real: true, hosts: redis.test, locks: "mutex:*"}
  db: {system: postgres, hosts: db.test, setup: %q, records: orders}
programs: [{name: worker, count: 2, dir: %q, command: [node, examples/mutex.mjs], env: {PGUSER: postgres}}]
faults: [{name: stall, size: 1s}, {name: delay, size: 100ms}, {name: crash, budget: 1}]`, dir+"/schema.sql", dir))

	var ours, theirs float64
	for b.Loop() {
		ours += runsPerSecond(b, s, runs)
		printed := shell(fmt.Sprint("python3 host.py work reuse ", runs/2, " node examples/mutex.mjs"))
		b.Log(printed)
		found := regexp.MustCompile(`([\d.]+)/wall-s`).FindStringSubmatch(printed)
		if found == nil {
			b.Fatal(printed)
		}
		rate, _ := strconv.ParseFloat(found[1], 64)
		theirs += rate
	}
	b.ReportMetric(ours/float64(b.N), "runs/s")
	b.ReportMetric(ours/theirs, "x-prototype")
}
