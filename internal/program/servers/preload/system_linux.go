package preload

import (
	"os/exec"
	"syscall"
)

// detach puts a command in a process group of its own, out of reach of the signals that end simrun.
func detach(command *exec.Cmd) {
	if command.SysProcAttr == nil {
		command.SysProcAttr = &syscall.SysProcAttr{}
	}
	command.SysProcAttr.Setpgid = true
}

// RunAs makes a command run as another user. Only root can start it then.
func RunAs(command *exec.Cmd, user, group int) {
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(user), Gid: uint32(group)}}
}
