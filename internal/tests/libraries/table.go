package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	page        = "docs/libraries.md"
	tableHeader = "| library | version | searched | verdict | runs to find | what happens |\n|---|---|---|---|--:|---|\n"
)

var tablePattern = regexp.MustCompile(regexp.QuoteMeta(tableHeader) + `(\|.*\n)*`)

var languageNames = map[string]string{"go": "Go", "node": "Node", "python": "Python"}

// table has a line for each row that has a result.
func table(rows []row) (string, error) {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b row) int { return strings.Compare(a.language, b.language) })
	var b strings.Builder
	b.WriteString(tableHeader)
	for _, r := range rows {
		results, err := r.results()
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(results, r.owns); i >= 0 {
			b.WriteString("| " + strings.Join(r.cells(results[i]), " | ") + " |\n")
		}
	}
	return b.String(), nil
}

func (r row) cells(result []string) []string {
	link := func(text, path string) string { return fmt.Sprintf("[%s](../libraries/%s/%s)", text, r.library, path) }
	var stories []string
	for _, invariant := range r.breaks {
		stories = append(stories, link("`"+invariant+"`", r.story(invariant)))
	}
	verdict := fmt.Sprintf("holds in %s runs", result[4])
	if stories != nil {
		verdict = "breaks " + strings.Join(stories, ", ")
	}
	return []string{
		fmt.Sprintf("%s (%s)", r.library, languageNames[r.language]),
		r.version + ", " + r.kind,
		link(r.scenarioName(), r.scenario) + ", under " + faultsInWords(result[3]),
		verdict,
		strings.TrimPrefix(result[5], "-"),
		r.note,
	}
}

// kindsOfFault is how many a program can meet.
const kindsOfFault = 8

func faultsInWords(list string) string {
	faults := strings.Fields(list)
	switch len(faults) {
	case 0:
		return "no fault"
	case kindsOfFault:
		return "every fault"
	}
	return strings.Join(faults, ", ")
}

func writeTable(root string, rows []row) error {
	path := filepath.Join(root, page)
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !tablePattern.Match(content) {
		return fmt.Errorf("%s has no table to rewrite", page)
	}
	text, err := table(rows)
	if err != nil {
		return err
	}
	return os.WriteFile(path, tablePattern.ReplaceAllLiteral(content, []byte(text)), 0o666)
}
