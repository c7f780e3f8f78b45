package process

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	dirPrefix  = "fencesim-machine-"
	dialSocket = ".dial" // in the machine's directory: where the process's connections arrive
)

// Supported returns an error that says so if programs cannot run on this system.
func Supported() error { return nil }

type machine struct {
	name    string
	address netip.Addr
	dir     *os.File // locked for as long as the machine is in use
	current *child
}

// NewMachine makes a machine. Its processes see name, which is one word, as their host's name, and address, which is IPv4, as their own.
func NewMachine(name string, address netip.Addr) (Machine, error) {
	path, err := os.MkdirTemp(scratch(), dirPrefix)
	if err != nil {
		return nil, fmt.Errorf("making a directory for %s: %w", name, err)
	}
	dir, err := lockDir(path)
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return &machine{name: name, address: address, dir: dir}, nil
}

func (m *machine) WriteFile(name string, content []byte) error {
	return os.WriteFile(filepath.Join(m.dir.Name(), name), content, 0o600)
}

func (m *machine) Close() error {
	if m.current != nil {
		m.current.Kill()
	}
	return errors.Join(os.RemoveAll(m.dir.Name()), m.dir.Close())
}

// socket names a socket in the machine's directory, by a path that is short enough wherever the directory is.
func (m *machine) socket(name string) *unix.SockaddrUnix {
	return &unix.SockaddrUnix{Name: fmt.Sprintf("/proc/self/fd/%d/%s", m.dir.Fd(), name)}
}

// scratch is where machines keep their directories. On its first call it removes those that a killed simrun left.
var scratch = sync.OnceValue(func() string {
	root := os.TempDir()
	if os.Getenv("TMPDIR") == "" && roomy("/dev/shm") {
		root = "/dev/shm"
	}
	removeAbandoned(root)
	return root
})

// roomy reports whether servers' files fit in dir. Containers often have a /dev/shm of only 64 MB.
func roomy(dir string) bool {
	var stat unix.Statfs_t
	if unix.Access(dir, unix.W_OK) != nil || unix.Statfs(dir, &stat) != nil {
		return false
	}
	return stat.Bavail*uint64(stat.Bsize) >= 2<<30
}

func removeAbandoned(root string) {
	paths, _ := filepath.Glob(filepath.Join(root, dirPrefix+"*"))
	for _, path := range paths {
		// A directory without the socket may be one that another simrun has made and is about to lock.
		if _, err := os.Lstat(filepath.Join(path, dialSocket)); err != nil {
			continue
		}
		if dir, err := lockDir(path); err == nil {
			_ = os.RemoveAll(path) // it is tried again next time
			_ = dir.Close()
		}
	}
}

func lockDir(path string) (*os.File, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), dir.Close())
	}
	return dir, nil
}
