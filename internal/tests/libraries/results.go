package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// results.tsv has what the last update measured of each row. The last column is "-" for a row that holds.
var resultColumns = []string{"version", "scenario", "checked", "faults", "runs", "runs to find"}

func (r row) resultsPath() string { return filepath.Join(r.dir, "results.tsv") }

func (r row) owns(result []string) bool { return result[0] == r.version && result[1] == r.scenario }

// results are those of all the library's rows.
func (r row) results() ([][]string, error) {
	lines, err := readTSV(r.resultsPath(), resultColumns)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return lines, err
}

// record keeps a row's figures and stories in the checkout.
func record(r row, at installed, whole searched, runsToFind int64) error {
	for _, f := range whole.Broken {
		if err := keepStory(r, filepath.Join(at.dir, f.Replay), string(f.Invariant)); err != nil {
			return err
		}
	}
	lines, err := r.results()
	if err != nil {
		return err
	}
	found := "-"
	if r.breaks != nil {
		found = strconv.FormatInt(runsToFind, 10)
	}
	result := []string{r.version, r.scenario, words(whole.Checked), words(whole.Faults), fmt.Sprint(whole.allRuns()), found}
	lines = append(slices.DeleteFunc(lines, r.owns), result)
	slices.SortFunc(lines, slices.Compare)
	return writeTSV(r.resultsPath(), resultColumns, lines)
}

// keepStory renames a saved failure, also in the command that its header gives.
func keepStory(r row, saved, invariant string) error {
	content, err := os.ReadFile(saved)
	if err != nil {
		return err
	}
	path := filepath.Join(r.dir, r.story(invariant))
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.ReplaceAll(string(content), filepath.Base(saved), filepath.Base(path))), 0o666)
}

func words[T any](list []T) string { return strings.Trim(fmt.Sprint(list), "[]") }
