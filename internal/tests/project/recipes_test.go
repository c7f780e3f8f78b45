package project

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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

const newFault = `package faults

import (
	"github.com/fencesim/fencesim/scheduler"
	"github.com/fencesim/fencesim/sim/history"
)

// requestLoss drops a request before it takes effect.
var requestLoss = Kind{
	Fault:     history.RequestLoss,
	Sentence:  "drop {message}",
	Rate:      0.03,
	At:        func(site history.Site, reply bool) bool { return site.Request() && !reply },
	Needs:     needsNothing,
	OnMessage: func(t *Transit, _ scheduler.Answer) { t.Lost = true },
}
`

// extended is a build of simrun with some files added or changed, in a folder to run it in.
type extended struct {
	*testing.T
	dir     string
	overlay map[string]string
}

func extend(t *testing.T) *extended {
	if testing.Short() {
		t.Skip("it builds simrun again")
	}
	dependOnSources(t)
	return &extended{t, t.TempDir(), map[string]string{}}
}

func (x *extended) write(name, content string) string {
	path := filepath.Join(x.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		x.Fatal(err)
	}
	return path
}

func (x *extended) addFile(path, content string) {
	full, err := filepath.Abs(filepath.Join(root, path))
	if err != nil {
		x.Fatal(err)
	}
	x.overlay[full] = x.write(filepath.Base(path), content)
}

// addAfter takes pairs of a piece of a file, and the text to put after it.
func (x *extended) addAfter(path string, pairs ...string) {
	data, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		x.Fatal(err)
	}
	content := string(data)
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(content, pair[0]) {
			x.Fatalf("%s has no %q", path, pair[0])
		}
		content = strings.Replace(content, pair[0], pair[0]+pair[1], 1)
	}
	x.addFile(path, content)
}

func (x *extended) build() {
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": x.overlay})
	if err != nil {
		x.Fatal(err)
	}
	build := exec.Command(
		"go",
		"build",
		"-overlay",
		x.write("overlay.json", string(overlay)),
		"-o",
		x.dir,
		root+"/cmd/simrun",
	)
	if out, err := build.CombinedOutput(); err != nil {
		x.Fatalf("%v\n%s", err, out)
	}
}

func (x *extended) expect(command string, exit int, prints string) {
	x.Helper()
	cmd := exec.Command(filepath.Join(x.dir, "simrun"), strings.Fields(command)...)
	cmd.Dir = x.dir
	out, _ := cmd.CombinedOutput() // judged by its exit code
	if cmd.ProcessState.ExitCode() != exit || !strings.Contains(squeeze(string(out)), prints) {
		x.Errorf("simrun %s: want exit %d and %q, got %v:\n%s", command, exit, prints, cmd.ProcessState, out)
	}
}

// These tests follow the recipes in docs/architecture.md.

func TestTheRecipeForAnInvariant(t *testing.T) {
	x := extend(t)
	x.addFile("invariants/write_once.go", newInvariant)
	x.addAfter("invariants/invariants.go", "\texclusiveWork,\n", "\twriteOnce,\n")
	x.build()

	const first = `{"at": 1, "event": "wrote", "actor": "A", "intent": "x"}` + "\n"
	const second = `{"at": 2, "event": "wrote", "actor": "B", "intent": "y", "basis": "a"}` + "\n"
	x.write("once.jsonl", first)
	x.write("twice.jsonl", first+second)
	x.expect("run fenced --runs 20 --no-remedies", 1, "write-once is broken")
	x.expect("replay fenced --seed 1 --history run.jsonl", 1, "write-once is broken")
	x.expect("check run.jsonl", 1, "broken write-once")
	x.expect("check once.jsonl --invariants write-once", 0, "holds write-once")
	x.expect("check twice.jsonl --invariants write-once", 1, "was written again")
	x.expect("check twice.jsonl --invariants write-once --clock-uncertainty 1s", 3, "It may be broken")
}

func TestTheRecipeForAFault(t *testing.T) {
	x := extend(t)
	x.addAfter("sim/history/names.go", "\tStall\n", "\tRequestLoss\n", `"stall",`, ` "request-loss",`)
	x.addFile("faults/request_loss.go", newFault)
	x.addAfter("faults/faults.go", "&stall,\n", "\t&requestLoss,\n")
	x.build()

	x.write("one.yaml", "version: 1")
	x.write("two.yaml", "version: 2")
	x.write("guess.yaml", "{version: 2, outcome: assume-committed, faults: [request-loss]}")
	x.expect("gate one.yaml -v", 0, "digest 14b39bdf93291794") // which is that of every release
	x.expect("gate two.yaml --runs 200 -v", 0, "request-loss")
	x.expect("run guess.yaml --runs 200 --html page.html", 1, "- drop A's commit")
	x.expect("replay fencesim-failures/guess-honest-outcome.yaml --history run.jsonl", 1, "request-loss")
	x.expect("check run.jsonl", 1, "broken honest-outcome")
	x.write("small.yaml", "{version: 2, workers: 2, tasks: 1, outcome: assume-committed, faults: [request-loss]}")
	x.expect("run small.yaml --search exhaustive --no-remedies", 1, "by replay")
}
