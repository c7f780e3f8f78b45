package command_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// Each body is on line 7.
const (
	pythonTask = `from time import sleep
import fencesim, asyncio, concurrent.futures, threading
pool = concurrent.futures.ThreadPoolExecutor(1)
pool.submit(sleep, 0.001).result()
async def later(result): return result
def run(task):
    BODY
    return "skipped"
fencesim.serve_worker(run)
`
	nodeTask = `import { serveWorker } from "./fencesim.mjs";
import timers from "node:timers/promises";
import { Worker } from "node:worker_threads";
(function tick() { setTimeout(tick, 1); })();
serveWorker(async (task) => {
  await task.sleep(1);
  BODY;
  return "skipped";
});
`
)

func TestClientsRefuseRealTime(t *testing.T) {
	for _, c := range []struct{ program, body, refused string }{
		{"python3", `asyncio.run(asyncio.wait_for(asyncio.sleep(0), 5))`, "wait_for, timeout or sleep at w.py:7"},
		{"python3", `return later("skipped")`, "a task that is an async def"},
		{"python3", `threading.Timer(5, print).start()`, "a thread at w.py:7"},
		{"python3", `threading.Event().wait(timeout=5)`, "a wait with a timeout at w.py:7"},
		{"python3", `pool.submit(task.claim).result()`, "task.claim() from another thread"},
		{"python3", `sleep(5)`, "time.sleep at w.py:7"},
		{"python3", `sleep(0); asyncio.run(later(task.sleep(1))); pool.submit(sleep, 0.001).result()`, ""},
		{"node", `await Promise.race([task.claim(), timers.setTimeout(5000)])`, "a timer at w.mjs:7"},
		{"node", `await Promise.race([timers.setTimeout(5000), task.claim()])`, "a timer at w.mjs:7"},
		{"node", `try { AbortSignal.timeout(5000) } catch {}`, "a timer at w.mjs:7"},
		{"node", `new Worker("", { eval: true })`, "a thread at w.mjs:7"},
		{"node", `await timers.setImmediate(); await task.sleep(1)`, ""},
	} {
		t.Run(c.body, func(t *testing.T) {
			_, err := sim.Replay(withTask(t, c.program, c.body), allowed)
			switch {
			case c.refused == "":
				if err != nil {
					t.Errorf("this takes no real time, and gave %v", err)
				}
			case err == nil || !strings.Contains(err.Error(), c.refused) || !strings.Contains(err.Error(), "as a program"):
				t.Errorf("got %v; want %q, and the way out", err, c.refused)
			}
		})
	}
}

func TestThePythonClientRefusesOtherEventLoops(t *testing.T) {
	testkit.NeedPythonLibraries(t)
	for library, body := range map[string]string{
		"uvloop": `import uvloop; uvloop.run(asyncio.wait_for(asyncio.sleep(0), 5))`,
		"gevent": `import gevent; gevent.with_timeout(5, gevent.idle)`,
	} {
		_, err := sim.Replay(withTask(t, "python3", body), allowed)
		if err == nil || !strings.Contains(err.Error(), "a timer of "+library) {
			t.Errorf("%s gave %v", library, err)
		}
	}
}

func withTask(t *testing.T, program, body string) spec.Scenario {
	testkit.NeedCommand(t, program)
	file, source := "w.py", pythonTask
	if program == "node" {
		file, source = "w.mjs", nodeTask
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(examples)); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, file), []byte(strings.Replace(source, "BODY", body, 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	s := spec.Default(spec.Leased, spec.Colocated)
	s.Worker = spec.Command{Args: []string{program, file}, Dir: dir}
	return s
}
