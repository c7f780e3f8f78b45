package command_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/internal/tests/testkit"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

const examples = "../../../examples/any-language"

func example(t testing.TB, name string) spec.Scenario {
	t.Helper()
	s, err := scenarios.Load(filepath.Join(examples, name+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	testkit.NeedCommand(t, s.Commands()[0].Args[0])
	return s
}

func TestExamples(t *testing.T) {
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	o := sim.Options{AllowCommands: true, Runs: 120, NoRemedies: true}
	for _, name := range []string{"python-agent", "node-agent", "sqlite-store"} {
		t.Run(name, func(t *testing.T) {
			broken, repaired := example(t, name+"-broken"), example(t, name)
			found, err := sim.Gate(t.Context(), broken, o)
			if err != nil {
				t.Fatal(err)
			} else if found.Expectation != sim.Met || len(found.Broken) == 0 {
				t.Fatalf("%s must break, and nothing else: %s", broken.Expect.Breaks, found.Reasons)
			}
			f := found.Broken[slices.IndexFunc(found.Broken, func(f sim.Failure) bool { return f.Invariant == broken.Expect.Breaks[0] })]
			if len(f.Story.Script) > 2 {
				t.Errorf("the story was not shrunk: %q", f.Story.Script)
			}
			if again, err := sim.Replay(broken, sim.Options{AllowCommands: true, Seed: f.Seed}); err != nil ||
				again.Digest != f.Digest {
				t.Errorf("seed %s gave another run, or %v", f.Seed, err)
			}
			if after, err := sim.Replay(sim.Retell(f.Story, repaired), o); err != nil || after.Answer != sim.NowPasses {
				t.Errorf("against the repair, the story gave %+v, %v", after, err)
			}
			if r, err := sim.Run(t.Context(), repaired, o); err != nil || r.Verdict != sim.Holds {
				t.Errorf("the repair gave %+v, %v", r, err)
			}
		})
	}
}

// A target that behaves as the built-in one does must give the very same runs.
func TestSQLiteAgreesWithTheBuiltInTarget(t *testing.T) {
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	s, o := example(t, "sqlite-store"), sim.Options{AllowCommands: true, Runs: 100}
	s.Resources[0].Value, s.Resources[0].Version, s.Resources[0].Count = 40, 7, 2
	theirs, err := sim.Run(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	s.Targets[0].Command = spec.Command{}
	if ours, err := sim.Run(t.Context(), s, o); err != nil || ours.Digest != theirs.Digest {
		t.Errorf("the digests differ, or %v", err)
	}
}

func TestClients(t *testing.T) {
	const python, node = "import fencesim\ndef run(task):\n    %s\nfencesim.serve_worker(run)\n", "import {serveWorker} from './fencesim.mjs';\nserveWorker(async (task) => {\n%s\n});\n"
	for _, c := range []struct{ program, file, frame, body, want string }{
		{"python3", "w.py", python, `print("noise"); __import__("os").system("echo noise"); return {}["x"]`, "KeyError at w.py:3: 'x'"},
		{"python3", "w.py", python, `task.claim()`, "a task returns its outcome"},
		{"python3", "w.py", python, `task.commit(object())`, "TypeError at w.py:3"},
		{"node", "w.mjs", node, `console.log("noise"); await task.claim(); null.x;`, "TypeError at w.mjs:3"},
	} {
		t.Run(c.program, func(t *testing.T) {
			testkit.NeedCommand(t, c.program)
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(examples)); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(filepath.Join(dir, c.file), []byte(strings.Replace(c.frame, "%s", c.body, 1)), 0o666); err != nil {
				t.Fatal(err)
			}
			s := spec.Default(spec.Leased, spec.Colocated)
			s.Worker = spec.Command{Args: []string{c.program, c.file}, Dir: dir}
			r, err := sim.Replay(s, allowed)
			if err != nil || len(r.Broken) != 1 || !strings.Contains(r.Broken[0].Why, c.want) {
				t.Errorf("got %+v, %v; want %s", r, err, c.want)
			}
		})
	}
}

func BenchmarkExamples(b *testing.B) {
	for _, name := range []string{"built-in", "python-agent", "node-agent", "sqlite-store"} {
		b.Run(name, func(b *testing.B) {
			s := example(b, strings.Replace(name, "built-in", "python-agent", 1))
			if name == "built-in" {
				s.Worker = spec.Command{}
			}
			for b.Loop() {
				if _, err := sim.Run(b.Context(), s, sim.Options{AllowCommands: true, Runs: 2000, Jobs: 1}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)*2000/b.Elapsed().Seconds(), "runs/s")
		})
	}
}
