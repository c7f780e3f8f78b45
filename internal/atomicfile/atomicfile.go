// Package atomicfile writes a file so that a reader, or a crash, finds either the old content or all
// of the new.
//
// It is written here because renameio, the usual library, does not support Windows.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write replaces the file at path with data. The folder must exist. An existing file keeps its
// permissions and a symbolic link keeps its place. A device or a pipe, such as /dev/stdout, cannot be
// replaced and is simply written to.
func Write(path string, data []byte) error {
	err := write(path, data)
	if err == nil {
		return nil
	}
	// The temporary file's name would only puzzle the reader of the message.
	cause := errors.Unwrap(err)
	if cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}

func write(path string, data []byte) error {
	old, err := os.Stat(path)
	if err != nil {
		return replace(path, data, nil)
	}
	if !old.Mode().IsRegular() || isDescriptor(path) {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = f.Write(data)
		return closeAfter(f, err)
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(path, data, old)
}

// isDescriptor recognises a name for an open stream. When the shell has redirected the stream, the
// name leads to a regular file, and replacing that would lose the rest of the output.
func isDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/") ||
		strings.HasPrefix(path, "/proc/self/fd/")
}

func replace(path string, data []byte, old fs.FileInfo) error {
	// Not os.CreateTemp, whose files ignore the umask and are readable by their owner only.
	temporary := filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text())
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions to keep
	}
	_, err = f.Write(data)
	if err == nil {
		err = f.Sync()
	}
	err = closeAfter(f, err)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return err
}

func closeAfter(f *os.File, err error) error {
	closeErr := f.Close()
	if err == nil {
		return closeErr
	}
	return err
}
