// Package cache is where shims, overlays and built programs are kept between commands. Anything in it can be deleted.
package cache

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
)

// Dir returns the cache's folder, which it makes if need be.
func Dir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "fencesim")
	return cache, os.MkdirAll(cache, 0o777)
}

// Key names an entry by what it is made from.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

// Unpack writes files into a folder of the cache, unless they are there, and returns that folder.
func Unpack(name string, files fs.FS) (string, error) {
	var pathsAndContents []string
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		pathsAndContents = append(pathsAndContents, path, string(content))
		return err
	})
	if err != nil {
		return "", err
	}
	cache, err := Dir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, name+"-"+Key(pathsAndContents...))
	for i := 0; i < len(pathsAndContents); i += 2 {
		path := filepath.Join(dir, pathsAndContents[i])
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return "", err
		}
		if err := atomicfile.Write(path, []byte(pathsAndContents[i+1])); err != nil {
			return "", err
		}
	}
	return dir, nil
}
