package goshim

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/program/cache"
)

// ownFiles are added to the standard library, or take the place of files in it.
//
//go:embed all:_std
var ownFiles embed.FS

// shimmedSources returns each file of the standard library that differs under the shim, by its path below GOROOT/src.
func shimmedSources(t toolchain) (map[string]string, error) {
	sources := map[string]string{}
	for _, e := range edits(t.GOARCH) {
		if sources[e.file] == "" {
			original, err := os.ReadFile(filepath.Join(t.GOROOT, "src", e.file))
			if err != nil {
				return nil, t.refuse(err.Error())
			}
			sources[e.file] = string(original)
		}
		anchor := regexp.MustCompile(e.anchor)
		if places := len(anchor.FindAllStringIndex(sources[e.file], -1)); places != 1 {
			return nil, t.refuse(fmt.Sprintf("its %s has %d places that match %s, and not one", e.file, places, e.anchor))
		}
		sources[e.file] = anchor.ReplaceAllString(sources[e.file], e.replacement)
	}
	err := fs.WalkDir(ownFiles, "_std", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := ownFiles.ReadFile(path)
		sources[strings.TrimPrefix(path, "_std/")] = string(content)
		return err
	})
	return sources, err
}

// An overlay is what "go build" needs to put the shim in a program.
type overlay struct {
	// goroot is a link to the toolchain, since an overlay may not replace files in the module cache, where
	// downloaded toolchains are.
	goroot string
	file   string
}

// writeOverlay makes a toolchain's overlay in the cache, unless it is there.
func writeOverlay(t toolchain, cacheDir string) (overlay, error) {
	sources, err := shimmedSources(t)
	if err != nil {
		return overlay{}, err
	}
	names := slices.Sorted(maps.Keys(sources))
	contents := []string{t.GOROOT}
	for _, name := range names {
		contents = append(contents, sources[name])
	}
	dir := filepath.Join(cacheDir, t.GOVERSION+"-"+cache.Key(contents...))
	o := overlay{goroot: filepath.Join(dir, "goroot"), file: filepath.Join(dir, "overlay.json")}
	if _, err := os.Stat(o.file); err == nil {
		return o, nil
	}

	if err := os.MkdirAll(dir, 0o777); err != nil {
		return o, err
	}
	if err := os.Symlink(t.GOROOT, o.goroot); err != nil && !errors.Is(err, fs.ErrExist) {
		return o, err
	}
	replace := map[string]string{}
	for _, name := range names {
		path := filepath.Join(dir, strings.ReplaceAll(name, "/", "_")+".txt")
		replace[filepath.Join(o.goroot, "src", name)] = path
		if err := atomicfile.Write(path, []byte(sources[name])); err != nil {
			return o, err
		}
	}
	listing, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		return o, err
	}
	return o, atomicfile.Write(o.file, listing) // last, so that it shows the rest to be there
}
