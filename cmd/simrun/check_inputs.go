package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/logmap"
)

// readLogs reads each file through the first mapping that covers it, or else as a history.
func (a *app) readLogs(log *histfile.Log, paths, mappingPaths []string) error {
	mappings, err := a.readMappings(mappingPaths)
	if err != nil {
		return err
	}
	used := make([]bool, len(mappings))
	for _, path := range paths {
		read := log.Read
		i := slices.IndexFunc(mappings, func(m *logmap.Mapping) bool { return m.Covers(path) })
		if i >= 0 {
			used[i] = true
			read = func(name string, source io.Reader) error { return log.ReadTranslated(name, source, mappings[i]) }
		}
		err = a.readInput(path, read)
		if err != nil {
			return err
		}
	}
	for i, m := range mappings {
		if !used[i] {
			return fmt.Errorf(`%s: no file was read with this mapping; `+
				`check its "files", and give them to every mapping before it`, mappingPaths[i])
		}
		notes, err := m.Notes()
		if err != nil {
			return err
		}
		log.Notes = append(log.Notes, notes...)
	}
	return nil
}

func (a *app) readMappings(paths []string) ([]*logmap.Mapping, error) {
	err := a.outputs.spare(paths...)
	if err != nil {
		return nil, err
	}
	var mappings []*logmap.Mapping
	for _, path := range paths {
		err = a.readInput(path, func(name string, source io.Reader) error {
			m, err := logmap.Read(name, source)
			mappings = append(mappings, m)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return mappings, nil
}

// readInput opens a file, or standard input for "-".
func (a *app) readInput(path string, read func(name string, source io.Reader) error) error {
	if path == "-" {
		return read("standard input", a.stdin)
	}
	f, err := os.Open(path)
	plain, isPathError := errors.AsType[*fs.PathError](err)
	if isPathError {
		err = plain.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder; name the files in it", path)
	}
	return read(path, f)
}
