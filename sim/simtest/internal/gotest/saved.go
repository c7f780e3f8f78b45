package gotest

import (
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/measured"
	"github.com/fencesim/fencesim/internal/saved"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// safeName is harmless on any system, and differs for names that differ.
func safeName(name string) string {
	const longest = 80
	safe := unsafeInName.ReplaceAllString(name, "_")
	if safe == name && name != "" && len(name) <= longest {
		return name
	}
	return safe[:min(len(safe), longest)] + "-" + hash([]byte(name))
}

func hash(data []byte) string {
	h := fnv.New32a()
	h.Write(data)
	return fmt.Sprintf("%08x", h.Sum32())
}

// Dir is the folder that keeps a test's failures.
func Dir(test string) string {
	path := []string{"testdata", "fencesim"}
	for level := range strings.SplitSeq(test, "/") {
		path = append(path, safeName(level))
	}
	return filepath.Join(path...)
}

// Saved lists the YAML files in a test's folder, in the order of their names.
func Saved(test string) (paths []string, err error) {
	entries, err := os.ReadDir(Dir(test))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() && filepath.Ext(entry.Name()) == ".yaml" {
			paths = append(paths, filepath.Join(Dir(test), entry.Name()))
		}
	}
	return paths, err
}

// Save writes a failure in a test's folder, under a comment that tells its story and ends with some more lines. It
// returns the path. The name comes from the content, so a new failure never takes the place of an old one.
func Save(test string, f *sim.Failure, marshal func(spec.Scenario) ([]byte, error), more ...string) (string, error) {
	body, err := marshal(measured.Detached(f.Story))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(Dir(test), 0o777); err != nil {
		return "", err
	}
	title := fmt.Sprintf("A failure of %s, found by %s.", f.Invariant, test)
	header := saved.Header(title, f, append(more, "Replay it: "+Command(test, ""))...)
	path := filepath.Join(Dir(test), safeName(string(f.Invariant))+"-"+hash(body)+".yaml")
	return filepath.ToSlash(path), atomicfile.Write(path, append([]byte(header), body...))
}
