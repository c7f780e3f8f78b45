package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fencesim/fencesim/internal/program/cache"
)

// installed is a copy of a library's folder, with one release of the library.
type installed struct {
	dir string
	// bin, if set, goes first on the PATH.
	bin string
}

// An installer adds a row's release to a fresh copy of its folder.
type installer func(ctx context.Context, r row, dir string) (installed, error)

var installers = map[string]installer{"go": installGo, "node": installNode, "python": installPython}

// install keeps one copy for each checkout and row, since Go builds a module again if its folder moves.
func install(ctx context.Context, r row) (installed, error) {
	source, err := filepath.Abs(r.dir)
	if err != nil {
		return installed{}, err
	}
	dir, err := cached(r.library+"-"+r.version, source, r.install, r.scenario)
	if err != nil {
		return installed{}, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return installed{}, err
	}
	if err := copyWorker(dir, source); err != nil {
		return installed{}, err
	}
	at, err := installers[r.language](ctx, r, dir)
	if err != nil {
		return at, err
	}
	return at, at.prepare(ctx)
}

// command runs in the copy.
func (at installed) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = at.dir
	cmd.Env = append(cmd.Environ(), "PATH="+at.path())
	return cmd
}

// path is the PATH on which the copy's programs are found.
func (at installed) path() string {
	if at.bin == "" {
		return os.Getenv("PATH")
	}
	return at.bin + string(filepath.ListSeparator) + os.Getenv("PATH")
}

// prepare runs the folder's script of that name, if it has one.
func (at installed) prepare(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(at.dir, "prepare")); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if printed, err := at.command(ctx, "sh", "prepare").CombinedOutput(); err != nil {
		return fmt.Errorf("prepare: %w\n%s", err, printed)
	}
	return nil
}

func cached(name string, madeFrom ...string) (string, error) {
	dir, err := cache.Dir()
	return filepath.Join(dir, "libraries", name+"-"+cache.Key(madeFrom...)), err
}

// copyWorker leaves out the stories, and whatever has been installed by hand.
func copyWorker(to, from string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			return copyFile(filepath.Join(to, path), filepath.Join(from, path))
		case path == "stories" || entry.Name() == "node_modules":
			return fs.SkipDir
		}
		return os.MkdirAll(filepath.Join(to, path), 0o777)
	})
}

func copyFile(to, from string) error {
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o666)
}

// installGo leaves the download to the build.
func installGo(_ context.Context, r row, dir string) (installed, error) {
	for _, extension := range []string{".mod", ".sum"} {
		from := filepath.Join(r.dir, strings.TrimSuffix(r.install, ".mod")+extension)
		if err := copyFile(filepath.Join(dir, "go"+extension), from); err != nil {
			return installed{}, err
		}
	}
	return installed{dir: dir}, nil
}

func installNode(ctx context.Context, r row, dir string) (installed, error) {
	packages, err := fetch(ctx, r, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix")
	if err != nil {
		return installed{}, err
	}
	return installed{dir: dir}, os.Symlink(filepath.Join(packages, "node_modules"), filepath.Join(dir, "node_modules"))
}

func installPython(ctx context.Context, r row, dir string) (installed, error) {
	packages, err := fetch(ctx, r,
		"micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix")
	if err != nil {
		return installed{}, err
	}
	// The environment's other programs, such as pg_config, must not hide the system's.
	at := installed{dir: dir, bin: filepath.Join(dir, "bin")}
	if err := os.MkdirAll(at.bin, 0o777); err != nil {
		return at, err
	}
	return at, os.Symlink(filepath.Join(packages, "bin", "python3"), filepath.Join(at.bin, "python3"))
}

// fetch gives a package manager a folder and then the row's specs, unless that has been done. It returns the folder.
func fetch(ctx context.Context, r row, manager string, args ...string) (string, error) {
	dir, err := cached(manager, r.install)
	if err != nil {
		return "", err
	}
	done := filepath.Join(dir, ".installed")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	args = append(append(args, dir), strings.Fields(r.install)...)
	if printed, err := exec.CommandContext(ctx, manager, args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing %s: %w\n%s", r.install, err, printed)
	}
	return dir, os.WriteFile(done, []byte(r.install+"\n"), 0o666)
}
