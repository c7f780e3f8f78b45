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

// Drain works only on Linux.
func Drain(*net.UnixConn, []byte) ([]byte, error) { return nil, errors.ErrUnsupported }

// Offer works only on Linux.
func Offer(*net.UnixConn, []byte) ([]byte, error) { return nil, errors.ErrUnsupported }
