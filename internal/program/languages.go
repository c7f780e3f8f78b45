package program

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/program/nodeshim"
	"github.com/fencesim/fencesim/internal/program/process"
	"github.com/fencesim/fencesim/internal/program/pyshim"
)

// A language is one whose programs are given by a command line.
type language struct {
	// interpreter matches the file names of its interpreters.
	interpreter *regexp.Regexp
	// prepare is given the interpreter's path and the words that follow it. It returns the Command that starts the shim,
	// and as Args the words that are to follow, in which variables are then filled in.
	prepare func(ctx context.Context, dir, interpreter string, words []string) (process.Spec, error)
}

var languages = []language{
	{regexp.MustCompile(`^python[\d.]*t?$`), pyshim.Prepare},
	{nodeshim.Interpreter, nodeshim.Prepare},
}

// commandOf returns how to start a command line under its language's shim.
func (h *Host) commandOf(ctx context.Context, dir string, line []string) (process.Spec, error) {
	path, err := findExecutable(dir, line[0])
	if err != nil {
		return process.Spec{}, err
	}
	words := line[1:]
	if languageOf(path) == nil {
		// It may be a script that a package has installed, such as celery.
		if interpreter := interpreterOf(path); interpreter != nil && languageOf(interpreter[0]) != nil {
			return h.commandOf(ctx, dir, slices.Concat(interpreter, []string{path}, words))
		}
		return process.Spec{}, fmt.Errorf("%q is not Python or Node, nor a script for one of them. Name the "+
			"interpreter itself, as in [python3, worker.py] or [node, worker.mjs]; for Go, use the key go", line[0])
	}
	return h.once(slices.Concat([]string{dir, path}, words), func() (process.Spec, error) {
		return languageOf(path).prepare(ctx, dir, path, words)
	})
}

func languageOf(interpreter string) *language {
	for i := range languages {
		if languages[i].interpreter.MatchString(filepath.Base(interpreter)) {
			return &languages[i]
		}
	}
	return nil
}

// findExecutable looks for a path in dir, and for a bare name on simrun's own PATH.
func findExecutable(dir, name string) (string, error) {
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
		if !strings.Contains(name, "/") {
			name = "./" + name
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// interpreterOf returns the words of a script's #! line, without /usr/bin/env. It is nil for any other file.
func interpreterOf(script string) []string {
	file, err := os.Open(script)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	first, _ := bufio.NewReader(file).ReadSlice('\n') // a longer line is no #! line
	line, isScript := strings.CutPrefix(string(first), "#!")
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == "/usr/bin/env" })
	if !isScript || len(words) == 0 {
		return nil
	}
	return words
}
