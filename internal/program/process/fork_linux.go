package process

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// forkServers has a fork server for each way in which a program is started, since a library may read its arguments and
// its environment when it is loaded.
type forkServers struct {
	mu      sync.Mutex
	servers map[string]*forkServer
}

// NewForkServers returns the Launcher of a shim that is a fork server, as docs/process-protocol.md describes.
func NewForkServers() Launcher { return &forkServers{servers: map[string]*forkServer{}} }

func (f *forkServers) launch(spec *Spec, files descriptors) (osProcess, error) {
	key := spec.key(spec.Preload)
	f.mu.Lock()
	server := f.servers[key]
	if server == nil {
		server = &forkServer{}
		f.servers[key] = server
	}
	f.mu.Unlock()
	return server.fork(spec, files)
}

func (f *forkServers) Close() error {
	for _, server := range f.servers {
		server.stop()
	}
	return nil
}

type forkServer struct {
	mu sync.Mutex
	// os is nil until it has been started.
	os      osProcess
	control *os.File
	answers *bufio.Reader
	printed printed
}

// forked is a child of a fork server.
type forked struct {
	server *forkServer
	id     int
}

func (s *forkServer) fork(spec *Spec, files descriptors) (osProcess, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.os == nil {
		start := func(modules []string) (string, error) { return s.start(spec, files.dir, modules) }
		if _, err := preloadWhatItCan(spec.Preload, start, s.stop); err != nil {
			return nil, err
		}
	}
	answer, err := s.ask("fork", int(files.output.Fd()), int(files.control.Fd()), int(files.dir.Fd()))
	if err != nil {
		return nil, err
	}
	pid, err := strconv.Atoi(answer)
	return forked{s, pid}, err
}

func (f forked) pid() int { return f.id }

func (f forked) wait() int {
	f.server.mu.Lock()
	defer f.server.mu.Unlock()
	answer, _ := f.server.ask(fmt.Sprint("wait ", f.id))
	status, err := strconv.Atoi(answer)
	if err != nil { // the server has died, and its children with it
		status = int(unix.SIGKILL)
	}
	return exitCode(syscall.WaitStatus(status))
}

func (s *forkServer) start(spec *Spec, dir *os.File, modules []string) (answer string, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	s.control = os.NewFile(uintptr(pair[0]), "control")
	s.answers = bufio.NewReader(s.control)
	s.printed = printed{}
	theirs := os.NewFile(uintptr(pair[1]), "control")
	err = s.printed.open()
	if err == nil {
		s.os, err = execute(spec, descriptors{output: s.printed.file, control: theirs, dir: dir})
	}
	if err := errors.Join(err, theirs.Close()); err != nil {
		return "", err
	}
	return s.ask("preload " + strings.Join(modules, " "))
}

func (s *forkServer) ask(message string, descriptors ...int) (string, error) {
	var rights []byte
	if descriptors != nil {
		rights = unix.UnixRights(descriptors...)
	}
	// A server that has died shows in the answer.
	_, _ = unix.SendmsgN(int(s.control.Fd()), []byte(message+"\n"), rights, nil, unix.MSG_NOSIGNAL)
	answer, err := s.answers.ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("its interpreter has ended, having printed:\n%s", strings.TrimSpace(s.printed.tail()))
	}
	return strings.TrimSuffix(answer, "\n"), nil
}

func (s *forkServer) stop() {
	if s.os != nil {
		_ = unix.Kill(-s.os.pid(), unix.SIGKILL) // it may have ended by itself
		s.os.wait()
		s.os = nil
	}
	_ = s.control.Close() // it may be nil, or closed already
	s.printed.close()
}
