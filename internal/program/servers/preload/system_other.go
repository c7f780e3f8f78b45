//go:build !linux

package preload

import (
	"errors"
	"net"
	"os/exec"
)

// Programs run only on Linux, so nothing here is reached.

func detach(*exec.Cmd) {}

// RunAs works only on Linux.
func RunAs(*exec.Cmd, int, int) {}

// Socket works only on Linux.
type Socket struct{}

// Take works only on Linux.
func Take(*net.UnixConn) (*Socket, error) { return nil, errors.ErrUnsupported }

// Drain works only on Linux.
func (*Socket) Drain([]byte) []byte { return nil }

// Offer works only on Linux.
func (*Socket) Offer([]byte) []byte { return nil }

// HangUp works only on Linux.
func (*Socket) HangUp() {}

func (*Socket) send([]byte) {}

func (*Socket) receive([]byte) error { return errors.ErrUnsupported }
