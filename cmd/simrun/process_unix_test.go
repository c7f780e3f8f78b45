//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
)

const versionOnly = "version: 1\ntarget: {checks: [version]}\ninvariants: {except: [token-order]}\nfaults: [lease-expiry]\n"

// simrun prepares the command in a folder of its own that has s.yaml.
func simrun(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "simrun", args...)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"TERM=xterm", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
	if err := os.WriteFile(filepath.Join(cmd.Dir, "s.yaml"), []byte(versionOnly), 0o600); err != nil {
		t.Fatal(err)
	}
	return cmd
}

func TestProgressShowsOnATerminalAndCtrlCKeepsTheFailure(t *testing.T) {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Skip("no terminal can be opened:", err)
	}
	defer screen.Close()
	var stdout bytes.Buffer
	cmd := simrun(t, "run", "s.yaml", "fenced", "--time", "30s", "--jobs", "1", "--json")
	cmd.Stdout, cmd.Stderr = &stdout, terminal
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	terminal.Close()
	for shown := ""; !strings.Contains(shown, "1 broken"); {
		chunk := make([]byte, 1000)
		n, err := screen.Read(chunk)
		if shown += string(chunk[:n]); err != nil {
			t.Fatalf("%v, after %q", err, shown)
		}
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(screen).ReadString(';') // "stopping, ...;"
	_ = cmd.Process.Signal(os.Interrupt)           // as timeout(1) repeats it; the process may have ended
	_, _ = io.Copy(io.Discard, screen)             // ends with an error when the process does
	_ = cmd.Wait()

	var report struct {
		Scenarios []struct {
			Verdict     string
			Interrupted bool
			Broken      []brokenInJSON
		}
	}
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil || cmd.ProcessState.ExitCode() != 1 ||
		len(report.Scenarios) != 2 {
		t.Fatalf("%v, %v\n%s", err, cmd.ProcessState, &stdout)
	}
	if found, rest := report.Scenarios[0], report.Scenarios[1]; !found.Interrupted || len(found.Broken) != 1 ||
		rest.Verdict != "inconclusive" {
		t.Fatalf("%+v", report)
	}
	if _, err := os.Stat(filepath.Join(cmd.Dir, report.Scenarios[0].Broken[0].Replay)); err != nil {
		t.Error(err)
	}
}

func TestALostReportIsAnErrorAndTheFailureIsStillSaved(t *testing.T) {
	reader, closed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	outputs := map[string]*os.File{"broken pipe": closed}
	if full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0); err == nil {
		outputs["no space left"] = full
	}
	for cause, stdout := range outputs {
		defer stdout.Close()
		var stderr bytes.Buffer
		cmd := simrun(t, "run", "s.yaml", "--runs", "300", "--no-remedies")
		cmd.Stdout, cmd.Stderr = stdout, &stderr
		_ = cmd.Run()
		saved, _ := filepath.Glob(filepath.Join(cmd.Dir, "fencesim-failures", "*"))
		if cmd.ProcessState.ExitCode() != 2 || strings.Count(stderr.String(), cause) != 1 || len(saved) != 1 {
			t.Errorf("%s: %v, saved %q\n%s", cause, cmd.ProcessState, saved, &stderr)
		}
	}
}
