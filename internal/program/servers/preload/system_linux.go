package preload

import (
	"errors"
	"io"
	"net"
	"os/exec"
	"slices"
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

// Drain appends to buffer what can be read from a socket without waiting. At the end of the stream, the error
// is io.EOF.
func Drain(socket *net.UnixConn, buffer []byte) ([]byte, error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return buffer, err
	}
	var ended error
	err = raw.Control(func(descriptor uintptr) {
		for {
			buffer = slices.Grow(buffer, 4096)
			count, err := syscall.Read(int(descriptor), buffer[len(buffer):cap(buffer)])
			if errors.Is(err, syscall.EAGAIN) {
				return
			}
			if count <= 0 {
				ended = io.EOF
				return
			}
			buffer = buffer[:len(buffer)+count]
		}
	})
	return buffer, errors.Join(err, ended)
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
