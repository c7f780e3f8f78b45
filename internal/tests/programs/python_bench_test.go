package programs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

// BenchmarkPythonAgainstThePrototype runs the prototype's asyncio worker under its fork server and under simrun's.
func BenchmarkPythonAgainstThePrototype(b *testing.B) {
	const runs = 200
	needsPython(b)
	needsPostgres(b)
	needsRedis(b)
	dir, shell := copyPrototype(b, "python-node")
	shell("PGBIN=$(ls -d /usr/lib/postgresql/*/bin | tail -1) sh servers.sh start work >/dev/null 2>&1")
	defer shell("sh servers.sh stop work")

	const schema = "CREATE TABLE orders (id int PRIMARY KEY, status text, version int); INSERT INTO orders VALUES (1, 'new', 7)"
	if err := os.WriteFile(filepath.Join(dir, "schema.sql"), []byte(schema), 0o644); err != nil {
		b.Fatal(err)
	}
	// Its model is sometimes slower than its lock lasts. Those runs are judged, and shrinking comes after the timed part.
	s := load(b, fmt.Sprintf(`
servers:
  redis: {system: redis, real: true, hosts: redis.test, locks: "lock:*"}
  db: {system: postgres, hosts: db.test, setup: %q, records: orders}
programs: [{name: worker, count: 2, dir: %q, command: [python3, examples/aio.py], env: {PGUSER: postgres}}]
faults: [{name: stall, size: 1s}, {name: delay, size: 100ms}, {name: crash, budget: 1}]`, dir+"/schema.sql", dir))

	var ours, theirs float64
	for b.Loop() {
		ours += runsPerSecond(b, s, runs)
		printed := shell(fmt.Sprint("python3 host.py work fork ", runs/2, " python3 examples/aio.py"))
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
