package main

import (
	"fmt"
	"os"
	"strings"
)

// readTSV returns the lines that follow a header, as cells.
func readTSV(path string, header []string) (lines [][]string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rest, ok := strings.CutPrefix(string(content), strings.Join(header, "\t")+"\n")
	if !ok {
		return nil, fmt.Errorf("%s:1: the columns must be %s", path, strings.Join(header, ", "))
	}
	for line := range strings.Lines(rest) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(cells) != len(header) {
			return nil, fmt.Errorf("%s:%d: there are %d cells, and not %d", path, len(lines)+2, len(cells), len(header))
		}
		lines = append(lines, cells)
	}
	return lines, nil
}

func writeTSV(path string, header []string, lines [][]string) error {
	var b strings.Builder
	for _, cells := range append([][]string{header}, lines...) {
		b.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return os.WriteFile(path, []byte(b.String()), 0o666)
}
