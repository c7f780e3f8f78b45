package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/simtest"
)

const examples = "../../../examples/programs"

// shell is a copy of the example, and a simrun to run there.
type shell struct {
	*testing.T
	dir string
}

func newShell(t *testing.T) shell {
	if testing.Short() {
		t.Skip("it builds simrun and the example")
	}
	s := shell{t, t.TempDir()}
	if err := os.CopyFS(s.dir, os.DirFS(examples)); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-o", s.dir, "../../../cmd/simrun").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return s
}

func (s shell) command(line string) *exec.Cmd {
	cmd := exec.Command("bash", "-c", line)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=", "GITHUB_STEP_SUMMARY=")
	return cmd
}

// run requires a command to end with a code, and to print something.
func (s shell) run(line string, code int, prints string) {
	s.Helper()
	cmd := s.command(line)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !strings.Contains(string(out), prints) {
		s.Fatalf("%s\nshould exit %d and print %q; it exits %d:\n%s", line, code, prints, cmd.ProcessState.ExitCode(), out)
	}
}

func TestAProgramHasAllThatAScenarioHas(t *testing.T) {
	s := newShell(t)
	const flags = " --allow-commands --runs 20 --no-remedies"
	const saved = "fencesim-failures/zombie-no-stale-apply.yaml"
	s.run("./simrun gate zombie.yaml", 2, "--allow-commands")
	s.run("./simrun gate zombie.yaml --html r.html --junit r.xml --markdown r.md"+flags, 1, "no-stale-apply")
	s.run("grep -l 'HSET orders:7' r.html r.xml r.md | wc -l", 0, "3")
	s.run("./simrun replay --allow-commands --history h.jsonl "+saved, 1, "after its lock lock:orders:7 expired")
	s.run("./simrun check h.jsonl", 1, "no-stale-apply")
	s.run("echo | ./simrun replay --allow-commands --stop-at worker-1@31s "+saved, 1, "dlv attach")

	for shard := range 2 {
		s.run(fmt.Sprintf("./simrun run fenced.yaml --json --shard %d/2%s > %[1]d.json", shard, flags), 0, "")
	}
	s.run("diff <(./simrun merge --allow-commands 0.json 1.json | grep digest) <(./simrun run fenced.yaml"+flags+" | grep digest)", 0, "")

	// The code is repaired in place, and the saved failure stays in the gate.
	s.run("cp fenced-worker/main.go worker/main.go && sed 's/fenced-worker/worker/' fenced.yaml > zombie.yaml", 0, "")
	s.run("./simrun gate zombie.yaml "+saved+flags, 0, "now passes")

	s.run("mkdir cmd && mv worker cmd/ && ./simrun init --program && ./simrun run"+flags, 1, "single-writer is broken")
}

func TestAFileIsCheckedFromGoTest(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the example")
	}
	if r := simtest.CheckFile(t, examples+"/fenced.yaml", simtest.Runs(20)); r.Verdict != sim.Holds {
		t.Error(report(r))
	}
	simtest.CheckFile(t, examples+"/zombie.yaml", simtest.Runs(20), simtest.Breaks(lost, stale))
}

// descendants lists the processes below one, with their names.
func descendants(pid int) map[int]string {
	below := map[int]string{}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for _, field := range strings.Fields(string(children)) {
			child, _ := strconv.Atoi(field)
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", child))
			below[child] = string(line)
			for other, name := range descendants(child) {
				below[other] = name
			}
		}
	}
	return below
}

func eventually(t *testing.T, what string, isSo func() bool) {
	t.Helper()
	for began := time.Now(); !isSo(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 3*time.Minute {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func TestNothingIsLeftRunningAfterAKill(t *testing.T) {
	needsRedis(t)
	needsPostgres(t)
	s := newShell(t)
	s.run(`sed -i 's/^servers:/servers:\n  db: {system: postgres}/; s/system: redis/&\n    real: true/' fenced.yaml`, 0, "")
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		cmd := s.command("exec ./simrun run fenced.yaml --allow-commands --time 10m")
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		var started map[int]string
		eventually(t, "a worker and both servers run", func() bool {
			started = descendants(cmd.Process.Pid)
			all := fmt.Sprint(started)
			return !slices.ContainsFunc([]string{":fenced-worker\x00", "redis-server", "checkpointer"},
				func(name string) bool { return !strings.Contains(all, name) })
		})
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()
		for pid, name := range started {
			eventually(t, name+" has ended", func() bool {
				line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
				return len(line) == 0
			})
		}
	}
}
