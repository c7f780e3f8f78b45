// Package scenarios reads and writes scenario files, and holds the built-in
// scenarios. A file is YAML or JSON; docs/scenario-files.md describes every key.
package scenarios

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/unused"
	"github.com/fencesim/fencesim/internal/yamltree"
	"github.com/fencesim/fencesim/sim/spec"
	"github.com/fencesim/fencesim/sim/systems"
)

// formatVersion is the latest value of the version key. Every earlier one keeps its meaning and its defaults.
const formatVersion = 2

// Error is a mistake in a scenario file.
type Error struct {
	File string
	// Line and Column count from 1. They are zero if the mistake has no one place.
	Line, Column int
	// Err is the cause. For a value that is out of range, or that contradicts
	// another, it is a [*spec.Error].
	Err error
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", e.File, e.Line, e.Column)
	}
	return text.Terminal(place + ": " + e.Err.Error())
}

func (e *Error) Unwrap() error { return e.Err }

// File is a valid scenario, with the places of its keys.
type File struct {
	Scenario spec.Scenario
	name     string
	places   map[string]yamltree.Pos
}

// Load reads and validates the scenario file at path. Its errors are [*Error].
func Load(path string) (spec.Scenario, error) { return scenarioOf(Open(path)) }

// Parse is like [Load] for a file that has been read already. The name is used
// in errors, as the scenario's name if it gives none, and to find the files that
// it refers to.
func Parse(name string, data []byte) (spec.Scenario, error) { return scenarioOf(parse(name, data)) }

func scenarioOf(f *File, err error) (spec.Scenario, error) {
	if err != nil {
		return spec.Scenario{}, err
	}
	return f.Scenario, nil
}

// Open is like [Load], but keeps the places of the keys.
func Open(path string) (*File, error) {
	data, err := readAtMost(path, yamltree.MaxBytes+1)
	if err != nil {
		if plain, ok := errors.AsType[*fs.PathError](err); ok {
			err = plain.Err
		}
		return nil, &Error{File: path, Err: err}
	}
	return parse(path, data)
}

func readAtMost(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}

// Line is the line of a key such as "target.checks[0]", or else of the nearest
// key around it that the file gives, or else of the file's first key.
func (f *File) Line(key string) int { return f.place(key).Line }

// States reports whether the file gives a key such as "target.guard", and does not leave it to its default.
func (f *File) States(key string) bool {
	_, given := f.places[key]
	return given
}

// Locate gives an error about the scenario its place in the file: that of the
// key, if err is a [*spec.Error].
func (f *File) Locate(err error) error {
	located := &Error{File: f.name, Err: err}
	if invalid, ok := errors.AsType[*spec.Error](err); ok {
		at := f.place(invalid.Key)
		located.Line = at.Line
		located.Column = at.Column
		located.Err = invalid
	} else if misread, ok := errors.AsType[*yamltree.Error](err); ok {
		located.Line = misread.Pos.Line
		located.Column = misread.Pos.Column
		located.Err = errors.New(misread.Cause)
	}
	return located
}

func (f *File) place(key string) yamltree.Pos {
	for {
		if at, ok := f.places[key]; ok || key == "" {
			return at
		}
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
}

func parse(name string, data []byte) (*File, error) {
	f := &File{name: name, places: map[string]yamltree.Pos{}, Scenario: spec.Default(spec.Leased, spec.Colocated)}
	if stem := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)); stem != "" && name != "" {
		f.Scenario.Name = strings.ToValidUTF8(stem, "\uFFFD")
	}
	root, err := yamltree.Read(data)
	if err == nil {
		f.places[""] = root.Pos
		err = readVersion(root, &f.Scenario)
	}
	if err == nil {
		err = checkProgramKeys(root, f.Scenario.Version)
	}
	if err == nil {
		err = document.read(
			&reader{scenario: &f.Scenario, dir: filepath.Dir(name), places: f.places},
			root,
			"",
			&f.Scenario,
		)
	}
	if err == nil {
		err = systems.Validate(&f.Scenario)
	}
	// A saved failure can keep a key that shrinking has left with nothing to do.
	if err == nil && f.Scenario.Version >= 2 && f.Scenario.Failure == nil {
		if keys := unused.Keys(&f.Scenario); len(keys) > 0 {
			err = &spec.Error{Key: keys[0].Key, Cause: keys[0].Cause + "; remove it, or add that"}
		}
	}
	if err != nil {
		return nil, f.Locate(err)
	}
	return f, nil
}

// readVersion comes before all else, since a newer file may have keys that are unknown here.
func readVersion(root *yamltree.Node, into *spec.Scenario) error {
	start := yamltree.Pos{Line: 1, Column: 1}
	if root.Kind == yamltree.Null {
		return yamltree.Errorf(start, `the file is empty; a scenario starts with "version: %d"`, formatVersion)
	}
	if root.Kind != yamltree.Map {
		return yamltree.Errorf(
			root.Pos,
			`a scenario is a set of keys that starts with "version: %d", not %s`,
			formatVersion,
			describe(root),
		)
	}
	given := root.Find("version")
	if root.Find("bubble") != nil && given == nil {
		return yamltree.Errorf(
			root.Pos,
			`this failure of a Go test needs that test's code; the last line of its comment replays it`,
		)
	}
	if given == nil {
		for _, p := range root.Pairs {
			if text.Suggest(p.Key, []string{"version"}) != "" {
				return yamltree.Errorf(p.Pos, `unknown key %q; did you mean "version"?`, p.Key)
			}
		}
		return yamltree.Errorf(
			root.Pos,
			`the key "version" is missing; if this is a scenario, add "version: %d"`,
			formatVersion,
		)
	}
	n, err := strconv.ParseFloat(given.Value.Text, 64)
	switch {
	case err == nil && n == 1: // which a scenario holds as zero
		return nil
	case err == nil && n == formatVersion:
		into.Version = formatVersion
		return nil
	case err == nil && n > formatVersion:
		return yamltree.Errorf(
			given.Value.Pos,
			"the file has version %s, and this release reads up to version %d; upgrade fencesim",
			given.Value.Text,
			formatVersion,
		)
	}
	return yamltree.Errorf(
		given.Value.Pos,
		`version is the file format's, and cannot be %s; write "version: %d"`,
		describe(given.Value),
		formatVersion,
	)
}

// Marshal writes a valid scenario as YAML that [Parse] reads back. It leaves out
// whatever equals its default. Measured durations are written as file(PATH), with
// the path as it was given.
func Marshal(s spec.Scenario) ([]byte, error) {
	if err := systems.Validate(&s); err != nil {
		return nil, err
	}
	return yamltree.Write(tree(s, false)), nil
}

func tree(s spec.Scenario, everything bool) *yamltree.Node {
	usual := spec.Default(spec.Leased, spec.Colocated)
	usual.Name = "" // which the file's own name would decide
	return document.write(&writer{scenario: &usual, everything: everything}, &usual, &s)
}
