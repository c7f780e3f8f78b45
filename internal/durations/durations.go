// Package durations reads task durations from the files that teams already have: lists, tables, JSON,
// load-test results, traces and histograms. It detects the format, but it never guesses a column or a
// unit. A format is one file and one line in the table in formats.go.
package durations

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/internal/textfile"
)

// Unbounded is the upper end of a Range that has none.
const Unbounded = time.Duration(math.MaxInt64)

// Options answers the questions that a file leaves open.
type Options struct {
	Select      string         // a column, START,END, a dotted field, a metric or a span name; {tests} may follow
	By          string         // the column, field, label or attribute to group by, or else hour or day
	Unit        time.Duration  // of bare numbers
	Decimal     byte           // '.' or ','
	CutOff      time.Duration  // durations this long or longer were cut off by a timeout; Unbounded: none was, whatever the file says
	SkipInvalid bool           // count unreadable records as skipped, instead of stopping at the first
	Match       *regexp.Regexp // makes the file a log, in which the first group is a duration
	Timeline    bool           // keep the tasks whose time is known in Group.Hours
	TimeColumn  string         // the column or field that has those times, or NoTimes; by default the first that does
	// JoinWithin, with Timeline, makes one stall of pauses that are at most so far apart.
	JoinWithin time.Duration

	forScenario bool // a task that timed out takes the time that it ran, and is left out if that is unknown
}

// Data is everything that was read.
type Data struct {
	Groups []Group // by name; one group named "" unless Options.By is set
	Files  []File
	// Percentiles stand in place of Groups, if they are all that the one file has.
	Percentiles []Percentile
}

// Group holds the durations that share a value of Options.By.
type Group struct {
	Name   string
	Exact  []time.Duration
	Ranges []Range
	Hours  []Hour // further tasks, whose time is known
	// Unreadable counts the records whose duration could not be read, and so may be of any length.
	Unreadable int64
}

// Hour holds the tasks of one hour.
type Hour struct {
	Start  time.Time
	Exact  []time.Duration
	Ranges []Range
}

// Range counts tasks that took longer than Above, and AtMost or less.
type Range struct {
	Above, AtMost time.Duration
	Count         int64
}

// File says what was read from one file.
type File struct {
	Name       string
	Format     string
	Selected   string
	Unit       string
	Count      int64
	CutOff     int64
	Unreadable int64         // not among Count
	Times      string        // the column or field that gave the times of tasks, if one did
	Observed   time.Duration // from the first record to the last, where they show it, less Unobserved
	Unobserved time.Duration // the gaps between records that dwarf the others
	Skipped    []Skip
	Notes      []string
}

// Skip counts the records that were left out for one reason.
type Skip struct {
	Reason    string
	Count     int64
	FirstLine int
}

// Read reads the files into one set of durations. The path "-" stands for stdin.
func Read(paths []string, stdin io.Reader, o Options) (*Data, error) {
	return read(paths, stdin, o, defaultLimits)
}

func read(paths []string, stdin io.Reader, o Options, l limits) (*Data, error) {
	out := &collector{groups: map[string]*groupBuilder{}, spans: map[spanDigest]bool{}}
	if len(paths) > 1 {
		out.overlaps = &overlaps{firstIn: map[uint64]string{}, shared: map[string]int{}}
	}
	var data Data
	var seen []fs.FileInfo
	originals := newOriginals(l)
	for _, path := range paths {
		if len(paths) > 1 && path != "-" && data.noteCopy(path, originals.of(path)) {
			continue
		}
		in := &input{Options: o, limits: l, out: out, file: File{Name: path}}
		var err error
		if path == "-" && stdin != nil {
			in.file.Name = "standard input"
			err = in.readAll(stdin)
		} else {
			seen, err = in.readFile(path, seen)
		}
		if err != nil {
			return nil, err
		}
		if out.percentiles != nil && len(paths) > 1 {
			return nil, in.errorf(0, "percentiles cannot be joined with other files, since they do not count their tasks")
		}
		out.overlaps.warn(&in.file, data.Files)
		data.Files = append(data.Files, in.file)
	}
	data.Percentiles = out.percentiles
	data.Groups = out.finish()
	return &data, nil
}

// noteCopy reports whether path is a copy that must be left out. The same file named twice is left to be refused.
func (d *Data) noteCopy(path, original string) bool {
	i := slices.IndexFunc(d.Files, func(f File) bool { return f.Name == original })
	if i < 0 || textfile.RealPath(path) == textfile.RealPath(original) {
		return false
	}
	d.Files[i].Notes = append(d.Files[i].Notes, path+" has the same content, and was not counted again.")
	return true
}

func (in *input) readFile(path string, seen []fs.FileInfo) ([]fs.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, in.errorf(0, "%w", errors.Unwrap(err))
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, in.errorf(0, "%w", err)
	}
	if info.IsDir() {
		return nil, in.errorf(0, "this is a folder; name the files in it")
	}
	for _, other := range seen {
		if os.SameFile(info, other) {
			return nil, in.errorf(
				0,
				"the file is named twice, and counting its durations twice would overstate the evidence",
			)
		}
	}
	return append(seen, info), in.readAll(f)
}

// ParseUnit reads the value of --unit.
func ParseUnit(name string) (time.Duration, error) {
	unit, ok := text.Unit(name)
	if !ok {
		return 0, fmt.Errorf("%q is not a unit; use ns, us, ms, s, m, h or d", name)
	}
	return unit, nil
}

// ParseCutOff reads the value of --cut-off.
func ParseCutOff(s string) (time.Duration, error) {
	if s == "none" {
		return Unbounded, nil
	}
	d, err := text.ParseDuration(s)
	if err == nil && d == 0 {
		err = errors.New("give the length of the timeout, as in 30s, or none")
	}
	return d, err
}

// ParseDecimal reads the value of --decimal.
func ParseDecimal(name string) (byte, error) {
	switch name {
	case "point", ".":
		return '.', nil
	case "comma", ",":
		return ',', nil
	}
	return 0, fmt.Errorf("%q is not a decimal mark; use point or comma", name)
}
