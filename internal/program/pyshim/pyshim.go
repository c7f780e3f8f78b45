// Package pyshim starts a Python program, unmodified, as a process that speaks the protocol of
// docs/process-protocol.md. The shim is in shim/fencesim_shim, and runs in the user's own interpreter.
package pyshim

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/program/cache"
	"github.com/fencesim/fencesim/internal/program/process"
)

//go:embed shim/start.py shim/fencesim_shim/*.py
var shim embed.FS

// supported lists the releases of CPython whose private names the shim has been tested against.
var supported = []string{"cpython 3.11", "cpython 3.12", "cpython 3.13"}

// interpreter is what a Python says of itself.
type interpreter struct {
	release, executable string
	// userBase has the packages of "pip install --user". It is found from HOME, which a process is not given.
	userBase string
}

const describe = `import site, sys
print(sys.implementation.name, "%d.%d" % sys.version_info[:2] + getattr(sys, "abiflags", "").strip("dm"))
print(sys.executable)
print(site.getuserbase())`

// identify also sees through a version manager's script, such as pyenv's.
func identify(ctx context.Context, dir, path string) (interpreter, error) {
	cmd := exec.CommandContext(ctx, path, "-c", describe)
	cmd.Dir = dir
	printed, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s failed (%w): %s", path, err, strings.TrimSpace(string(failed.Stderr)))
	}
	if err != nil {
		return interpreter{}, err
	}
	lines := strings.Split(strings.TrimSpace(string(printed)), "\n")
	if len(lines) != 3 || !slices.Contains(supported, lines[0]) {
		return interpreter{}, fmt.Errorf("%s is %.40q, and simrun can make a program repeat only with %s",
			path, lines[0], strings.Join(supported, ", "))
	}
	return interpreter{release: lines[0], executable: lines[1], userBase: lines[2]}, nil
}

// Prepare returns how to start the interpreter at path under the shim. words follow it on the user's command line.
func Prepare(ctx context.Context, dir, path string, words []string) (process.Spec, error) {
	flags, program := splitFlags(words)
	if len(program) == 0 || len(program) == 1 && strings.HasPrefix(program[0], "-") {
		return process.Spec{}, errors.New("say what Python is to run: a script, or -m and a module")
	}
	python, err := identify(ctx, dir, path)
	if err != nil {
		return process.Spec{}, err
	}
	unpacked, err := cache.Unpack("python", shim)
	if err != nil {
		return process.Spec{}, err
	}
	file, err := os.Open(python.executable)
	if err != nil {
		return process.Spec{}, err
	}
	command := process.Command{
		File: file,
		Name: python.executable,
		Args: slices.Concat(flags, []string{filepath.Join(unpacked, "shim", "start.py")}),
		Env: []string{
			"PYTHONHASHSEED=0", "PYTHONUNBUFFERED=1", "PYTHONUTF8=1",
			"PSYCOPG_WAIT_FUNC=wait_select", // by default it waits in C
			"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", "MKL_NUM_THREADS=1",
		},
		DefaultEnv: []string{
			"PYTHONUSERBASE=" + python.userBase,
			"PYTHONPATH=" + os.Getenv("PYTHONPATH"),
			"LD_LIBRARY_PATH=" + os.Getenv("LD_LIBRARY_PATH"),
		},
		Launcher: process.NewForkServers(),
		Locate:   func(stack string) string { return locate(stack, unpacked) },
	}
	return process.Spec{Command: command, Args: program}, nil
}

// splitFlags separates the interpreter's own flags from what it is to run.
func splitFlags(words []string) (flags, program []string) {
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-m", word == "-c", !strings.HasPrefix(word, "-"):
			return words[:i], words[i:]
		case strings.HasPrefix(word, "-m"):
			return words[:i], slices.Concat([]string{"-m", word[2:]}, words[i+1:])
		case word == "-X", word == "-W":
			i++
		}
	}
	return words, nil
}

var (
	frameLine = regexp.MustCompile(`(?m)^  File "(/.*)", line (\d+) in `)
	library   = regexp.MustCompile(`/lib(64)?/python3`)
)

// locate finds the innermost frame in the user's own code or, failing that, in a library. Where the stacks of several
// threads were printed, it looks at the one that was not waiting for its turn.
func locate(stacks, shimDir string) (place string) {
	for stack := range strings.SplitSeq(stacks, "(most recent call first):") {
		if strings.Contains(stack, " in _await_turn\n") {
			continue
		}
		for _, frame := range frameLine.FindAllStringSubmatch(stack, -1) {
			switch {
			case strings.HasPrefix(frame[1], shimDir):
			case library.MatchString(frame[1]):
				place = cmp.Or(place, frame[1]+":"+frame[2])
			default:
				return frame[1] + ":" + frame[2]
			}
		}
	}
	return place
}
