package process

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A spawner starts processes from threads that never end, because the kernel kills a process when the thread that
// started it does. Where it may, each thread moves to an empty network namespace, which its processes inherit.
type spawner struct {
	work          chan func()
	userNamespace bool  // the threads could not move, so each process gets namespaces of its own
	notIsolated   error // why processes have no network namespace
}

const noRandomAddresses = 0x0040000 // ADDR_NO_RANDOMIZE of personality(2)

var theSpawner = sync.OnceValue(func() *spawner {
	s := &spawner{work: make(chan func())}
	moved := make(chan error)
	for range runtime.GOMAXPROCS(0) {
		go s.serve(moved)
		if err := <-moved; err != nil {
			s.userNamespace = true
		}
	}
	if s.userNamespace {
		s.notIsolated = s.tryUserNamespace()
		s.userNamespace = s.notIsolated == nil
	}
	return s
})

// Isolated returns nil if processes run in a network namespace that leads nowhere, and otherwise the reason why not.
// Without one, only its shim keeps a program off the real network.
func Isolated() error { return theSpawner().notIsolated }

func (s *spawner) serve(moved chan<- error) {
	runtime.LockOSThread()
	// Python orders some sets by addresses. This keeps those the same in every command, where the system allows it.
	_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, noRandomAddresses, 0, 0)
	moved <- unix.Unshare(unix.CLONE_NEWNET)
	for work := range s.work {
		work()
	}
}

func (s *spawner) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if s.userNamespace {
		cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNET
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	}
	started := make(chan error)
	s.work <- func() { started <- cmd.Start() }
	return <-started
}

func (s *spawner) tryUserNamespace() error {
	cmd := exec.Command("/bin/sh", "-c", ":")
	if err := s.start(cmd); err != nil {
		return fmt.Errorf("this system does not let simrun make a network namespace (%w)", err)
	}
	return cmd.Wait()
}
