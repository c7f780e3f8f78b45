package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	body, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

// blocks lists the fenced blocks of a page that are marked with info.
func blocks(t *testing.T, page, info string) (found []string) {
	t.Helper()
	for _, m := range fenced.FindAllStringSubmatch(read(t, page), -1) {
		if m[1] == info {
			found = append(found, m[2])
		}
	}
	if len(found) == 0 {
		t.Fatalf("%s has no block marked %q", page, info)
	}
	return found
}

// Each guide's first test must fail as it shows, in a module of its own, and pass once repaired.
func TestTheGoGuidesWorkInAnotherModule(t *testing.T) {
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, guide := range []struct{ page, file, broken, repaired string }{
		{"docs/test-your-code.md", "orders_test.go", "[version]", "[version, generation]"},
		{"docs/unmodified-code.md", "lease_test.go", "Checks{}", "Checks{HighestToken: true, FencedReads: true}"},
	} {
		t.Run(guide.file, func(t *testing.T) {
			dir := t.TempDir()
			write := func(name, body string) {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(body), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			goTest := func(source string, passes bool, says string) {
				write(guide.file, source)
				cmd := exec.Command("go", "test", "-mod=mod", "-vet=off", "-v")
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "FENCESIM_SEED=", "FENCESIM_RUNS=", "FENCESIM_REPLAY=")
				out, err := cmd.CombinedOutput()
				if lacks := missing(string(out), says); passes != (err == nil) || lacks != "" {
					t.Fatalf("go test gave %v, and its output lacks %q:\n%s", err, lacks, out)
				}
			}
			path := strings.TrimSuffix(module, "/")
			write(
				"go.mod",
				"module guide\ngo 1.26.0\nrequire "+path+" v0.0.0\nreplace "+path+" => "+strconv.Quote(checkout)+"\n",
			)
			write("go.sum", read(t, "go.sum"))
			source := blocks(t, guide.page, "go file="+guide.file)[0]
			goTest(source, false, blocks(t, guide.page, "text")[0])
			goTest(strings.Replace(source, guide.broken, guide.repaired, 1), true, "now passes ... HOLDS")
		})
	}
}

func TestExcerptsAreFromTests(t *testing.T) {
	for page, tests := range map[string]string{
		"docs/unmodified-code.md": read(t, "adapters/redsync/releases_test.go") + read(t, "adapters/clientgo/election_test.go"),
		"docs/test-your-code.md":  read(t, "examples/rapid/rapid_test.go"),
	} {
		for _, excerpt := range blocks(t, page, "go") {
			if !strings.Contains(squeeze(tests), squeeze(excerpt)) {
				t.Errorf("%s shows code that no test has: %s", page, excerpt)
			}
		}
	}
}
