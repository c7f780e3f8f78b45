package durations

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/text"
)

var (
	sourceOption = regexp.MustCompile(`,\s*(select|unit|decimal)\s*=\s*`)
	flagHint     = regexp.MustCompile(`--(select|unit|decimal) `)
)

// ParseSource splits what stands inside file(...) into a path and options:
// "times.csv, select=elapsed, unit=ms".
func ParseSource(source string) (path string, o Options, err error) {
	marks := sourceOption.FindAllStringSubmatchIndex(source, -1)
	for _, m := range slices.Backward(marks) {
		switch value := strings.TrimSpace(source[m[1]:]); source[m[2]:m[3]] {
		case "select":
			o.Select = unquote(value)
		case "unit":
			o.Unit, err = ParseUnit(value)
		case "decimal":
			o.Decimal, err = ParseDecimal(value)
		}
		source = source[:m[0]]
		if err != nil {
			return "", o, err
		}
	}
	return unquote(strings.TrimSpace(source)), o, nil
}

func unquote(s string) string {
	if len(s) >= 2 && s[0] == s[len(s)-1] && (s[0] == '"' || s[0] == '\'') {
		return s[1 : len(s)-1]
	}
	return s
}

// Load reads the durations that a scenario's file(source) names; a relative path starts at baseDir.
// A histogram's tasks take the upper edge of their bucket, and a cut-off task the time that it ran.
func Load(source, baseDir string) ([]time.Duration, error) {
	path, o, err := ParseSource(source)
	if err != nil {
		return nil, fmt.Errorf("file(%s): %w", text.Terminal(source), err)
	}
	path = filepath.FromSlash(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(baseDir, path)
	}
	o.forScenario = true
	data, err := Read([]string{path}, nil, o)
	if err != nil {
		return nil, sourceError{err}
	}
	if data.Percentiles != nil {
		return nil, fmt.Errorf("%s: percentiles do not say which durations to draw; use raw durations or a distribution",
			text.Terminal(path))
	}
	g, file := data.Groups[0], data.Files[0]
	if file.Unreadable > 0 {
		return nil, fmt.Errorf("%s: %s", text.Terminal(path), text.Terminal(strings.Join(file.Notes, " ")))
	}
	var open int64
	for i, r := range g.Ranges {
		if r.AtMost == Unbounded {
			open += r.Count
			g.Ranges[i].AtMost = r.Above
		}
	}
	if open > file.CutOff {
		return nil, fmt.Errorf("%s: the last bucket holds %s and has no upper edge, so they cannot be simulated; "+
			"use raw durations or a distribution", text.Terminal(path), text.Count(open-file.CutOff, "task"))
	}
	return spread(g, file.Count), nil
}

// sourceError spells the way out as file(...) takes it, since a scenario has no flags.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }
func (e sourceError) Error() string {
	message := strings.Replace(e.error.Error(), skipHint, "", 1)
	if flagHint.MatchString(message) {
		message = flagHint.ReplaceAllString(message, "$1=") +
			" (options follow the path: file(times.csv, select=elapsed, unit=ms))"
	}
	return message
}

// spread lists each range's upper edge once for each task, scaling down a histogram of very many.
func spread(g Group, total int64) []time.Duration {
	const most = 1_000_000
	scale := 1.0
	if len(g.Exact) == 0 && total > most {
		scale = most / float64(total)
	}
	slices.SortFunc(g.Ranges, func(a, b Range) int { return cmp.Compare(b.AtMost, a.AtMost) })
	all := g.Exact
	tasks := int64(0)
	listed := 0.0
	for _, r := range g.Ranges {
		for tasks += r.Count; listed < float64(tasks)*scale && len(all) < defaultLimits.durations; listed++ {
			all = append(all, r.AtMost)
		}
	}
	return all
}
