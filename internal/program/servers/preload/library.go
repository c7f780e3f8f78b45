package preload

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/program/servers"
)

// files holds the library's source. While scripts/release runs, it also holds
// the library itself, so that a released simrun needs no compiler.
//
//go:embed library
var files embed.FS

// library returns the shared library: prebuilt, from the user's cache, or compiled in dir and then cached.
func library(ctx context.Context, dir string) ([]byte, error) {
	if prebuilt, err := files.ReadFile("library/" + runtime.GOARCH + ".so"); err == nil {
		return prebuilt, nil
	}
	source, err := files.ReadFile("library/clock.c")
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return compile(ctx, dir, source)
	}
	name := fmt.Sprintf("clock-%s-%x.so", runtime.GOARCH, sha256.Sum256(source))
	cached := filepath.Join(cache, "fencesim", name)
	if built, err := os.ReadFile(cached); err == nil {
		return built, nil
	}
	built, err := compile(ctx, dir, source)
	if err != nil {
		return nil, err
	}
	// A cache that cannot be written only costs the next run a moment.
	_ = os.MkdirAll(filepath.Dir(cached), 0o755)
	_ = atomicfile.Write(cached, built)
	return built, nil
}

// compile uses the same flags as scripts/release.
func compile(ctx context.Context, dir string, source []byte) ([]byte, error) {
	if _, err := exec.LookPath("cc"); err != nil {
		return nil, &servers.Missing{
			Program: "cc, which builds the clock for real servers,",
			Install: "sudo apt-get install gcc libc6-dev",
		}
	}
	output := filepath.Join(dir, "compiled.so")
	cc := exec.CommandContext(ctx, "cc", "-O2", "-shared", "-fPIC", "-nostdlib", "-o", output, "-x", "c", "-")
	cc.Stdin = bytes.NewReader(source)
	if printed, err := cc.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the clock for real servers: %w\n%s", err, printed)
	}
	return os.ReadFile(output)
}
