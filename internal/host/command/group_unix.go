//go:build unix

package command

import (
	"io"
	"os/exec"
	"syscall"
)

// group is a command and whatever it starts: a process group.
//
// Its leader is a shell that waits on a pipe from us, and kills the group when
// the pipe closes. So the group ends even if we are killed, and its number
// cannot pass to another while we may still signal it.
type group struct {
	id       int
	sentinel *exec.Cmd
	pipe     io.Closer
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{}
	sentinel := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	sentinel.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// On a system with no shell, the command leads its own group.
	if pipe, err := sentinel.StdinPipe(); err == nil && sentinel.Start() == nil {
		g.id = sentinel.Process.Pid
		g.sentinel = sentinel
		g.pipe = pipe
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := cmd.Start(); err != nil {
		g.end()
		return nil, err
	}
	if g.id == 0 {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

func (g *group) end() {
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL) // it may be empty
	}
	if g.sentinel != nil {
		_ = g.pipe.Close()
		_ = g.sentinel.Wait() // it was killed
	}
}
