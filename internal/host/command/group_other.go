//go:build !unix && !windows

package command

import "os/exec"

// group is the command alone, on a system that cannot group processes.
type group struct{}

func startGroup(cmd *exec.Cmd) (*group, error) { return &group{}, cmd.Start() }

func (*group) end() {}
