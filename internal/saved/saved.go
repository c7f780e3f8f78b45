// Package saved saves a failure as a file that a person can read and edit,
// and that replays wherever it is moved.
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
	"slices"
	"strconv"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/story"
	"github.com/fencesim/fencesim/internal/story/narrate"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/scheduler/dist"
	"github.com/fencesim/fencesim/sim"
	"github.com/fencesim/fencesim/sim/spec"
)

// DefaultDir is where failures are saved unless another folder is named.
const DefaultDir = "fencesim-failures"

// Detach frees a failure's story from files of durations. A story names every
// unusual length of time, so the usual one can stand for the file.
func Detach(f *sim.Failure) {
	f.Story = f.Story.Clone()
	for i, fault := range f.Story.Faults {
		if fault.Size != nil {
			f.Story.Faults[i].Size = new(*fault.Size)
		}
	}
	for _, d := range Measured(&f.Story) {
		*d = dist.Constant(story.Usual(d))
	}
}

// Folder is where one command saves its failures. It is made when first needed.
type Folder struct {
	Dir     string
	written map[string]bool
}

// Save writes a failure that was found in source, and returns its path. It
// replaces only an earlier failure of the same invariant in the same source.
func (d *Folder) Save(source string, f *sim.Failure) (string, error) {
	path, err := d.save(source, f)
	if err != nil {
		return "", fmt.Errorf("cannot save the failure of %s: %w; name another folder with --out", f.Invariant, err)
	}
	return path, nil
}

func (d *Folder) save(source string, f *sim.Failure) (string, error) {
	body, err := scenarios.Marshal(movedTo(d.Dir, f.Story))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(d.Dir, 0o777); err != nil {
		return "", err
	}
	title := comment(fmt.Sprintf("A failure of %s, found by simrun in %s.", f.Invariant, filepath.ToSlash(filepath.Clean(source))))
	path, err := d.free(slug(f.Story.Name)+"-"+slug(string(f.Invariant)), title)
	if err != nil {
		return "", err
	}
	if d.written == nil {
		d.written = map[string]bool{}
	}
	d.written[path] = true
	return path, atomicfile.Write(path, append([]byte(title+header(filepath.Base(path), f)), body...))
}

// movedTo is a scenario whose commands run where they did, once its file is in dir.
func movedTo(dir string, s spec.Scenario) spec.Scenario {
	s = s.Clone()
	for _, c := range s.Commands() {
		// A path is joined to its file's folder as text, so links need no resolving.
		from, err1 := filepath.Abs(dir)
		to, err2 := filepath.Abs(c.Dir)
		if path, err := filepath.Rel(from, to); errors.Join(err1, err2, err) == nil {
			c.Dir = path
		} else if err2 == nil {
			c.Dir = to
		}
	}
	return s
}

// free finds a path that is unused, or whose file starts with title.
func (d *Folder) free(stem, title string) (string, error) {
	for n := 1; ; n++ {
		path := filepath.Join(d.Dir, stem+".yaml")
		if n > 1 {
			path = filepath.Join(d.Dir, stem+"-"+strconv.Itoa(n)+".yaml")
		}
		switch info, err := os.Lstat(path); {
		case errors.Is(err, fs.ErrNotExist):
			return path, nil
		case err != nil:
			return "", err
		case info.Mode().IsRegular() && !d.written[path]:
			if old, err := os.ReadFile(path); err == nil && bytes.HasPrefix(old, []byte(title)) {
				return path, nil
			}
		}
	}
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9_]+`)

// slug is a part of a file's name that is harmless on any system.
func slug(name string) string {
	name = strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(name), "-"), "-")
	return cmp.Or(strings.TrimRight(name[:min(len(name), 80)], "-"), "scenario")
}

// maxTold is how many of a long story's last lines a header shows.
const maxTold = 60

func header(file string, f *sim.Failure) string {
	lines := []string{f.Why, ""}
	if f.History != nil {
		story := narrate.Story(f.History, f.Event)
		if extra := len(story) - maxTold; extra > 0 {
			story, lines = story[extra:], append(lines, "  ("+text.Count(extra, "earlier line")+" left out)")
		}
		for _, l := range story {
			lines = append(lines, fmt.Sprintf("%8ss  %s", narrate.Seconds(l.At, 3), l.Text))
		}
	}
	lines = append(lines, "",
		"Replay it:                 simrun replay "+file,
		"Try it on another design:  simrun replay "+file+" --scenario DESIGN.yaml",
		`Kept beside the scenario of the same name, it is a regression test for "simrun gate".`)
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(comment(line))
	}
	return b.String()
}

// comment keeps users' text inside one comment line.
func comment(line string) string { return strings.TrimSpace("# "+text.Terminal(line)) + "\n" }

// Measured lists the distributions of a scenario that were read from files.
func Measured(s *spec.Scenario) []*dist.Dist {
	all := []*dist.Dist{&s.Work.Duration, &s.Network.Latency}
	for i := range s.Targets {
		all = append(all, &s.Targets[i].Gap, &s.Targets[i].ReplicationLag)
	}
	for _, f := range s.Faults {
		all = append(all, f.Size)
	}
	return slices.DeleteFunc(all, func(d *dist.Dist) bool { return d == nil || !strings.HasPrefix(d.String(), "file(") })
}
