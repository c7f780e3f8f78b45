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
// Its model is sometimes slower than its lock lasts. Those runs are judged, and shrinking comes after the timed part.
func BenchmarkPythonAgainstThePrototype(b *testing.B) {
	needsPython(b)
	dir, shell := copyPrototype(b, "python-node")
	compareWithPrototype(b, dir, shell, script{"fork", "python3", "examples/aio.py", "lock:*", 0.014})
}

// BenchmarkNodeAgainstThePrototype runs the prototype's worker in its reused processes, which keep whatever a life does
// to their libraries, and in simrun's, which undo that.
func BenchmarkNodeAgainstThePrototype(b *testing.B) {
	modules := needsNode(b)
	dir, shell := copyPrototype(b, "python-node")
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil {
		b.Fatal(err)
	}
	compareWithPrototype(b, dir, shell, script{"reuse", "node", "examples/mutex.mjs", "mutex:*", 0.008})
}

type script struct {
	mode, command, file, locks string
	// A crash costs a process. At crashRate about three runs in ten have one, as the prototype's do.
	crashRate float64
}

func compareWithPrototype(b *testing.B, dir string, shell func(line string) string, worker script) {
	const runs = 300
	needsPostgres(b)
	needsRedis(b)
	shell("PGBIN=$(ls -d /usr/lib/postgresql/*/bin | tail -1) sh servers.sh start work >/dev/null 2>&1")
	defer shell("sh servers.sh stop work")

	const schema = "CREATE TABLE orders (id int PRIMARY KEY, status text, version int); INSERT INTO orders VALUES (1, 'new', 7)"
	if err := os.WriteFile(filepath.Join(dir, "schema.sql"), []byte(schema), 0o644); err != nil {
		b.Fatal(err)
	}
	s := load(b, fmt.Sprintf(`
servers:
  redis: {system: redis, real: true, hosts: redis.test, locks: %q}
  db: {system: postgres, hosts: db.test, setup: %q, records: orders}
programs: [{name: worker, count: 2, dir: %q, command: [%s, %s], env: {PGUSER: postgres}}]
faults: [{name: stall, size: 1s}, {name: delay, size: 100ms}, {name: crash, budget: 1, rate: %v}]`,
		worker.locks, filepath.Join(dir, "schema.sql"), dir, worker.command, worker.file, worker.crashRate))

	var ours, theirs float64
	for b.Loop() {
		ours += runsPerSecond(b, s, runs)
		printed := shell(fmt.Sprintf("python3 host.py work %s %d %s %s", worker.mode, runs/2, worker.command, worker.file))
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
