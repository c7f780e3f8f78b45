package goshim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnEditThatNoLongerAppliesIsRefused(t *testing.T) {
	installed, err := findToolchain(t.Context(), ".")
	if err != nil {
		t.Skip(err)
	}
	installed.GOARCH = "amd64"
	sources, err := shimmedSources(installed)
	if err != nil || !strings.Contains(sources["runtime/proc.go"], "simIdle()") {
		t.Fatalf("the installed toolchain was not edited: %v", err)
	}

	changed := installed
	changed.GOROOT = t.TempDir()
	folder := filepath.Join(changed.GOROOT, "src", "runtime")
	if err := os.MkdirAll(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "proc.go"), []byte("package runtime\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err = shimmedSources(changed)
	if err == nil || !strings.Contains(err.Error(), "runtime/proc.go has 0 places") {
		t.Errorf("got %v", err)
	}
}
