//go:build !linux

package process

// NewReuser returns nil, since no process runs on this system.
func NewReuser() Launcher { return nil }
