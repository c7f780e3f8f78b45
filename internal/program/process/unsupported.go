//go:build !linux

package process

import (
	"fmt"
	"net/netip"
	"runtime"
)

// Supported returns an error that says so if programs cannot run on this system.
func Supported() error {
	return fmt.Errorf("programs run only on Linux, and this is %s; run simrun in a Linux container or virtual machine",
		runtime.GOOS)
}

// NewMachine returns the error of Supported.
func NewMachine(string, netip.Addr) (Machine, error) { return nil, Supported() }

// Isolated returns the error of Supported.
func Isolated() error { return Supported() }

// NewForkServers returns nil, since no process is ever started.
func NewForkServers() Launcher { return nil }
