package preload

import (
	"errors"
	"net"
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

// Drain appends to buffer what can be read from a socket without waiting.
func Drain(socket *net.UnixConn, buffer []byte) ([]byte, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return buffer, err
	}
	err = raw.Control(func(descriptor uintptr) {
		var chunk [4096]byte
		for count := len(chunk); count == len(chunk); {
			count, _ = syscall.Read(int(descriptor), chunk[:]) // there is nothing more, for now or for good
			buffer = append(buffer, chunk[:max(count, 0)]...)
		}
	})
	return buffer, err
}

// Offer writes as much of data as a socket takes without waiting, and returns the rest.
// Nothing is left if the other side has closed.
func Offer(socket *net.UnixConn, data []byte) ([]byte, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return data, err
	}
	err = raw.Control(func(descriptor uintptr) {
		count, err := syscall.SendmsgN(int(descriptor), data, nil, nil, syscall.MSG_NOSIGNAL)
		if err == nil {
			data = data[count:]
		} else if !errors.Is(err, syscall.EAGAIN) {
			data = nil
		}
	})
	return data, err
}
