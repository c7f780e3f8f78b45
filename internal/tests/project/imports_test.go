package project

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/fencesim/fencesim/"

// goList maps each package of the root module to the paths in one of its fields.
func goList(t *testing.T, field string) map[string][]string {
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...")
	cmd.Dir = root
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		all[strings.TrimPrefix(paths[0], module)] = paths[1:]
	}
	return all
}

// layers reads the table of docs/architecture.md, and numbers its rows.
func layers(t *testing.T) map[string]int {
	page, err := os.ReadFile(root + "/docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Layers\n")
	section, _, _ = strings.Cut(section, "\n## ")
	rows := map[string]int{}
	for row, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(section, -1) {
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cell, -1) {
			rows[name[1]] = row
		}
	}
	return rows
}

func TestImportsRunOneWay(t *testing.T) {
	rows := layers(t)
	// A package that has no row of its own is part of the folder above it.
	place := func(pkg string) (string, int) {
		for name := pkg; name != "."; name = path.Dir(name) {
			if row, ok := rows[name]; ok {
				return name, row
			}
		}
		t.Fatalf("%s is in no layer of docs/architecture.md", pkg)
		return "", 0
	}
	for pkg, imports := range goList(t, "Imports") {
		name, row := place(pkg)
		for _, imported := range imports {
			if imported, ours := strings.CutPrefix(imported, module); ours {
				if other, below := place(imported); other != name && below >= row {
					t.Errorf("%s imports %s, which is not in a layer above it", pkg, imported)
				}
			}
		}
	}
}

func TestPackagesKnowNothingOf(t *testing.T) {
	deps := goList(t, "Deps")
	for pkg, strangers := range map[string][]string{
		"scheduler":  {module + "sim/fence", module + "sim/history"},
		"sim/fence":  {module + "scheduler"},
		"invariants": {module + "scheduler", module + "faults"},
		"sim":        {module + "scenarios", "github.com/goccy/go-yaml", "flag"},
		// rapid registers global flags, and panics outside a test.
		"sim/simtest": {"pgregory.net/rapid"},
		"cmd/simrun":  {"pgregory.net/rapid", "testing"},
	} {
		if len(deps[pkg]) == 0 {
			t.Errorf("there is no package %s", pkg)
		}
		for _, stranger := range strangers {
			if slices.Contains(deps[pkg], stranger) {
				t.Errorf("%s depends on %s", pkg, stranger)
			}
		}
	}
}

// A replace directive would make "go install" refuse the module.
func TestTheRootModuleReplacesNothing(t *testing.T) {
	mod, err := os.ReadFile(root + "/go.mod")
	if err != nil || strings.Contains(string(mod), "\nreplace") {
		t.Errorf("go.mod has a replace directive, or cannot be read: %v", err)
	}
}
