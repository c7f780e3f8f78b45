package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fencesim/fencesim/cmd/simrun/internal/suite"
	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/jsonreport"
	"github.com/fencesim/fencesim/reports"
)

// outputs holds the flags that ask for reports beside the one on standard output.
type outputs struct {
	html, svg, junit, markdown, history string
	github                              string
}

// htmlFlag is for a command whose only other report is a page.
func (a *app) htmlFlag(cmd *cobra.Command) {
	parsedFlag(cmd, &a.outputs.html, "html", "also write a self-contained page to `FILE`", a.outputs.reportPath)
}

// outputFlags gives a command the flags that writeOutputs reads.
func (a *app) outputFlags(cmd *cobra.Command) {
	o := &a.outputs
	a.htmlFlag(cmd)
	parsedFlag(
		cmd,
		&o.svg,
		"svg",
		"also draw the timeline of the first failure, or of the one run, in `FILE`",
		o.reportPath,
	)
	parsedFlag(cmd, &o.junit, "junit", "also write JUnit XML to `FILE`", o.reportPath)
	parsedFlag(
		cmd,
		&o.markdown,
		"markdown",
		"also write a Markdown summary, with Mermaid diagrams, to `FILE`",
		o.reportPath,
	)
	choiceFlag(
		cmd,
		&o.github,
		"github",
		"`WHEN` to write annotations and a job summary: auto (on GitHub Actions), always or never",
		"auto",
		"always",
		"never",
	)
}

// inputExtensions are those of the files that simrun reads.
var inputExtensions = []string{
	".yaml",
	".yml",
	".json",
	".jsonl",
	".ndjson",
	".csv",
	".tsv",
	".txt",
	".log",
	".prom",
	".gz",
}

// reportPath finds a mistake before the search has been paid for. The usual one
// is to leave the file out, so that the flag takes the next word: an input.
func (o *outputs) reportPath(path string) (string, error) {
	if _, err := notEmpty(path); err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	same := func(other string) bool { return other != "" && filepath.Clean(other) == filepath.Clean(path) }
	switch {
	case strings.HasPrefix(path, "-"):
		return "", fmt.Errorf("%q is not a file's name; name a file, or /dev/stdout", path)
	case err == nil && info.IsDir(), os.IsPathSeparator(path[len(path)-1]):
		return "", fmt.Errorf("%q is a folder; name a file in it", path)
	case err == nil && !info.Mode().IsRegular():
		return path, nil
	case err == nil && slices.Contains(inputExtensions, strings.ToLower(filepath.Ext(path))):
		return "", fmt.Errorf(
			"%q looks like an input, and the report would replace it; name another file after the flag",
			path,
		)
	case slices.ContainsFunc([]string{o.html, o.svg, o.junit, o.markdown, o.history}, same):
		return "", fmt.Errorf("%q is given for two reports; name a file for each", path)
	case err != nil && !errors.Is(err, os.ErrNotExist):
		return "", err
	}
	return path, nil
}

// spareInputs refuses a report that would replace one of a command's arguments, or its standard input.
func (a *app) spareInputs(args []string) error {
	if _, isFile := a.stdin.(*os.File); isFile {
		args = append(slices.Clone(args), os.Stdin.Name())
	}
	return a.outputs.spare(args...)
}

// spare refuses a report that would replace one of these files, under any of its names, and gives that report up.
func (o *outputs) spare(inputs ...string) error {
	for _, output := range []*string{&o.html, &o.svg, &o.junit, &o.markdown, &o.history} {
		target, err := os.Stat(*output)
		if err != nil || !target.Mode().IsRegular() {
			continue
		}
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
				path := *output
				*output = ""
				return fmt.Errorf("%q is an input or a saved failure, and the report would replace it; "+
					"name another file after the flag", path)
			}
		}
	}
	return nil
}

// open loads one scenario, which no report may replace.
func (a *app) open(source string) (suite.Entry, error) {
	e, err := suite.Open(source)
	if err != nil {
		return e, err
	}
	return e, a.outputs.spare(append(e.Inputs(), source)...)
}

// writeReport writes one report whole or not at all, if its flag was given.
func (a *app) writeReport(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	a.deferInterrupts()
	var b bytes.Buffer
	if err := write(&b); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, b.Bytes())
}

// writeHTML writes the page that htmlFlag asked for.
func (a *app) writeHTML(write func(io.Writer) error) error {
	return a.writeReport(a.outputs.html, write)
}

// withErrors adds an entry for each error, or for finding nothing to search.
func withErrors(results []reports.Searched, failed error) []reports.Searched {
	results = slices.Clone(results)
	for _, p := range jsonreport.Refusal(failed).Errors {
		one := reports.Unsearched(cmp.Or(p.File, "simrun"), p.Message)
		one.Line = p.Line
		results = append(results, one)
	}
	if len(results) == 0 {
		results = append(results, reports.Unsearched("simrun", "no scenario was found"))
	}
	return results
}

// writeOutputs writes every report that was asked for, even if one of them fails.
func (a *app) writeOutputs(results []reports.Searched) error {
	of := func(report func(io.Writer, []reports.Searched) error) func(io.Writer) error {
		return func(w io.Writer) error { return report(w, results) }
	}
	o := &a.outputs
	undrawn := a.writeReport(o.svg, of(reports.SVG))
	if errors.Is(undrawn, reports.ErrNoRun) {
		a.note(`%s was not written, since nothing broke; "simrun replay SCENARIO --svg FILE" draws any run`, o.svg)
		undrawn = nil
	}
	return errors.Join(undrawn, a.writeHTML(of(reports.HTML)), a.writeReport(o.junit, of(reports.JUnit)),
		a.writeReport(o.markdown, of(reports.Markdown)), a.tellGitHub(results))
}

// tellGitHub annotates on standard error, which the runner reads too, so that
// standard output stays the report.
func (a *app) tellGitHub(results []reports.Searched) error {
	if when := a.outputs.github; when == "never" || when != "always" && os.Getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	placed := slices.Clone(results)
	for i := range placed {
		placed[i].File = inWorkspace(placed[i].Source)
	}
	annotated := reports.Annotations(a.stderr, placed)
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" || path == a.outputs.markdown {
		return annotated
	}
	// Other commands of the same step write to the summary too.
	summary, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return errors.Join(annotated, fmt.Errorf("cannot write the job summary: %w; --github never leaves it out", err))
	}
	_, err = io.WriteString(summary, "\n")
	return errors.Join(annotated, err, reports.Markdown(summary, results), summary.Close())
}

// inWorkspace names a file from the repository's root, as an annotation must.
func inWorkspace(path string) string {
	if full, err := filepath.Abs(path); err == nil && os.Getenv("GITHUB_WORKSPACE") != "" {
		if inside, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), full); err == nil && filepath.IsLocal(inside) {
			path = inside
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}
