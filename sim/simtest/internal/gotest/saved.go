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
	"github.com/fencesim/fencesim/internal/text"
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

// Save writes a YAML body under some lines of comment, and returns the path. The
// name comes from the body, so a new failure never takes the place of an old one.
func Save(test, invariant string, comments []string, body []byte) (string, error) {
	if err := os.MkdirAll(Dir(test), 0o777); err != nil {
		return "", err
	}
	var file []byte
	for _, line := range comments {
		file = append(file, strings.TrimSpace("# "+text.Terminal(line))+"\n"...)
	}
	path := filepath.Join(Dir(test), safeName(invariant)+"-"+hash(body)+".yaml")
	return path, atomicfile.Write(path, append(file, body...))
}
