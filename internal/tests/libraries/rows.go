package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The kinds of row.
const (
	bug     = "bug"
	fixed   = "fixed"
	current = "current"
)

var rowColumns = []string{"language", "install", "scenario", "breaks", "kind", "quick", "note"}

// row is one release of a library in one scenario, with the verdict that it must get.
type row struct {
	library, dir                string
	language, install, scenario string
	version, kind, note         string
	// breaks is sorted, and empty for a row that holds.
	breaks []string
	quick  bool
}

func (r row) String() string { return r.library + " " + r.version + " " + r.scenarioName() }

func (r row) scenarioName() string { return strings.TrimSuffix(r.scenario, ".yaml") }

func (r row) isLabelled(text string) bool { return strings.Contains(r.String(), text) }

// story is the path of a saved failure, from the library's folder.
func (r row) story(invariant string) string {
	return fmt.Sprintf("stories/%s-%s-%s.yaml", r.version, r.scenarioName(), invariant)
}

func readRows(root string) (rows []row, err error) {
	paths, _ := filepath.Glob(filepath.Join(root, "libraries", "*", "rows.tsv")) // the pattern is well formed
	for _, path := range paths {
		lines, err := readTSV(path, rowColumns)
		if err != nil {
			return nil, err
		}
		for i, cells := range lines {
			r, err := parseRow(filepath.Dir(path), cells)
			if err == nil && slices.ContainsFunc(rows, func(other row) bool { return other.String() == r.String() }) {
				err = fmt.Errorf("%s has a row already", r)
			}
			if err != nil {
				return nil, fmt.Errorf("%s:%d: %w", path, i+2, err)
			}
			rows = append(rows, r)
		}
	}
	return rows, nil
}

func parseRow(dir string, cells []string) (r row, err error) {
	r = row{
		library: filepath.Base(dir), dir: dir,
		language: cells[0], install: cells[1], scenario: cells[2], kind: cells[4], quick: cells[5] == "yes", note: cells[6],
	}
	if cells[3] != "-" {
		r.breaks = slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(cells[3], ",", " ")))
	}
	switch {
	case installers[r.language] == nil:
		return r, errors.New("language must be go, node or python")
	case !slices.Contains([]string{bug, fixed, current}, r.kind):
		return r, errors.New("kind must be bug, fixed or current")
	case !r.quick && cells[5] != "no":
		return r, errors.New("quick must be yes or no")
	case r.kind == bug && r.breaks == nil:
		return r, errors.New("a bug must break something")
	}
	r.version, err = r.findVersion()
	return r, err
}

var (
	underTest   = regexp.MustCompile(`(?m) (v\S+) // under test$`)
	specVersion = regexp.MustCompile(`^\S+[@=](\d\S*)`)
)

// findVersion reads the library's version from its mod file, or from the first of its specs.
func (r row) findVersion() (string, error) {
	if r.language != "go" {
		if found := specVersion.FindStringSubmatch(r.install); found != nil {
			return found[1], nil
		}
		return "", errors.New("install must begin with the library and its version")
	}
	mod, err := os.ReadFile(filepath.Join(r.dir, r.install))
	if err != nil {
		return "", err
	}
	if found := underTest.FindSubmatch(mod); found != nil {
		return string(found[1]), nil
	}
	return "", fmt.Errorf("no requirement of %s is marked \"// under test\"", r.install)
}
