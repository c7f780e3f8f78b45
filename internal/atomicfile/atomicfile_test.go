package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestWriteReplacesThroughALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and permission bits")
	}
	dir := t.TempDir()
	path, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(Write(path, []byte("the old content")), os.Chmod(path, 0o600), os.Symlink("file", link), Write(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	entries, _ := os.ReadDir(dir)
	if string(data) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 2 || entries[1].Type() != fs.ModeSymlink {
		t.Errorf("got %q with mode %v, in a folder of %v", data, info.Mode(), entries)
	}
}

// Writing in place, as os.WriteFile does, would show this reader the start of the old and the end of the new.
func TestAReaderKeepsTheWholeOldContent(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be replaced here")
	}
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, []byte("the old content")); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := Write(path, []byte("new")); err != nil {
		t.Fatal(err)
	}
	seen, err := io.ReadAll(reader)
	if string(seen) != "the old content" || err != nil {
		t.Errorf("the reader saw %q, %v", seen, err)
	}
}

func TestErrorsNameTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "file")
	if err := Write(path, nil); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
}

func TestDevicesAreWrittenInPlace(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("no /dev/full here")
	}
	if err := Write("/dev/full", []byte("x")); err == nil || !strings.Contains(err.Error(), "no space") {
		t.Errorf("got %v, want a full disk", err)
	}
}
