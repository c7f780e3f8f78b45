package project

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const newInvariant = `package invariants

import (
	"github.com/fencesim/fencesim/internal/monitor"
	"github.com/fencesim/fencesim/sim/history"
)

// WriteOnce requires that a record is written at most once.
const WriteOnce Name = "write-once"

var writeOnce = Checker{
	Name: string(WriteOnce),
	On:   onCommit(),
	Check: func(f *monitor.Facts, e *history.Event) string {
		if f.Record(e.Resource, e.Target).Stamp == 0 {
			return ""
		}
		return f.Place(e) + " was written again."
	},
}
`

// TestTheRecipeForAnInvariant builds simrun with one more file and one more line, as docs/architecture.md says.
func TestTheRecipeForAnInvariant(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds simrun again")
	}
	dependOnSources(t)
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	folder, err := filepath.Abs(root + "/invariants")
	if err != nil {
		t.Fatal(err)
	}
	list, err := os.ReadFile(filepath.Join(folder, "invariants.go"))
	if err != nil {
		t.Fatal(err)
	}
	const opening = "var checkers = []Checker{\n"
	longerList := strings.Replace(string(list), opening, opening+"\twriteOnce,\n", 1)
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {
		filepath.Join(folder, "write_once.go"): write("write_once.go", newInvariant),
		filepath.Join(folder, "invariants.go"): write("invariants.go", longerList),
	}})
	if err != nil {
		t.Fatal(err)
	}
	build := exec.Command("go", "build", "-overlay", write("overlay.json", string(overlay)), "-o", dir, root+"/cmd/simrun")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	const first = `{"at": 1, "event": "wrote", "actor": "A", "intent": "x"}` + "\n"
	const second = `{"at": 2, "event": "wrote", "actor": "B", "intent": "y", "basis": "a"}` + "\n"
	write("once.jsonl", first)
	write("twice.jsonl", first+second)
	for _, step := range []struct {
		command string
		exit    int
		prints  string
	}{
		{"run fenced --runs 20", 1, "write-once"},
		{"replay fenced --seed 1 --history run.jsonl", 1, "write-once is broken"},
		{"check run.jsonl", 1, "broken write-once"},
		{"check once.jsonl --verbose", 0, "not judged write-once It is judged only when asked for"},
		{"check once.jsonl --invariants write-once", 0, "holds write-once"},
		{"check twice.jsonl --invariants write-once", 1, "was written again"},
		{"check twice.jsonl --invariants write-once --clock-uncertainty 1s", 3, "It may be broken"},
	} {
		cmd := exec.Command(filepath.Join(dir, "simrun"), strings.Fields(step.command)...)
		cmd.Dir = dir
		out, _ := cmd.CombinedOutput() // judged by its exit code
		if cmd.ProcessState.ExitCode() != step.exit || !strings.Contains(squeeze(string(out)), step.prints) {
			t.Errorf("simrun %s: want exit %d and %q, got %v:\n%s", step.command, step.exit, step.prints, cmd.ProcessState, out)
		}
	}
}
