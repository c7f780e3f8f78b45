package programs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fencesim/fencesim/sim"
)

// installLibrary puts a file of node/libraries under dir's node_modules, as a package.
func installLibrary(t *testing.T, dir, file, name string) {
	source, err := os.ReadFile(filepath.Join("node", "libraries", file))
	folder := filepath.Join(dir, "node_modules", name)
	err = errors.Join(err, os.MkdirAll(folder, 0o777), os.WriteFile(filepath.Join(folder, "index.js"), source, 0o666))
	if err != nil {
		t.Fatal(err)
	}
}

func TestNodeKeepsALibraryOnlyIfItCanUndoALife(t *testing.T) {
	t.Parallel()
	needsNode(t)
	const runs = 20
	needs := strings.Fields(`random bytes clock pid host timer promise print listener scratch journal fetch
		generator iterator signal address hash evaluated constructed dependent global optional linked listening`)
	dir := filepath.Join(t.TempDir(), "a folder.d")
	installLibrary(t, dir, "stateful.cjs", "stateful")
	for _, need := range needs {
		installLibrary(t, dir, "needy.cjs", need)
	}
	for _, name := range []string{"reader", "envreader", "plugin"} {
		installLibrary(t, dir, "plugin.cjs", name)
	}
	installLibrary(t, dir, "main.cjs", "main")
	needs = append([]string{"main"}, needs...)
	if err := os.CopyFS(dir, os.DirFS("node/libraries")); err != nil {
		t.Fatal(err)
	}
	log := filepath.Join(dir, "node_modules", "loads") // a library that writes elsewhere is not kept
	const form = "programs: [{name: p, dir: %q, command: [node, worker.mjs, %s], env: {LOADS: %q}, never: [leaked]}]\n"
	s := load(t, fmt.Sprintf(form, dir, strings.Join(needs, ", "), log)+workRoute+"faults: [{name: crash, rate: 0.3}]")

	r := search(t, s, sim.Options{Runs: runs, Search: sim.Random, Jobs: 1, NoRemedies: true})
	if len(r.Broken) > 0 || r.Runs != runs {
		t.Error(report(r))
	}
	loads, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(loads), "stateful\n"); count >= runs {
		t.Errorf("a library that could be kept was loaded %d times in %d runs", count, runs)
	}
	for _, need := range needs {
		if count := strings.Count(string(loads), need+"\n"); count < runs {
			t.Errorf("the library that needs %s was loaded %d times in %d runs", need, count, runs)
		}
	}
}

func TestNodeLoadsALibraryAnewAfterAnImportHasChangedASetting(t *testing.T) {
	t.Parallel()
	needsNode(t)
	dir := t.TempDir()
	installLibrary(t, dir, "stateful.cjs", "stateful")
	installLibrary(t, dir, "plugin.cjs", "envreader")
	if err := os.CopyFS(dir, os.DirFS("node/libraries")); err != nil {
		t.Fatal(err)
	}
	log := filepath.Join(dir, "node_modules", "loads")
	for _, setting := range []string{"environment", "dns", "file"} {
		const form = "programs: [{name: p, dir: %q, command: [node, static.mjs, %s], env: {LOADS: %q}, never: [leaked]}]\n"
		s := load(t, fmt.Sprintf(form, dir, setting, log)+"faults: [{name: crash, rate: 0.5}]")
		r := search(t, s, sim.Options{Runs: 6, Search: sim.Random, Jobs: 1, NoRemedies: true})
		if len(r.Broken) > 0 || len(r.Coverage.Strikes) == 0 {
			t.Error(setting, report(r))
		}
	}
}
