package process

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// executed is a process that was started from its executable.
type executed struct{ cmd *exec.Cmd }

func execute(spec *Spec, files descriptors) (osProcess, error) {
	command := &spec.Command
	cmd := exec.Command("/proc/self/fd/5", slices.Concat(command.Args, spec.Args)...)
	cmd.Args[0] = command.Name
	cmd.Dir = spec.Dir
	cmd.Env = slices.Concat([]string{"TMPDIR=" + Dir, "HOME=" + Dir, "TZ=UTC"}, command.DefaultEnv, spec.Env, command.Env)
	cmd.Stdout = files.output
	cmd.Stderr = files.output
	cmd.ExtraFiles = append([]*os.File{files.control, files.dir, command.File}, files.more...)
	if err := theSpawner().start(cmd); err != nil {
		return nil, err
	}
	return executed{cmd}, nil
}

func (e executed) pid() int { return e.cmd.Process.Pid }

func (e executed) wait() int {
	_ = e.cmd.Wait() // its status is read below
	status, _ := e.cmd.ProcessState.Sys().(syscall.WaitStatus)
	return exitCode(status)
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
