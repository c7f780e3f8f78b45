package saved

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/measured"
	"github.com/fencesim/fencesim/internal/textfile"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/results"
	"github.com/fencesim/fencesim/sim/spec"
)

// DefaultDir is where failures are saved unless another folder is named.
const DefaultDir = "fencesim-failures"

// Folder is where one command saves its failures. It is made when first needed. Commands can share one.
type Folder struct {
	Dir     string
	written map[string]bool
}

// Save writes a failure that was found in source, and returns its path. It
// replaces only an earlier failure of the same invariant in the same source.
func (d *Folder) Save(source string, f *results.Failure) (string, error) {
	path, err := d.save(source, f)
	if err != nil {
		return "", fmt.Errorf("cannot save the failure of %s: %w; name another folder with --out", f.Invariant, err)
	}
	return path, nil
}

func (d *Folder) save(source string, f *results.Failure) (string, error) {
	body, err := scenarios.Marshal(movedTo(d.Dir, measured.Detached(f.Story)))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(d.Dir, 0o777); err != nil {
		return "", err
	}
	title := fmt.Sprintf("A failure of %s, found by simrun in %s.", f.Invariant, d.nameOf(source))
	path, err := d.reserve(slug(f.Story.Name)+"-"+slug(string(f.Invariant)), comment(title))
	if err != nil {
		return "", err
	}
	if d.written == nil {
		d.written = map[string]bool{}
	}
	d.written[path] = true
	file := filepath.Base(path)
	if len(f.Story.Paths()) > 0 {
		file += " --allow-commands"
	}
	header := Header(title, f,
		"Replay it:                 simrun replay "+file,
		"Try it on another design:  simrun replay "+file+" --scenario DESIGN.yaml",
		`Kept beside the scenario of the same name, it is a regression test for "simrun gate".`)
	return path, atomicfile.Write(path, append([]byte(header), body...))
}

// nameOf is a built-in's name, or the way from the folder to a file, which is the same however either is spelt.
func (d *Folder) nameOf(source string) string {
	if info, err := os.Stat(source); err != nil || !info.Mode().IsRegular() {
		return source
	}
	file := textfile.RealPath(source)
	if way, err := filepath.Rel(textfile.RealPath(d.Dir), file); err == nil {
		file = way
	}
	return filepath.ToSlash(file)
}

// movedTo is a scenario whose paths lead where they did, once its file is in dir.
func movedTo(dir string, s spec.Scenario) spec.Scenario {
	s = s.Clone()
	for _, named := range s.Paths() {
		// A path is joined to its file's folder as text, so links need no resolving.
		from, err1 := filepath.Abs(dir)
		to, err2 := filepath.Abs(*named)
		if path, err := filepath.Rel(from, to); errors.Join(err1, err2, err) == nil {
			*named = path
		} else if err2 == nil {
			*named = to
		}
	}
	return s
}

// reserve finds a file that starts with a title, or else creates one that does, which no other command can then take.
func (d *Folder) reserve(stem, title string) (string, error) {
	for n := 1; ; n++ {
		path := filepath.Join(d.Dir, stem+".yaml")
		if n > 1 {
			path = filepath.Join(d.Dir, stem+"-"+strconv.Itoa(n)+".yaml")
		}
		created, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			_, err = created.WriteString(title)
			return path, errors.Join(err, created.Close())
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		if !d.written[path] && startsWith(path, title) {
			return path, nil
		}
	}
}

func startsWith(path, title string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && bytes.HasPrefix(content, []byte(title))
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9_]+`)

// slug is a part of a file's name that is harmless on any system.
func slug(name string) string {
	name = strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	return cmp.Or(strings.TrimRight(name[:min(len(name), 80)], "-"), "scenario")
}
