// Package nodeshim starts a Node program under the shim in ./shim, which speaks docs/process-protocol.md.
package nodeshim

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/fencesim/fencesim/internal/program/cache"
	"github.com/fencesim/fencesim/internal/program/process"
)

//go:embed shim
var shim embed.FS

// Interpreter matches the file names of Node.
var Interpreter = regexp.MustCompile(`^node(js)?(-?\d+)?$`)

// The shim replaces some of Node's internals, and so runs only under releases in which it is known to fit.
const oldest, newest = 20, 24

// Prepare returns how to start the interpreter under the shim, with words as its own flags, script and arguments.
func Prepare(ctx context.Context, dir, interpreter string, words []string) (process.Spec, error) {
	executable, err := findNode(ctx, dir, interpreter)
	if err != nil {
		return process.Spec{}, err
	}
	unpacked, err := cache.Unpack("node", shim)
	if err != nil {
		return process.Spec{}, err
	}
	file, err := os.Open(executable)
	if err != nil {
		return process.Spec{}, err
	}
	command := process.Command{
		File: file,
		Name: "node",
		Args: []string{
			"--expose-internals",
			"--require=" + filepath.Join(unpacked, "shim", "main.cjs"),
			"--use-openssl-ca", // which reads SSL_CERT_FILE
			"--no-warnings",    // most are printed once in a process, and so in only one of its lives
			"--trace-sigint",
		},
		Env:         []string{"UV_THREADPOOL_SIZE=1", "UV_USE_IO_URING=0"}, // see threadpool.cjs
		Launcher:    process.NewReuser(),
		StackSignal: syscall.SIGINT,
		Locate:      func(printed string) string { return locate(printed, filepath.Base(unpacked)) },
	}
	return process.Spec{Command: command, Args: words}, nil
}

// findNode checks the interpreter's version and returns its real executable, for which a version manager may stand in.
func findNode(ctx context.Context, dir, interpreter string) (string, error) {
	cmd := exec.CommandContext(ctx, interpreter, "--print", `process.versions.node + " " + process.execPath`)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "NODE_OPTIONS=")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("asking %s for its version: %w", interpreter, err)
	}
	version, executable, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	digits, _, _ := strings.Cut(version, ".")
	if major, _ := strconv.Atoi(digits); major < oldest || major > newest {
		return "", fmt.Errorf("%s is Node %s, and programs need Node %d to %d; put such a one first on PATH, or give its path",
			interpreter, version, oldest, newest)
	}
	return executable, nil
}

var (
	// stackHeading is the first line of a stack from refusals.cjs, or from --trace-sigint.
	stackHeading = regexp.MustCompile(`Error: cannot be simulated|KEYBOARD_INTERRUPT`)
	frameLine    = regexp.MustCompile(`(?m)^ +at (?:async )?(?:.*? \()?(file://)?(/.*:\d+):\d+\)?$`)
)

// locate finds the first frame of the shim's stack that is in the user's own code or, failing that, in a library.
func locate(printed, shimFolder string) (place string) {
	parts := stackHeading.Split(printed, -1)
	if len(parts) < 2 {
		return ""
	}
	for _, frame := range frameLine.FindAllStringSubmatch(parts[len(parts)-1], -1) {
		path := frame[2]
		if unescaped, err := url.PathUnescape(path); err == nil && frame[1] != "" {
			path = unescaped
		}
		switch {
		case strings.Contains(path, shimFolder):
		case strings.Contains(path, "/node_modules/"):
			place = cmp.Or(place, path)
		default:
			return path
		}
	}
	return place
}
