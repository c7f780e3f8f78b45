// Package testkit has what the project's own tests share.
package testkit

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

// Property checks a property on a fixed seed, so that it cannot be flaky.
// RAPID_SEED or -rapid.seed picks another.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Golden compares text with a file, line by line. With -update it rewrites the file.
func Golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(got), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got, "\n")); diff != "" {
		t.Errorf("%s (-golden +got); if the change is meant, rerun with -update:\n%s", path, diff)
	}
}

// ReplaySeed is the seed of the first command in a harness's report that replays one.
func ReplaySeed(t *testing.T, report string) string {
	t.Helper()
	_, rest, ok := strings.Cut(report, "FENCESIM_REPLAY=")
	if !ok {
		t.Fatalf("no command replays a seed:\n%s", report)
	}
	return strings.Fields(rest)[0]
}

// NeedCommand skips a test where a command is not installed. In CI, which installs every one, it fails the test instead.
func NeedCommand(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		lack(t, name+" is not installed")
	}
}
