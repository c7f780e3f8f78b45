// Package suite turns a command's arguments into scenarios: files, folders of
// files and built-in names, with each saved failure paired with its design.
package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/durations"
	"github.com/fencesim/fencesim/internal/host/command"
	"github.com/fencesim/fencesim/internal/measured"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// DefaultDir is where a repository keeps its scenarios.
const DefaultDir = "fencesim"

// Entry is a scenario, and where it came from.
type Entry struct {
	Scenario spec.Scenario
	// Source is the file or the built-in name, as it was typed.
	Source string
	// Design is the source of the design that a saved failure has been moved to.
	Design string
	// file is nil for a built-in.
	file *scenarios.File
}

// Line is the line of a key in the entry's file, or of the nearest key that is
// there. It is zero for a built-in.
func (e Entry) Line(key string) int {
	if e.file == nil {
		return 0
	}
	return e.file.Line(key)
}

// States reports whether the entry's file gives a key. A built-in is taken to give them all.
func (e Entry) States(key string) bool { return e.file == nil || e.file.States(key) }

// Inputs lists the files that the scenario reads besides its own: its durations, and whatever its commands name.
func (e Entry) Inputs() (paths []string) {
	in := func(dir, path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	for _, d := range measured.In(&e.Scenario) {
		source := strings.TrimSuffix(strings.TrimPrefix(d.String(), "file("), ")")
		path, _, _ := durations.ParseSource(source) // it has been read
		paths = append(paths, in(filepath.Dir(e.Source), path))
	}
	for _, path := range e.Scenario.Paths() {
		paths = append(paths, *path)
	}
	for _, c := range e.Scenario.Commands() {
		for _, arg := range c.Args {
			paths = append(paths, in(c.Dir, arg))
		}
	}
	return paths
}

// Locate gives an error about the scenario its place.
func (e Entry) Locate(err error) error {
	_, fromCommand := errors.AsType[*command.Error](err)
	switch {
	case fromCommand || errors.Is(err, sim.ErrNotDeterministic):
		// These have lines of their own, which a scenarios.Error would run together.
		return fmt.Errorf("%s: %w", text.Terminal(e.Source), err)
	case e.Design != "":
		return &scenarios.Error{File: e.Source, Err: fmt.Errorf("played against %s: %w", e.Design, err)}
	case e.file == nil:
		return &scenarios.Error{File: e.Source, Err: err}
	}
	return e.file.Locate(err)
}

// Open loads one scenario: a file, or else a built-in.
func Open(arg string) (Entry, error) {
	info, err := os.Stat(arg)
	switch {
	case isBuiltin(arg) && (err != nil || info.IsDir()):
		return builtin(arg)
	case errors.Is(err, fs.ErrNotExist):
		return Entry{}, notFound(arg)
	case err == nil && info.IsDir():
		return Entry{}, &scenarios.Error{File: arg, Err: errors.New("this is a folder; name one scenario in it")}
	}
	return openFile(arg)
}

func openFile(path string) (Entry, error) {
	f, err := scenarios.Open(path)
	if err != nil {
		return Entry{}, err
	}
	return Entry{Scenario: f.Scenario, Source: path, file: f}, nil
}

func isBuiltin(name string) bool { return slices.Contains(scenarios.Builtins(), name) }

func builtin(name string) (Entry, error) {
	s, err := scenarios.Builtin(name)
	return Entry{Scenario: s, Source: name}, err
}

// Builtins loads every built-in scenario.
func Builtins() ([]Entry, error) {
	var all []Entry
	for _, name := range scenarios.Builtins() {
		e, err := builtin(name)
		if err != nil {
			return all, err
		}
		all = append(all, e)
	}
	return all, nil
}

func notFound(arg string) error {
	way := `"simrun list" shows the built-ins`
	siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(arg), "*.*"))
	near := text.Suggest(arg, append(siblings, scenarios.Builtins()...))
	for _, path := range []string{arg + ".yaml", filepath.Join(DefaultDir, arg), filepath.Join(DefaultDir, arg+".yaml")} {
		if _, err := os.Stat(path); err == nil {
			near = path
		}
	}
	if near != "" {
		way = fmt.Sprintf("did you mean %q?", near)
	}
	return &scenarios.Error{File: arg, Err: errors.New("no such file or built-in scenario; " + way)}
}

// Collect loads scenarios, with a folder standing for every scenario under it. It
// returns those that load, each once, and the errors of the rest joined.
func Collect(args []string) ([]Entry, error) {
	c := collector{seen: map[string]bool{}, data: map[string]bool{}}
	for _, arg := range args {
		info, err := os.Stat(arg)
		switch {
		case err == nil && info.IsDir() && !isBuiltin(arg):
			c.folder(arg)
		case c.first(arg):
			e, err := Open(arg)
			c.add("", e, err)
		}
	}
	var errs []error
	for _, bad := range c.failed {
		if !c.data[bad.found] {
			errs = append(errs, bad.err)
		}
	}
	return c.entries, errors.Join(errs...)
}

type collector struct {
	entries []Entry
	failed  []failure
	// seen has the real paths that were visited, and data those of the files of
	// durations that scenarios refer to, which may be JSON too.
	seen, data map[string]bool
}

type failure struct {
	// found is the file's real path, if it was found in a folder.
	found string
	err   error
}

func (c *collector) first(path string) bool {
	resolved := textfile.RealPath(path)
	defer func() { c.seen[resolved] = true }()
	return !c.seen[resolved]
}

func (c *collector) add(found string, e Entry, err error) {
	if err != nil {
		c.failed = append(c.failed, failure{found, err})
		return
	}
	c.entries = append(c.entries, e)
	for _, path := range e.Inputs() {
		c.data[textfile.RealPath(path)] = true
	}
}

func (c *collector) folder(dir string) {
	if !c.first(dir) {
		return
	}
	inside, err := os.ReadDir(dir)
	if err != nil {
		c.add("", Entry{}, err)
	}
	for _, item := range inside {
		name := strings.ToLower(item.Name())
		path := filepath.Join(dir, item.Name())
		info, err := os.Stat(path) // follows a link, as a mounted ConfigMap needs
		switch {
		case strings.HasPrefix(name, "."), strings.HasSuffix(name, ".schema.json"):
		case err == nil && info.IsDir():
			c.folder(path)
		case err == nil && !info.Mode().IsRegular():
		case slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) && c.first(path):
			e, err := openFile(path)
			c.add(textfile.RealPath(path), e, err)
		}
	}
}
