// Package goshim builds a Go program, unmodified, as a process that speaks the protocol of docs/process-protocol.md.
//
// It gives "go build" an overlay, made from the user's own toolchain, that changes the runtime's scheduler, clocks and
// randomness, and the sockets of package net. The changes are listed in edits.go, and the code that they call is in _std.
package goshim

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/fencesim/fencesim/internal/program/cache"
	"github.com/fencesim/fencesim/internal/program/process"
)

// supported lists the releases of Go on which the edits have been shown to make a program repeat.
var supported = []string{"go1.26", "go1.27"}

// toolchain has what "go env" says in a program's folder.
type toolchain struct {
	GOROOT, GOVERSION, GOARCH, GOFLAGS string
}

func (t toolchain) refuse(why string) error {
	return fmt.Errorf("simrun cannot make a program repeat with %s: %s. It works with %s; choose one with GOTOOLCHAIN",
		t.GOVERSION, why, strings.Join(supported, " and "))
}

func findToolchain(ctx context.Context, dir string) (t toolchain, err error) {
	if _, err := exec.LookPath("go"); err != nil {
		return t, errors.New("go is not installed, and it is needed to build the program; see https://go.dev/doc/install")
	}
	printed, err := run(exec.CommandContext(ctx, "go", "env", "-json", "GOROOT", "GOVERSION", "GOFLAGS"), dir)
	if err != nil {
		return t, err
	}
	if err := json.Unmarshal(printed, &t); err != nil {
		return t, fmt.Errorf("reading go env: %w", err)
	}
	t.GOARCH = runtime.GOARCH
	t.GOVERSION, _, _ = strings.Cut(t.GOVERSION, " ")
	if !slices.Contains(supported, version.Lang(t.GOVERSION)) {
		return t, t.refuse("its runtime has not been tried")
	}
	return t, nil
}

// run returns what a command printed, or an error with what it complained of.
func run(cmd *exec.Cmd, dir string) ([]byte, error) {
	if _, err := os.Stat(cmp.Or(dir, ".")); err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	cmd.Dir = dir
	cmd.Stderr = &complaints
	printed, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s failed (%w):\n%s", cmd.Args[1], err, strings.TrimSpace(complaints.String()))
	}
	return printed, nil
}

// Build builds the main package pkg, from the folder dir. The caller must close the command. If the build takes a
// while, status is told so.
func Build(ctx context.Context, dir, pkg string, status func(message string)) (process.Command, error) {
	t, err := findToolchain(ctx, dir)
	if err != nil {
		return process.Command{}, err
	}
	cacheDir, err := cache.Dir()
	if err != nil {
		return process.Command{}, err
	}
	o, err := writeOverlay(t, cacheDir)
	if err != nil {
		return process.Command{}, err
	}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return process.Command{}, err
	}

	// Go does not link a program again if the file that it is to write is up to date.
	output := filepath.Join(filepath.Dir(o.file), "program-"+cache.Key(absolute, pkg))
	unlock, err := lockedfile.MutexAt(output + ".lock").Lock()
	if err != nil {
		return process.Command{}, err
	}
	defer unlock()
	defer showProgress(pkg, status)()
	if _, err := run(buildCommand(ctx, t, o, pkg, output), dir); err != nil {
		return process.Command{}, err
	}
	file, err := openProgram(output, pkg)
	return process.Command{
		File:   file,
		Name:   path.Base(pkg),
		Env:    []string{"GOMAXPROCS=1", "GOGC=off", "GOMEMLIMIT=2GiB", "GOTRACEBACK=single"},
		Locate: func(stack string) string { return locate(stack, o.goroot) },
	}, err
}

var tagsFlag = regexp.MustCompile(`-tags=(\S+)`)

func buildCommand(ctx context.Context, t toolchain, o overlay, pkg, output string) *exec.Cmd {
	tags := "faketime,netgo,osusergo"
	if own := tagsFlag.FindStringSubmatch(t.GOFLAGS); own != nil {
		tags += "," + own[1]
	}
	cmd := exec.CommandContext(ctx, filepath.Join(o.goroot, "bin", "go"),
		"build", "-tags="+tags, "-overlay="+o.file, "-buildvcs=false", "-race=false", "-o="+output, pkg)
	cmd.Env = append(os.Environ(), "GOROOT="+o.goroot, "GOTOOLCHAIN=local", "GOOS=linux", "GOARCH="+t.GOARCH,
		"CGO_ENABLED="+cmp.Or(os.Getenv("CGO_ENABLED"), "0"))
	return cmd
}

// openProgram refuses the archive that "go build" writes for any other package.
func openProgram(path, pkg string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if _, err := elf.NewFile(file); err != nil {
		return nil, errors.Join(fmt.Errorf("%s is not a main package", pkg), file.Close(), os.Remove(path))
	}
	return file, nil
}

// showProgress reports on a build every few seconds, until the function that it returns is called.
func showProgress(pkg string, status func(string)) (stop func()) {
	const firstReport, period = 3 * time.Second, 15 * time.Second
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		began := time.Now()
		for wait := firstReport; ; wait = period {
			select {
			case <-done:
				return
			case <-time.After(wait):
				elapsed := time.Since(began).Round(time.Second)
				status(fmt.Sprintf("building %s (%s so far; the first build takes longest)", pkg, elapsed))
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
	}
}

var frameLine = regexp.MustCompile(`(?m)^\t(\S+\.go:\d+)`)

// locate finds the first frame of a stack that is in the user's own code or, failing that, in a library.
func locate(stack, goroot string) (place string) {
	for _, frame := range frameLine.FindAllStringSubmatch(stack, -1) {
		switch {
		case strings.HasPrefix(frame[1], goroot):
		case strings.Contains(frame[1], "@v"):
			place = cmp.Or(place, frame[1])
		default:
			return frame[1]
		}
	}
	return place
}
